package analysis

import (
	"maps"
	"math"

	"sluice.dev/sluice/api/v1alpha1"
)

// Counters holds the request metrics of a pod, or of all pods of a version, by the names of the metrics.
// The values are either totals since the pods started, or their increase over some time.
type Counters struct {
	Requests map[string]v1alpha1.Counts
	Latency  map[string]Histogram
	// NoStatus holds the counters that are left out of Requests, because nothing tells their errors from their other series.
	NoStatus map[string]bool
	// Similar holds the series whose names are close to one that the user has set, but not the same.
	Similar map[string]bool
}

// Histogram holds, for the upper bound of each bucket, how many requests took at most that long. The bound +Inf counts all.
type Histogram map[float64]int64

func (h Histogram) total() int64 { return h[math.Inf(1)] }

// slowerThan counts the requests above one of the histogram's bounds.
func (h Histogram) slowerThan(bound float64) v1alpha1.Counts {
	// A client library may update the buckets while it is being scraped, so they need not agree exactly.
	return v1alpha1.Counts{Bad: max(h.total()-h[bound], 0), Total: h.total()}
}

func newCounters() Counters {
	return Counters{
		Requests: map[string]v1alpha1.Counts{}, Latency: map[string]Histogram{}, NoStatus: map[string]bool{}, Similar: map[string]bool{},
	}
}

// HasRequests reports whether any counter has counted a request.
func (c Counters) HasRequests() bool { return c.mostRequests() > 0 }

func (c Counters) mostRequests() (most int64) {
	for _, counts := range c.Requests {
		most = max(most, counts.Total)
	}
	return most
}

func (c Counters) add(other Counters) {
	for name, counts := range other.Requests {
		c.Requests[name] = plus(c.Requests[name], counts)
	}
	for name, histogram := range other.Latency {
		for bound, count := range histogram {
			c.addToBucket(name, bound, count)
		}
	}
	maps.Copy(c.NoStatus, other.NoStatus)
	maps.Copy(c.Similar, other.Similar)
}

func (c Counters) addToBucket(name string, bound float64, count int64) {
	if c.Latency[name] == nil {
		c.Latency[name] = Histogram{}
	}
	c.Latency[name][bound] += count
}

// since returns the increase of one pod's counters. If any of them has gone down, the pod has reset it, and ok is false.
// A metric that is new has started from zero.
func (c Counters) since(before Counters) (increase Counters, ok bool) {
	for name, old := range before.Requests {
		if now := c.Requests[name]; now.Bad < old.Bad || now.Total-now.Bad < old.Total-old.Bad {
			return Counters{}, false
		}
	}
	for name, old := range before.Latency {
		if c.Latency[name].total() < old.total() {
			return Counters{}, false
		}
	}
	increase = newCounters()
	for name, now := range c.Requests {
		old := before.Requests[name]
		increase.Requests[name] = v1alpha1.Counts{Bad: now.Bad - old.Bad, Total: now.Total - old.Total}
	}
	for name, histogram := range c.Latency {
		for bound, count := range histogram {
			increase.addToBucket(name, bound, max(count-before.Latency[name][bound], 0))
		}
	}
	return increase, true
}
