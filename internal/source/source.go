// Package source reads an application's objects from what the user has. The
// same objects come out deeply equal however their files were written or saved.
//
// No problem that it reports quotes a value, nor any text of a document that
// could not be parsed: either may be a secret.
package source

import (
	"io"
	"os"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Manifests reads the objects in files, folders and, for "-", stdin, without
// the fields that a server sets. It returns the good objects along with the problems.
func Manifests(paths []string, stdin io.Reader) ([]bundle.Object, problem.List) {
	var r reader
	r.readPaths(paths, stdin)
	return r.result(paths)
}

// Parse is Manifests for text that is already at hand. file names it in problems.
func Parse(file string, data []byte) ([]bundle.Object, problem.List) {
	var r reader
	r.spendAndRead(file, data)
	return r.result([]string{file})
}

// Saved reads objects that were saved from a cluster. Unlike Manifests it keeps
// their status and metadata, needs no name, and takes the last of duplicate keys.
func Saved(paths []string, stdin io.Reader) ([]bundle.Object, problem.List) {
	r := reader{saved: true}
	r.readPaths(paths, stdin)
	return r.result(paths)
}

// Rendered reads the documents that a template has given. As Helm does, it takes the last of duplicate keys, and an empty output is no error.
func Rendered(file string, documents []string) ([]bundle.Object, problem.List) {
	r := reader{rendered: true}
	for _, text := range documents {
		r.readData(printable(file), []byte(text))
	}
	return r.unplaced()
}

// Check puts an object that was made here into the form of one that was read, and reports what is wrong with it.
func Check(object bundle.Object) problem.List {
	var r reader
	r.readObject(entry{maxBytes: MaxObjectBytes + 1}, object)
	return r.problems
}

// IsTemplate reports whether an object is an OpenShift Template.
func IsTemplate(object bundle.Object) bool {
	kind := object.GroupVersionKind()
	return kind.Kind == "Template" && (kind.Group == "" || kind.Group == "template.openshift.io")
}

// Settings checks a file that holds maps, such as a chart's values. It returns
// the file as plain UTF-8, and a function that finds a field in it.
func Settings(file string, data []byte) (string, func(field string) problem.Origin, problem.List) {
	r := reader{settings: true}
	r.spendAndRead(file, data)
	if len(r.problems) > 0 {
		return "", nil, r.problems
	}
	text, _ := decodeText(data)
	return text, func(field string) problem.Origin {
		place := wholeFile(file)
		for doc := range documents(file, text) {
			if line := doc.line(field); place.Line == 0 || line > doc.firstLine {
				place.Line = line
			}
		}
		return place
	}, nil
}

// ReadFile returns the content of a file or, for "-", of stdin, within the limit on input.
func ReadFile(path string, stdin io.Reader) ([]byte, problem.List) {
	var r reader
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			r.reportUnreadable(path, err)
			return nil, r.problems
		}
		defer file.Close() //nolint:errcheck // Nothing was written.
		stdin = file
	}
	data := r.readAll(path, stdin)
	return data, r.problems
}
