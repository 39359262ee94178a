package bench

import (
	"bufio"
	"strings"
	"sync"
	"time"

	"sluice.dev/sluice/test/harness"
)

// follower notes when objects first show each value. It watches, since polling a thousand objects would slow what is measured.
type follower struct {
	space *harness.Space

	mu sync.Mutex
	// seen holds, for each value, the times at which one more object showed it.
	seen map[string][]time.Time
}

// follow watches a JSONPath of all objects of a resource.
func follow(s *harness.Space, resource, path string, flags ...string) *follower {
	f := &follower{space: s, seen: map[string][]time.Time{}}
	args := []string{"get", resource, "-n", s.Namespace, "--watch", "-o", `jsonpath={.metadata.name} ` + path + `{"\n"}`}
	cmd := s.Command(harness.Tool(s.TB, "kubectl"), append(args, flags...)...)
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.TB.Fatal(err)
	}
	go func() {
		known := map[string]bool{}
		for lines := bufio.NewScanner(output); lines.Scan(); known[lines.Text()] = true {
			if _, value, _ := strings.Cut(lines.Text(), " "); !known[lines.Text()] {
				f.mu.Lock()
				f.seen[value] = append(f.seen[value], time.Now())
				f.mu.Unlock()
			}
		}
		_ = cmd.Wait() // it is killed when the benchmark ends
	}()
	return f
}

// await returns the time by which so many objects had shown the value.
func (f *follower) await(count int, value string) time.Time {
	for deadline := time.Now().Add(harness.Patience + f.space.MorePatience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		f.mu.Lock()
		times := f.seen[value]
		f.mu.Unlock()
		if len(times) >= count {
			return times[count-1]
		}
	}
	f.space.TB.Fatalf("gave up waiting until %d objects show %q", count, value)
	return time.Time{}
}
