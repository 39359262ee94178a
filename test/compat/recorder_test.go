package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"sluice.dev/sluice/test/harness"
)

const recordStoredVariable = "SLUICE_RECORD_STORED"

// newClusterWithRouteCRDs starts a private cluster that accepts the objects of every router.
func newClusterWithRouteCRDs(t *testing.T) *harness.Space {
	t.Helper()
	cluster := harness.Private(t)
	harness.InstallHTTPRouteCRD(cluster)
	harness.InstallIstioCRDs(cluster)
	return cluster
}

// createServiceAccount creates the ServiceAccount that the controller impersonates, and returns the spec line that names it.
func (n *namespace) createServiceAccount() string { return n.CreateServiceAccount("deployer", "edit") }

// runController starts a controller whose notifications go to the test's own server.
func (n *namespace) runController() harness.Controller {
	n.Kubectl("delete", "secret", webhookSecret, "--ignore-not-found")
	n.Kubectl("create", "secret", "generic", webhookSecret, "--from-literal=url="+n.externalServer.URL+"/notify")
	return n.StartController("--allow-calls", "127.0.0.1")
}

// recording is one scenario that is being recorded as a fixture.
type recording struct {
	*namespace
	info       fixtureInfo
	controller *harness.Process
}

// markRollbackTarget makes the current release the one that the upgrade test rolls back to.
func (r *recording) markRollbackTarget() {
	r.info.RollbackTarget = r.Status(app).Current
	r.info.RollbackTemplates = r.templates()
}

// startController starts a controller, and returns the spec line that hands an Application over to it.
func (r *recording) startController() string {
	r.info.Controller = true
	r.controller = r.runController().Process
	return r.createServiceAccount()
}

// save writes the fixture into dir.
func (r *recording) save(dir string) {
	if r.controller != nil {
		// While the controller runs a release, the status contains its host name.
		r.controller.Signal(syscall.SIGTERM)
	}
	r.snapshot()
	r.info.StagedTemplates = r.stagedTemplates()
	must(r.TB, os.CopyFS(filepath.Join(dir, inputsDir), os.DirFS(r.Dir)))
	write := func(name string, data []byte) { must(r.TB, os.WriteFile(filepath.Join(dir, name), data, 0o644)) }

	var objects []byte
	for _, o := range r.recordableObjects() {
		objects = append(append(objects, encode(r.TB, &o)...), '\n')
	}
	write(objectsFile, objects)
	write(statusFile, []byte(r.mustRun("status", app, "-o", "json").Stdout))
	write(historyFile, []byte(r.mustRun("history", app, "-o", "json").Stdout))

	// Record how this binary completes the release, so that later binaries can be compared with it.
	if r.info.unfinished() {
		if r.info.Controller {
			r.runController()
		}
		r.finish(r.info)
		r.info.CompletedRouting = r.routing()
	}
	info, err := json.MarshalIndent(r.info, "", "  ")
	must(r.TB, err)
	write(infoFile, append(info, '\n'))
}

// TestRecordStoredFormats records each scenario that -run selects into a new directory of testdata/stored.
func TestRecordStoredFormats(t *testing.T) {
	set := os.Getenv(recordStoredVariable)
	if set == "" {
		t.Skip(recordStoredVariable + " is not set, so no fixtures are recorded")
	}
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,30}$`).MatchString(set) {
		t.Fatalf("%q becomes part of a namespace's name: use lower-case letters, digits and dashes", set)
	}
	dir := filepath.Join(storedDir, set)
	if _, err := os.Stat(dir); err == nil {
		t.Fatalf("%s exists, and recorded fixtures are never overwritten: choose a new name", dir)
	}
	cluster, draft := newClusterWithRouteCRDs(t), t.TempDir()
	for name, record := range scenarios {
		t.Run(name, func(t *testing.T) {
			n := newNamespace(t, cluster, set+"-"+name)
			r := &recording{namespace: n, info: fixtureInfo{RecordedIn: n.Namespace}}
			record(r)
			r.save(filepath.Join(draft, name))
		})
	}
	if !t.Failed() {
		must(t, os.CopyFS(dir, os.DirFS(draft)))
	}
}
