package plan_test

import (
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
)

// stableGoesDown takes away the pods of the Deployment web. Their replacements crash until its template changes.
func stableGoesDown() userAction {
	return userAction{do: func(w *world) {
		stable := w.objects[refOf(web)]
		w.log("cluster", "%s loses its pods", stable.ID)
		stable.crashesAt, stable.nextSyncAt = w.now, w.now
		stable.Behavior = crashesLater
		for _, set := range stable.sets {
			set.ready, set.starts = 0, false
		}
		w.advanceClock(0)
		// Behind a route, the Service itself selects only the stable pods. That outage is not Sluice's.
		maps.DeleteFunc(w.entryPoints, func(ref bundle.Ref, _ shares) bool { return !w.isAvailable(ref) })
	}}
}

// TestACandidateKeepsServingWhileTheStableVersionIsDown lets a candidate that has all requests wait at a gate, while the
// stable version loses its pods. The traffic invariants notice if whatever comes next causes an outage.
// SLUICE_CHAOS=all also kills the driver at each point.
func TestACandidateKeepsServingWhileTheStableVersionIsDown(t *testing.T) {
	const unversioned, versioned, pinned = "Complete", "Complete Complete", "Complete Complete Complete"
	for entryPoint, others := range map[string][]manifest{service.ID: nil, route.ID: {route}} {
		candidate := deployWeb(3, quick, others...).withSteps(noHooks, trafficStep("all", 100), gateStep("qa", 1))
		fix := deployWeb(4, quick, others...)
		for phases, before := range map[string][]userAction{
			unversioned: {deployWeb(1, quick, others...)},
			versioned:   releasedTwice(others...),
			pinned:      append(releasedTwice(others...), pinFirstRelease()),
		} {
			for _, then := range []scenario{
				{name: "an abort", wantPhases: "Failed", user: []userAction{abort()}},
				{name: "an abort and a retry", wantPhases: "Failed Complete", user: []userAction{abort(), retry()}},
				{name: "an abort and a canary", wantPhases: "Failed Complete", user: []userAction{abort(), fix.asCanary()}},
				{name: "an abort and a rollback", wantPhases: "Failed Failed", user: []userAction{abort(), rollback()}},
				{name: "a canary", wantPhases: "Superseded Complete", user: []userAction{fix.asCanary()}},
				{name: "a rejected canary", wantPhases: "Superseded Failed", user: []userAction{fix.asCanary(), reject("ana")}},
				{name: "a hotfix", wantPhases: "Superseded Complete", user: []userAction{fix.asCanary().asHotfix()}},
				{name: "a release with no steps", wantPhases: "Superseded Complete", user: []userAction{fix.withSteps(noHooks)}},
				{name: "a release that fails", wantPhases: "Superseded Failed", user: []userAction{
					deployWeb(4, manifest{Behavior: unpullable}, others...).asCanary(),
				}},
			} {
				s := scenario{
					user:       slices.Concat(before, []userAction{candidate, stableGoesDown()}, then.user),
					wantPhases: phases + " " + then.wantPhases, approveAtEnd: true,
				}
				t.Run(entryPoint+"/"+phases+"/"+then.name, func(t *testing.T) {
					t.Parallel()
					uninterrupted := play(t, s, neverKill)
					checkOutcome(t, s, uninterrupted)
					if !uninterrupted.isAvailable(refOf(entryPoint)) {
						t.Fatalf("requests fail in the end\n%s", uninterrupted.traceTail())
					}
					s.fast = true
					for point := 1; point <= uninterrupted.killPoints && os.Getenv("SLUICE_CHAOS") == "all"; point++ {
						play(t, s, killAt(point, longDowntime))
					}
				})
			}
		}
	}
}

// The new pods of an unschedulable version never fail, so whatever waits for them waits until the timeout.
func TestAStableVersionThatHangsDoesNotHoldUpTheFix(t *testing.T) {
	hangs := userAction{do: func(w *world) {
		stableGoesDown().do(w)
		stable := w.objects[refOf(web)]
		stable.Behavior, stable.crashesAt = hanging, time.Time{}
		w.sync(stable)
	}}
	s := scenario{wantPhases: "Complete Failed Complete", user: []userAction{
		deployWeb(1, quick), deployWeb(2, quick).withSteps(noHooks, trafficStep("all", 100), gateStep("qa", 1)),
		hangs, abort(), deployWeb(3, quick).asBlueGreen(),
	}}
	w := play(t, s, neverKill)
	checkOutcome(t, s, w)
	if took := w.now.Sub(epoch); took >= spec.DefaultTimeout {
		t.Errorf("the scenario took %s\n%s", took, w.traceTail())
	}
}
