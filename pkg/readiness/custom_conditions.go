package readiness

import (
	"slices"
	"strings"
)

// summaryTypes are the conditions that speak for the whole object, best first.
var summaryTypes = []string{"Ready", "Healthy", "Available", "Succeeded", "Complete", "Completed"}

func (r statusReader) readConditions(all conditions) Verdict {
	all = r.current(all)
	var summary condition
	for _, name := range slices.Backward(summaryTypes) {
		if c := all.get(name); c.exists() {
			summary = c
		}
	}
	var verdict Verdict
	if summary.exists() {
		verdict = r.readCondition(summary)
	}
	isQuiet := true
	for _, c := range all {
		own := r.readCondition(c)
		isQuiet = isQuiet && c.isFalse()
		if c.name == summary.name || !summary.isTrue() || outweighsSummary(c, own) {
			verdict = weightier(verdict, own)
		}
	}
	if verdict.State == "" && isQuiet && slices.ContainsFunc(all, func(c condition) bool { return toneOf(c.name) == toneBad }) {
		return ready("NoFault", "no condition tells of a fault")
	}
	return verdict
}

// current drops the conditions that later ones replace and, but for the summaries,
// those that are about an earlier generation.
func (r statusReader) current(all conditions) conditions {
	last := make(map[string]int, len(all))
	for i, c := range all {
		last[c.name] = i
	}
	// A list that repeats types and never says False is a log, and its end is the present.
	if len(last) < len(all) && !slices.ContainsFunc(all, condition.isFalse) {
		return all[len(all)-1:]
	}
	var kept conditions
	for i, c := range all {
		isStale := c.raw.count("observedGeneration") > 0 && c.raw.lags(r.generation)
		if c.exists() && last[c.name] == i && (!isStale || slices.Contains(summaryTypes, c.name)) {
			kept = append(kept, c)
		}
	}
	return kept
}

var (
	// keptInStep name conditions that compare what runs with the spec. An object may
	// be ready on its old spec while one of them is false.
	keptInStep = setOf(`synced reconciled uptodate applied installed`)
	// activities name the conditions that tell of a change under way. Other words in
	// -ing, such as Archiving, may tell of a steady state.
	activities = setOf(`progressing progress reconciling updating upgrading issuing creating provisioning deploying
		rolling pending installing restarting initializing`)
	// steps end the reasons that report one step of a change, as ReplicaSetUpdated does.
	steps = setOf(`created updated`)
)

// outweighsSummary reports whether a condition matters although the summary is
// true. Most do not: they tell of optional features.
func outweighsSummary(c condition, own Verdict) bool {
	switch {
	case isAdvice(c):
		return false
	case own.State == Progressing:
		return c.isTrue() && activities[lastWord(c.name)] || keptInStep[lastWord(c.name)]
	case own.State == Suspended:
		return c.isTrue() || keptInStep[lastWord(c.name)]
	}
	return c.isTrue() || keptInStep[lastWord(c.name)] || toneOf(c.reason) == toneBad
}

func isAdvice(c condition) bool {
	return strings.EqualFold(c.severity, "Info") || strings.EqualFold(c.severity, "Warning")
}

func (r statusReader) readCondition(c condition) Verdict {
	says := func(t tone) Verdict { return t.verdict(c.cause(), c.String()) }
	// A condition with no status holds by being listed.
	holds := c.isTrue() || c.status == ""
	switch named := r.toneOf(c.name); {
	case named == toneBad || named == tonePaused:
		if holds && !isAdvice(c) {
			return says(named)
		}
	case named == toneLacking:
		if holds {
			return says(whyNot(c))
		}
	case named == toneBusy:
		// As on a Deployment, Progressing may stay true, with a reason that says it is over.
		why := toneOf(c.reason)
		if holds && why == toneGood && !steps[lastWord(c.reason)] || !holds && why == toneBad {
			return says(why)
		}
		if holds {
			return says(toneBusy)
		}
	case holds && c.name == "Running" && toneOf(c.message) == toneBusy:
		// Ansible operators say this of the reconciliation, not of the object.
		if toneOf(c.reason) != toneGood || c.reason == c.name {
			return says(toneBusy)
		}
	case holds && slices.Contains(summaryTypes, c.name) && toneOf(c.reason) == toneBad && wordTone(lastWord(c.reason)) == toneBad:
		// Complete may mean no more than ended, with the outcome in the reason.
		return says(toneBad)
	case holds:
		return says(named)
	case named != toneNone:
		return says(whyNot(c))
	case c.isFalse() && toneOf(c.reason) == toneBad && !isAdvice(c):
		return says(toneBad)
	}
	return Verdict{}
}

// whyNot tells a failure from a wait, for something good that is not so. The
// reason is believed before the message, which is prose.
func whyNot(c condition) tone {
	why := toneOf(c.reason)
	switch {
	case strings.EqualFold(c.severity, "Error"):
		return toneBad
	case why == toneBad && (c.status == "unknown" || strings.EqualFold(c.severity, "Info")):
		return toneLacking
	case why >= toneBusy:
		return why
	case c.status != "unknown" && !isAdvice(c) && toneOf(c.message) == toneBad:
		return toneBad
	}
	return toneLacking
}
