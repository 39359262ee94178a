package harness

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"sluice.dev/sluice/internal/report"
)

// Result is what a command printed, and how it ended.
type Result struct {
	tb             testing.TB
	Command        string
	Stdout, Stderr string
	// Code is -1 if a signal ended it.
	Code int
}

func (r Result) String() string { return "$ " + r.Command + "\n" + r.Stderr + r.Stdout }

// Exits fails the test unless the command ended with that code.
func (r Result) Exits(code int) Result {
	r.tb.Helper()
	if r.Code != code {
		r.tb.Fatalf("exit code %d, want %d:\n%s", r.Code, code, r)
	}
	return r
}

// Says fails the test unless the command printed each text, on either stream.
func (r Result) Says(texts ...string) Result {
	r.tb.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.tb.Errorf("the output lacks %q:\n%s", text, r)
		}
	}
	return r
}

// Omits fails the test if the command printed any of the texts.
func (r Result) Omits(texts ...string) Result {
	r.tb.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.tb.Errorf("the output holds %q:\n%s", text, r)
		}
	}
	return r
}

// JSON decodes stdout, which must be exactly one document.
func JSON[T any](r Result) T {
	r.tb.Helper()
	var value T
	if err := json.Unmarshal([]byte(r.Stdout), &value); err != nil {
		r.tb.Fatalf("stdout is not one JSON document: %v\n%s", err, r)
	}
	return value
}

// Process is a command that is running.
type Process struct {
	space          *Space
	cmd            *exec.Cmd
	stdout, stderr buffer
	exited         chan struct{}
}

// Command returns a program's command in the space's folder, with its kubeconfig.
func (s *Space) Command(program string, args ...string) *exec.Cmd {
	// Not the test's context: cleanups run commands too.
	ctx, cancel := context.WithTimeout(context.Background(), Patience+s.MorePatience)
	s.TB.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), "KUBECONFIG="+s.Kubeconfig)
	for _, name := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"} {
		cmd.Env = append(cmd.Env, name+"="+s.settings)
	}
	return cmd
}

// Launch starts a command. It is killed when the test ends.
func (s *Space) Launch(cmd *exec.Cmd) *Process {
	s.TB.Helper()
	p := &Process{space: s, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		s.TB.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // the exit code tells
	}()
	return p
}

// Start starts sluice in the space's namespace.
func (s *Space) Start(args ...string) *Process {
	s.TB.Helper()
	return s.Launch(s.Command(Binary(s.TB), append([]string{"-n", s.Namespace}, args...)...))
}

// Sluice runs sluice in the space's namespace, to its end.
func (s *Space) Sluice(args ...string) Result {
	s.TB.Helper()
	return s.Start(args...).Wait()
}

// Status returns `sluice status -o json`.
func (s *Space) Status(app string) report.Application {
	s.TB.Helper()
	return JSON[report.Application](s.Sluice("status", app, "-o", "json").Exits(0))
}

// History returns `sluice history -o json`.
func (s *Space) History(app string) []report.Release {
	s.TB.Helper()
	return JSON[[]report.Release](s.Sluice("history", app, "-o", "json").Exits(0))
}

// TryKubectl runs kubectl in the space's namespace.
func (s *Space) TryKubectl(args ...string) Result {
	s.TB.Helper()
	return s.Launch(s.Command(Tool(s.TB, "kubectl"), append([]string{"-n", s.Namespace}, args...)...)).Wait()
}

// Kubectl runs kubectl, which must succeed, and returns its stdout, trimmed.
func (s *Space) Kubectl(args ...string) string {
	s.TB.Helper()
	return strings.TrimSpace(s.TryKubectl(args...).Exits(0).Stdout)
}

// Field returns a JSONPath of an object such as deployment/web, or "" if the object does not exist.
func (s *Space) Field(object, path string) string {
	s.TB.Helper()
	return s.Kubectl("get", object, "--ignore-not-found", "-o", "jsonpath={"+path+"}")
}

// Wait returns the result, once the process has ended.
func (p *Process) Wait() Result {
	<-p.exited
	return Result{
		tb: p.space.TB, Command: strings.Join(p.cmd.Args, " "),
		Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: p.cmd.ProcessState.ExitCode(),
	}
}

// Await waits until the process has printed the text on stderr.
func (p *Process) Await(text string) *Process {
	p.space.TB.Helper()
	p.space.Eventually("sluice says "+text, func() bool {
		select {
		case <-p.exited:
			if r := p.Wait(); !strings.Contains(r.Stderr, text) {
				p.space.TB.Fatalf("it ended without saying %q:\n%s", text, r)
			}
		default:
		}
		return strings.Contains(p.stderr.String(), text)
	})
	return p
}

// PID returns its process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Printed returns its stdout so far.
func (p *Process) Printed() string { return p.stdout.String() }

// Signal sends a signal, such as os.Kill, and waits for the process to end.
func (p *Process) Signal(signal os.Signal) Result {
	_ = p.cmd.Process.Signal(signal) // it may have ended already
	return p.Wait()
}

// buffer can be read while it is written.
type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
