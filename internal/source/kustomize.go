package source

import (
	"bytes"
	"encoding/base64"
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

// FindKustomization returns the kustomization file in the directory at path, or path itself if it is such a file. Otherwise it returns "".
func FindKustomization(path string) string {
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

// Kustomize builds a kustomization like `kubectl kustomize`: plugins are disabled, and a kustomization can load individual files only
// from its own directory.
func Kustomize(path string) ([]bundle.Object, problem.List) {
	return kustomize(path, nil, func(string) {})
}

func kustomize(path string, decrypt decryptFunc, onRead func(file string)) ([]bundle.Object, problem.List) {
	r := reader{mode: renderedMode}
	file := FindKustomization(path)
	if file == "" {
		r.report(fileOrigin(path), "there is no kustomization.yaml here", "Pass a directory that has one, or pass plain manifests with -f.")
		return nil, r.problems
	}
	files := &kustomizeFS{FileSystem: filesys.MakeFsOnDisk(), multiDocumentUTF16: map[string][]byte{}, decrypt: decrypt, onRead: onRead}
	output, err := files.build(filepath.Dir(file))
	if files.limits.stopped {
		return nil, files.limits.problems
	}
	if err != nil {
		r.report(fileOrigin(file), redactKustomizeError(err), "Fix the kustomization. `kubectl kustomize` shows the complete error.")
		return nil, r.problems
	}
	// Kustomize silently ignores all but the first document of a UTF-16 resource or patch file, and deploying the result would prune
	// the other objects. A generator's file is unaffected. It can be told apart because it appears in the output, as base64.
	for name, data := range files.multiDocumentUTF16 {
		if !bytes.Contains(bytes.Join(bytes.Fields(output), nil), base64.StdEncoding.AppendEncode(nil, data)) {
			r.report(fileOrigin(name), "kustomize reads only the first document of a UTF-16 file, and this file has several", saveAsUTF8)
		}
	}
	r.readData(file, output)
	r.rejectEmptyInput(file)
	return r.resultWithoutLines()
}

// kustomizeFS is the file system that kustomize reads from. It enforces MaxInputBytes, and returns every file byte for byte: the content
// of a generator's file ends up in a ConfigMap or Secret, and determines the hash suffix of its name.
type kustomizeFS struct {
	filesys.FileSystem
	limits reader
	// decrypt, if set, decrypts the files that hold objects. Any other encrypted file is for a generator, and stays as it is.
	decrypt decryptFunc
	onRead  func(file string)
	// multiDocumentUTF16 has the content, by path, of each UTF-16 file with more than one YAML document.
	multiDocumentUTF16 map[string][]byte
}

func (k *kustomizeFS) build(dir string) ([]byte, error) {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(k, dir)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}

func (k *kustomizeFS) ReadFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !k.limits.countBytes(fileOrigin(path), info.Size()) {
		return nil, k.limits.problems
	}
	k.onRead(path)
	data, err := k.FileSystem.ReadFile(path)
	text, _ := decodeText(data) // Kustomize reports a file that it cannot decode.
	if k.decrypt != nil && needsDecryption(text) && holdsObject(text) {
		plain, diag := k.decrypt(path, text)
		if diag != nil {
			k.limits.stop(fileOrigin(path), *diag)
			return nil, k.limits.problems
		}
		return []byte(plain), nil
	}
	if hasUTF16BOM(data) && len(slices.Collect(splitDocuments(path, text))) > 1 {
		k.multiDocumentUTF16[path] = data
	}
	return data, err
}

// holdsObject reports whether the first document of a text has an apiVersion and a kind.
func holdsObject(text string) bool {
	root, diag := slices.Collect(splitDocuments("", text))[0].parse()
	return diag == nil && hasTypeMeta(root)
}

// Kustomize has no error types, so the parts of its messages that may contain secrets have to be matched as text.
var (
	// quotedConfig matches the configuration of a transformer, or an inline patch, in the middle of a message.
	quotedConfig = regexp.MustCompile("(?s) with config: `.*`| from \\[patch: .*\\]")
	// quotedInput matches the end of a message from where it prints a generator's values, a line of an env file, a patch or an object.
	quotedInput = regexp.MustCompile(`(?s)(?:(literal sources?|patch:)|line \[|map\[|\{"|\n|"[^"]*=).*`)
)

func redactKustomizeError(err error) string {
	text := quotedConfig.ReplaceAllString(strings.TrimSpace(err.Error()), "")
	return printable(quotedInput.ReplaceAllString(text, "$1 (the rest is omitted because it may contain secrets)"))
}
