package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// errCommandFailed marks a failure of the user's command, whose exit code is passed on in silence.
var errCommandFailed = errors.New("the command failed")

func run(ctx context.Context, dir stateDir, command []string) error {
	p, supervisor, isUp := dir.running()
	if !isUp {
		return fmt.Errorf("no sandbox is up in %s: start one with `sandbox up`", dir)
	}
	c, err := openCache()
	if err != nil {
		return err
	}
	folders, err := toolFolders(ctx, c, command[0])
	if err != nil {
		return err
	}
	if p.Images != "" {
		folders = append(folders, filepath.Join(p.Images, "bin"))
	}
	if err := errors.Join(prependToPath(folders...), os.Setenv("KUBECONFIG", dir.path(kubeconfigFile))); err != nil {
		return fmt.Errorf("set the environment: %w", err)
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return fmt.Errorf("find the command: %w", err)
	}
	if p.Kind == kindReal {
		// With this, testapp finds Services by name.
		if err := os.Setenv("CLUSTER_DNS", nodeIP); err != nil {
			return fmt.Errorf("set the environment: %w", err)
		}
		if err := enterNetwork(supervisor.PID); err != nil {
			return err
		}
	}
	return become(ctx, program, command)
}

func prependToPath(folders ...string) error {
	return os.Setenv("PATH", strings.Join(append(folders, os.Getenv("PATH")), string(os.PathListSeparator)))
}
