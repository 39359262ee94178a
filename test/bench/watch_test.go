package bench

import (
	"bufio"
	"os/exec"
	"strings"
	"sync"
	"time"

	"sluice.dev/sluice/test/harness"
)

// valueWatcher records when each object first shows each value of a field.
// It uses a watch, because polling a thousand objects would distort the measurement.
type valueWatcher struct {
	space *harness.Space

	mu sync.Mutex
	// seen maps each value to the times at which objects first showed it, in order.
	seen map[string][]time.Time
}

// watchValues watches a JSONPath of all objects of a resource.
func watchValues(s *harness.Space, resource, path string, flags ...string) *valueWatcher {
	w := &valueWatcher{space: s, seen: map[string][]time.Time{}}
	// If the existing objects fill more than one page, kubectl prints each page as one object.
	args := []string{"get", resource, "-n", s.Namespace, "--watch", "--chunk-size=0", "-o", `jsonpath={.metadata.name} ` + path + `{"\n"}`}
	kubectl := harness.Tool(s.TB, "kubectl")
	ctx := s.TB.Context()
	go func() {
		known := map[string]bool{}
		// The API server ends a watch that falls behind, and kubectl then exits. Its next run starts with the current values.
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			w.record(s.Command(kubectl, append(args, flags...)...), known)
		}
	}()
	return w
}

// record runs kubectl until it exits, and records the lines that it prints and that are not known yet.
func (w *valueWatcher) record(kubectl *exec.Cmd, known map[string]bool) {
	output, err := kubectl.StdoutPipe()
	if err != nil || kubectl.Start() != nil {
		return // await fails if kubectl never runs.
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := lines.Text()
		if known[line] {
			continue
		}
		known[line] = true
		_, value, _ := strings.Cut(line, " ")
		w.mu.Lock()
		w.seen[value] = append(w.seen[value], time.Now())
		w.mu.Unlock()
	}
	_ = kubectl.Wait() // kubectl is killed when the benchmark ends.
}

// await waits until count objects have shown the value, and returns the time at which that happened.
func (w *valueWatcher) await(count int, value string) time.Time {
	deadline := time.Now().Add(harness.Timeout + w.space.ExtraTimeout)
	for ; time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		w.mu.Lock()
		times := w.seen[value]
		w.mu.Unlock()
		if len(times) >= count {
			return times[count-1]
		}
	}
	w.space.TB.Fatalf("gave up waiting until %d objects show %q", count, value)
	return time.Time{}
}
