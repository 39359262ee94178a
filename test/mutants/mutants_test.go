package mutants

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// mutation replaces text that occurs exactly once in a file under internal, and names the invariant that must then fail.
type mutation struct {
	name, file, invariant string
	original, mutated     string
}

var mutations = []mutation{
	{
		name: "a gate succeeds one approval early", file: "plan/gate.go", invariant: "no gate is skipped",
		original: "if approvals >= gate.Count {",
		mutated:  "if approvals >= gate.Count-1 {",
	},
	{
		name: "any user may approve", file: "plan/gate.go", invariant: "no gate is skipped",
		original: "spec.Pass == pass && authorized &&",
		mutated:  `spec.Pass == pass && (authorized || spec.By != "") &&`,
	},
	{
		name: "the compiler drops dependencies on a gate", file: "program/tasklist.go", invariant: "no gate is skipped",
		original: "slices.Concat(l.last, task.After)",
		mutated:  "slices.DeleteFunc(slices.Concat(l.last, task.After), func(id string) bool { return l.get(id).Op == Gate })",
	},
	{
		name: "a traffic step does not wait for pods", file: "plan/replicas.go", invariant: "nothing is applied before its dependencies",
		original: "it.upToDate = it.upToDate && scaled",
		mutated:  "it.upToDate, it.skipWait = it.upToDate && scaled, true",
	},
	{
		name: "a rollback does not restore the routes", file: "program/isolation.go", invariant: "traffic goes only to ready versions",
		original: "target.addWaves(overrideNodes(start.ApplyFirst), overrideNodes(start.ApplyAfter))",
		mutated:  "target.addWaves()",
	},
	{
		name: "a prune deletes by name, whoever owns the object", file: "plan/absent.go", invariant: "nothing foreign is touched",
		original: `case !it.live.exists() && it.live.KeepReason == "":`,
		mutated:  `case !it.live.exists() && e.recorded[it.Ref].State != "":`,
	},
	{
		name: "a prune deletes objects that must be kept", file: "plan/absent.go", invariant: "nothing kept or wanted is deleted",
		original: `case it.live.KeepReason != "":`,
		mutated:  "case false:",
	},
	{
		name: "an object never times out", file: "plan/timeouts.go", invariant: "every release ends",
		original: "if !e.now.Before(deadline) {",
		mutated:  "if deadline = e.now.Add(it.timeout); !e.now.Before(deadline) {",
	},
	{
		name: "retries are not counted", file: "plan/attempts.go", invariant: "every release ends",
		original: "step.Failures++",
		mutated:  "",
	},
	{
		name: "a step acts before it is saved", file: "plan/save.go", invariant: "the status is saved before acting",
		original: "sameAttempt := a.State == b.State && a.Attempts == b.Attempts",
		mutated:  "sameAttempt := true",
	},
	{
		name: "drift is not corrected", file: "plan/drift.go", invariant: "a release completes with its own objects",
		original: "return drift != nil && (",
		mutated:  "return drift != nil && routesTraffic(node) && (",
	},
	{
		name: "a release does not verify its objects", file: "plan/verify.go", invariant: "the final phase matches the cluster",
		original: "intact[i] = upToDate && !corrected;",
		mutated:  "intact[i] = upToDate || !corrected;",
	},
	{
		name: "a restored release starts again", file: "history/restore.go", invariant: "a hook runs once",
		original: `return origin != Origin(r.Application) || meta.Annotations[v1alpha1.OutcomeAnnotation] != ""`,
		mutated:  `return meta.Annotations[v1alpha1.OutcomeAnnotation] != ""`,
	},
	{
		name: "a driver leaves a changed Service alone", file: "plan/guard.go", invariant: "a driver defends its traffic split",
		original: "return !it.upToDate || it.live.gone()",
		mutated:  "return it.live.gone()",
	},
	{
		name: "a handover resizes the Deployment too early", file: "plan/handover.go", invariant: "a handover keeps the tested pods",
		original: "result.action.Replicas, result.action.MaxSurge = replicas, maxSurge",
		mutated:  "result.action.Replicas, result.action.MaxSurge = new(it.Size.Replicas), maxSurge",
	},
	{
		name: "a handover does not wait for the controller", file: "plan/handover.go", invariant: "a handover keeps the tested pods",
		original: "case !live.Rollout.Observed || (live.Replicas == 0",
		mutated:  "case (live.Replicas == 0",
	},
	{
		name: "an apply does not resume a Deployment", file: "plan/item.go", invariant: "no Deployment is left paused",
		original: "live.UpToDate && !live.PausedBySluice && ",
		mutated:  "live.UpToDate && ",
	},
}

