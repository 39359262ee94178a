package readiness

import (
	"cmp"
	"slices"
	"strings"
)

// Hints are weaker evidence than conditions, state fields and counts, so they are only read if a status has none of those.

// readinessWords are the names of flags and columns that say that an object is ready if true, and that it is not if false.
var readinessWords = setOf(`ready readiness healthy available valid synced synchronized reconciled applied provisioned
	succeeded success successful deployed installed accepted established`)

// oneWayFlags only count if they are true. For example, an object may be inactive because nothing uses it.
var oneWayFlags = setOf(`active created complete completed running connected bound`)

// readHints reads flags such as status.synced, then fields such as status.stage, and then a lone message.
func (r statusReader) readHints(status fields) Verdict {
	var verdict Verdict
	for _, key := range status.keys() {
		value, isFlag := status.boolean(key)
		if !isFlag {
			continue
		}
		word := lastWord(key)
		switch m := r.meaningOf(key); {
		case hasWord(key, sideTopics) || hasWord(key, notCurrentWords):
		case key == "status", strings.HasPrefix(key, "ableTo"), value && !r.runsToCompletion && restingStates.Has(word):
			verdict = higherPriority(verdict, flagVerdict(key, value))
		case !value && len(splitWords(strings.TrimPrefix(key, "is"))) > 1:
			// A flag such as tlsReady may be about a feature that is not in use, and stay false for good.
			if m == meansReady && readinessWords.Has(word) {
				verdict = higherPriority(verdict, unreported("NotReady", key+" is false"))
			}
		case m == meansReady && (readinessWords.Has(word) || value && oneWayFlags.Has(word)):
			verdict = higherPriority(verdict, flagVerdict(key, value))
		case value && (word == "failed" || m == meansInProgress && activityWords.Has(word)):
			verdict = higherPriority(verdict, m.verdict(key, joinMessage(key+" is true", detailOf(status))))
		}
	}
	detail := detailOf(status)
	if verdict.State == Progressing && startsWithFailure(detail) {
		return failedMayHeal(verdict.Reason, joinMessage(verdict.Message, detail))
	}
	for _, key := range []string{"stage", "lifecycle", "condition", "readiness", "reason"} {
		if word := status.text(key); verdict.State == "" && camelCase(word) != "" {
			verdict = r.stateVerdict(key, word, status.text("message"))
		}
	}
	switch {
	case verdict.State != "":
		return verdict
	case startsWithFailure(detail) || endsWithFailure(detail):
		return failedMayHeal("Error", detail)
	case r.meaningOf(detail) == meansReady && hasWord(detail, successWords):
		return ready("Reported", detail)
	}
	return cmp.Or(r.readStateMaps(status), r.readEndTime(status))
}

// readStateMaps reads fields that map names to states, such as "serviceHealth: {shop: Healthy}".
func (r statusReader) readStateMaps(status fields) Verdict {
	var verdict Verdict
	for _, key := range status.keys() {
		states := status.child(key)
		isNoState := func(name string) bool {
			return camelCase(states.text(name)) == "" || meaningOf(states.text(name)) < meansReady
		}
		isCurrentState := stateNouns.Has(lastWord(key)) && !hasWord(key, notCurrentWords) && !r.isSideTopic(key)
		if !isCurrentState || slices.ContainsFunc(states.keys(), isNoState) {
			continue
		}
		for _, name := range states.keys() {
			// A part that is turned off does not pause the object.
			if part := r.stateVerdict(key, states.text(name), ""); part.State != Suspended {
				verdict = higherPriority(verdict, withLocation(name, part))
			}
		}
	}
	return verdict
}

var (
	successWords = setOf(`success successful successfully succeeded ok ready healthy`)
	failureOpens = setOf(`failed error unable cannot invalid`)
)

func startsWithFailure(message string) bool {
	words := splitWords(message)
	return len(words) > 0 && failureOpens.Has(words[0])
}

// endsWithFailure is true for "Decryption error", but not for "Synced without error" or "Recovered from an error".
func endsWithFailure(message string) bool {
	words := splitWords(message)
	return len(words) == 2 && failureOpens.Has(words[1]) && meaningOf(message) == meansFailed
}

// signalWords are the words, besides those of the other conventions, in the names of fields that a verdict may be based on.
var signalWords = setOf(`conditions condition error errors failure problems message reason description stage lifecycle`)

// isSignalKey reports whether a field's name suggests that it says something about readiness.
func isSignalKey(key string) bool {
	if strings.HasPrefix(key, "lastOperation") || slices.Contains(endTimeKeys, key) {
		return true
	}
	return slices.ContainsFunc(splitWords(key), func(word string) bool {
		return signalWords.Has(word) || stateNouns.Has(word) || readinessWords.Has(word) || countNouns.Has(word) ||
			word == "statuses" || word == "able"
	})
}

// generationKeys are the fields in which a controller records the generation that it has last handled.
var generationKeys = []string{"observedGeneration", "lastGeneration", "lastObservedGeneration", "reconciledGeneration"}

func isGenerationKey(key string) bool { return slices.Contains(generationKeys, key) }

// hasHandled reports whether a status records that the controller has handled a generation.
func hasHandled(status fields, generation int64) bool {
	return slices.ContainsFunc(generationKeys, func(key string) bool { return status.count(key) >= max(1, generation) })
}

// readAcknowledgement is for a kind whose CRD shows that its controller has nothing to report but the generation it has handled,
// or an error. Without the CRD, the same status could be the first of several that the controller writes.
func (r statusReader) readAcknowledgement(status fields) Verdict {
	switch d := r.definition; {
	case d == nil || r.runsToCompletion:
	case !d.hasSignal && hasHandled(status, r.generation):
		return ready("Observed", "its controller has seen the latest change")
	case d.onlyReportsErrors && len(status) > 0 && detailOf(status) == "" && (!d.hasGeneration || hasHandled(status, r.generation)):
		return ready("NoFault", "its controller has written a status, and reports no error")
	}
	return Verdict{}
}
