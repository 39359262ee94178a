package readiness

import (
	"cmp"
	"fmt"
	"strings"
)

var (
	stateNouns = setOf(`phase state status health result`)
	underWay   = setOf(`running active created started submitted accepted`)
	pauses     = setOf(`paused suspended`)
	warnings   = setOf(`warn warning`)
)

// toneOf knows that what runs to completion is not done while it runs.
func (r statusReader) toneOf(text string) tone {
	own := toneOf(text)
	if r.finite && own <= toneGood && hasWord(text, underWay) {
		return toneBusy
	}
	return own
}

// readState reads fields such as phase, state and updateStatus. The plain names
// speak for the whole object; the others may speak for an optional part of it.
func (r statusReader) readState(status fields) Verdict {
	var plain, qualified Verdict
	for _, key := range status.keys() {
		word := status.text(key)
		if word == "" {
			word = status.child(key).firstText("status", "state", "phase")
		}
		// The last operation is the one under way, if any is.
		isPresent := strings.HasPrefix(key, "lastOperation") || stateNouns[lastWord(key)] && !hasWord(key, notThePresent)
		if word == "" || !isPresent {
			continue
		}
		detail := cmp.Or(status.child(key).text("message"), status.firstText("message", "errorMessage", "error", "reason", "description"))
		verdict := r.stateTone(word).verdict(word, sentence(key+" is "+word, detail))
		if stateNouns[key] {
			plain = weightier(plain, verdict)
		} else if verdict.State != Suspended || plain.State == "" && hasWord(word, pauses) {
			qualified = weightier(qualified, verdict)
		}
	}
	return weightier(plain, qualified)
}

// stateTone knows the words that mean more as a state than within a reason.
func (r statusReader) stateTone(state string) tone {
	switch own := r.toneOf(state); {
	case own == toneNone && hasWord(state, warnings):
		return toneBad
	case strings.EqualFold(state, "new"):
		return toneBusy
	default:
		return own
	}
}

// readPartsHealth looks one level down for a part that says outright that it is
// unwell: the object's own status may tell only that the parts were created.
func (r statusReader) readPartsHealth(status fields) Verdict {
	var verdict Verdict
	for name, part := range partsOf(status) {
		if health := part.text("health"); r.stateTone(health) == toneBad {
			verdict = weightier(verdict, failing(health, sentence(name, "health is "+health)))
		}
		if applied, ok := part.flag("applied"); ok && !applied {
			verdict = weightier(verdict, progressing("NotApplied", sentence(name, "applied is false")))
		}
	}
	return verdict
}

func readFlags(status fields) Verdict {
	for _, key := range []string{"ready", "readyToUse", "healthy", "available"} {
		if value, ok := status.flag(key); ok && value {
			return ready("Ready", key+" is true")
		} else if ok {
			return progressing("NotReady", key+" is false")
		}
	}
	return Verdict{}
}

// readErrors does not contradict Ready, as not every operator clears an old error.
func readErrors(status fields, soFar Verdict) Verdict {
	if soFar.State == Ready {
		return Verdict{}
	}
	for _, key := range []string{"failureMessage", "failureReason", "errorMessage", "error", "errors", "validationErrors"} {
		value := status[key]
		if list, ok := value.([]any); ok && len(list) > 0 {
			value = list[0]
		}
		holder := fields{key: value}
		if text := cmp.Or(holder.text(key), holder.child(key).text("message")); text != "" {
			return failing("Error", sentence(key, text))
		}
	}
	return Verdict{}
}

// countPairs are the names under which operators count what is ready, with those
// under which they count what is wanted.
var countPairs = []struct{ have, want string }{
	{"readyReplicas", "replicas"},
	{"availableReplicas", "replicas"},
	{"readyInstances", "instances"},
	{"numberReady", "desiredNumberScheduled"},
	{"ready", "size"},
}

func readCounts(status, spec fields) Verdict {
	var verdict Verdict
	for _, pair := range countPairs {
		have, counted := status.number(pair.have)
		want, known := spec.number(pair.want)
		if !known {
			want, known = status.number(pair.want)
		}
		if !counted || !known {
			continue
		}
		message := fmt.Sprintf("%s is %d of %d", pair.have, have, want)
		if have < want {
			return progressing("WaitingForReplicas", message)
		}
		verdict = ready("ReplicasReady", message)
		if updated, ok := status.number("updatedReplicas"); ok && updated < want {
			return progressing("Updating", fmt.Sprintf("updatedReplicas is %d of %d", updated, want))
		}
		if existing := status.count(pair.want); existing > want {
			return progressing("ReplacingReplicas", fmt.Sprintf("%s is %d, for %d wanted", pair.want, existing, want))
		}
	}
	return verdict
}
