package plan_test

// The simulator runs whole releases in memory, through the real compiler and planner.
//
//	sim_manifest    what an object is, and how it will behave
//	sim_cluster     the API server, the controllers and the clock; sim_network, where requests go
//	sim_observe     what a driver sees of them, which may be stale
//	sim_driver      the reconciler, which may be cut off after any write or action; sim_records makes its Releases and Runs
//	sim_world       what outlives a driver, and the loop that plays a scenario
//	sim_moves       what a user can do
//	sim_scenarios   stories with a known outcome; sim_trafficscenarios, those with versions
//	sim_random      makes others up; sim_chaos plays them, and sim_tally counts what took effect
//	sim_invariants  what must hold in all of them; sim_gates and sim_traffic, of those; sim_truth, when a release ends
//	sim_step*       the same for hooks, calls, checks and promotion
//
// SLUICE_SIMULATIONS sets the number of random runs, and SLUICE_SEED the first seed. SLUICE_CHAOS=all makes it 100,000.

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

var update = flag.Bool("update", false, "rewrite the golden traces")

// longAbsence outlasts every timeout.
const longAbsence = 15 * time.Minute

func play(t *testing.T, s scenario, cut cutter) *world {
	t.Helper()
	const seed = 1
	w, err := simulate(s, seed, cut)
	if err != nil {
		s.hasty = false
		w, _ = simulate(s, seed, cut)
		t.Fatalf("%v\n%s", err, w.recent())
	}
	return w
}

func (w *world) recent() string { return strings.Join(w.trace[max(0, len(w.trace)-300):], "\n") }

func checkOutcome(t *testing.T, s scenario, w *world) {
	t.Helper()
	if ends := strings.Join(w.endings, " "); ends != s.ends || len(w.jobStarts) != s.jobs || len(w.hookRuns) != s.hooks {
		t.Fatalf("it ends %q, and starts %q and %d hooks; want %q, %d Jobs and %d hooks\n%s", ends, w.jobStarts, len(w.hookRuns), s.ends, s.jobs, s.hooks, w.recent())
	}
}

func (w *world) contents() map[string]int {
	versions := map[string]int{}
	w.pass(time.Minute) // for Jobs to expire
	for _, live := range w.objects {
		versions[live.ID] = live.Version
	}
	return versions
}

func TestCutOffAtEveryPoint(t *testing.T) {
	for _, s := range slices.Concat(scenarios, stepScenarios) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			whole := play(t, s, neverCut)
			checkOutcome(t, s, whole)
			want := whole.contents()
			s.hasty = true
			for point := 1; point <= whole.cutPoints; point++ {
				for _, away := range []time.Duration{time.Second, longAbsence} {
					w := play(t, s, func(at int) (time.Duration, bool) { return away, at == point })
					checkOutcome(t, s, w)
					if diff := cmp.Diff(want, w.contents()); diff != "" {
						t.Fatalf("the cut changes what is left in the cluster (-whole +cut):\n%s\n%s", diff, w.recent())
					}
				}
			}
			t.Logf("%d cut points", whole.cutPoints)
		})
	}
}

func TestGoldenTraces(t *testing.T) {
	for _, s := range slices.Concat(scenarios, stepScenarios) {
		if !s.golden {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			got := strings.Join(play(t, s, neverCut).trace, "\n") + "\n"
			path := filepath.Join("testdata", strings.NewReplacer(" ", "-", ",", "").Replace(strings.ToLower(s.name))+".trace")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(must(os.ReadFile(path))), got); diff != "" {
				t.Errorf("the trace differs (-want +got); -update rewrites it:\n%s", diff)
			}
		})
	}
}

func fleet(like manifest) []manifest {
	manifests := make([]manifest, 2000)
	for i := range manifests {
		manifests[i] = like
		manifests[i].ID, manifests[i].Padding = fmt.Sprintf("deployment/web-%04d", i), 600
	}
	return manifests
}

func TestThousandsOfFailures(t *testing.T) {
	// The baseline cannot start again without an object that is not the application's.
	good := deploy(fleet(manifest{Calls: db})...)
	for _, s := range []scenario{
		{name: "going forward", ends: "Failed", moves: []move{deploy(fleet(manifest{Fate: unpullable})...)}},
		{name: "in the undo too", ends: "Complete Failed", moves: []move{usurp(db), good, destroy(db), deploy(fleet(manifest{Fate: broken})...)}},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w := play(t, s, neverCut)
			checkOutcome(t, s, w)
			if took := w.now.Sub(epoch); took >= program.DefaultTimeout {
				t.Errorf("it took %s: patience never ran out", took)
			}
		})
	}
}

func BenchmarkNext(b *testing.B) {
	w := must(simulate(scenario{moves: []move{deploy(fleet(manifest{Fate: unpullable})...)}}, 1, neverCut))
	r := w.history.Newest()
	r.Status = plan.Next(w.programs[r.Spec.Program].program, v1alpha1.ReleaseStatus{}, plan.Observed{}, w.now).Status
	d := &driver{world: w}
	d.work = d.findWork()
	observed := d.observe()
	status := plan.Next(d.work.program, d.work.status, observed, w.now).Status
	b.ReportAllocs()
	for b.Loop() {
		plan.Next(d.work.program, status, observed, w.now)
	}
}
