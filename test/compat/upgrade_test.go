package compat

import (
	"bytes"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

// upgraded is a restored fixture that the binary under test takes over.
type upgraded struct {
	*namespace
	fixture
}

func TestUpgradeContinuesFromStoredState(t *testing.T) {
	t.Parallel()
	cluster := newClusterWithRouteCRDs(t)
	for _, f := range fixtures(t) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			cluster := cluster
			if f.Controller {
				// A controller on the shared cluster would act on other fixtures while they are half restored.
				cluster = harness.Private(t)
			}
			upgraded{newNamespace(t, cluster, f.RecordedIn), f}.run()
		})
	}
}

func (u upgraded) run() {
	u.restore(u.fixture)
	if u.Pipeline {
		u.pipelineContinues()
		return
	}
	storedReleases := u.releases()
	u.assertNoRestart("reading the status and running the same input again", func() {
		u.readsAsBefore()
		u.showsWhatIsStored()
		if u.Controller {
			u.createServiceAccount()
			u.runController()
		}
		u.sameInputMakesNoRelease()
	})
	harness.Equal(u.Space, "the number of notifications and calls that were repeated", len(u.externalCalls()), 0)
	if u.unfinished() {
		u.unfinishedReleaseCompletes()
	}
	u.assertNoRestart("changing an object that no workload reads", u.unrelatedChangeIsReleasedAlone)
	u.rollbackRestoresPodTemplates()
	// A controller works in the background, so it could create an unwanted Release between the checks above.
	harness.Equal(u.Space, "the number of Releases after one change and one rollback", u.releases(), storedReleases+2)
	u.nextChangeBringsNamesBack()
}

// nextChangeBringsNamesBack restarts a workload that an earlier format has left under a hashed name.
func (u upgraded) nextChangeBringsNamesBack() {
	isVersioned := u.Kubectl("get", "deployments", "-l", v1alpha1.WorkloadLabel+"=web", "-o", "name") != ""
	if !isVersioned || u.Field("deployment/web", ".metadata.name") != "" {
		return
	}
	u.mustRun("restart", app)
	harness.Equal(u.Space, "the Deployment after a restart", u.Field("deployment/web", ".metadata.name"), "web")
	u.mustRun("status", app, "--exit-code")
}

func (u upgraded) assertNoRestart(what string, act func()) {
	before := u.snapshot()
	act()
	if diff := cmp.Diff(before, u.snapshot()); diff != "" {
		u.TB.Fatalf("%s changed workloads or routing (-before +after):\n%s", what, diff)
	}
}

func (u upgraded) readsAsBefore() {
	// Messages are meant for people and may be reworded, so they are not compared.
	for command, file := range map[string]string{"status": statusFile, "history": historyFile} {
		assertPreserved(u.TB, "sluice "+command, u.read(u.TB, file), []byte(u.mustRun(command, app, "-o", "json").Stdout), "message")
	}
}

// showsWhatIsStored checks what Sluice derives for a Release that has recorded neither its images nor its upload.
func (u upgraded) showsWhatIsStored() {
	manifests := u.mustRun("get", "manifest", app, "--show-secrets")
	status := u.Status(app)
	for _, image := range status.ImageNames() {
		manifests.Says(image)
	}
	harness.Equal(u.Space, "whether the status has images", len(status.Images) > 0, strings.Contains(manifests.Stdout, "image: "))
	harness.Equal(u.Space, "whether the newest release's changes are known", status.Release.Changes != nil, true)
	u.mustRun("get", "values", app, "--release", strconv.Itoa(int(status.Release.Number)))
}

func (u upgraded) diff() report.Plan {
	return harness.JSON[report.Plan](u.mustRun(append([]string{"diff", app, "-o", "json"}, u.SourceFlags...)...))
}

func (u upgraded) releases() int {
	return len(u.list(v1alpha1.GroupVersion.WithKind(v1alpha1.ReleaseKind)))
}

