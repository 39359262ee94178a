package readiness

import (
	"cmp"
	"slices"
	"strings"
)

// A wrong Failed rolls back a good release, while a wrong Progressing only delays a failure until the timeout.
// So a failure needs evidence that is clear, and that nothing else in the status contradicts.

var (
	// finalWords say that trying again will not help.
	finalWords = setOf(`invalid fatal terminal unrecoverable unsupported incompatible rejected denied forbidden unauthorized
		exceeded misconfigured misconfiguration`)
	// symptomWords say no more than that something does not work yet, which is also true while it starts.
	symptomWords = setOf(`unhealthy unreachable`)
)

// namesFailure reports whether a condition's reason or message names a failure, and not just a symptom.
func namesFailure(text string) bool {
	return meaningOfWords(slices.DeleteFunc(splitWords(text), symptomWords.Has)) == meansFailed
}

// isAtWork reports whether the controller says, in a condition or in the object's state, that it is still making a change.
func isAtWork(all conditions, state string) bool {
	return meaningOf(state) == meansInProgress || slices.ContainsFunc(all, condition.isActivity)
}

// isFinalFailure reports whether a failure counts even while the controller is at work. That takes a true condition such as
// Stalled or Failed, or a reason such as InvalidSpec. Error may be about one attempt, and Degraded about a partial rollout.
func (c condition) isFinalFailure() bool {
	hasFinalType := !c.isFalse() && lastWord(c.name) != "degraded" && lastWord(c.name) != "error"
	return hasFinalType || hasWord(c.name+" "+c.reason, finalWords) || strings.EqualFold(c.severity, "Error")
}

// isLostUpdate reports whether a condition only records that a write lost a race, which every controller retries at once.
func (c condition) isLostUpdate() bool {
	return strings.Contains(c.message, "the object has been modified")
}

// delayWords are in the reasons of a controller that reports an error for as long as it waits for something to start.
var delayWords = setOf(`waiting pending creating starting initializing provisioning progressing`)

// isDelay reports whether a condition such as Error or Degraded has a reason such as PodsNotReady, which is no failure.
func (c condition) isDelay() bool {
	words := strings.Join(splitWords(c.reason), " ")
	waits := hasWord(c.reason, delayWords) || strings.HasSuffix(words, "not ready")
	return waits && meaningOf(c.reason) != meansFailed && (c.name == "Error" || c.name == "Degraded")
}

// readErrors reads fields such as status.error. It never overrides Ready or a warning, because some operators do not clear old errors.
func readErrors(status fields, soFar Verdict, atWork bool) Verdict {
	if soFar.State == Ready || soFar.Silent {
		return Verdict{}
	}
	for _, key := range []string{"failureMessage", "failureReason", "errorMessage", "error", "errors", "validationErrors", "problems"} {
		value := status[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		holder := fields{key: value}
		switch text := cmp.Or(holder.text(key), holder.child(key).text("message")); {
		case text == "":
		case atWork && strings.HasPrefix(key, "error") && !hasWord(text, finalWords):
			// The error may be that of an earlier attempt.
			return progressing("Error", joinMessage(key, text))
		default:
			return failedMayHeal("Error", joinMessage(key, text))
		}
	}
	return Verdict{}
}
