package readiness

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func (e *Evaluator) customJudge(kind schema.GroupKind) judgeFunc {
	return func(object fields, _ Related) Verdict {
		if verdict := pausedBySpec(object); verdict.State != "" {
			return verdict
		}
		if hasUnobservedChange(object.child("status"), object.generation()) {
			return unobserved()
		}
		verdict := judgeByConvention(kind.Kind, object)
		if except := exceptionFor(kind); except != nil && !e.conventionsOnly {
			return except(object, verdict)
		}
		return verdict
	}
}

func judgeByConvention(kind string, object fields) Verdict {
	status := object.child("status")
	reader := statusReader{generation: object.generation(), finite: isFinite(kind)}
	switch verdict := reader.read(status, object.child("spec"), 0); {
	case verdict.State == Ready && object.child("spec", "forProvider") != nil && !conditionsOf(status).get("Ready").exists():
		// On a managed resource, in Crossplane's style, Synced tells only that a request was sent.
		return progressing("NotReady", "the external resource is not ready yet")
	case verdict.State != "":
		return verdict
	case len(status) == 0:
		return silent("NoStatus", "it has no status")
	}
	return silent("UnknownStatus", "its status does not say whether it is ready")
}

func pausedBySpec(object fields) Verdict {
	for _, key := range []string{"paused", "pause", "suspend", "suspended"} {
		if object.child("spec").isTrue(key) {
			return suspended("Paused", fmt.Sprintf("it is paused (spec.%s)", key))
		}
	}
	annotations := object.annotations()
	for _, key := range annotations.keys() {
		_, name, _ := strings.Cut(key, "/")
		if (name == "paused" || name == "pause-reconciliation") && annotations.isTrue(key) {
			return suspended("Paused", fmt.Sprintf("it is paused (annotation %s)", key))
		}
	}
	return Verdict{}
}

// hasUnobservedChange trusts the status's own generation, then that of the
// condition that sums it up, then the newest of any condition.
func hasUnobservedChange(status fields, generation int64) bool {
	all := conditionsOf(status)
	if status.lags(generation) {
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

// finiteNouns end the names of kinds that run to completion, for which
// "Running" is not the goal.
var finiteNouns = setOf(`run job task workflow backup restore migration build test experiment snapshot import export
	request operation execution`)

func isFinite(kind string) bool { return finiteNouns[lastWord(kind)] && !hasWord(kind, recurring) }

var recurring = setOf(`cron scheduled scaled session`)

// statusReader applies the conventions to a status, or to a part of one.
type statusReader struct {
	generation int64
	finite     bool
}

const maxStatusDepth = 3

// read returns the zero Verdict if no convention applies. Each convention may
// object to Ready, since an operator often keeps only one of them up to date.
func (r statusReader) read(status, spec fields, depth int) Verdict {
	byConditions := r.readConditions(conditionsOf(status))
	byState := r.readState(status)
	verdict := weightier(byConditions, byState)
	verdict = weightier(verdict, readFlags(status))
	verdict = weightier(verdict, readErrors(status, verdict))
	verdict = weightier(verdict, readCounts(status, spec))
	if verdict.State == Ready {
		return weightier(verdict, r.readPartsHealth(status))
	}
	if verdict.State != "" || depth == maxStatusDepth {
		return verdict
	}
	return r.readParts(status, depth+1)
}

// notThePresent marks fields that tell of the past, or of what is wished for.
var notThePresent = setOf(`last previous history old desired target spec template expected`)

// readParts judges a status by the statuses in it: one for each component,
// cluster, parent or controller.
func (r statusReader) readParts(status fields, depth int) Verdict {
	var verdict Verdict
	for name, part := range partsOf(status) {
		own := r.read(part, nil, depth)
		if own.State == "" {
			continue
		}
		if hasUnobservedChange(part, r.generation) {
			own = unobserved()
		}
		verdict = weightier(verdict, about(name, own))
	}
	return verdict
}

// partsOf yields the objects directly in a status, or in its lists, by name.
func partsOf(status fields) iter.Seq2[string, fields] {
	return func(yield func(string, fields) bool) {
		for _, key := range status.keys() {
			parts := status.list(key)
			if part := status.child(key); part != nil {
				parts = []fields{part}
			}
			if len(parts) == 0 || key == "conditions" || hasWord(key, notThePresent) {
				continue
			}
			for _, part := range parts {
				if !yield(cmp.Or(part.firstText("name", "clusterName"), key), part) {
					return
				}
			}
		}
	}
}

// weightier returns the verdict that overrides the other: a, if neither does.
func weightier(a, b Verdict) Verdict {
	if stateWeight[b.State] > stateWeight[a.State] {
		return b
	}
	return a
}

// What stands still on purpose is not waited for, whatever it has left undone.
var stateWeight = map[State]int{Ready: 1, Progressing: 2, Suspended: 3, Failed: 4}
