package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

const stopTimeout = time.Minute

var errProcessGone = errors.New("the process has ended")

// process names one process for good: a pid is reused, but never with the same start time.
type process struct {
	PID     int    `json:"pid"`
	Started string `json:"started"`
}

func (p process) alive() bool {
	started, err := startTime(p.PID)
	return err == nil && started == p.Started
}

// stop kills at once, since no state outlives a sandbox.
func (p process) stop(ctx context.Context) error {
	// The handle is taken before the check, so that where it pins the process no reuse can come between.
	handle, err := os.FindProcess(p.PID)
	if err == nil {
		defer func() { _ = handle.Release() }()
	}
	if !p.alive() {
		return nil
	}
	if err == nil {
		err = handle.Kill()
	}
	if err != nil && !errors.Is(err, os.ErrProcessDone) && p.alive() {
		return fmt.Errorf("kill process %d (run this as the user who started the sandbox): %w", p.PID, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, stopTimeout, fmt.Errorf("process %d was killed but has not ended: try again", p.PID))
	defer cancel()
	return poll(ctx, func() bool { return !p.alive() })
}

func (d stateDir) recordProcess(name string, pid int) error {
	started, err := startTime(pid)
	if errors.Is(err, errProcessGone) {
		return nil // Whoever waits for it reports why.
	}
	if err != nil {
		return fmt.Errorf("identify %s: %w", name, err)
	}
	return writeJSON(d.path(processesDir, name+".json"), process{PID: pid, Started: started})
}

func (d stateDir) process(name string) (process, error) {
	return readJSON[process](d.path(processesDir, name+".json"))
}

func (d stateDir) stopProcess(ctx context.Context, name string) error {
	p, err := d.process(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = p.stop(ctx)
	}
	if err != nil {
		return fmt.Errorf("stop %s: %w", name, err)
	}
	return nil
}
