package plan_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

const (
	usualSeeds, allSeeds = 500, 100_000
	// One seed in so many is played with the costly checks too.
	thoroughEvery = 25
	// enoughFailures ends a run early: a broken engine fails most seeds, and slowly.
	enoughFailures = 100
)

func setting(t *testing.T, name string, otherwise uint64) uint64 {
	t.Helper()
	if os.Getenv(name) == "" {
		return otherwise
	}
	value, err := strconv.ParseUint(os.Getenv(name), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

func playSeed(seed uint64, hasty bool) (w *world, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w, err = &world{}, violation{"nothing panics", fmt.Errorf("%v\n%s", cause, debug.Stack())}
		}
	}()
	s, cut := randomScenario(seed)
	s.hasty = hasty
	return simulate(s, seed, cut)
}

// findings are what the seeds of one run come to.
type findings struct {
	sync.Mutex
	played, failed int
	tally          tally
	// broken holds the seeds that break each invariant.
	broken map[string][]uint64
}

// add reports whether the run should go on.
func (f *findings) add(seed uint64, w *world, err error) bool {
	f.Lock()
	defer f.Unlock()
	f.played++
	for e, count := range w.tally {
		f.tally[e] += count
	}
	if err != nil {
		v, _ := errors.AsType[violation](err)
		// A long run should not keep its first failure to itself.
		fmt.Printf("seed %d: %v\n", seed, err)
		f.broken[v.invariant] = append(f.broken[v.invariant], seed)
		f.failed++
	}
	return f.failed < enoughFailures
}

func TestRandomScenarios(t *testing.T) {
	// The live heap is tiny, so by default the collector would run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	seeds := uint64(usualSeeds)
	if os.Getenv("SLUICE_CHAOS") == "all" {
		seeds = allSeeds
	}
	first, seeds := setting(t, "SLUICE_SEED", 1), setting(t, "SLUICE_SIMULATIONS", seeds)

	f := findings{tally: tally{}, broken: map[string][]uint64{}}
	var taken atomic.Uint64
	var players sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		players.Go(func() {
			for n := taken.Add(1); n <= seeds; n = taken.Add(1) {
				seed := first + n - 1
				if w, err := playSeed(seed, seed%thoroughEvery != 0); !f.add(seed, w, err) {
					return
				}
			}
		})
	}
	players.Wait()

	for _, name := range slices.Sorted(maps.Keys(f.broken)) {
		broken := slices.Sorted(slices.Values(f.broken[name]))
		w, err := playSeed(broken[0], false)
		t.Errorf("seed %d breaks %q, as do %v\nreplay: SLUICE_SEED=%[1]d SLUICE_SIMULATIONS=1 go test ./internal/plan -run TestRandomScenarios\n%[4]s\n%v",
			broken[0], name, broken[1:], w.recent(), err)
	}
	whole := !t.Failed() && seeds >= usualSeeds
	t.Logf("%d seeds", f.played)
	t.Logf("%9d  %s", f.tally[strandedByRollout], strandedByRollout)
	for _, e := range effects {
		t.Logf("%9d  %s", f.tally[e], e)
		if f.tally[e] == 0 && whole {
			t.Errorf("this never happened: %s", e)
		}
	}
}
