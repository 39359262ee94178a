package readiness

import (
	"slices"
	"strings"
)

// readCondition returns the verdict that one condition gives on its own, or the zero Verdict.
func (r statusReader) readCondition(c condition) Verdict {
	return r.conditionMeaning(c).verdict(c.verdictReason(), c.String())
}

func (r statusReader) conditionMeaning(c condition) meaning {
	// A condition without a status field applies because it is listed.
	applies := c.isTrue() || c.status == ""
	typeMeaning := r.typeMeaning(c)
	switch typeMeaning {
	case meansFailed, meansPaused:
		switch {
		case !applies || isAdvisory(c):
			return meansNothing
		case c.isDelay() || c.isLostUpdate():
			return meansNotReady
		}
		return typeMeaning
	case meansNotReady:
		if applies {
			return unmetMeaning(c)
		}
		return meansNothing
	case meansInProgress:
		return progressMeaning(c, applies)
	}
	switch {
	case applies:
		return metMeaning(c, typeMeaning)
	case typeMeaning != meansNothing:
		return unmetMeaning(c)
	case c.isFalse() && namesFailure(c.reason) && !isAdvisory(c):
		return meansFailed
	}
	return meansNothing
}

// outcomeWords end the types of conditions that are good when true, whatever they are about, such as ScalingSucceeded.
var outcomeWords = setOf(`ready healthy available succeeded successful success complete completed valid configured resolved`)

func (r statusReader) typeMeaning(c condition) meaning {
	general := r.meaningOf(c.name)
	words := splitWords(c.name)
	switch {
	case c.isTrue() && len(words) > 1 && lastWord(c.name) == "deleted":
		// A condition such as OldPodsDeleted records a step that is done.
		return meansMilestone
	case general <= meansMilestone && r.isDeclared(c):
		return meansReady
	case general == meansInProgress && len(words) > 1 && outcomeWords.Has(lastWord(c.name)) && !hasWord(c.name, waitingWords):
		return meansReady
	case (general == meansNothing || grantTypes.Has(c.name)) && c.isTrue() &&
		r.meaningOf(c.reason) == meansReady && hasWord(c.reason, successWords):
		return meansReady
	}
	return general
}

// grantTypes are only a step for most kinds, but are all that an object asks for if it claims an address or a name.
var grantTypes = setOf(`Allocated Assigned Registered`)

// waitingWords make a type such as WaitingForPodsReady or InitComplete a step on the way.
var waitingWords = setOf(`wait waiting awaiting pending not init initial initializing`)

// progressMeaning interprets a condition such as Progressing or Upgrading.
func progressMeaning(c condition, applies bool) meaning {
	reason := meaningOf(c.reason)
	switch {
	case applies && reason == meansReady && !intermediateStepWords.Has(lastWord(c.reason)):
		// As on a Deployment, Progressing may stay true after the rollout, with a reason such as NewReplicaSetAvailable.
		return meansReady
	case applies:
		return meansInProgress
	case reason == meansFailed:
		return meansFailed
	}
	return meansNothing
}

// metMeaning interprets a true condition whose type is positive, such as Ready, or is not in the vocabulary.
func metMeaning(c condition, typeMeaning meaning) meaning {
	// In Ansible operators, Running=True describes the reconciliation and not the object.
	if c.name == "Running" && meaningOf(c.message) == meansInProgress {
		if meaningOf(c.reason) != meansReady || c.reason == c.name {
			return meansInProgress
		}
		return meansNothing
	}
	// Complete=True may only mean that the work has ended, with the outcome in a reason such as JobFailed.
	if slices.Contains(summaryTypes, c.name) && meaningOf(c.reason) == meansFailed && wordMeaning(lastWord(c.reason)) == meansFailed {
		return meansFailed
	}
	// A type such as ValidStructure is one of the checks that come first.
	isCheck := strings.HasPrefix(subjectOf(c.name)+" ", "valid ")
	if isCheck || hasWord(c.name, preparationWords) {
		return min(typeMeaning, meansMilestone)
	}
	return typeMeaning
}

// preparationWords are in the types of conditions about what comes before the work itself, such as PreflightChecksPassed.
var preparationWords = setOf(`pre preliminary preflight precheck prechecks prerequisites preconditions startup`)

// unmetMeaning decides whether a condition such as Ready=False means a failure or just that the object is not ready yet.
// The reason takes precedence over the message, which is free text.
func unmetMeaning(c condition) meaning {
	reason := meaningOf(c.reason)
	switch {
	case c.isLostUpdate():
		return meansNotReady
	case strings.EqualFold(c.severity, "Error"):
		return meansFailed
	case reason == meansFailed && (c.status == "unknown" || strings.EqualFold(c.severity, "Info") || !namesFailure(c.reason)):
		return meansNotReady
	case c.reason == "NotFound" && !slices.Contains(summaryTypes, c.name):
		// The part that the condition is about has not been created yet.
		return meansNotReady
	case c.name == "Valid" && c.isFalse() && reason < meansInProgress:
		return meansFailed
	case reason >= meansInProgress:
		return reason
	case c.status != "unknown" && !isAdvisory(c) && namesFailure(c.message):
		return meansFailed
	}
	return meansNotReady
}
