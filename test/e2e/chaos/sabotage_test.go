package chaos

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/test/harness"
	"sluice.dev/sluice/test/mutants"
)

// sabotage replaces text that occurs exactly once in a file under internal. The interference test must then report the invariant.
type sabotage struct {
	name, file, invariant string
	original, broken      string
	// provokedBy limits the other actor to the interferences that can reveal the sabotage, so that a few seeds are enough.
	provokedBy []effect
}

var sabotages = []sabotage{
	{
		name: "a degraded application is ready", file: "health/health.go", invariant: readyIsTrue,
		original:   "result.Ready = result.State == report.Healthy &&",
		broken:     "result.Ready = result.State != report.Unknown &&",
		provokedBy: []effect{"delete a Deployment", "edit the selector"},
	},
	{
		name: "a release does not verify its objects", file: "plan/verify.go", invariant: ownTemplatesLive,
		original:   "intact[i] = upToDate && !corrected;",
		broken:     "intact[i] = upToDate || !corrected;",
		provokedBy: []effect{"edit an image", "undo a rollout"},
	},
	{
		name: "a deleted Release is forgotten", file: "history/lost.go", invariant: noHookRunsTwice,
		original:   "if !r.NewestDeleted() || askedAgain ||",
		broken:     "if r.Application != nil || askedAgain ||",
		provokedBy: []effect{"delete the newest Release"},
	},
	{
		name: "a prune deletes objects that the release still has", file: "program/compiler.go", invariant: nothingInUsePruned,
		original:   "bundle.Union(c.release.inventory, c.release.plan.All).Without(keep)",
		broken:     "bundle.Union(c.release.inventory, c.release.plan.All.Without(keep))",
		provokedBy: []effect{"scale up"},
	},
	{
		name: "a command does not expect its Application to vanish", file: "ops/goals.go", invariant: nothingPanics,
		original:   "case s.Application == nil || history.Deleting(s.Application):",
		broken:     "case s.Application.DeletionTimestamp != nil:",
		provokedBy: []effect{"delete the Application"},
	},
}

// sabotageVariable tells the interference test which sabotage its binary has. The test stops once that has been noticed.
const sabotageVariable = "SLUICE_CHAOS_SABOTAGE"

var activeSabotage, _ = slicesx.Find(sabotages, func(s sabotage) bool { return s.name == os.Getenv(sabotageVariable) })

// build returns the path of a sluice binary with the sabotage in it.
func (s sabotage) build(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "sluice")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-overlay", mutants.Overlay(t, s.file, s.original, s.broken),
		"-o", binary, "./cmd/sluice")
	build.Dir = harness.Root()
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return binary
}

func TestEachSabotageMatchesTheSource(t *testing.T) {
	t.Parallel()
	for _, s := range sabotages {
		t.Run(s.name, func(t *testing.T) { mutants.Overlay(t, s.file, s.original, s.broken) })
	}
}

func TestEachSabotageIsNoticed(t *testing.T) {
	if !fullRun {
		t.Skip("each sabotage needs its own build; SLUICE_CHAOS=all runs them")
	}
	harness.Simulated(t) // skips the test if there is no sandbox
	for _, s := range sabotages {
		t.Run(s.name, func(t *testing.T) {
			binary := s.build(t)
			test := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestInterferenceKeepsInvariants$", "-test.parallel=4")
			test.Env = append(os.Environ(), "SLUICE_TEST_BINARY="+binary, sabotageVariable+"="+s.name)
			output, err := test.CombinedOutput()
			caught := regexp.MustCompile(`breaks "` + regexp.QuoteMeta(s.invariant) + `".*`).Find(output)
			if err == nil || caught == nil {
				t.Fatalf("no seed breaks %q:\n%s", s.invariant, output)
			}
			t.Logf("%s", caught)
		})
	}
}