var stageMutations = []mutation{
	{
		name: "a partition is one too low", file: "plan/stage.go", invariant: "no more pods are updated than the stage allows",
		original: "partition := s.Desired - int32(s.wanted)",
		mutated:  "partition := max(0, s.Desired-int32(s.wanted)-1)",
	},
	{
		name: "configuration is not held back", file: "program/stages.go", invariant: "no more pods are updated than the stage allows",
		original: "return !isHeld || node.Mode != Apply",
		mutated:  "return !isHeld || node.Mode == Apply",
	},
	{
		name: "a driver rests while it replaces a pod", file: "plan/guard.go", invariant: "a waiting release has the pods of its stage",
		original: "result.needsDriver || it.Mode == program.Partial",
		mutated:  "false",
	},
	{
		name: "a worker keeps its digest when it is scaled down", file: "plan/replicas.go", invariant: "no workload is left staged",
		original: "&replicas, it.Staging != nil",
		mutated:  "&replicas, false",
	},
}

var pipelineMutations = []mutation{
	{
		name: "a step does not wait for its last targets", file: "plan/targetwave.go",
		invariant: "no target gets an input that an earlier step has not passed",
		original:  "if len(pending)+len(active) == 0 {",
		mutated:   "if len(pending) == 0 {",
	},
	{
		name: "active targets take no slot", file: "plan/targetwave.go", invariant: "maxParallel holds",
		original: "max(0, wave.MaxParallel-len(active))",
		mutated:  "wave.MaxParallel",
	},
	{
		name: "a failure counts only once it is rolled back", file: "plan/targetwave.go", invariant: "no target starts after a failure",
		original: "return t.State == targetRollingBack",
		mutated:  "return false",
	},
	{
		name: "lockstep follows the fastest target", file: "plan/targetlockstep.go", invariant: "no target gets ahead in lockstep",
		original: "next = min(next, nextBarrier(wave, o.Forward, o.Forward.AchievedStep))",
		mutated:  "next = max(next%len(wave.Barriers), nextBarrier(wave, o.Forward, o.Forward.AchievedStep))",
	},
	{
		name: "a degraded target counts as healthy", file: "plan/targethealth.go", invariant: "a degraded target stops the pipeline",
		original: `healthy = healthy && !due && health.Degraded == ""`,
		mutated:  "healthy = healthy && !due",
	},
	{
		name: "all waves roll back at once", file: "plan/targetrollback.go", invariant: "rollbacks go in reverse order",
		original: "if busy > 0 {",
		mutated:  "if busy < 0 {",
	},
	{
		name: "an unreachable target keeps its turn", file: "plan/targetrollback.go", invariant: "an unreachable target holds up no rollback",
		original: "if t.UnreachableSince != nil {",
		mutated:  "if false {",
	},
	{
		name: "a rollback that is owed is given up", file: "plan/targetrollback.go", invariant: "every rollback that is owed is done or shown",
		original: "case len(owed) > 0 && p.directive == keepRunning:",
		mutated:  "case false:",
	},
	{
		name: "an abort keeps a superseded release from stopping", file: "plan/targets.go", invariant: "no release is left in progress",
		original: `|| in.observed.SupersededBy != "":`,
		mutated:  "|| in.directive == finishStartedWork:",
	},
	{
		name: "a release that was rolled back hides one by hand", file: "history/pipeline.go", invariant: "a release by hand is left alone",
		original: " && t.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) {",
		mutated:  " {",
	},
}

func TestEachMutationMatchesTheSource(t *testing.T) {
	for _, m := range slices.Concat(mutations, stageMutations, pipelineMutations) {
		t.Run(m.name, func(t *testing.T) { Overlay(t, m.file, m.original, m.mutated) })
	}
}

func TestSimulationCatchesEachMutation(t *testing.T) {
	checkCaught(t, "TestRandomScenarios", mutations)
}

func TestStagedSimulationCatchesEachMutation(t *testing.T) {
	checkCaught(t, "TestRandomStagedScenarios", stageMutations)
}

func TestPipelineSimulationCatchesEachMutation(t *testing.T) {
	checkCaught(t, "TestRandomPipelines", pipelineMutations)
}

// checkCaught requires that a test of package plan reports the invariant of each mutation.
func checkCaught(t *testing.T, test string, mutations []mutation) {
	t.Helper()
	if os.Getenv("SLUICE_CHAOS") != "all" {
		t.Skip("each mutation needs its own build; SLUICE_CHAOS=all runs them")
	}
	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			simulation := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1",
				"-overlay", Overlay(t, m.file, m.original, m.mutated), "-run", "^"+test+"$", "./internal/plan")
			simulation.Dir = harness.Root()
			simulation.Env = append(os.Environ(), "SLUICE_SEED=1", "SLUICE_SIMULATIONS=2000")
			output, err := simulation.CombinedOutput()
			caught := regexp.MustCompile(`seed \d+ breaks "` + regexp.QuoteMeta(m.invariant) + `"`).Find(output)
			if err == nil || caught == nil {
				t.Fatalf("no seed breaks %q:\n%s", m.invariant, output)
			}
			t.Logf("%s", caught)
		})
	}
}
