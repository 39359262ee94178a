package compat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"sluice.dev/sluice/test/harness"
)

const recordStoredVariable = "SLUICE_RECORD_STORED"

// recording is a scenario under way.
type recording struct {
	*namespace
	usage
}

// markEarlier makes the current release the one that later tests go back to.
func (r *recording) markEarlier() {
	r.Earlier, r.EarlierTemplates = r.Status(app).Current, r.templates()
}

func (r *recording) save(folder string) {
	r.running()
	check(r.TB, os.CopyFS(filepath.Join(folder, inputsFolder), os.DirFS(r.Dir)))
	var objects []byte
	for _, o := range r.contents() {
		objects = append(append(objects, encode(r.TB, &o)...), '\n')
	}
	described, err := json.MarshalIndent(r.usage, "", "  ")
	check(r.TB, err)
	for name, data := range map[string][]byte{
		objectsFile: objects, usageFile: append(described, '\n'),
		statusFile:  []byte(r.succeed("status", app, "-o", "json").Stdout),
		historyFile: []byte(r.succeed("history", app, "-o", "json").Stdout),
	} {
		check(r.TB, os.WriteFile(filepath.Join(folder, name), data, 0o644))
	}
}

func TestRecordStoredFormats(t *testing.T) {
	format := os.Getenv(recordStoredVariable)
	if format == "" {
		t.Skip(recordStoredVariable + " names no folder to record")
	}
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,30}$`).MatchString(format) {
		t.Fatalf("%q becomes part of a namespace's name: use lower-case letters, digits and dashes", format)
	}
	folder := filepath.Join(storedFolder, format)
	if _, err := os.Stat(folder); err == nil {
		t.Fatalf("%s exists, and what was recorded is never written again: choose a new name", folder)
	}
	cluster, draft := harness.Private(t), t.TempDir()
	for name, play := range scenarios {
		t.Run(name, func(t *testing.T) {
			n := newNamespace(t, cluster, format+"-"+name)
			r := &recording{n, usage{RecordedIn: n.Namespace}}
			play(r)
			r.save(filepath.Join(draft, name))
		})
	}
	if !t.Failed() {
		check(t, os.CopyFS(folder, os.DirFS(draft)))
	}
}
