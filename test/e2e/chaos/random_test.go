package chaos

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sluice.dev/sluice/test/harness"
)

const (
	seeds        = 200
	movesPerSeed = 8
	// enoughSeeds are so many that every effect must turn up.
	enoughSeeds = 100
)

// sample has even seeds only, which spares it the installation of Istio's CRDs.
var sample = []uint64{0, 2}

// sequence is the play of one seed. The seed settles the dice, but not how the cluster's controllers race with a driver.
type sequence struct {
	world
	dice     *rand.Rand
	audit    *auditor
	node     *node
	effects  *tally
	editions int
	story    []string
}

func TestRandomSequencesKeepTheInvariants(t *testing.T) {
	t.Parallel()
	effects := &tally{counts: map[effect]int{}}
	var played atomic.Int32
	t.Cleanup(func() {
		counts, missing := effects.summary()
		t.Logf("%d seeds took effect so: %s", played.Load(), counts)
		if played.Load() >= enoughSeeds && len(missing) > 0 {
			t.Errorf("these never took effect: %q", missing)
		}
	})
	for seed := range uint64(seeds) {
		if !all && !slices.Contains(sample, seed) {
			continue
		}
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(harness.Simulated(t), seed%2 == 1)
			q := &sequence{world: w, dice: rand.New(rand.NewPCG(seed, 0)), audit: newAuditor(w), node: startNode(w, effects), effects: effects}
			defer func() {
				if played.Add(1); t.Failed() {
					t.Logf("the moves:\n%s\nto replay them: make chaos TESTFLAGS=\"-run '%s\\b'\"", strings.Join(q.story, "\n"), t.Name())
				}
			}()
			q.play()
		})
	}
}

func (q *sequence) play() {
	q.plantLookalikes()
	// Most moves need a release to go from. A deletion brings first releases into the weather too.
	q.nextEdition()
	q.run(weather{}, "deploy").Exits(0)
	for range movesPerSeed {
		q.makeMove()
	}
	q.settle()
	q.audit.checkEnd()
}

// settle does no more than a release may wait for: it resumes, promotes and approves.
func (q *sequence) settle() {
	if q.application() != nil {
		q.run(weather{}, "resume", "shop", "--wait=gate")
	}
	if release := q.driven(); release != nil && release.Spec.TargetStep != "" {
		q.run(weather{}, "promote", "shop", "--full")
	}
	if q.driven() != nil {
		q.run(weather{}, "approve", "shop")
	}
}

// inWeather runs a command until it waits for somebody or, at times, leaves its work half done.
func (q *sequence) inWeather(args ...string) {
	q.run(forecast(q.dice), append(slices.Clip(args), pick(q, "--wait=none", "--wait=gate", "--wait=gate", "--wait=gate", "--wait=gate"))...)
}

// run lets a command be refused, or its release fail. It may not hang, panic, or give up over a fault.
func (q *sequence) run(w weather, args ...string) harness.Result {
	result := (&passage{weather: w, audit: q.audit, effects: q.effects, verb: args[0]}).run(append(slices.Clip(args), "--timeout=3m"))
	_, complaint, _ := strings.Cut(result.Stderr, "error: ")
	complaint, _, _ = strings.Cut(complaint, "\n")
	q.note(fmt.Sprintf("sluice %s, with %s: exit %d %s", strings.Join(args, " "), w, result.Code, complaint))
	switch {
	case result.Code == 3:
		q.TB.Error("a release does not end")
	case strings.Contains(result.Stderr, "goroutine ") || strings.Contains(result.Stderr, "Run the command again"):
		q.TB.Error("a command breaks down")
	}
	if q.TB.Failed() {
		q.TB.Fatal(result)
	}
	return result
}

func (q *sequence) note(text string) { q.story = append(q.story, "  "+text) }
