package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// kind says what runs the pods.
type kind string

const (
	kindAuto      kind = "auto"
	kindReal      kind = "real"
	kindSimulated kind = "simulated"
)

// The files of a state folder.
const (
	markerFile     = ".sluice-sandbox" // only a folder that holds it is ever removed
	planFile       = "plan.json"
	kubeconfigFile = "kubeconfig"
	kindFile       = "kind" // written last, so it also means "ready"
	failureFile    = "failure"
	restartFile    = "restart" // asks for a new API server, and goes once that is ready
	logsDir        = "logs"
	processesDir   = "processes"
	supervisorName = "supervisor"
)

// plan is all that `up` decided, for the supervisor to carry out.
type plan struct {
	Kind     kind                `json:"kind"`
	APIPort  int                 `json:"apiPort"`
	EtcdPort int                 `json:"etcdPort"`
	Programs map[string][]string `json:"programs"` // the command that starts each, by name
	// Stages tells kwok how the simulated node and its pods behave.
	Stages string `json:"stages,omitempty"`
	// Images is the cache folder with the real node's image archive and the program in it.
	Images     string `json:"images,omitempty"`
	CNIPlugins string `json:"cniPlugins,omitempty"`
	// GatewayCRDs is a file in the cache.
	GatewayCRDs string `json:"gatewayCRDs,omitempty"`
	// Addons tells which Gateway and Prometheus the real node was started with.
	Addons string `json:"addons,omitempty"`
}

// stateDir is the folder of one sandbox.
type stateDir string

// workingDir is the state folder as the supervisor sees it. Relative paths keep a long name, or
// one with spaces, out of every component's configuration.
const workingDir stateDir = "."

func resolveStateDir(name string) (stateDir, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", fmt.Errorf("resolve %s: %w", name, err)
	}
	return stateDir(resolveLinks(path)), nil
}

// resolveLinks gives a folder one name, and so one lock, whether or not it exists yet.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolveLinks(parent), filepath.Base(path))
}

func (d stateDir) path(elements ...string) string {
	return filepath.Join(string(d), filepath.Join(elements...))
}

func (d stateDir) logPath(component string) string { return d.path(logsDir, component+".log") }

func (d stateDir) isSandbox() bool { return exists(d.path(markerFile)) }

// checkOwned refuses a folder that holds someone else's files.
func (d stateDir) checkOwned() error {
	entries, err := os.ReadDir(string(d))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the sandbox's folder: %w", err)
	}
	if len(entries) > 0 && !d.isSandbox() {
		return fmt.Errorf("%s holds files and is not a sandbox, so it is left alone: give --dir another folder", d)
	}
	return nil
}

func (d stateDir) create(p plan) error {
	if err := os.MkdirAll(filepath.Dir(string(d)), 0o755); err != nil {
		return fmt.Errorf("create the sandbox's folder: %w", err)
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("create the sandbox's folder: %w", err)
	}
	if err := os.WriteFile(d.path(markerFile), nil, 0o600); err != nil {
		return fmt.Errorf("mark the sandbox's folder: %w", err)
	}
	for _, name := range []string{logsDir, processesDir} {
		if err := os.Mkdir(d.path(name), 0o700); err != nil {
			return fmt.Errorf("create the sandbox's folder: %w", err)
		}
	}
	return writeJSON(d.path(planFile), p)
}

// remove takes the marker last, so that an interrupted removal can be finished.
func (d stateDir) remove() error {
	entries, err := os.ReadDir(string(d))
	errs := []error{err}
	for _, entry := range entries {
		if entry.Name() != markerFile {
			errs = append(errs, os.RemoveAll(d.path(entry.Name())))
		}
	}
	if err = errors.Join(errs...); err == nil {
		err = os.RemoveAll(string(d))
	}
	if err != nil {
		return fmt.Errorf("remove the sandbox's state: %w", err)
	}
	return nil
}

// running returns the plan and the supervisor of a sandbox that is up and ready.
func (d stateDir) running() (plan, process, bool) {
	supervisor, err := d.process(supervisorName)
	if err != nil || !supervisor.alive() || !exists(d.path(kindFile)) {
		return plan{}, process{}, false
	}
	p, err := readJSON[plan](d.path(planFile))
	return p, supervisor, err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeFile renames into place, so that no reader sees half a file.
func writeFile(path string, data []byte) error {
	err := os.WriteFile(path+".new", data, 0o600)
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		return fmt.Errorf("save %s: %w", filepath.Base(path), err)
	}
	return nil
}

func writeJSON[T plan | process](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return writeFile(path, data)
}

func readJSON[T plan | process](path string) (T, error) {
	var value T
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fmt.Errorf("load %s: %w", path, err)
	}
	return value, nil
}
