package compat

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	storedDir = "testdata/stored"
	// app is the name of every fixture's application.
	app = "shop"
	// unrelatedValue occurs once in each fixture's files, in an object that no workload reads. The upgrade test changes it to make a
	// release that must not restart any pod.
	unrelatedValue = "unrelated-value"
	// webhookSecret holds the URL of the test's own server, so each test creates it, and no fixture contains it.
	webhookSecret = "webhook"
)

// The entries of a fixture's directory.
const (
	inputsDir   = "files"
	objectsFile = "objects.jsonl"
	infoFile    = "usage.json"
	statusFile  = "status.json"
	historyFile = "history.json"
)

// fixtureInfo tells the upgrade test which state a fixture is in, and what to expect when it continues from there.
type fixtureInfo struct {
	// RecordedIn is the namespace where the fixture was recorded. The digests cover it, so the objects cannot be restored into another one.
	RecordedIn string `json:"recordedIn"`
	// SourceFlags holds the flags with which the files were last deployed.
	SourceFlags []string `json:"source,omitempty"`
	// Gate names the gate at which the newest release waits for one more approval, if any.
	Gate string `json:"gate,omitempty"`
	// PausedAfter is the targetStep at which the newest release is paused, if any.
	PausedAfter string `json:"pausedAfter,omitempty"`
	// FailedPhase is the phase of the newest release if that release failed.
	FailedPhase v1alpha1.Phase `json:"failedPhase,omitempty"`
	// Controller is true if the controller, rather than the CLI, runs the application's releases.
	Controller bool `json:"controller,omitempty"`
	// Pipeline is true if the files are those of a pipeline, whose one target is this namespace. Gate is then a gate of that pipeline.
	Pipeline bool `json:"pipeline,omitempty"`
	// CompletedRouting is the routing that the recording binary produced when it went on to complete the unfinished release.
	CompletedRouting map[string]json.RawMessage `json:"completedRouting,omitempty"`
	// PendingCalls are the URLs that the unfinished release has yet to call.
	PendingCalls []string `json:"callsToCome,omitempty"`
	// StagedTemplates holds the template of the updated pods of each staged DaemonSet, which has the old template itself.
	StagedTemplates map[string]json.RawMessage `json:"stagedTemplates,omitempty"`
	// RollbackTarget is an earlier release. RollbackTemplates holds the pod templates that it ran, by workload.
	RollbackTarget    int32                      `json:"earlier"`
	RollbackTemplates map[string]json.RawMessage `json:"earlierTemplates"`
}

func (i fixtureInfo) unfinished() bool { return i.Gate != "" || i.PausedAfter != "" }

// fixture is one namespace as an earlier version of Sluice left it. For example, testdata/stored/v1/waiting holds a canary
// that waits at a gate: its input files, its objects, and the output of `sluice status` and `sluice history`.
type fixture struct {
	fixtureInfo
	name, dir string
	objects   []*unstructured.Unstructured
}

func fixtures(t *testing.T) []fixture {
	t.Helper()
	dirs, err := filepath.Glob(filepath.Join(storedDir, "*", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("%s has no fixtures: %v", storedDir, err)
	}
	var all []fixture
	for _, dir := range dirs {
		f := fixture{name: filepath.Base(filepath.Dir(dir)) + "/" + filepath.Base(dir), dir: dir}
		f.fixtureInfo = decode[fixtureInfo](t, f.read(t, infoFile))
		for line := range bytes.Lines(f.read(t, objectsFile)) {
			f.objects = append(f.objects, decode[*unstructured.Unstructured](t, line))
		}
		all = append(all, f)
	}
	return all
}

func (f fixture) read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	must(tb, err)
	return data
}
