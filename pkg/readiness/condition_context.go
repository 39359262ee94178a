package readiness

import (
	"slices"
	"strings"
	"time"
)

// isLostUpdate reports whether a condition only records that a write lost a race, which every controller retries at once.
func (c condition) isLostUpdate() bool {
	return strings.Contains(c.message, "the object has been modified")
}

// goodOutcome returns the true condition that reports success on the same subject as a true condition, as ReconcileSuccess
// does for ReconcileError, and NodesReady for NodesProgressing. Some controllers set both, and never clear either.
func (all conditions) goodOutcome(c condition) condition {
	subject := subjectOf(c.name)
	for _, other := range all {
		bothTrue := other.name != c.name && c.isTrue() && other.isTrue()
		if bothTrue && subject != "" && subjectOf(other.name) == subject && outcomeWords.Has(lastWord(other.name)) {
			return other
		}
	}
	return condition{}
}

// mayBeLeftOver reports whether a true error condition may only remain from an earlier attempt. That is so if the object
// has become ready since, or if another condition reports success in the same thing.
func (all conditions) mayBeLeftOver(c condition) bool {
	step := subjectOf(c.reason)
	stepSucceeded := slices.ContainsFunc(all, func(other condition) bool {
		return other.isTrue() && step != "" && subjectOf(other.reason) == step && successWords.Has(lastWord(other.reason))
	})
	return c.isTrue() && (stepSucceeded || all.goodOutcome(c).exists() || all.get("Ready").isNewerThan(c))
}

// isSuperseded reports whether a true error condition is older than a success in the same thing.
func (all conditions) isSuperseded(c condition) bool {
	return c.isTrue() && meaningOf(c.name) == meansFailed && all.goodOutcome(c).isNewerThan(c)
}

// repairTypes are the conditions of a controller that is restoring redundancy.
var repairTypes = setOf(`Resyncing Recovering Rebuilding Healing Repairing`)

// isBeingRepaired reports whether a condition is Degraded, and another says that the controller is putting that right.
func (all conditions) isBeingRepaired(c condition) bool {
	isRepair := func(other condition) bool { return other.isTrue() && repairTypes.Has(other.name) }
	return c.name == "Degraded" && slices.ContainsFunc(all, isRepair)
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

// delayWords are in the reasons of a controller that reports an error for as long as it waits for something to start.
var delayWords = setOf(`waiting pending creating starting initializing provisioning progressing`)

// isDelay reports whether a condition such as Error or Degraded has a reason such as PodsNotReady, which is no failure.
func (c condition) isDelay() bool {
	words := strings.Join(splitWords(c.reason), " ")
	waits := hasWord(c.reason, delayWords) || strings.HasSuffix(words, "not ready")
	return waits && meaningOf(c.reason) != meansFailed && (c.name == "Error" || c.name == "Degraded")
}
