package readiness

import (
	"regexp"
	"slices"
	"strings"
)

// summaryTypes are the condition types that describe the object as a whole, in order of preference.
var summaryTypes = []string{"Ready", "Healthy", "Available", "Succeeded", "Complete", "Completed"}

// summary returns the condition that describes the object as a whole. For the kind Cluster, that may also be ClusterReady.
func (all conditions) summary(kind string) condition {
	for _, name := range summaryTypes {
		if c := all.get(name); c.exists() {
			return c
		}
	}
	return all.get(kind + "Ready")
}

// isDeclared reports whether the CRD presents a condition as the object's state.
func (r statusReader) isDeclared(c condition) bool {
	isIt := func(name string) bool { return strings.EqualFold(name, c.name) }
	return r.definition != nil && slices.ContainsFunc(r.definition.conditions, isIt)
}

// readConditions evaluates the current conditions. atWork is true if the controller says that it is still making a change.
func (r statusReader) readConditions(all conditions, atWork bool) Verdict {
	summary := all.summary(r.kind)
	if all.summary("").exists() {
		r.definition = nil
	} else if i := slices.IndexFunc(all, r.isDeclared); i >= 0 {
		summary = all[i]
	}
	weighed := func(c condition) Verdict {
		verdict := r.readCondition(c)
		if verdict.State == Failed && atWork && !c.isFinalFailure() {
			return progressing(verdict.Reason, verdict.Message)
		}
		return verdict
	}
	verdict := weighed(summary)
	saysReady := summary.name == "Ready" && summary.isTrue()
	allFalse := true
	for _, c := range all {
		conditionVerdict := r.readCondition(c)
		allFalse = allFalse && c.isFalse()
		counts := !summary.isTrue() || overridesSummary(c, conditionVerdict.State)
		switch {
		case c.name == summary.name || r.isDeclared(c):
			verdict = higherPriority(verdict, weighed(c))
		case !counts || r.isOptional(c):
		case saysReady && conditionVerdict.State == Progressing && all.goodOutcome(c).isNewerThan(c):
		case saysReady && conditionVerdict.State == Failed && (isFailedPart(c) || all.mayBeLeftOver(c)):
			// The controller knows of the failure, and still says Ready. That is too little to fail a release for.
			verdict = higherPriority(verdict, unreported(conditionVerdict.Reason, conditionVerdict.Message))
		default:
			verdict = higherPriority(verdict, weighed(c))
		}
	}
	if r.definition != nil && len(r.definition.conditions) > 0 && !summary.exists() && (verdict.State == Ready || verdict.State == "") {
		// The condition that matters has not been written yet, so the others cannot show that the object is ready.
		return Verdict{}
	}
	// Some operators only have conditions for errors, and report health as Degraded=False.
	isErrorType := func(c condition) bool { return meaningOf(c.name) == meansFailed }
	if verdict.State == "" && allFalse && slices.ContainsFunc(all, isErrorType) {
		return ready("NoFault", "no condition reports an error")
	}
	return verdict
}

// wholeObjectWords are in the types of conditions about applying the spec, whose failure means that the change has not been made.
var wholeObjectWords = syncWords.Union(activityWords).Union(setOf(`reconcile reconciliation sync apply valid accepted operation`))

// isFailedPart reports whether a condition is false because one part or feature of the object has failed.
func isFailedPart(c condition) bool {
	return c.isFalse() && meaningOf(c.reason) == meansFailed && !hasWord(c.name, wholeObjectWords)
}

// newVersionTypes are conditions that are false on an object that is up to date.
var newVersionTypes = setOf(`UpdateAvailable UpgradeAvailable NewVersionAvailable`)

// unusedFeature matches the words of a reason which says that a feature is turned off, such as NotConfigured.
var unusedFeature = regexp.MustCompile(`\b(disabled|skipped|not (configured|enabled|required|requested|needed|applicable))$`)

// isOptional reports whether a condition is about a feature that the object works without, or that is turned off.
func (r statusReader) isOptional(c condition) bool {
	turnedOff := lastWord(c.name) == "enabled" || unusedFeature.MatchString(strings.Join(splitWords(c.reason), " "))
	return r.isSideTopic(c.name) || newVersionTypes.Has(c.name) || !c.isTrue() && turnedOff && !syncWords.Has(lastWord(c.name))
}

var (
	// syncWords end the types of conditions that compare the running state with the spec, such as Synced.
	// While one of them is false, Ready=True may refer to the previous spec.
	syncWords = setOf(`synced synchronized reconciled uptodate applied installed`)
	// activityWords end the types of conditions that report a change in progress. Other words that end
	// in -ing, such as Archiving, may describe a steady state.
	activityWords = setOf(`progressing progress reconciling updating upgrading issuing creating provisioning deploying
		rolling pending installing restarting initializing scaling resizing replacing resuming migrating
		resyncing recovering rebuilding healing repairing`)
	// activityObjects may follow one of those words, as in ScalingUp and RollingRestart.
	activityObjects = setOf(`up down out in restart update upgrade nodes pods volumes`)
	// intermediateStepWords end the reasons that report only one step of a change, such as ReplicaSetUpdated.
	intermediateStepWords = setOf(`created updated`)
)

// isActivity reports whether a condition such as Reconciling or ScalingUp says that a change is in progress.
func (c condition) isActivity() bool {
	last := lastWord(c.name)
	named := activityWords.Has(last) || activityObjects.Has(last) && hasWord(c.name, activityWords)
	return named && c.isTrue() && progressMeaning(c, true) == meansInProgress
}

// overridesSummary reports whether a condition, which on its own gives state, counts even though the summary condition
// is true. Most conditions do not, because they describe optional features.
func overridesSummary(c condition, state State) bool {
	if isAdvisory(c) {
		return false
	}
	if syncWords.Has(lastWord(c.name)) {
		return true
	}
	switch state {
	case Progressing:
		// Ready may describe the previous spec, while a condition such as Succeeded is false with the reason UpdateInProgress.
		changing := hasWord(c.reason, changeWords) || slices.Contains(summaryTypes, c.name) && lastWord(c.reason) == "progress"
		if c.isDelay() || c.isFalse() && changing {
			return true
		}
		return c.isActivity()
	case Suspended:
		return c.isTrue()
	}
	return c.isTrue() || meaningOf(c.reason) == meansFailed
}

func isAdvisory(c condition) bool {
	return strings.EqualFold(c.severity, "Info") || strings.EqualFold(c.severity, "Warning")
}
