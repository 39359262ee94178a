package readiness

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// countPair is the name of a field that counts ready replicas, with the possible names of the fields for the desired
// and the updated number.
type countPair struct {
	have          string
	want, updated []string
	// inUse are the fields of a pool that count the replicas that were ready, and have been handed out.
	inUse []string
}

var (
	// countNouns end the names of fields that count replicas.
	countNouns = setOf(`replicas instances nodes members pods brokers`)
	readyCount = regexp.MustCompile(`^ready([A-Z]\w*)$|^available(\w*Replicas)$|^([a-z]\w*)Ready$`)
)

// countPairOf reports whether a field counts ready replicas. For example, readyWorkerNodes goes with
// workerNodes or desiredWorkerNodes, and with updatedWorkerNodes.
func countPairOf(key string) (countPair, bool) {
	switch key {
	case "numberReady":
		return countPair{have: key, want: []string{"desiredNumberScheduled"}}, true
	case "ready":
		return countPair{have: key, want: []string{"size", "replicas", "desired", "total", "all"}}, true
	}
	match := readyCount.FindStringSubmatch(key)
	if match == nil {
		return countPair{}, false
	}
	noun := strings.Join(match[1:], "")
	if !countNouns.Has(lastWord(noun)) {
		return countPair{}, false
	}
	lower, upper := strings.ToLower(noun[:1])+noun[1:], strings.ToUpper(noun[:1])+noun[1:]
	return countPair{
		have:    key,
		want:    []string{lower, "desired" + upper, "expected" + upper, "total" + upper},
		updated: []string{"updated" + upper, "upToDate" + upper, "upToDateNodes"},
		inUse:   []string{"allocated" + upper, "reserved" + upper},
	}, true
}

func isReadyCount(key string) bool {
	_, ok := countPairOf(key)
	return ok
}

// desired returns the desired number, preferably from the spec, and the name of its field.
func (p countPair) desired(status, spec fields) (want int64, key string, known bool) {
	for _, key := range p.want {
		if want, ok := spec.number(key); ok {
			// spec.replicas is per shard if the status counts more replicas than that, in all shards.
			if total := want * spec.count("shards"); total > want && status.count(key) > want {
				return total, key, true
			}
			return want, key, true
		}
	}
	for _, key := range p.want {
		if want, ok := status.number(key); ok {
			return want, key, true
		}
	}
	return 0, "", false
}

func readCounts(status, spec fields) Verdict {
	var verdict Verdict
	// In reverse order, readyReplicas comes before availableReplicas, and explains more.
	for _, key := range slices.Backward(status.keys()) {
		have, counted := status.number(key)
		pair, isCount := countPairOf(key)
		want, wantKey, known := pair.desired(status, spec)
		if !counted || !isCount || !known {
			continue
		}
		for _, inUseKey := range pair.inUse {
			have += status.count(inUseKey)
		}
		if verdict = countVerdict(pair.have, have, want); verdict.State != Ready {
			return verdict
		}
		// A partition leaves some replicas at the old revision.
		wantUpdated, partitioned := status.number("expectedUpdatedReplicas")
		if !partitioned {
			wantUpdated = want
		}
		for _, updatedKey := range pair.updated {
			if updated, ok := status.number(updatedKey); ok && updated < wantUpdated {
				return progressing("Updating", fmt.Sprintf("%s is %d of %d", updatedKey, updated, wantUpdated))
			}
		}
		if existing := status.count(wantKey); existing > want {
			return progressing("ReplacingReplicas", fmt.Sprintf("%s is %d, but %d are desired", wantKey, existing, want))
		}
	}
	return higherPriority(verdict, readRatios(status))
}

// readLaggingCounts is for a status that does not count ready replicas, but shows that some are still to be created or updated.
func readLaggingCounts(status, spec fields) Verdict {
	if slices.ContainsFunc(status.keys(), isReadyCount) {
		return Verdict{}
	}
	for _, key := range []string{"size", "replicas", "updatedReplicas"} {
		want := spec.count(key)
		if key == "updatedReplicas" {
			want = status.count("replicas")
		}
		// A controller may leave a count that it does not maintain at zero.
		if have := status.count(key); have > 0 && have < want {
			return countVerdict(key, have, want)
		}
	}
	return Verdict{}
}

// readOmittedCount handles a status that counts replicas as a Deployment's does, and leaves out readyReplicas while it is zero.
func readOmittedCount(status fields, declared bool) Verdict {
	_, countsUpdated := status.number("updatedReplicas")
	hasCount := slices.ContainsFunc(status.keys(), isReadyCount)
	if want := status.count("replicas"); want > 0 && !hasCount && (declared || countsUpdated) {
		return countVerdict("readyReplicas", 0, want)
	}
	return Verdict{}
}

// readRatios reads counts that are written for display, such as "ready: 2/3".
func readRatios(status fields) Verdict {
	var verdict Verdict
	for _, key := range status.keys() {
		have, want, ok := parseRatio(status.text(key))
		if ok && (countNouns.Has(lastWord(key)) || lastWord(key) == "ready") && want > 0 {
			verdict = higherPriority(verdict, countVerdict(key, have, want))
		}
	}
	return verdict
}

// readPercentage reads a field such as "drainProgress: 50". It ignores 0, which may be unset, and 1, which may be a fraction.
func (r statusReader) readPercentage(status fields) Verdict {
	for _, key := range status.keys() {
		done := status.count(key)
		// A field such as requestsInProgress is a count.
		isPercentage := lastWord(key) == "progress" && !slices.Contains(splitWords(key), "in")
		if isPercentage && done > 1 && done < 100 && !r.isSideTopic(key) && !hasWord(key, notCurrentWords) {
			return progressing("InProgress", fmt.Sprintf("%s is %d of 100", key, done))
		}
	}
	return Verdict{}
}

func parseRatio(text string) (have, want int64, ok bool) {
	left, right, found := strings.Cut(text, "/")
	if !found {
		return 0, 0, false
	}
	have, haveErr := strconv.ParseInt(strings.TrimSpace(left), 10, 64)
	want, wantErr := strconv.ParseInt(strings.TrimSpace(right), 10, 64)
	return have, want, haveErr == nil && wantErr == nil
}

func countVerdict(name string, have, want int64) Verdict {
	message := fmt.Sprintf("%s is %d of %d", name, have, want)
	if have < want {
		return progressing("WaitingForReplicas", message)
	}
	return ready("ReplicasReady", message)
}
