package plan_test

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

var (
	noHooks   v1alpha1.Hooks
	installed = deploy(manifest{ID: config, Version: 1}, manifest{ID: api, Version: 1, Reads: config, Recreate: true}, manifest{ID: web, Version: 1})
	changed   = deploy(manifest{ID: config, Version: 2}, manifest{ID: api, Version: 2, Reads: config, Recreate: true}, manifest{ID: web, Version: 2})
	fine      = manifest{Takes: 5 * time.Second}
)

func pre(list ...step) v1alpha1.Hooks { return v1alpha1.Hooks{Pre: steps(list...)} }

// onceAt makes the move as soon as a hook's Job is there.
func (m move) onceAt(name string) move {
	m.when = func(w *world) bool {
		return slices.ContainsFunc(w.hookRuns, func(run hookRun) bool { return run.task == name })
	}
	return m
}

var stepScenarios = []scenario{
	{name: "Every kind of step", ends: "Complete Complete", hooks: 4, golden: true, moves: []move{
		installed,
		changed.under(v1alpha1.Hooks{
			Pre: steps(hook("migrate", fine).from(api)), Mid: steps(hook("offline", manifest{Offline: api})),
			Post: steps(hook("smoke", fine)), Failure: steps(hook("unused", fine)),
		}, hook("warm", fine).aside(), phase("backend", api), call("tell", healthy), pause("soak", api), gate("qa", 2)),
		approve("ana", "qa"), approve("ana", "qa"), approve("eve", "qa"), promote(""), approve("ben", "qa"),
	}},
	{name: "A hook fails", ends: "Complete RolledBack", hooks: 4, golden: true, moves: []move{
		installed,
		changed.under(v1alpha1.Hooks{Pre: steps(hook("migrate", manifest{Fate: broken}).from(api).policy(v1alpha1.FailurePolicyRetry)), Failure: steps(hook("tell", fine))}),
	}},
	{name: "A mid hook fails, and the old pods come back", ends: "Complete RolledBack", hooks: 1, moves: []move{
		installed, changed.under(v1alpha1.Hooks{Mid: steps(hook("offline", manifest{Offline: api, Fate: broken}))}),
	}},
	{name: "Failures are ignored", ends: "Complete", hooks: 2, moves: []move{
		installed.under(pre(
			hook("slow", manifest{Fate: hanging}).policy(v1alpha1.FailurePolicyIgnore), hook("bad", manifest{Fate: broken}).policy(v1alpha1.FailurePolicyIgnore),
			call("deaf", hanging).policy(v1alpha1.FailurePolicyIgnore), gate("nobody", 1).within(time.Minute).policy(v1alpha1.FailurePolicyIgnore),
		)),
	}},
	{name: "A call fails in the background", ends: "Complete RolledBack", moves: []move{
		installed, changed.under(noHooks, call("tell", broken).policy(v1alpha1.FailurePolicyRetry).aside(), gate("qa", 1)),
	}},
	{name: "A rejection", ends: "Complete RolledBack", moves: []move{
		installed, changed.under(noHooks, phase("backend", api), gate("qa", 2)), reject("eve"), approve("ana", "qa"), reject("ben"),
	}},
	{name: "No approval carries over", ends: "Superseded", moves: []move{
		installed.under(noHooks, gate("qa", 2), phase("all")), approve("ana", "qa"), changed, approve("ben", "qa"),
	}},
	{name: "An approval of the last release hides none of this one", ends: "Complete Complete", moves: []move{
		installed.under(noHooks, gate("qa", 1)), approve("ana", "qa"), changed, approve("ana", "qa"),
	}},
	{name: "A retry that is sent back behind a gate waits there", ends: "Failed", hooks: 3, moves: []move{
		installed.under(noHooks, phase("all"), gate("qa", 1), hook("bad", manifest{Fate: broken}).policy(v1alpha1.FailurePolicyRetry)),
		approve("ana", "qa"), promote("all").onceAt("bad"), promote(""), approve("ana", "qa"),
	}},
	{name: "Without the policy a gate stays shut", ends: "", moves: []move{
		dropPolicy(), installed.under(noHooks, gate("qa", 1), phase("all")), approve("ana", "qa"),
	}},
	{name: "A newer release lets a hook finish", ends: "Superseded Complete", hooks: 1, golden: true, moves: []move{
		installed.under(pre(hook("migrate", fine), hook("never", fine))), changed.under(noHooks).onceAt("migrate"),
	}},
	{name: "An abort stops a hook", ends: "Complete RolledBack", hooks: 1, moves: []move{
		installed, changed.under(pre(hook("migrate", manifest{Fate: hanging}).within(time.Hour))), abort().onceAt("migrate"),
	}},
	{name: "Going back repeats the gate, and not the hook", ends: "Complete", hooks: 1, spec: v1alpha1.ApplicationSpec{Promotion: v1alpha1.PromotionManual}, moves: []move{
		installed.under(noHooks, phase("backend", api), gate("qa", 1), hook("once", fine)),
		promote("once"), approve("ana", "qa"), promote("backend"), promote(""), approve("ben", "qa"),
	}},
}
