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

// upgraded is a restored fixture, in the hands of the current binary.
type upgraded struct {
	*namespace
	fixture
}

func TestAnUpgradeCarriesOnFromWhatWasStored(t *testing.T) {
	t.Parallel()
	cluster := harness.Private(t)
	for _, f := range fixtures(t) {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			u := upgraded{newNamespace(t, cluster, f.RecordedIn), f}
			u.restore(f)
			u.restartsNothing("reading, and deploying the same files", func() {
				u.readsAsBefore()
				u.sameFilesMakeNoRelease()
			})
			if f.Gate != "" {
				u.approvalCompletesTheRelease()
			}
			u.restartsNothing("changing an object that no workload reads", u.unrelatedChangeIsReleasedAlone)
			u.rollbackRunsTheEarlierPods()
		})
	}
}

func (u upgraded) restartsNothing(what string, act func()) {
	before := u.running()
	act()
	if diff := cmp.Diff(before, u.running()); diff != "" {
		u.TB.Fatalf("%s has touched workloads (-before +after):\n%s", what, diff)
	}
}

func (u upgraded) readsAsBefore() {
	// Messages are for people, and may be reworded.
	for command, file := range map[string]string{"status": statusFile, "history": historyFile} {
		keeps(u.TB, "sluice "+command, u.read(u.TB, file), []byte(u.succeed(command, app, "-o", "json").Stdout), "message")
	}
}

func (u upgraded) diff() report.Plan {
	return harness.JSON[report.Plan](u.succeed(append([]string{"diff", app, "-o", "json"}, u.Source...)...))
}

func (u upgraded) releases() int {
	return len(u.list(v1alpha1.GroupVersion.WithKind(v1alpha1.ReleaseKind)))
}

func (u upgraded) runs() int { return len(u.list(v1alpha1.GroupVersion.WithKind(v1alpha1.RunKind))) }

func (u upgraded) sameFilesMakeNoRelease() {
	if plan := u.diff(); u.Gate == "" && len(plan.Changes) > 0 {
		u.TB.Errorf("sluice diff finds changes in the same files: %s", encode(u.TB, plan.Changes))
	}
	releases, runs := u.releases(), u.runs()
	result := u.deploy(append([]string{"--wait=gate"}, u.Source...)...)
	if u.releases() != releases || u.runs() != runs {
		u.TB.Fatalf("the same files have made a Release or a Run:\n%s", result)
	}
}

func (u upgraded) approvalCompletesTheRelease() {
	canary := u.running()
	// The gate needs two approvals, so the stored one must count.
	u.approveAs("ben", u.Gate)
	status := u.Status(app)
	if status.Release.Phase != v1alpha1.PhaseComplete {
		u.TB.Fatalf("after its approval the release is %s: %s", status.Release.Phase, status.Release.Message)
	}
	for _, step := range status.Release.Steps {
		harness.Equal(u.Space, "the state of step "+step.Name, step.State, v1alpha1.StepSucceeded)
	}
	if diff := cmp.Diff(u.CallsToCome, u.called()); diff != "" {
		u.TB.Errorf("the calls of the remaining steps (-want +got):\n%s", diff)
	}
	after := u.running()
	for _, pod := range u.list(pods) {
		if name := nameOf(&pod); pod.GetLabels()[v1alpha1.VersionLabel] != "" && after[name] != "" && canary[name] != after[name] {
			u.TB.Errorf("%s has replaced the pod of the canary", name)
		}
	}
}

func (u upgraded) unrelatedChangeIsReleasedAlone() {
	files := os.DirFS(u.Dir)
	check(u.TB, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		u.Write(path, string(bytes.ReplaceAll(data, []byte(unrelatedValue), []byte("another-value"))))
		return err
	}))
	if changes := u.diff().Changes; len(changes) != 1 || !strings.Contains(changes[0].Diff, unrelatedValue) {
		u.TB.Errorf("sluice diff should show the one edit, and shows %s", encode(u.TB, changes))
	}
	before := u.releases()
	u.deploy(u.Source...)
	harness.Equal(u.Space, "the number of releases", u.releases(), before+1)
}

func (u upgraded) rollbackRunsTheEarlierPods() {
	u.succeed("rollback", app, "--to", strconv.Itoa(int(u.Earlier)))
	templates := u.templates()
	keeps(u.TB, "the pod templates after a rollback", encode(u.TB, u.EarlierTemplates), encode(u.TB, templates))
	harness.Equal(u.Space, "the number of workloads after a rollback", len(templates), len(u.EarlierTemplates))
}