func (u upgraded) runs() int { return len(u.list(v1alpha1.GroupVersion.WithKind(v1alpha1.RunKind))) }

// sameInputMakesNoRelease fails if the digest of the input has changed, because Sluice would then start a release.
func (u upgraded) sameInputMakesNoRelease() {
	releases, runs := u.releases(), u.runs()
	changes := u.diff().Changes
	var result harness.Result
	switch {
	case u.FailedPhase != "":
		// `sluice deploy` would retry the failed release. `sluice resume` must only report the failure.
		result = u.Sluice("resume", app).Exits(1)
		harness.Equal(u.Space, "the phase of the failed release", u.Status(app).Release.Phase, u.FailedPhase)
	case u.PausedAfter != "":
		result = u.deploy(append([]string{"--until", u.PausedAfter}, u.SourceFlags...)...)
	case u.Gate != "":
		result = u.deploy(append([]string{"--wait=gate"}, u.SourceFlags...)...)
	default:
		if len(changes) > 0 {
			u.TB.Errorf("sluice diff finds changes in the same files: %s", encode(u.TB, changes))
		}
		result = u.deploy(u.SourceFlags...)
	}
	if u.releases() != releases || u.runs() != runs {
		u.TB.Fatalf("the same input created a Release or a Run:\n%s", result)
	}
}

func (u upgraded) unfinishedReleaseCompletes() {
	canary := u.snapshot()
	u.finish(u.fixtureInfo)
	status := u.Status(app)
	if status.Release.Phase != v1alpha1.PhaseComplete {
		u.TB.Fatalf("the release should have completed, but is %s: %s", status.Release.Phase, status.Release.Message)
	}
	for _, step := range status.Release.Steps {
		harness.Equal(u.Space, "the state of step "+step.Name, step.State, v1alpha1.StepSucceeded)
	}
	if diff := cmp.Diff(u.PendingCalls, u.externalCalls()); diff != "" {
		u.TB.Errorf("the calls of the remaining steps (-want +got):\n%s", diff)
	}
	if u.CompletedRouting != nil {
		routing := u.routing()
		assertPreserved(u.TB, "the routing of the completed release", encode(u.TB, u.CompletedRouting), encode(u.TB, routing))
		harness.Equal(u.Space, "the number of Services, routes, HPAs and PDBs", len(routing), len(u.CompletedRouting))
	}
	after := u.snapshot()
	for _, pod := range u.list(pods) {
		name := kindAndName(&pod)
		if pod.GetLabels()[v1alpha1.VersionLabel] != "" && after[name] != "" && canary[name] != after[name] {
			u.TB.Errorf("%s is new: completing the release must keep the canary's pods", name)
		}
	}
}

// unrelatedChangeIsReleasedAlone renders and compiles the files with the binary under test. If a version hash or the digest
// of a pod's configuration has changed, this release replaces pods.
func (u upgraded) unrelatedChangeIsReleasedAlone() {
	files := os.DirFS(u.Dir)
	must(u.TB, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		u.Write(path, string(bytes.ReplaceAll(data, []byte(unrelatedValue), []byte("another-value"))))
		return err
	}))
	if changes := u.diff().Changes; len(changes) != 1 || !strings.Contains(changes[0].Diff, unrelatedValue) {
		u.TB.Errorf("sluice diff should show only the one edit, but shows %s", encode(u.TB, changes))
	}
	before := u.releases()
	u.deploy(u.SourceFlags...)
	harness.Equal(u.Space, "the number of releases", u.releases(), before+1)
}

func (u upgraded) rollbackRestoresPodTemplates() {
	u.mustRun("rollback", app, "--to", strconv.Itoa(int(u.RollbackTarget)))
	templates := u.templates()
	assertPreserved(u.TB, "the pod templates after a rollback", encode(u.TB, u.RollbackTemplates), encode(u.TB, templates))
	harness.Equal(u.Space, "the number of workloads after a rollback", len(templates), len(u.RollbackTemplates))
}
