package analysis

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Pod is what one scrape has found out about one pod.
type Pod struct {
	Name       string
	UID        types.UID
	Containers []Container
	// Counters is nil if the pod was not scraped.
	Counters *Counters
	// Problem says why the pod could not be scraped, if that matters. A pod that is starting or stopping has none.
	Problem string
	// ProbesPerSecond is how many HTTP requests the pod gets from its probes and from Sluice's scrapes.
	ProbesPerSecond float64
}

// Container says how often a container has restarted, and how its last run ended.
type Container struct {
	Name      string
	Restarts  int32
	ExitedAt  time.Time
	OOMKilled bool
}

// Scrape is what one scrape has found out about the two versions of a workload.
type Scrape struct {
	// Workload identifies the workload, as kind/name.
	Workload           string
	Candidate, Current []Pod
	// Problem says why the pods could not be listed.
	Problem string
}

// Interval is what has happened between two scrapes.
type Interval struct {
	// Length is zero for a process's first scrape, which has nothing to be compared with.
	Length    time.Duration
	Workloads []WorkloadInterval
}

// WorkloadInterval is what has happened to the two versions of one workload.
type WorkloadInterval struct {
	Name               string
	Candidate, Current VersionInterval
	Problem            string
}

// VersionInterval is what has happened to the pods of one version.
type VersionInterval struct {
	Pods, Restarts, OOMKills int64
	// RestartedPod and OOMKilledPod each name one of the pods that Restarts and OOMKills count.
	RestartedPod, OOMKilledPod string
	// Resets counts the pods whose counters have gone down without a restart.
	Resets          int32
	ProbesPerSecond float64
	// Increase is the increase of the counters in this interval, and Tracked their increase in all of the Tracker's intervals. Total
	// has their values since the pods started.
	Increase, Tracked, Total Counters
}

// Tracker turns scrapes into intervals. It remembers each pod's last counters, because pods come, go and restart, so the sum over a
// version's pods can go down. The requests of a pod count from its first scrape. The interval in which it restarts or resets its
// counters is left out. A pod that misses a scrape catches up with the next.
type Tracker struct {
	// since is the time of the previous scrape, by any process.
	since   time.Time
	started bool
	pods    map[types.UID]Pod
	tracked map[versionKey]Counters
}

type versionKey struct {
	workload  string
	candidate bool
}

// NewTracker returns a Tracker that counts the restarts after the given time.
func NewTracker(since time.Time) *Tracker {
	return &Tracker{since: since, tracked: map[versionKey]Counters{}}
}

// Next returns the interval that ends with the given scrapes.
func (t *Tracker) Next(scrapes []Scrape, now time.Time) Interval {
	var interval Interval
	if t.started {
		interval.Length = max(now.Sub(t.since), 0)
	}
	seen := map[types.UID]Pod{}
	for _, scrape := range scrapes {
		w := WorkloadInterval{Name: scrape.Workload, Problem: scrape.Problem}
		w.Candidate = t.version(versionKey{scrape.Workload, true}, scrape.Candidate, seen)
		w.Current = t.version(versionKey{scrape.Workload, false}, scrape.Current, seen)
		for _, pods := range [][]Pod{scrape.Candidate, scrape.Current} {
			for _, pod := range pods {
				w.Problem = cmp.Or(w.Problem, pod.Problem)
			}
		}
		interval.Workloads = append(interval.Workloads, w)
	}
	t.since, t.started, t.pods = now, true, seen
	return interval
}

// version adds up the pods of one version, and records in seen what to remember of each.
func (t *Tracker) version(key versionKey, pods []Pod, seen map[types.UID]Pod) VersionInterval {
	v := VersionInterval{Pods: int64(len(pods)), Increase: newCounters(), Tracked: newCounters(), Total: newCounters()}
	for _, pod := range pods {
		before := t.pods[pod.UID]
		restarts, oomKills := t.restartsOf(pod, before)
		v.Restarts, v.OOMKills = v.Restarts+restarts, v.OOMKills+oomKills
		if restarts > 0 {
			before.Counters, v.RestartedPod = nil, pod.Name
		}
		if oomKills > 0 {
			v.OOMKilledPod = pod.Name
		}
		if pod.Counters != nil {
			v.addScrapedPod(pod, before.Counters)
		}
		pod.Counters = cmp.Or(pod.Counters, before.Counters)
		seen[pod.UID] = pod
	}
	v.Tracked.add(t.tracked[key])
	v.Tracked.add(v.Increase)
	t.tracked[key] = v.Tracked
	return v
}

func (v *VersionInterval) addScrapedPod(pod Pod, before *Counters) {
	v.Total.add(*pod.Counters)
	if before == nil {
		return
	}
	increase, ok := pod.Counters.since(*before)
	if !ok {
		v.Resets++
		return
	}
	v.Increase.add(increase)
	v.ProbesPerSecond += pod.ProbesPerSecond
}

// restartsOf counts a pod's restarts in this interval. Of a container that it sees for the first time, it can only count the last.
func (t *Tracker) restartsOf(pod, before Pod) (restarts, oomKills int64) {
	previous := map[string]int32{}
	for _, container := range before.Containers {
		previous[container.Name] = container.Restarts
	}
	for _, container := range pod.Containers {
		old, known := previous[container.Name]
		if !known {
			old = container.Restarts
			if container.Restarts > 0 && container.ExitedAt.After(t.since) {
				old--
			}
		}
		if container.Restarts <= old {
			continue
		}
		restarts += int64(container.Restarts - old)
		if container.OOMKilled {
			oomKills++
		}
	}
	return restarts, oomKills
}
