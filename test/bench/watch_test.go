package bench

import (
	"bufio"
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
	cmd := s.Command(harness.Tool(s.TB, "kubectl"), append(args, flags...)...)
	output, err := cmd.StdoutPipe()
	if err != nil {
		s.TB.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		s.TB.Fatal(err)
	}
	go func() {
		known := map[string]bool{}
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
		_ = cmd.Wait() // kubectl is killed when the benchmark ends.
	}()
	return w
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
