package plan_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
)

// kubectl returns an action of another actor on the Deployment web, or on the newest other version of it.
func kubectl(what interference, onCandidate bool) userAction {
	return userAction{do: func(w *world) {
		victims := slicesx.Filter(w.sortedObjects(), func(o *liveObject) bool {
			return o.Served && (o.ID != web) == onCandidate && w.canSuffer(o, what)
		})
		if len(victims) > 0 {
			w.interfereWith(slices.MaxFunc(victims, func(a, b *liveObject) int { return a.Version - b.Version }), what)
		}
	}}
}

// whenStarted makes the action happen once work has saved that a task is running, if a number of Releases and Runs have ended.
func (a userAction) whenStarted(ended int, task string) userAction {
	a.when = func(w *world) bool {
		var status v1alpha1.ReleaseStatus
		if runs := w.Runs.InProgress(); len(runs) > 0 {
			status = runs[0].Status
		} else if release := w.Releases.InProgress(); release != nil {
			status = release.Status
		}
		return len(w.finalPhases) == ended && plan.StepOf(status, task).State == v1alpha1.StepRunning
	}
	return a
}

// releasedTwice ends with a versioned Deployment. The pods of release 1 have no version labels, so an undo removes those.
func releasedTwice(others ...manifest) []userAction {
	return []userAction{deployWeb(1, slow, others...), deployWeb(2, slow, others...).asCanary(), approve("ana", "qa")}
}

func pinFirstRelease() userAction { return pin(1, v1alpha1.Pin{Weight: 25}) }

// unsized is webDeployment with no replica count in its manifest.
func unsized(version int) manifest {
	m := webDeployment(version, quick)
	m.Replicas = 0
	return m
}

// interferenceScenarios are cases in which another actor changes a Deployment just before Sluice relies on its pods.
var interferenceScenarios = []scenario{
	{name: "a pin restores the labels that an undo has removed", wantPhases: "Complete Complete Complete", user: append(releasedTwice(),
		pinFirstRelease(), kubectl(undoes, false).whenStarted(2, "isolate"),
	)},
	{name: "a canary restores those labels before it pauses", wantPhases: "Complete Complete Complete RolledBack", user: append(
		releasedTwice(route), pinFirstRelease(), deployWeb(3, quick, route),
		kubectl(undoes, false).whenStarted(3, "isolate/pause"), reject("ana"),
	)},
	{name: "an early rollback restores those labels", wantPhases: "Complete Complete Complete RolledBack", user: append(
		releasedTwice(route), pinFirstRelease(), deployWeb(3, quick, route), abort().whenStarted(3, "isolate/revive"),
		kubectl(undoes, false).whenStarted(3, "route-back/pause"),
	)},
	{name: "an unpin scales up the Deployment that it leaves", wantPhases: "Complete Complete Complete Complete", user: append(releasedTwice(),
		pinFirstRelease(), unpin(), kubectl(stops, false).whenStarted(3, "cutover"),
	)},
	{name: "a traffic step waits for a candidate that someone has scaled up", wantPhases: "Complete Complete", user: []userAction{
		deploy(unsized(1), service), deploy(unsized(2), service).asCanary(), kubectl(scales, true).whenStarted(1, "half"), approve("ana", "qa"),
	}},
	{name: "a handover scales up a candidate that someone has scaled down", wantPhases: "Complete Complete Complete", user: append(
		releasedTwice(), deployWeb(3, quick), approve("ana", "qa"), kubectl(shrinks, true).whenStarted(2, "handover"),
	)},
	{name: "a rollback keeps the only ready pod after a restart by hand", wantPhases: "Complete RolledBack RolledBack", user: []userAction{
		deploy(singlePod(1, quick), service).asCanary(), approve("ana", "qa"), deploy(singlePod(2, quick), service, blocksPrune), abort(),
		kubectl(restarts, false),
		deploy(singlePod(3, manifest{Behavior: hanging}), service).withSteps(noHooks).afterReconciles(0),
	}},
}

// TestAnotherActorCanChangeADeploymentAtEveryPoint plays each kind of traffic change once for every reconcile, kind of
// interference and Deployment. Random scenarios rarely hit the one reconcile at which an interference matters.
func TestAnotherActorCanChangeADeploymentAtEveryPoint(t *testing.T) {
	if os.Getenv("SLUICE_CHAOS") != "all" {
		t.Skip("this takes a minute, so only SLUICE_CHAOS=all runs it")
	}
	gcPercent := debug.SetGCPercent(1000)
	t.Cleanup(func() { debug.SetGCPercent(gcPercent) })
	for router, others := range map[string][]manifest{"Service": nil, "Gateway": {route}} {
		released := releasedTwice(others...)
		pinned := slices.Concat(released, []userAction{pinFirstRelease()})
		third := deployWeb(3, quick, others...)
		// The last action starts the work that the other actor interferes with.
		for name, start := range map[string][]userAction{
			"first canary":        released[:2],
			"canary":              slices.Concat(released, []userAction{third}),
			"cutover":             slices.Concat(released, []userAction{third, approve("ana", "qa")}),
			"rollback":            slices.Concat(released, []userAction{third, reject("ana")}),
			"pin":                 pinned,
			"new weight":          slices.Concat(pinned, []userAction{pin(1, v1alpha1.Pin{Weight: 50})}),
			"unpin":               slices.Concat(pinned, []userAction{unpin()}),
			"canary with a pin":   slices.Concat(pinned, []userAction{third}),
			"cutover with a pin":  slices.Concat(pinned, []userAction{third, approve("ana", "qa")}),
			"rollback with a pin": slices.Concat(pinned, []userAction{third, reject("ana")}),
		} {
			for _, what := range []interference{undoes, restarts, stops, scales, deletes, edits} {
				t.Run(fmt.Sprint(router, "/", name, "/", what), func(t *testing.T) {
					t.Parallel()
					interfereAtEveryPoint(t, start, kubectl(what, false))
					interfereAtEveryPoint(t, start, kubectl(what, true))
				})
			}
		}
	}
}

func interfereAtEveryPoint(t *testing.T, start []userAction, other userAction) {
	t.Helper()
	for point, idle := 0, false; !idle; point++ {
		var waiting bool
		timed := userAction{do: func(w *world) {
			idle, waiting = w.reconciles < point, w.Releases.InProgress() != nil
			other.do(w)
		}}
		user := slices.Concat(start, []userAction{timed.afterReconciles(point)})
		play(t, scenario{user: user, approveAtEnd: true, fast: true}, neverKill)
		if waiting {
			play(t, scenario{user: append(user, reject("ana")), fast: true}, neverKill)
		}
	}
}
