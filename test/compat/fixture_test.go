package compat

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	storedFolder = "testdata/stored"
	// app is the name of every fixture's application.
	app = "shop"
	// unrelatedValue stands once in each fixture's files, in an object that no workload reads.
	unrelatedValue = "unrelated-value"
)

// The parts of a fixture's folder.
const (
	inputsFolder = "files"
	objectsFile  = "objects.jsonl"
	usageFile    = "usage.json"
	statusFile   = "status.json"
	historyFile  = "history.json"
)

// usage is what a test must know of a fixture besides its objects.
type usage struct {
	// RecordedIn is the namespace. It is part of the digests, so the objects fit no other.
	RecordedIn string `json:"recordedIn"`
	// Source holds the flags with which the files were last deployed.
	Source []string `json:"source,omitempty"`
	// Gate is where the newest release waits for one more approval, if it does.
	Gate string `json:"gate,omitempty"`
	// CallsToCome are the URLs that it has yet to call.
	CallsToCome []string `json:"callsToCome,omitempty"`
	// Earlier is a release to go back to, and EarlierTemplates the pod templates that it ran.
	Earlier          int32                      `json:"earlier"`
	EarlierTemplates map[string]json.RawMessage `json:"earlierTemplates"`
}

// fixture is one namespace, as an earlier Sluice left it.
type fixture struct {
	usage
	name, folder string
	objects      []*unstructured.Unstructured
}

func fixtures(t *testing.T) []fixture {
	t.Helper()
	folders, err := filepath.Glob(filepath.Join(storedFolder, "*", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("%s has no fixtures: %v", storedFolder, err)
	}
	var all []fixture
	for _, folder := range folders {
		f := fixture{name: filepath.Base(filepath.Dir(folder)) + "/" + filepath.Base(folder), folder: folder}
		f.usage = decode[usage](t, f.read(t, usageFile))
		for line := range bytes.Lines(f.read(t, objectsFile)) {
			f.objects = append(f.objects, decode[*unstructured.Unstructured](t, line))
		}
		all = append(all, f)
	}
	return all
}

func (f fixture) read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(f.folder, name))
	check(tb, err)
	return data
}
