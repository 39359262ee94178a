package readiness

import "slices"

// readOutcome looks for a failure in an object that has run to completion, because Completed may only mean that it has ended.
func (r statusReader) readOutcome(status fields) Verdict {
	if !r.runsToCompletion {
		return Verdict{}
	}
	parts := []fields{status}
	for _, key := range status.keys() {
		if stateNouns.Has(lastWord(key)) && !hasWord(key, notCurrentWords) {
			parts = append(parts, status.child(key))
		}
	}
	for _, part := range parts {
		if outcome := part.firstText("verdict", "outcome", "result"); camelCase(outcome) != "" && meaningOf(outcome) == meansFailed {
			return failedMayHeal(outcome, joinMessage("the outcome is "+outcome, detailOf(part)))
		}
	}
	return Verdict{}
}

// endTimeKeys are the fields in which a controller records when a run has ended.
var endTimeKeys = []string{"completionTime", "completionTimestamp", "completedAt", "finishTime", "finishedAt", "endTime"}

// readEndTime is for an object that runs to completion, and only reports when it has ended and which parts have failed.
func (r statusReader) readEndTime(status fields) Verdict {
	i := slices.IndexFunc(endTimeKeys, func(key string) bool { return status.text(key) != "" })
	if !r.runsToCompletion || i < 0 {
		return Verdict{}
	}
	if failed, _ := status["failed"].([]any); len(failed) > 0 {
		return failedMayHeal("Failed", "it has ended, and the list failed is not empty")
	}
	if status.count("failed") > 0 || detailOf(status) != "" {
		// A count may be of attempts that were repeated, and a message may explain either outcome.
		return Verdict{}
	}
	return ready("Completed", endTimeKeys[i]+" is set")
}
