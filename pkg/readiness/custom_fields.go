package readiness

import (
	"cmp"
	"strings"
)

var (
	stateNouns      = setOf(`phase state status health result progress`)
	inProgressWords = setOf(`running active created started submitted accepted`)
	pausedWords     = setOf(`paused suspended`)
	warningWords    = setOf(`warn warning warnings yellow`)
	// restingStates are the states of an object that has nothing left to do. As part of a longer text, they say too little.
	restingStates = setOf(`open idle alive loaded mounted joined processed generated uploaded imported restored protected`)
	// changeWords are the states of a component that is being changed, while the object as a whole may stay Running.
	changeWords = setOf(`upgrading updating restarting scaling`)
)

// meaningOf is like the function meaningOf, except that an object that runs to completion is not ready while it is running.
func (r statusReader) meaningOf(text string) meaning {
	general := meaningOf(text)
	if r.runsToCompletion && general <= meansReady && hasWord(text, inProgressWords) {
		return meansInProgress
	}
	return general
}

// readState reads fields such as phase, state and updateStatus. A plain name such as phase describes the whole object.
// A qualified name such as backupStatus may describe an optional feature, so a value of Disabled there is ignored.
func (r statusReader) readState(status fields) Verdict {
	var plain, qualified, health Verdict
	for _, key := range status.keys() {
		word := status.text(key)
		if word == "" {
			word = status.child(key).firstText("status", "state", "phase")
		}
		// lastOperation is current despite its name: it is the operation in progress, if there is one.
		if word == "" || !strings.HasPrefix(key, "lastOperation") && (!stateNouns.Has(lastWord(key)) || hasWord(key, notCurrentWords)) {
			continue
		}
		verdict := r.stateVerdict(key, word, cmp.Or(status.child(key).text("message"), detailOf(status)))
		switch {
		case key == "health":
			health = verdict
		case stateNouns.Has(strings.ToLower(key)):
			plain = higherPriority(plain, verdict)
		case r.isSideTopic(key):
		case verdict.State != Suspended || plain.State == "" && hasWord(word, pausedWords):
			qualified = higherPriority(qualified, verdict)
		}
	}
	// Bad health is to be expected while the controller says that it is still at work.
	if plain.State == Progressing && !plain.Silent && health.State == Failed {
		health = Verdict{}
	}
	return higherPriority(higherPriority(plain, health), qualified)
}

var detailKeys = []string{"message", "errorMessage", "error", "reason", "description"}

// detailOf returns the free text that explains a status.
func detailOf(status fields) string { return status.firstText(detailKeys...) }

// stateVerdict interprets the value of a state field. "Warning" and "New" have a meaning there, but not within a reason.
func (r statusReader) stateVerdict(key, state, detail string) Verdict {
	message := joinMessage(key+" is "+state, detail)
	m := r.meaningOf(state)
	switch {
	case m <= meansReady && hasWord(state, warningWords):
		// An object with a warning works, and may stay that way for good. It is neither ready nor worth failing a release for.
		return unreported(state, message)
	case strings.EqualFold(state, "new"):
		m = meansInProgress
	case r.hasSchedule && strings.EqualFold(state, "scheduled"), !r.runsToCompletion && restingStates.Has(strings.ToLower(state)):
		m = meansReady
	}
	return m.verdict(state, message)
}

// readComponentHealth looks one level down for a component that is explicitly unhealthy, being changed or not applied,
// because the top-level status may only say that the components were created.
func (r statusReader) readComponentHealth(status fields) Verdict {
	var verdict Verdict
	for name, part := range componentsOf(status) {
		if health := r.stateVerdict("health", part.text("health"), ""); health.State == Failed || health.Silent {
			verdict = higherPriority(verdict, withLocation(name, health))
		}
		if state := part.firstText("status", "state", "phase"); changeWords.Has(strings.ToLower(state)) && !r.isSideTopic(name) {
			verdict = higherPriority(verdict, progressing(state, name+" is "+state))
		}
		if applied, ok := part.boolean("applied"); ok && !applied {
			verdict = higherPriority(verdict, progressing("NotApplied", joinMessage(name, "applied is false")))
		}
	}
	return verdict
}

// readComponentProgress looks one level down for a component whose state says that it is still at work.
func (r statusReader) readComponentProgress(status fields) Verdict {
	for name, part := range componentsOf(status) {
		if state := part.firstText("phase", "state", "status"); meaningOf(state) == meansInProgress && !r.isSideTopic(name) {
			return progressing(state, name+" is "+state)
		}
	}
	return Verdict{}
}

// readWorkLists reads lists of the nodes or pods that are being changed, such as status.applying.
func readWorkLists(status fields) Verdict {
	for _, key := range []string{"applying", "creating", "starting", "updating", "upgrading", "inProgress"} {
		if items, _ := status[key].([]any); len(items) > 0 {
			return progressing(key, "the list "+key+" is not empty")
		}
	}
	return Verdict{}
}

// readFlags reads boolean fields such as status.ready.
func readFlags(status fields) Verdict {
	for _, key := range []string{"ready", "readyToUse", "healthy", "available"} {
		if value, ok := status.boolean(key); ok {
			return flagVerdict(key, value)
		}
	}
	return Verdict{}
}

func flagVerdict(name string, value bool) Verdict {
	if value {
		return ready("Ready", name+" is true")
	}
	return progressing("NotReady", name+" is false")
}

// readErrors reads fields such as status.error. It never overrides Ready or a warning, because some operators do not clear old errors.
func readErrors(status fields, soFar, byState Verdict) Verdict {
	if soFar.State == Ready || soFar.Silent {
		return Verdict{}
	}
	for _, key := range []string{"failureMessage", "failureReason", "errorMessage", "error", "errors", "validationErrors", "problems"} {
		if key == "errors" && byState.State == Progressing {
			continue // while the controller is at work, this may be a log of earlier attempts
		}
		value := status[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		holder := fields{key: value}
		if text := cmp.Or(holder.text(key), holder.child(key).text("message")); text != "" {
			return failedMayHeal("Error", joinMessage(key, text))
		}
	}
	return Verdict{}
}
