package readiness

import (
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/sets"
)

// meaning is what the words of a phase, a reason or a condition's type say about an object.
//
// Operators choose these words freely, so they are looked up in a vocabulary. If a text has several known words, the
// highest meaning wins. For example, "ProvisioningFailed" has meansInProgress and meansFailed, so it means failed.
type meaning int

const (
	meansNothing meaning = iota
	// meansMilestone is an intermediate step, such as Scheduled, which does not show that the object is ready.
	meansMilestone
	meansReady
	// meansNotReady says that the object is not ready, without saying why.
	meansNotReady
	meansInProgress
	meansPaused
	meansFailed
)

var vocabulary = map[meaning]sets.Set[string]{
	meansMilestone: setOf(`initialized initialised launched registered scheduled submitted started validated assigned allocated`),
	meansReady: setOf(`ready available healthy running active succeeded success successful successfully complete completed
		done finished ok green bound deployed installed established synced synchronized reconciled applied accepted admitted
		provisioned created configured exists online up operational stable valid programmed resolved issued approved connected
		serving listening live normal compliant passed published enabled updated upgraded uptodate current steady satisfied
		attached verified enforced promoted stored released sync synchronised provided reachable activated converged propagated
		fulfilled succeed good passing operating watching replicating streaming accepting enforcing
		realized realised managing`),
	meansNotReady: setOf(`unavailable unready unknown incomplete unsynced unbound down offline disconnected unresolved
		partial partially missing unschedulable insufficient blocked`),
	meansInProgress: setOf(`pending progress inprogress init initial queued wait rerun retry requested needed required outdated
		stale failover switchover deleted delayed deferred restarted`),
	meansPaused: setOf(`paused pause suspended suspend hibernated hibernation stopped halted disabled ignored inactive standby
		pausing suspending hibernating`),
	meansFailed: setOf(`fail fails failed failing failure failures err error errors errored erroneous exception fatal invalid degraded
		unhealthy stalled stuck rejected denied refused forbidden unauthorized aborted cancelled canceled timeout timedout
		exceeded expired crash crashed crashing crashloop backoff broken bad red lost conflict conflicted conflicting
		misconfigured misconfiguration unsupported unrecoverable unreachable unable cannot incompatible mismatch corrupt
		corrupted orphan orphaned violation violated noncompliant unsuccessful faulted terminal abnormal
		irreconcilable`),
}

var (
	negations = setOf(`not no non without never`)
	// failuresWhenNegated are the words that mean a failure after a negation, as in NotFound.
	failuresWhenNegated = setOf(`found allowed permitted supported valid authorized compliant accepted`)
	// transientWords turn a failure into a delay, as in TemporaryError.
	transientWords = setOf(`temporary temporarily transient retrying retryable retriable recoverable`)
	// ingNouns are words that end in -ing but do not describe an activity in progress.
	ingNouns = setOf(`warning string nothing monitoring logging networking routing binding mapping setting ring ping
		tracing alerting billing existing during peering`)
	// phrases replaces each multi-word phrase with a single word of the vocabulary, or drops it.
	phrases = strings.NewReplacer(
		" timed out ", " timedout ", " up to date ", " uptodate ", " out of sync ", " outdated ", " out of date ", " outdated ",
		" failing over ", " failover ", " fail over ", " failover ", " back off ", " backoff ", " could not ", " cannot ",
		" can not ", " cannot ", " not yet ", " not ", " already exists ", " conflict ", " limit reached ", " exceeded ",
		" pod not found ", " missing ", " deployment not found ", " missing ", " stateful set not found ", " missing ",
		" no quorum ", " lost ", " split brain ", " broken ", " error free ", " ok ",
		" as expected ", " ok ", " scaled down ", " ", " scaled up ", " ")
)

// splitWords splits at punctuation and at changes of case: "TLSNotReady" is tls, not, ready.
func splitWords(text string) []string {
	var spaced strings.Builder
	runes := []rune(" " + text + " ")
	for i, r := range runes {
		if !unicode.IsLetter(r) {
			spaced.WriteByte(' ')
			continue
		}
		if unicode.IsUpper(r) && (unicode.IsLower(runes[i-1]) || unicode.IsUpper(runes[i-1]) && unicode.IsLower(runes[i+1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(phrases.Replace(spaced.String()))
}

func lastWord(text string) string {
	all := splitWords(text)
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1]
}

func hasWord(text string, words sets.Set[string]) bool { return words.HasAny(splitWords(text)...) }

func meaningOf(text string) meaning { return meaningOfWords(splitWords(text)) }

func meaningOfWords(words []string) meaning {
	highest, limit := meansNothing, meansFailed
	for i, word := range words {
		m := wordMeaning(word)
		switch {
		case i > 0 && negations.Has(words[i-1]):
			m = negatedMeaning(word, m)
		case i > 1 && words[i-2] == "no" && wordMeaning(words[i-1]) == meansNothing:
			// "No" reaches past a noun, as in NoPodsAvailable and NoConfigErrors.
			m = min(negatedMeaning(word, m), meansNotReady)
		case transientWords.Has(word):
			limit = meansInProgress
		case i > 0 && words[i-1] == "running" && runToCompletionNouns.Has(strings.TrimSuffix(word, "s")):
			// In RunningMigrations, it is not the object that is running.
			m = meansInProgress
		}
		highest = max(highest, m)
	}
	return min(highest, limit)
}

func wordMeaning(word string) meaning {
	for m, set := range vocabulary {
		if set.Has(word) {
			return m
		}
	}
	if positive, ok := strings.CutPrefix(word, "un"); ok && vocabulary[meansReady].Has(positive) {
		return meansNotReady
	}
	if strings.HasSuffix(word, "ing") && !ingNouns.Has(word) {
		return meansInProgress
	}
	return meansNothing
}

func negatedMeaning(word string, m meaning) meaning {
	switch {
	case failuresWhenNegated.Has(word):
		return meansFailed
	case m == meansReady || m == meansMilestone:
		return meansNotReady
	}
	return meansNothing
}

// verdict returns the verdict for the meaning. It is the zero Verdict for meansNothing and meansMilestone.
func (m meaning) verdict(reason, message string) Verdict {
	switch m {
	case meansReady:
		return ready(reason, message)
	case meansNotReady, meansInProgress:
		return progressing(reason, message)
	case meansPaused:
		return suspended(reason, message)
	case meansFailed:
		return failedMayHeal(reason, message)
	}
	return Verdict{}
}

func setOf(words string) sets.Set[string] { return sets.New(strings.Fields(words)...) }
