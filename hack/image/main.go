// Command image builds a container image from a static Linux binary of sluice, without Docker.
//
//	image -binary FILE -name REF [-arch ARCH] (-archive FILE | -push)
package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("image: ")
	binary := flag.String("binary", "", "path of the sluice binary")
	ref := flag.String("name", "", "the image's name and tag")
	arch := flag.String("arch", runtime.GOARCH, "architecture of the binary")
	archive := flag.String("archive", "", "write the image to this tar file")
	push := flag.Bool("push", false, "push the image, using Docker's credentials")
	flag.Parse()
	if err := run(*binary, *ref, *arch, *archive, *push); err != nil {
		log.Fatal(err)
	}
}

func run(binary, ref, arch, archive string, push bool) error {
	if archive == "" && !push {
		return errors.New("set -archive, -push or both")
	}
	tag, err := name.NewTag(ref)
	if err != nil {
		return fmt.Errorf("-name: %w", err)
	}
	image, err := buildImage(binary, arch)
	if err != nil {
		return err
	}
	if archive != "" {
		if err := tarball.WriteToFile(archive, tag, image); err != nil {
			return err
		}
	}
	if push {
		return remote.Write(tag, image, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	return nil
}

// buildImage returns an image that contains only the binary, which embeds its own CA bundle and time zone database.
func buildImage(binary, arch string) (v1.Image, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	if err := checkStatic(program); err != nil {
		return nil, fmt.Errorf("%s: %w", binary, err)
	}
	var files bytes.Buffer
	w := tar.NewWriter(&files)
	if err := w.WriteHeader(&tar.Header{Name: "sluice", Mode: 0o555, Size: int64(len(program))}); err != nil {
		return nil, err
	}
	if _, err := w.Write(program); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	emptyOCI := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err := mutate.ConfigFile(emptyOCI, &v1.ConfigFile{
		OS: "linux", Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		// The user must be a number, or the kubelet cannot verify the controller's runAsNonRoot.
		Config: v1.Config{Entrypoint: []string{"/sluice"}, User: "65532:65532"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

// checkStatic returns an error for a program that could not start in an image without a C library.
func checkStatic(program []byte) error {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return fmt.Errorf("not a Linux program; build it with GOOS=linux: %w", err)
	}
	if slices.ContainsFunc(file.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP }) {
		return errors.New("it is dynamically linked; build it with CGO_ENABLED=0")
	}
	return nil
}
