package readiness

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// customJudge returns the judgeFunc for a custom resource: the conventions, corrected by the exception for its kind, if any.
func (e *Evaluator) customJudge(kind schema.GroupKind) judgeFunc {
	return func(object fields, related Related) Verdict {
		if verdict := pausedBySpec(object); verdict.State != "" {
			return verdict
		}
		if hasUnobservedChange(object.child("status"), object.generation()) {
			return generationNotObserved()
		}
		verdict := judgeByConvention(kind.Kind, object, related.Definition)
		if correct := exceptionFor(kind); correct != nil && !e.conventionsOnly {
			return correct(object, verdict)
		}
		return verdict
	}
}

func judgeByConvention(kind string, object fields, definition *Definition) Verdict {
	status, spec := object.child("status"), object.child("spec")
	if word := object.text("status"); word != "" {
		status = fields{"status": word}
	}
	reader := statusReader{
		kind: kind, generation: object.generation(), definition: definition,
		runsToCompletion: kindRunsToCompletion(kind) && spec["schedule"] == nil, hasSchedule: spec["schedule"] != nil,
	}
	verdict := reader.readObject(object, status, spec)
	isCrossplaneManaged := object.child("spec", "forProvider") != nil
	switch {
	case verdict.State == Ready && isCrossplaneManaged && !conditionsOf(status).get("Ready").exists():
		// On a Crossplane managed resource, Synced only means that a request was sent to the provider.
		return progressing("NotReady", "the external resource is not ready yet")
	case verdict.State != "":
		return verdict
	case definition != nil && !definition.ReportsReadiness():
		return unreported("NoStatus", "its kind never reports whether it is ready")
	case len(status) == 0:
		return unreported("NoStatus", "the object has no status")
	}
	return unreported("UnknownStatus", "the status does not say whether the object is ready")
}

// pausedBySpec returns Suspended if a spec field or an annotation pauses the object's reconciliation, or else the zero Verdict.
func pausedBySpec(object fields) Verdict {
	for _, key := range []string{"paused", "pause", "suspend", "suspended"} {
		if object.child("spec").isTrue(key) {
			return suspended("Paused", fmt.Sprintf("reconciliation is paused (spec.%s)", key))
		}
	}
	annotations := object.annotations()
	for _, key := range annotations.keys() {
		_, name, _ := strings.Cut(key, "/")
		if (name == "paused" || name == "pause-reconciliation") && annotations.isTrue(key) {
			return suspended("Paused", fmt.Sprintf("reconciliation is paused (annotation %s)", key))
		}
	}
	return Verdict{}
}

// hasUnobservedChange reports whether the status describes an earlier generation. It checks status.observedGeneration,
// then the observedGeneration of the Ready condition, and then the highest one of any condition.
func hasUnobservedChange(status fields, generation int64) bool {
	all := conditionsOf(status)
	// A controller that writes a state next to an observedGeneration of 0 does not maintain that field.
	if status.isStale(generation) && status.count("observedGeneration") != 0 {
		return true
	}
	if observed := all.get("Ready").raw.count("observedGeneration"); observed > 0 && observed < generation {
		return true
	}
	newest := status.count("observedGeneration")
	for _, c := range all {
		newest = max(newest, c.raw.count("observedGeneration"))
	}
	return newest > 0 && newest < generation
}

// runToCompletionNouns are the last words of kinds that run to completion, such as PipelineRun and DatabaseBackup.
// For those kinds, the phase Running does not mean ready.
var runToCompletionNouns = setOf(`run job task workflow backup restore migration build test experiment snapshot import export
	request operation execution action result`)

func kindRunsToCompletion(kind string) bool {
	return runToCompletionNouns.Has(lastWord(strings.TrimSuffix(kind, "Set"))) && !hasWord(kind, longRunningWords)
}

// longRunningWords cancel that rule in kinds such as CronWorkflow and ScheduledBackup.
var longRunningWords = setOf(`cron scheduled scaled session`)

// statusReader evaluates the status of a custom resource, or a part of it, by the conventions that operators follow.
//
// Each convention gives its own verdict, and the one with the highest statePriority wins, because an operator often
// keeps only one of them up to date. For example, a status with the condition Ready=True, "phase: Running" and
// "readyReplicas: 2" of 3 is Progressing.
type statusReader struct {
	kind             string
	generation       int64
	runsToCompletion bool
	hasSchedule      bool
	// definition is nil if the object is judged without its CRD.
	definition *Definition
}

// readObject tries the sources of a verdict from the strongest to the weakest. It returns the zero Verdict if none applies.
func (r statusReader) readObject(object, status, spec fields) Verdict {
	// What the CRD declares is about the top level of the status.
	nested := r
	nested.definition = nil
	return cmp.Or(
		r.read(status, spec),
		r.readDeclaredStates(object),
		readOmittedCount(status, r.definition != nil && r.definition.omitsZeroReady),
		higherPriority(nested.readComponents(status, 1), r.readHints(status)),
		r.readAcknowledgement(status),
	)
}

// read evaluates one level of a status. It returns the zero Verdict if no convention applies.
func (r statusReader) read(status, spec fields) Verdict {
	all := conditionsOf(status)
	current := all.current(r.generation, stateOf(status))
	atWork := isAtWork(current, stateOf(status))
	byState := r.readState(status)
	verdict := higherPriority(r.readConditions(current, atWork), byState)
	verdict = higherPriority(verdict, readFlags(status))
	verdict = higherPriority(verdict, readErrors(status, verdict, atWork))
	verdict = higherPriority(verdict, readCounts(status, spec))
	verdict = higherPriority(verdict, readWorkLists(status))
	if verdict.State != Ready {
		return verdict
	}
	verdict = higherPriority(verdict, r.readPercentage(status))
	verdict = higherPriority(verdict, r.readOutcome(status))
	verdict = higherPriority(verdict, readLaggingCounts(status, spec))
	return higherPriority(verdict, r.checkComponents(status, all.summary(r.kind).exists(), byState.State != ""))
}

// sideTopics are features that an object works without. A condition or field about one of them, such as
// LastBackupSucceeded, does not make a database unready.
var sideTopics = setOf(`backup backups archiving archive metrics monitoring telemetry deprecated deprecation upgradeable upgradable`)

// isSideTopic reports whether the name of a condition or field is about such a feature, and the kind is not.
func (r statusReader) isSideTopic(name string) bool {
	return hasWord(name, sideTopics) && !hasWord(r.kind, sideTopics)
}

// notCurrentWords mark fields that describe a past or desired state instead of the current one, such as previousPhase.
var notCurrentWords = setOf(`last previous history old desired target spec template expected`)

// higherPriority returns the verdict whose state has the higher priority, or a if they are equal.
// Of two Progressing verdicts, one that is worth waiting for wins over a Silent one.
func higherPriority(a, b Verdict) Verdict {
	if statePriority[b.State] > statePriority[a.State] || a.State == b.State && a.Silent && !b.Silent {
		return b
	}
	return a
}

// statePriority ranks Suspended above Progressing: a paused object should not be waited for, even if it has unfinished work.
var statePriority = map[State]int{Ready: 1, Progressing: 2, Suspended: 3, Failed: 4}
