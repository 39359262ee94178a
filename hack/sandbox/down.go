package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func down(ctx context.Context, dir stateDir) error {
	c, err := openCache()
	if err != nil {
		return err
	}
	unlock, err := c.lockSandbox(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	if !dir.isSandbox() {
		return dir.checkOwned()
	}
	if err := destroy(ctx, dir); err != nil {
		return err
	}
	log.Printf("stopped and removed %s", dir)
	return nil
}

func downAll(ctx context.Context, root string) error {
	dirs, err := findSandboxes(root)
	errs := []error{err}
	for _, dir := range dirs {
		errs = append(errs, down(ctx, dir))
	}
	return errors.Join(errs...)
}

func findSandboxes(root string) ([]stateDir, error) {
	top, err := resolveStateDir(root)
	if err != nil {
		return nil, err
	}
	var dirs []stateDir
	err = filepath.WalkDir(string(top), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || !stateDir(path).isSandbox() {
			return err
		}
		dirs = append(dirs, stateDir(path))
		return fs.SkipDir
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return dirs, fmt.Errorf("look for sandboxes: %w", err)
	}
	return dirs, nil
}

func destroy(ctx context.Context, dir stateDir) error {
	if err := stopProcesses(ctx, dir); err != nil {
		return err
	}
	return dir.remove()
}

// stopProcesses ends the supervisor first, so that it starts nothing more. On a real node that is
// all there is to do: its namespaces end with it, and every pod and mount with them.
func stopProcesses(ctx context.Context, dir stateDir) error {
	if err := dir.stopProcess(ctx, supervisorName); err != nil {
		return err
	}
	records, err := os.ReadDir(dir.path(processesDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("list the sandbox's processes: %w", err)
	}
	var errs []error
	for _, record := range records {
		if name, ok := strings.CutSuffix(record.Name(), ".json"); ok {
			errs = append(errs, dir.stopProcess(ctx, name))
		}
	}
	return errors.Join(errs...)
}
