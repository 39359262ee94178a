package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/problem"
)

const (
	stdinPath = "-"
	stdinName = "<stdin>"

	kustomizeFix = "Name its folder with -k, or by itself with -f."
	helmFix      = "Name its folder with --chart, or by itself with -f."
)

var (
	manifestExtensions = []string{".yaml", ".yml", ".json"}

	kustomization = fault{cause: "this is a kustomization, not plain manifests", fix: kustomizeFix}
	// rendererFiles mark a folder whose other files are not to be applied as they are.
	rendererFiles = map[string]fault{
		"kustomization.yaml": kustomization,
		"kustomization.yml":  kustomization,
		"Kustomization":      kustomization,
		"Chart.yaml":         {cause: "this is a Helm chart, not plain manifests", fix: helmFix},
	}
)

// file is something to read. size is what has been counted for it so far: nothing, for a pipe.
type file struct {
	path string
	size int64
}

// finder lists files and counts their sizes, so that too much input is refused before any is read.
type finder struct {
	*reader
	files []file
	seen  map[string]bool
}

func (r *reader) readPaths(paths []string, stdin io.Reader) {
	f := finder{reader: r, seen: map[string]bool{}}
	for _, path := range paths {
		f.addNamed(path)
	}
	for _, found := range f.files {
		switch {
		case r.stopped:
			return
		case found.path == stdinPath:
			r.readStdin(stdin)
		default:
			r.readFile(found)
		}
	}
}

func (f *finder) addNamed(path string) {
	if path == stdinPath {
		if !f.seen[stdinPath] {
			f.seen[stdinPath] = true
			f.files = append(f.files, file{path: stdinPath})
		}
		return
	}
	info, err := os.Stat(path)
	renderer, needsRendering := rendererFiles[filepath.Base(path)]
	switch {
	case err != nil && strings.Contains(path, "://"):
		// Only the scheme is shown, as the rest may hold a token.
		scheme, _, _ := strings.Cut(path, "://")
		f.report(wholeFile(scheme+"://..."), "", "a URL cannot be read", "Download the file first, or pipe it into -f -.")
	case err != nil:
		f.reportUnreadable(path, err)
	case info.IsDir():
		f.addFolder(path)
	case info.Mode()&fs.ModeDevice != 0:
		f.report(wholeFile(path), "", "this is a device, not a file", "Name a file or a folder, or - for standard input.")
	case needsRendering && !f.saved:
		f.report(wholeFile(path), "", renderer.cause, renderer.fix)
	default:
		f.addFile(path, info)
	}
}

func (f *finder) addFolder(folder string) {
	if !f.firstVisit(folder) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.reportUnreadable(folder, err)
		return
	}
	for _, item := range entries {
		if renderer, ok := rendererFiles[item.Name()]; ok && !item.IsDir() {
			f.report(wholeFile(filepath.Join(folder, item.Name())), "", renderer.cause, renderer.fix)
			return
		}
	}
	for _, item := range entries {
		if f.stopped || strings.HasPrefix(item.Name(), ".") {
			continue
		}
		path := filepath.Join(folder, item.Name())
		info, err := os.Stat(path)
		switch {
		case err == nil && info.IsDir():
			f.addFolder(path)
		case !slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(path))):
		case err != nil:
			f.reportUnreadable(path, err)
		case !info.Mode().IsRegular():
			f.report(wholeFile(path), "", "this is not a regular file", "Move it out of the folder.")
		default:
			f.addFile(path, info)
		}
	}
}

func (f *finder) addFile(path string, info fs.FileInfo) {
	if f.firstVisit(path) && f.spendBytes(wholeFile(path), info.Size()) {
		f.files = append(f.files, file{path: path, size: info.Size()})
	}
}

// firstVisit goes by the real path, which ends symlink loops. A pipe has none, and goes by its name.
func (f *finder) firstVisit(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first := !f.seen[path]
	f.seen[path] = true
	return first
}

func (r *reader) readFile(f file) {
	stream, err := os.Open(f.path)
	if err != nil {
		r.reportUnreadable(f.path, err)
		return
	}
	defer stream.Close() //nolint:errcheck // Nothing was written.
	r.bytes -= f.size
	r.readStream(f.path, stream)
}

// readStdin refuses an empty stream even beside other files: the command that
// feeds it has most likely failed, and its objects would be pruned.
func (r *reader) readStdin(stdin io.Reader) {
	before := len(r.objects) + len(r.problems)
	if stdin != nil {
		r.readStream(stdinName, stdin)
	}
	if len(r.objects)+len(r.problems) == before {
		r.report(wholeFile(stdinName), "", "the input holds no objects", "Check the command whose output is piped in.")
	}
}

func (r *reader) readStream(path string, stream io.Reader) {
	if data := r.readAll(path, stream); data != nil {
		r.readData(printable(path), data)
	}
}

// readAll returns nil if it has reported a problem.
func (r *reader) readAll(path string, stream io.Reader) []byte {
	data, err := io.ReadAll(io.LimitReader(stream, MaxInputBytes-r.bytes+1))
	if err != nil {
		r.reportUnreadable(path, err)
		return nil
	}
	if !r.spendBytes(wholeFile(path), int64(len(data))) {
		return nil
	}
	return data
}

func (r *reader) reportUnreadable(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		r.report(wholeFile(path), "", "no such file or folder", "Check the path.")
		return
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	r.report(wholeFile(path), "", "cannot be read: "+printable(err.Error()), "Check the path and its permissions.")
}

func wholeFile(path string) problem.Origin {
	return problem.Origin{File: printable(path)}
}
