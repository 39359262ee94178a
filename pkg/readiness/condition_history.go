package readiness

import (
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/internal/slicesx"
)

// current keeps only the last condition of each type. It also drops failures that a later success has superseded,
// and conditions that describe an earlier generation, except for the summary types. state is the object's phase, if it has one.
func (all conditions) current(generation int64, state string) conditions {
	// Warnings come in any number and order, and say nothing about readiness.
	all = slicesx.Filter(all, func(c condition) bool { return c.name != "Warning" })
	last := make(map[string]int, len(all))
	for i, c := range all {
		last[c.name] = i
	}
	// A list that has no False entry, and repeats types or ends with the news that the object is ready, is an append-only log.
	if (len(last) < len(all) || all.endsWithReady(state)) && !slices.ContainsFunc(all, condition.isFalse) {
		return all[len(all)-1:]
	}
	var kept conditions
	for i, c := range all {
		isStale := c.raw.count("observedGeneration") > 0 && c.raw.isStale(generation)
		if c.exists() && last[c.name] == i && !all.isSuperseded(c) && (!isStale || slices.Contains(summaryTypes, c.name)) {
			kept = append(kept, all.withCause(c))
		}
	}
	return kept
}

// endsWithReady reports whether Ready=True was added after all the other conditions.
// Where timestamps do not tell, its place at the end of the list does, if the object's state is also Ready.
func (all conditions) endsWithReady(state string) bool {
	if len(all) < 2 {
		return false
	}
	last := all[len(all)-1]
	mayBeNewer := func(c condition) bool {
		return c.isNewerThan(last) || !last.isNewerThan(c) && !strings.EqualFold(state, last.name)
	}
	return strings.EqualFold(last.name, "Ready") && last.isTrue() && !slices.ContainsFunc(all[:len(all)-1], mayBeNewer)
}

// goodOutcome returns the true condition that reports success in the same thing as c, by its type or by its reason.
// Examples are ReconcileSuccess for ReconcileError, and NodesReady for NodesProgressing. Some controllers never clear either.
func (all conditions) goodOutcome(c condition) condition {
	succeeds := func(outcome, subject string) bool {
		return subjectOf(subject) != "" && subjectOf(outcome) == subjectOf(subject) && outcomeWords.Has(lastWord(outcome))
	}
	for _, other := range all {
		if other.name != c.name && other.isTrue() && (c.isTrue() && succeeds(other.name, c.name) || succeeds(other.reason, c.reason)) {
			return other
		}
	}
	return condition{}
}

// mayBeLeftOver reports whether a failure may only remain from an earlier attempt. That is so if the object
// has become ready since, or if another condition reports success in the same thing.
func (all conditions) mayBeLeftOver(c condition) bool {
	success := all.goodOutcome(c)
	if c.isFalse() && c.isNewerThan(success) {
		return false
	}
	return success.exists() || all.get("Ready").isNewerThan(c)
}

// isSuperseded reports whether a true error condition is older than a success in the same thing.
func (all conditions) isSuperseded(c condition) bool {
	return c.isTrue() && meaningOf(c.name) == meansFailed && all.goodOutcome(c).isNewerThan(c)
}

// isNewerThan is false unless both conditions have a lastTransitionTime.
func (c condition) isNewerThan(other condition) bool {
	at, err := time.Parse(time.RFC3339, c.raw.text("lastTransitionTime"))
	otherAt, otherErr := time.Parse(time.RFC3339, other.raw.text("lastTransitionTime"))
	return err == nil && otherErr == nil && at.After(otherAt)
}

// subjectOf returns all but the last word of a condition's type or reason.
func subjectOf(name string) string {
	words := splitWords(name)
	return strings.Join(words[:max(0, len(words)-1)], " ")
}

// withCause handles a reason that only names another true condition, as in Ready=False with the reason Error.
// If that condition reports a delay, so does this one.
func (all conditions) withCause(c condition) condition {
	if cause := all.get(c.reason); c.isFalse() && cause.isTrue() && cause.isDelay() {
		c.reason, c.message = cause.reason, cause.message
	}
	return c
}
