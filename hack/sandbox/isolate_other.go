//go:build !linux

package main

import (
	"context"
	"errors"
	"os/exec"
)

// errNeedsLinux ends every attempt at a real node in checkIsolation, before the rest is reached.
var errNeedsLinux = errors.New("it needs Linux")

func checkIsolation(context.Context) error { return errNeedsLinux }

func isolate(context.Context) error { return errNeedsLinux }

func enterNetwork(int) error { return errNeedsLinux }

func inNewNamespaces(*exec.Cmd) {}

func snapshotterFor(string) string { return "native" }
