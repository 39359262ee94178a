package readiness

import (
	"cmp"
	"strings"
)

var (
	stateNouns      = setOf(`phase state status health result progress`)
	inProgressWords = setOf(`running active created started submitted accepted`)
	pausedWords     = setOf(`paused suspended stopped`)
	warningWords    = setOf(`warn warning warnings yellow`)
	// restingStates are the states of an object that has nothing left to do. As part of a longer text, they say too little.
	restingStates = setOf(`open idle alive loaded mounted joined processed generated uploaded imported restored protected
		scaledtozero`)
	// serverNouns end the names of kinds that run pods or machines, which still have to start once they are created.
	serverNouns = setOf(`cluster deployment server instance machine`)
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

// stateOf returns the field that describes an object, or a component, as a whole.
func stateOf(status fields) string { return status.firstText("phase", "state", "status") }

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
	case lastWord(state) == "created" && serverNouns.Has(lastWord(r.kind)) && m == meansReady:
		m = meansMilestone
	case r.hasSchedule && strings.EqualFold(state, "scheduled"), !r.runsToCompletion && restingStates.Has(strings.ToLower(state)):
		m = meansReady
	}
	return m.verdict(state, message)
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
