package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/plan"
)

// duringHandover makes the action happen a number of reconciles after a handover has started, or else once the release has ended.
func (a userAction) duringHandover(reconciles int) userAction {
	started := -1
	a.when = func(w *world) bool {
		release := w.Releases.InProgress()
		if started < 0 && release != nil && plan.StepOf(release.Status, "handover").Attempts > 0 {
			started = w.reconciles
		}
		return started >= 0 && w.reconciles >= started+reconciles
	}
	return a
}

// The invariants check that no request is lost, that no tested pod is removed, and that no Deployment is left paused.
func TestAHandoverCanBeInterruptedAtEveryPoint(t *testing.T) {
	for name, others := range map[string][]manifest{"Service": nil, "Gateway": {route}} {
		canary := func(version int) userAction { return deployWeb(version, quick, others...).asCanary() }
		for sequel, tc := range map[string]struct {
			actions []userAction
			// versions are those that may serve at the end.
			versions []int
		}{
			"abort":             {[]userAction{abort()}, []int{1, 2}},
			"newer canary":      {[]userAction{canary(3), approve("ana", "qa")}, []int{3}},
			"rejected canary":   {[]userAction{canary(3), reject("ana")}, []int{1, 2}},
			"earlier version":   {[]userAction{canary(1), approve("ana", "qa")}, []int{1}},
			"no more canaries":  {[]userAction{deployWeb(3, quick, others...).withSteps(noHooks)}, []int{3}},
			"the same pods too": {[]userAction{deployWeb(2, quick, append(others, manifest{ID: config})...), approve("ana", "qa")}, []int{2}},
		} {
			t.Run(name+"/"+sequel, func(t *testing.T) {
				t.Parallel()
				for point := 0; ; point++ {
					user := slices.Concat([]userAction{canary(1), approve("ana", "qa"), canary(2), approve("ana", "qa")}, tc.actions)
					user[4] = user[4].duringHandover(point)
					w := play(t, scenario{user: user, fast: true}, neverKill)
					d := w.objects[refOf(web)]
					if sets := d.activeSets(); len(sets) != 1 || !slices.Contains(tc.versions, sets[0].version) || sets[0].ready != 4 {
						t.Fatalf("after %d reconciles: the phases are %v, and web has the ReplicaSets %+v", point, w.finalPhases, sets)
					}
					// From here on, the action comes after the release.
					if w.finalPhases[1] == "Complete" {
						if point < 6 {
							t.Fatalf("the handover was interrupted at only %d points", point)
						}
						return
					}
				}
			})
		}
	}
}

// The next driver takes over the ReplicaSet long after the last progress, and is killed too, so what it has not saved is lost.
func TestAHandoverOutlastsALongDowntime(t *testing.T) {
	t.Parallel()
	s := scenario{user: []userAction{deployWeb(1, quick).asBlueGreen(), deployWeb(2, quick)}, fast: true}
	points := play(t, s, neverKill).killPoints
	for point := points / 2; point <= points; point++ {
		kills := func(at int) (time.Duration, bool) {
			if at == point {
				return longDowntime, true
			}
			return 0, at == point+1
		}
		if phases := strings.Join(play(t, s, kills).finalPhases, " "); phases != "Complete Complete" {
			t.Errorf("after kills at the points %d and %d, the phases are %s", point, point+1, phases)
		}
	}
}

func TestAReturnToAnEarlierTemplateKeepsTheTestedPods(t *testing.T) {
	w := play(t, scenario{user: []userAction{
		deployWeb(1, quick).asBlueGreen(), deployWeb(2, quick), deployWeb(1, quick), deployWeb(2, quick),
	}}, neverKill)
	if phases := strings.Join(w.finalPhases, " "); phases != "Complete Complete Complete Complete" || w.coverage[podsHandedOver] != 3 {
		t.Errorf("got the phases %s and %d handovers\n%s", phases, w.coverage[podsHandedOver], w.traceTail())
	}
}

func TestAHandoverDoesNotResumeWhatTheUserHasPaused(t *testing.T) {
	pause := userAction{do: func(w *world) { w.objects[refOf(web)].pausedByUser = true }}
	for forbidden, want := range map[bool]string{false: "Complete Complete", true: "Complete RolledBack"} {
		user := []userAction{deployWeb(1, quick).asBlueGreen(), pause, deployWeb(2, quick)}
		w := play(t, scenario{faults: faults{forbidsReplicaSets: forbidden}, user: user}, neverKill)
		if phases := strings.Join(w.finalPhases, " "); phases != want || !w.objects[refOf(web)].paused() {
			t.Errorf("got the phases %s, want %s with web paused\n%s", phases, want, w.traceTail())
		}
	}
}
