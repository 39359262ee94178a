package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// Addresses inside the real sandbox's network.
const (
	Gateway    = "http://gateway.default:8000/"
	Prometheus = "http://prometheus.monitoring:9090"
)

// LoadResult counts requests: those answered 200 by their body, and the others by their failure.
type LoadResult struct {
	Sent, Failed    int
	Answers, Errors map[string]int
}

// Load is a stream of requests that is running.
type Load struct{ process *Process }

// Load sends 200 requests a second from inside the real sandbox's network, until Stop or the test's end.
// It returns once a request has been answered 200, and counts from then on.
// The URL names a Service as NAME.NAMESPACE, and a header is "Name:Value".
func (s *Space) Load(url string, headers ...string) *Load {
	s.TB.Helper()
	const secondsBeyondAnyTest = "3600"
	cmd := s.testapp([]string{"load", url, secondsBeyondAnyTest}, headers)
	// It gives up before Await does, since it can say why. If the test crashes, the next report ends it.
	cmd.Env = append(cmd.Env, "AWAIT_ANSWER="+(Patience-5*time.Second).String(), "REPORT_EVERY=1s")
	return &Load{s.Launch(cmd).Await("counting requests")}
}

// Stop waits for the requests under way, and returns the counts.
func (l *Load) Stop() LoadResult {
	l.process.space.TB.Helper()
	return JSON[LoadResult](l.process.Signal(syscall.SIGTERM).Exits(0))
}

// Sample sends n requests as Load does, but counts from the first, so that it can show a URL that only fails.
func (s *Space) Sample(url string, n int, headers ...string) LoadResult {
	s.TB.Helper()
	return JSON[LoadResult](s.Launch(s.testapp([]string{"sample", url, strconv.Itoa(n)}, headers)).Wait().Exits(0))
}

// testapp runs on the node, which starts faster than a pod and leaves the namespace to the test.
func (s *Space) testapp(args, headers []string) *exec.Cmd {
	run := []string{"run", "--dir", filepath.Dir(s.Kubeconfig), "--", "testapp"}
	// Not s.Command: a load may span several waits.
	cmd := exec.CommandContext(s.TB.Context(), sandboxProgram(), slices.Concat(run, args, headers)...)
	cmd.Env = os.Environ()
	return cmd
}
