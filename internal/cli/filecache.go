package cli

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
)

// fileCache holds the local files that a command has read. The targets of a pipeline share it, so a chart or a values file is read,
// parsed and decrypted once, and all targets get the same content even if a file changes meanwhile. Nothing may modify what it returns.
type fileCache struct {
	objects readCache[[]bundle.Object]
	charts  readCache[bundle.Chart]
	values  readCache[helm.Layer]
	patches readCache[[]byte]
	// fetched holds the charts that validate has downloaded, by the digest of their reference.
	fetched map[v1alpha1.Digest]bundle.Chart
	// texts holds the files of --set-file, and plain is for source.SOPS.
	texts, plain map[string]string
}

func newFileCache() *fileCache {
	return &fileCache{
		objects: readCache[[]bundle.Object]{}, charts: readCache[bundle.Chart]{}, values: readCache[helm.Layer]{}, patches: readCache[[]byte]{},
		texts: map[string]string{}, plain: map[string]string{}, fetched: map[v1alpha1.Digest]bundle.Chart{},
	}
}

type readCache[T any] map[string]readResult[T]

type readResult[T any] struct {
	value    T
	problems problem.List
	sops     source.SOPS
}

// read calls load, unless it has done so for the key. It tells the input what was decrypted for this key alone, because the decrypted
// values are part of an upload's digest, which must not depend on the other targets.
func (c readCache[T]) read(in *input, key string, load func(*source.SOPS) (T, problem.List)) (T, problem.List) {
	result, known := c[key]
	if !known {
		result.sops.Plain = in.files.plain
		result.value, result.problems = load(&result.sops)
		c[key] = result
	}
	in.sops.Values = slices.Concat(in.sops.Values, result.sops.Values)
	in.sops.Files = slices.Concat(in.sops.Files, result.sops.Files)
	in.sops.KustomizeFiles = slices.Concat(in.sops.KustomizeFiles, result.sops.KustomizeFiles)
	return result.value, result.problems
}
