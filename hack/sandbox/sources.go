package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"strings"
)

// programs maps a program's name to the command that starts it.
type programs = map[string][]string

// source is a cache entry that holds programs in its bin folder.
type source struct {
	entry
	// multiCall names the one binary that holds them all, and takes a program's name as its first argument.
	multiCall string
}

func (s source) programs(dir string, wanted []requirement) programs {
	found := programs{}
	for _, r := range wanted {
		if s.multiCall != "" {
			found[r.program] = []string{binary(dir, s.multiCall), r.program}
		} else {
			found[r.program] = []string{binary(dir, r.program)}
		}
	}
	return found
}

func binary(dir, name string) string {
	// Conda keeps native programs apart on Windows.
	if path := filepath.Join(dir, "Library", "bin", name+executableSuffix); exists(path) {
		return path
	}
	return filepath.Join(dir, "bin", name+executableSuffix)
}

// supply is a set of programs that come together, and the places they can come from.
type supply struct {
	wanted []requirement
	conda  source
	built  *source // nil if they cannot be built
}

// find looks only at what needs no fetching: PATH, then the cache.
func (s supply) find(ctx context.Context, c cache) (programs, bool) {
	found := programs{}
	for _, r := range s.wanted {
		path, ok := r.onPath(ctx)
		if !ok {
			break
		}
		found[r.program] = []string{path}
	}
	switch {
	case len(found) == len(s.wanted):
		return found, true
	case c.has(s.conda.entry):
		return s.conda.programs(c.path(s.conda.entry), s.wanted), true
	case s.built != nil && c.has(s.built.entry):
		return s.built.programs(c.path(s.built.entry), s.wanted), true
	}
	return nil, false
}

// obtain finds the programs, or else fetches them, or else builds them.
func (s supply) obtain(ctx context.Context, c cache) (programs, error) {
	if found, ok := s.find(ctx, c); ok {
		return found, nil
	}
	if _, ok := condaProgram(); ok {
		dir, err := c.get(ctx, s.conda.entry)
		if err == nil {
			return s.conda.programs(dir, s.wanted), nil
		}
		if s.built == nil || ctx.Err() != nil {
			return nil, err
		}
		log.Printf("conda-forge did not provide %s: %v", s.names(), err)
	}
	if s.built == nil {
		return nil, s.errUnavailable()
	}
	dir, err := c.get(ctx, s.built.entry)
	if err != nil {
		return nil, err
	}
	return s.built.programs(dir, s.wanted), nil
}

// atHand reports whether the programs can be had with no build.
func (s supply) atHand(ctx context.Context, c cache) bool {
	if _, ok := condaProgram(); ok {
		return true
	}
	_, ok := s.find(ctx, c)
	return ok
}

func (s supply) errUnavailable() error {
	return fmt.Errorf("PATH has no fitting %s, and no micromamba, mamba or conda to fetch %s with", s.names(), s.conda.name)
}

func (s supply) names() string {
	names := make([]string, len(s.wanted))
	for i, r := range s.wanted {
		names[i] = r.program
	}
	return strings.Join(names, ", ")
}

func condaProgram() (string, bool) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

// condaTurn lets one fetch run at a time: they share a package cache, and some clients do not wait for its lock.
var condaTurn = make(chan struct{}, 1)

func condaPackage(name, version string) source {
	return source{entry: entry{
		name:     name + "-" + version,
		activity: fmt.Sprintf("fetching %s %s from conda-forge", name, version),
		fill: func(ctx context.Context, dir string) error {
			conda, ok := condaProgram()
			if !ok {
				return errors.New("install micromamba, mamba or conda")
			}
			condaTurn <- struct{}{}
			defer func() { <-condaTurn }()
			return execute(command(ctx, conda, "create", "--yes", "--quiet", "--prefix", dir,
				"--override-channels", "--channel", "conda-forge", name+"="+version))
		},
	}}
}
