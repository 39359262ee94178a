package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

// completeFile is written last into a cache entry: one without it was interrupted.
const completeFile = ".complete"

// cache is the folder of all that was fetched or built, shared by a user's sandboxes.
type cache string

func openCache() (cache, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache folder: %w", err)
	}
	root := filepath.Join(base, "sluice-sandbox")
	if err := os.MkdirAll(filepath.Join(root, "locks"), 0o755); err != nil {
		return "", fmt.Errorf("create the cache folder: %w", err)
	}
	return cache(root), nil
}

// entry is one folder of the cache, and the way to make it.
type entry struct {
	name     string // holds the version, so that a new one never meets old files
	activity string // told to the user, if the entry has to be made
	fill     func(ctx context.Context, dir string) error
}

func (c cache) path(e entry) string { return filepath.Join(string(c), e.name) }

func (c cache) has(e entry) bool { return exists(filepath.Join(c.path(e), completeFile)) }

// get returns the entry's folder. It is filled in place, as a conda environment cannot be moved.
func (c cache) get(ctx context.Context, e entry) (string, error) {
	dir := c.path(e)
	if c.has(e) {
		return dir, nil
	}
	unlock, err := c.lock(ctx, e.name, "preparing "+e.name)
	if err != nil {
		return "", err
	}
	defer unlock()
	if c.has(e) {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", fmt.Errorf("clear an interrupted fetch: %w", err)
	}
	log.Print(e.activity)
	began := time.Now()
	if err := e.fill(ctx, dir); err != nil {
		return "", fmt.Errorf("prepare %s: %w", e.name, err)
	}
	if err := writeFile(filepath.Join(dir, completeFile), nil); err != nil {
		return "", err
	}
	log.Printf("%s took %s", e.name, since(began))
	return dir, nil
}

// lockSandbox keeps its lock in the cache, since the sandbox's own folder comes and goes.
func (c cache) lockSandbox(ctx context.Context, dir stateDir) (unlock func(), err error) {
	digest := sha256.Sum256([]byte(dir))
	return c.lock(ctx, fmt.Sprintf("sandbox-%x", digest[:8]), "working on "+string(dir))
}

// lock uses a lock of the operating system, which a killed holder gives up.
func (c cache) lock(ctx context.Context, name, holderActivity string) (unlock func(), err error) {
	file, err := os.OpenFile(filepath.Join(string(c), "locks", name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("open a lock: %w", err)
	}
	var lockErr error
	settled := func() (locked bool) {
		locked, lockErr = tryLock(file)
		return locked || lockErr != nil
	}
	if !settled() {
		log.Printf("waiting for another command that is %s", holderActivity)
		if err := poll(ctx, settled); err != nil {
			lockErr = err
		}
	}
	if lockErr != nil {
		closeQuietly(file)
		return nil, fmt.Errorf("lock %s: %w", file.Name(), lockErr)
	}
	return func() { closeQuietly(file) }, nil
}
