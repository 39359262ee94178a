// Package source reads an application's objects from what the user has. The
// same objects come out deeply equal however their files were written or saved.
//
// No problem that it reports quotes a value, nor any text of a document that
// could not be parsed: either may be a secret.
package source

import (
	"io"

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
	if r.spendBytes(problem.Origin{File: printable(file)}, int64(len(data))) {
		r.readData(printable(file), data)
	}
	return r.result([]string{file})
}

// Saved reads objects that were saved from a cluster. Unlike Manifests it keeps
// their status and metadata, needs no name, and takes the last of duplicate keys.
func Saved(paths []string, stdin io.Reader) ([]bundle.Object, problem.List) {
	r := reader{saved: true}
	r.readPaths(paths, stdin)
	return r.result(paths)
}
