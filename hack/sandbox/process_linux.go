package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

func startTime(pid int) (string, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) {
		return "", errProcessGone
	}
	if err != nil {
		return "", fmt.Errorf("inspect process %d: %w", pid, err)
	}
	ticks, err := parseStartTicks(stat)
	if err != nil {
		return "", err
	}
	// Ticks count from boot, and a state folder may outlive one.
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", fmt.Errorf("identify this boot: %w", err)
	}
	return string(bytes.TrimSpace(boot)) + "/" + ticks, nil
}

func parseStartTicks(stat []byte) (string, error) {
	// Positions after the program's name, which may itself hold spaces and brackets.
	const state, threads, startTicks = 0, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTicks {
		return "", fmt.Errorf("unexpected process status %q", stat)
	}
	// The first thread turns zombie while the last may still be ending a whole pid namespace.
	if fields[state] == "Z" && fields[threads] == "1" {
		return "", errProcessGone
	}
	return fields[startTicks], nil
}

func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
