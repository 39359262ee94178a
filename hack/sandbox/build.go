package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// noDebugInfo makes linking faster and the cache smaller.
const noDebugInfo = "-s -w"

// goCommand builds for this machine, whatever the caller is cross-compiling for.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := command(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return cmd
}

// goProgram is a main package in a published module.
type goProgram struct {
	name, module, version string
	subfolder             string
	ldflags               string
	estimate              string // on two cores
}

func (p goProgram) source() *source {
	return &source{entry: entry{
		name:     p.name + "-" + p.version,
		activity: fmt.Sprintf("building %s %s from its Go module, once (about %s on two cores)", p.name, p.version, p.estimate),
		fill:     p.build,
	}}
}

// build goes through a module of its own, since `go install` refuses a module with replace directives.
func (p goProgram) build(ctx context.Context, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("create a module: %w", err)
	}
	if err := execute(goCommand(ctx, dir, "mod", "init", "build")); err != nil {
		return err
	}
	if err := execute(goCommand(ctx, dir, "get", p.module+p.subfolder+"@v"+p.version)); err != nil {
		return err
	}
	return execute(goCommand(ctx, dir, "build", "-mod=mod", "-buildvcs=false", "-ldflags", noDebugInfo+" "+p.ldflags,
		"-o", binary(dir, p.name), p.module+p.subfolder))
}

// kubernetesBuild builds a main package of the hack/controlplane module.
func kubernetesBuild(name, mainPackage, estimate string) entry {
	return entry{
		name:     name + "-" + kubernetesVersion,
		activity: fmt.Sprintf("building %s %s from source, once (about %s on two cores)", name, kubernetesVersion, estimate),
		fill: func(ctx context.Context, dir string) error {
			module, err := hackFolder("controlplane")
			if err != nil {
				return err
			}
			return execute(goCommand(ctx, module, "build", "-buildvcs=false", "-gcflags=all=-dwarf=false",
				"-ldflags", kubernetesLinkerFlags(), "-o", binary(dir, name), mainPackage))
		},
	}
}

// kubernetesLinkerFlags sets the version, which charts check and which is otherwise v0.0.0.
func kubernetesLinkerFlags() string {
	flags := []string{noDebugInfo}
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		flags = append(flags,
			"-X", pkg+".gitVersion=v"+kubernetesVersion,
			"-X", pkg+".gitMajor=1",
			"-X", pkg+".gitMinor="+strconv.Itoa(kubernetesMinor))
	}
	return strings.Join(flags, " ")
}

// hackFolder finds a folder of hack/ above the working folder, where tests run, or above this program.
func hackFolder(name string) (string, error) {
	for _, locate := range []func() (string, error){os.Getwd, os.Executable} {
		dir, err := locate()
		for err == nil {
			if folder := filepath.Join(dir, "hack", name); exists(filepath.Join(folder, "main.go")) {
				return folder, nil
			}
			if dir == filepath.Dir(dir) {
				break
			}
			dir = filepath.Dir(dir)
		}
	}
	return "", errors.New("cannot find hack/" + name + ": run this inside Sluice's repository")
}
