package readiness

import (
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/slicesx"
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

func (r statusReader) readConditions(all conditions) Verdict {
	all = r.currentConditions(all)
	summary := all.summary(r.kind)
	if all.summary("").exists() {
		r.definition = nil
	} else if i := slices.IndexFunc(all, r.isDeclared); i >= 0 {
		summary = all[i]
	}
	verdict := r.readCondition(summary)
	saysReady := summary.name == "Ready" && summary.isTrue()
	allFalse := true
	for _, c := range all {
		conditionVerdict := r.readCondition(c)
		allFalse = allFalse && c.isFalse()
		counts := !summary.isTrue() || overridesSummary(c, conditionVerdict.State)
		switch {
		case c.name == summary.name || r.isDeclared(c):
			verdict = higherPriority(verdict, conditionVerdict)
		case !counts || r.isOptional(c):
		case conditionVerdict.State == Failed && all.isBeingRepaired(c):
			verdict = higherPriority(verdict, progressing(conditionVerdict.Reason, conditionVerdict.Message))
		case saysReady && conditionVerdict.State == Progressing && all.goodOutcome(c).isNewerThan(c):
		case saysReady && conditionVerdict.State == Failed && (isFailedPart(c) || all.mayBeLeftOver(c)):
			// The controller knows of the failure, and still says Ready. That is too little to fail a release for.
			verdict = higherPriority(verdict, unreported(conditionVerdict.Reason, conditionVerdict.Message))
		default:
			verdict = higherPriority(verdict, conditionVerdict)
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

// currentConditions keeps only the last condition of each type. It also drops errors that a later success has superseded,
// and conditions that describe an earlier generation, except for the summary types.
func (r statusReader) currentConditions(all conditions) conditions {
	// Warnings come in any number and order, and say nothing about readiness.
	all = slicesx.Filter(all, func(c condition) bool { return c.name != "Warning" })
	last := make(map[string]int, len(all))
	for i, c := range all {
		last[c.name] = i
	}
	// A list that repeats types and has no False entry is an append-only log, in which only the last entry is current.
	// So is one to which Ready was added after all the rest.
	if (len(last) < len(all) || endsWithNewerReady(all)) && !slices.ContainsFunc(all, condition.isFalse) {
		return all[len(all)-1:]
	}
	var kept conditions
	for i, c := range all {
		isStale := c.raw.count("observedGeneration") > 0 && c.raw.isStale(r.generation)
		if c.exists() && last[c.name] == i && !all.isSuperseded(c) && (!isStale || slices.Contains(summaryTypes, c.name)) {
			kept = append(kept, all.withCause(c))
		}
	}
	return kept
}

func endsWithNewerReady(all conditions) bool {
	if len(all) < 2 || !strings.EqualFold(all[len(all)-1].name, "Ready") || !all[len(all)-1].isTrue() {
		return false
	}
	return !slices.ContainsFunc(all[:len(all)-1], func(c condition) bool { return !all[len(all)-1].isNewerThan(c) })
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
		rolling pending installing restarting initializing scaling resizing replacing resuming migrating`)
	// activityObjects may follow one of those words, as in ScalingUp and RollingRestart.
	activityObjects = setOf(`up down out in restart update upgrade nodes pods volumes`)
	// intermediateStepWords end the reasons that report only one step of a change, such as ReplicaSetUpdated.
	intermediateStepWords = setOf(`created updated`)
)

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
		last := lastWord(c.name)
		return c.isTrue() && (activityWords.Has(last) || activityObjects.Has(last) && hasWord(c.name, activityWords))
	case Suspended:
		return c.isTrue()
	}
	return c.isTrue() || meaningOf(c.reason) == meansFailed
}

func isAdvisory(c condition) bool {
	return strings.EqualFold(c.severity, "Info") || strings.EqualFold(c.severity, "Warning")
}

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
	case c.isFalse() && meaningOf(c.reason) == meansFailed && !isAdvisory(c):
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
	if hasWord(c.name, preparationWords) {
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
	case reason == meansFailed && (c.status == "unknown" || strings.EqualFold(c.severity, "Info")):
		return meansNotReady
	case c.name == "Valid" && c.isFalse() && reason < meansInProgress:
		return meansFailed
	case reason >= meansInProgress:
		return reason
	case c.status != "unknown" && !isAdvisory(c) && meaningOf(c.message) == meansFailed:
		return meansFailed
	}
	return meansNotReady
}
