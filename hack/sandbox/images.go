package main

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	imageArchiveFile = "images.tar"
	pauseImage       = "example.test/pause:1"

	imageManifest = `[
  {"Config": "app.json", "Layers": ["layer.tar"], "RepoTags": ["example.test/app:1", "example.test/app:2", "example.test/app:3"]},
  {"Config": "pause.json", "Layers": ["layer.tar"], "RepoTags": ["` + pauseImage + `"]}
]`
	imageConfig = `{"architecture": %q, "os": "linux", "config": {"Entrypoint": [%s]}, "rootfs": {"type": "layers", "diff_ids": ["sha256:%x"]}}`
)

// imagesEntry is named by all that goes into the images, so that a change rebuilds them.
func imagesEntry() (entry, error) {
	folder, err := hackFolder("testapp")
	if err != nil {
		return entry{}, err
	}
	digest, err := digestSources(folder, imageManifest+imageConfig)
	if err != nil {
		return entry{}, err
	}
	return entry{
		name:     "images-" + digest,
		activity: "building the example.test/app images from hack/testapp",
		fill:     func(ctx context.Context, dir string) error { return buildImages(ctx, folder, dir) },
	}, nil
}

func digestSources(folder, salt string) (string, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return "", fmt.Errorf("list the images' sources: %w", err)
	}
	all := []byte(salt)
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".go" || strings.HasSuffix(file.Name(), "_test.go") {
			continue
		}
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return "", fmt.Errorf("read the images' sources: %w", err)
		}
		all = fmt.Appendf(all, "%s %d\n%s", file.Name(), len(text), text)
	}
	digest := sha256.Sum256(all)
	return fmt.Sprintf("%x", digest[:6]), nil
}

func obtainImages(ctx context.Context, c cache) (string, error) {
	e, err := imagesEntry()
	if err != nil {
		return "", err
	}
	return c.get(ctx, e)
}

// imagesAreStale reports whether a running sandbox holds images of other sources than today's.
func imagesAreStale(p plan) bool {
	if p.Images == "" {
		return false
	}
	e, err := imagesEntry()
	return err == nil && e.name != filepath.Base(p.Images)
}

func buildImages(ctx context.Context, sources, dir string) error {
	path := binary(dir, "testapp")
	build := goCommand(ctx, sources, "build", "-buildvcs=false", "-ldflags", noDebugInfo, "-o", path, ".")
	build.Env = append(build.Env, "CGO_ENABLED=0") // The image holds no C library.
	if err := execute(build); err != nil {
		return err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read testapp: %w", err)
	}
	images, err := imageArchive(program)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, imageArchiveFile), images)
}

// imageArchive packs program as /app of every image, in the format that `ctr images import` reads.
func imageArchive(program []byte) ([]byte, error) {
	layer, err := archive(map[string][]byte{"app": program})
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(layer)
	return archive(map[string][]byte{
		"layer.tar":     layer,
		"app.json":      fmt.Appendf(nil, imageConfig, runtime.GOARCH, `"/app"`, digest),
		"pause.json":    fmt.Appendf(nil, imageConfig, runtime.GOARCH, `"/app", "pause"`, digest),
		"manifest.json": []byte(imageManifest),
	})
}

func archive(files map[string][]byte) ([]byte, error) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(files[name]))})
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return nil, fmt.Errorf("pack %s: %w", name, err)
		}
	}
	if err := w.Close(); err != nil {
		return nil, fmt.Errorf("finish an archive: %w", err)
	}
	return out.Bytes(), nil
}
