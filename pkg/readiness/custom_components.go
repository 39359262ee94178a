package readiness

import (
	"cmp"
	"iter"
	"strings"
)

const maxStatusDepth = 3

// readComponents evaluates the statuses nested in a status, such as one for each component, cluster or controller.
func (r statusReader) readComponents(status fields, depth int) Verdict {
	var verdict Verdict
	for name, part := range componentsOf(status) {
		partVerdict := cmp.Or(r.read(part, nil), readOmittedCount(part, false))
		if partVerdict.State == "" && depth < maxStatusDepth {
			partVerdict = r.readComponents(part, depth+1)
		}
		if partVerdict.State == "" {
			continue
		}
		// A copy of a workload's status has that workload's generation, and not this object's.
		if _, isWorkload := part.number("replicas"); !isWorkload && hasUnobservedChange(part, r.generation) {
			partVerdict = generationNotObserved()
		}
		verdict = higherPriority(verdict, withLocation(name, partVerdict))
	}
	return verdict
}

// componentsOf yields the name and content of each object that is a field of the status, or an item of a list in it.
func componentsOf(status fields) iter.Seq2[string, fields] {
	return func(yield func(string, fields) bool) {
		for _, key := range status.keys() {
			parts := status.list(key)
			if part := status.child(key); part != nil {
				parts = []fields{part}
			}
			if len(parts) == 0 || key == "conditions" || hasWord(key, notCurrentWords) {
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

// checkComponents looks one level down for a reason to doubt a status that says Ready, because that may only mean that the
// components were created. The less the status says about the object as a whole, the more its components count.
func (r statusReader) checkComponents(status fields, hasSummary, hasState bool) Verdict {
	var verdict Verdict
	for name, part := range componentsOf(status) {
		var found Verdict
		if !hasSummary && !hasState {
			found = higherPriority(readCounts(part, nil), readOmittedCount(part, false))
		}
		state := stateOf(part)
		isChanging := changeWords.Has(strings.ToLower(state)) || !hasSummary && stateOf(status) == "" && meaningOf(state) == meansInProgress
		if isChanging && !r.isSideTopic(name) {
			verdict = higherPriority(verdict, progressing(state, name+" is "+state))
		}
		if health := r.stateVerdict("health", part.text("health"), ""); health.State == Failed || health.Silent {
			found = higherPriority(found, health)
		}
		if applied, ok := part.boolean("applied"); ok && !applied {
			found = higherPriority(found, progressing("NotApplied", "applied is false"))
		}
		verdict = higherPriority(verdict, withLocation(name, found))
	}
	for name, part := range componentsOf(status.child("components")) {
		if state := stateOf(part); meaningOf(state) == meansFailed && !r.isSideTopic(name) {
			verdict = higherPriority(verdict, unreported(state, name+" is "+state))
		}
	}
	return verdict
}
