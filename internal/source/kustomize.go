package source

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// KustomizationIn returns the kustomization file that a path is or, as a folder, holds. It is "" if there is none.
func KustomizationIn(path string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := filepath.Join(path, name)
		if filepath.Base(path) == name {
			file = path
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return ""
}

// Kustomize builds a folder as kubectl kustomize does: with no plugins, and no loose files from outside it.
func Kustomize(path string) ([]bundle.Object, problem.List) {
	file := KustomizationIn(path)
	if file == "" {
		return nil, problem.List{{Origin: wholeFile(path), Cause: "there is no kustomization.yaml here", Fix: "Name the folder that has one, or pass plain manifests with -f."}}
	}
	files := &kustomizeFiles{FileSystem: filesys.MakeFsOnDisk()}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, filepath.Dir(file))
	var text []byte
	if err == nil {
		text, err = built.AsYaml()
	}
	switch {
	case files.stopped:
		return nil, files.problems
	case err != nil:
		return nil, problem.List{{Origin: wholeFile(file), Cause: kustomizeCause(err), Fix: "Mend it; `kubectl kustomize` says the same at more length."}}
	}
	r := reader{rendered: true}
	r.readData(printable(file), text)
	r.refuseNothing([]string{file})
	return r.unplaced()
}

// kustomizeFiles holds kustomize to the limits, and lets it read what Windows has saved.
type kustomizeFiles struct {
	filesys.FileSystem
	reader
}

func (k *kustomizeFiles) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !k.spendBytes(wholeFile(path), info.Size()) {
		return nil, k.problems
	}
	data, err := k.FileSystem.ReadFile(path)
	// Other files go into ConfigMaps byte for byte.
	if err == nil && utf16Order(data) != nil && slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(path))) {
		if text, flaw := decodeText(data); flaw == nil {
			return []byte(text), nil
		}
	}
	return data, err
}

// quotedInput matches where kustomize's errors go on to print a generator's values, a patch or a whole object.
var quotedInput = regexp.MustCompile(`(?s)(?:(literal sources?|patch:)|map\[|\{"|\n|"[^"]*=).*`)

var quotedSettings = regexp.MustCompile("(?s) with config: `.*`| from \\[patch: .*\\]")

func kustomizeCause(err error) string {
	text := quotedSettings.ReplaceAllString(strings.TrimSpace(err.Error()), "")
	return printable(quotedInput.ReplaceAllString(text, "$1 (the rest may be secret)"))
}
