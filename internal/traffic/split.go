package traffic

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// Split is how the requests to one group's Services are divided.
type Split struct {
	Router v1alpha1.Router `json:"router"`
	// Shares have weights that sum to 100. The Services are the first's.
	Shares []Share `json:"shares"`
	// Guarded says that another version runs, or is about to, which must get no requests but its share.
	Guarded bool `json:"guarded,omitempty"`
}

// Share is one version's part of a Split.
type Share struct {
	Version
	Weight  int32               `json:"weight"`
	Headers []map[string]string `json:"headers,omitempty"`
	Pinned  bool                `json:"pinned,omitempty"`
	// Pods is the size of each of its workloads.
	Pods []int32 `json:"pods"`
}

// asWritten reports whether the user's own objects already do all that the split needs.
func (s Split) asWritten() bool { return len(s.Shares) == 1 && s.Shares[0].InPlace && !s.Guarded }

func (s Split) serving() []Share {
	return slices.DeleteFunc(slices.Clone(s.Shares), func(share Share) bool { return share.Weight == 0 })
}

// give moves some of the first version's weight to another, or to that same one under another name.
func (s *Split) give(v Version, weight int32, headers map[string]string, pinned bool) {
	at := slices.IndexFunc(s.Shares, func(share Share) bool { return share.Hash == v.Hash })
	if at < 0 {
		at, s.Shares = len(s.Shares), append(s.Shares, Share{Version: v})
	}
	s.Shares[0].Weight -= weight
	share := &s.Shares[at]
	share.Weight, share.Pinned = share.Weight+weight, share.Pinned || pinned
	if len(headers) > 0 {
		share.Headers = append(share.Headers, headers)
	}
}

// Size is a number of pods.
type Size struct {
	Replicas int32 `json:"replicas"`
	// AtLeast leaves a larger number as it is.
	AtLeast bool `json:"atLeast,omitempty"`
}

// AnySize leaves a workload as large as it is, or else as it was written.
var AnySize = Size{AtLeast: true}

// sizer works out how many pods each share of a split needs.
type sizer struct {
	// live holds, by written name, the present size of the workloads whose size is not fixed.
	live map[bundle.Ref]int32
	// candidate is the hash of the new version, while its size follows the steps.
	candidate string
	replicas  *intstr.IntOrString
	// final says that the first version is the one that stays.
	final bool
}

// Written returns the workload's name in the user's files.
func (w Workload) Written() bundle.Ref {
	ref := w.Ref
	ref.Name = w.Name
	return ref
}

func (z sizer) full(w Workload) int32 {
	if w.Fixed {
		return w.Replicas
	}
	return cmp.Or(z.live[w.Written()], w.Replicas)
}

// size fills in the pods of each share, and returns the sizes to set. A workload that is left out stays as it is.
func (z sizer) size(s *Split) map[bundle.Ref]Size {
	sizes := map[bundle.Ref]Size{}
	first := s.Shares[0]
	byRatio := s.Router == v1alpha1.RouterService && len(s.serving()) > 1
	// Pods in place have no drain, and an autoscaler's count is its own, so those are never made fewer.
	rigid := first.InPlace || slices.ContainsFunc(first.Workloads, func(w Workload) bool { return !w.Fixed })
	for i := range s.Shares {
		share := &s.Shares[i]
		share.Pods = make([]int32, len(share.Workloads))
		weight, stepped := float64(share.Weight), share.Hash == z.candidate && i > 0
		for j, w := range share.Workloads {
			full := z.full(w)
			size, set := Size{Replicas: full, AtLeast: !w.Fixed}, true
			switch {
			case stepped && z.replicas != nil:
				count, _ := intstr.GetScaledValueFromIntOrPercent(z.replicas, int(full), true)
				size = Size{Replicas: max(1, int32(count))}
			case i == 0 && byRatio && share.Weight == 0 && !share.InPlace:
				// Its Service selects every version that has pods.
				size = Size{}
			case i == 0 && rigid && z.final:
			case i == 0 && (share.InPlace || (s.Router == v1alpha1.RouterService && share.Weight == 0)):
				set = false
			case i == 0 && rigid:
				sizes[w.Ref], set = Size{Replicas: min(1, full), AtLeast: true}, false
			case stepped && share.Weight == 0:
				size = Size{Replicas: min(1, full), AtLeast: true}
			case byRatio && rigid && first.Weight > 0:
				size = Size{Replicas: scaled(full, min(1, weight/float64(first.Weight)), math.Round)}
			case byRatio:
				size = Size{Replicas: scaled(full, weight/100, math.Round)}
			case i > 0 && ((stepped && !share.Pinned) || !w.Fixed) && s.Router != v1alpha1.RouterService:
				size = Size{Replicas: scaled(full, weight/100, math.Ceil), AtLeast: true}
			}
			share.Pods[j] = size.Replicas
			if set {
				sizes[w.Ref] = size
			}
		}
	}
	return sizes
}

// scaled leaves a workload at least one pod, unless it was written with none.
func scaled(full int32, fraction float64, round func(float64) float64) int32 {
	return min(full, max(1, int32(round(float64(full)*fraction))))
}

// Percentages returns whole numbers that sum to 100, in the ratio of the counts; or zeros, if those are.
func Percentages(counts []int32) []int32 {
	var total, given int32
	for _, count := range counts {
		total += count
	}
	percentages, remainders := make([]int32, len(counts)), make([]int32, len(counts))
	if total == 0 {
		return percentages
	}
	for i, count := range counts {
		percentages[i], remainders[i] = count*100/total, count*100%total
		given += percentages[i]
	}
	for ; given < 100; given++ {
		i := slices.Index(remainders, slices.Max(remainders))
		percentages[i], remainders[i] = percentages[i]+1, -1
	}
	return percentages
}

// Status returns the splits as a status has them, one for each Service that is divided.
func Status(splits []Split, fronts bundle.Bundle) []v1alpha1.Split {
	var all []v1alpha1.Split
	for _, s := range splits {
		var shares []v1alpha1.Share
		counts := make([]int32, len(s.Shares))
		for i, share := range s.Shares {
			status := v1alpha1.Share{Release: share.Release, Weight: share.Weight, Requested: share.Weight, Version: share.Label(), Headers: share.Headers, Pinned: share.Pinned}
			for j, w := range share.Workloads {
				status.Deployments = append(status.Deployments, w.Ref.Name)
				if share.Weight > 0 {
					counts[i] += share.Pods[j]
				}
			}
			shares = append(shares, status)
		}
		for i, reached := range Percentages(counts) {
			if s.Router == v1alpha1.RouterService {
				shares[i].Weight = reached
			}
		}
		slices.SortStableFunc(shares, func(a, b v1alpha1.Share) int { return cmp.Compare(a.Release, b.Release) })
		for _, service := range s.Shares[0].Services {
			if ref := bundle.RefOf(service); s.divides(ref, fronts) {
				all = append(all, v1alpha1.Split{Service: ref.Name, Namespace: ref.Namespace, Router: s.Router, Versions: shares})
			}
		}
	}
	return all
}

// headerSets returns each set of headers that leads to some version, the more specific first.
func headerSets(splits []Split) []map[string]string {
	var sets []map[string]string
	for _, s := range splits {
		for _, share := range s.Shares {
			for _, headers := range share.Headers {
				if !slices.ContainsFunc(sets, func(other map[string]string) bool { return maps.Equal(headers, other) }) {
					sets = append(sets, headers)
				}
			}
		}
	}
	slices.SortStableFunc(sets, func(a, b map[string]string) int { return len(b) - len(a) })
	return sets
}

// sharesFor returns the shares of the requests that have the headers, and whether the headers decide that.
func (s Split) sharesFor(headers map[string]string) ([]Share, bool) {
	for _, share := range s.Shares {
		if slices.ContainsFunc(share.Headers, func(own map[string]string) bool { return maps.Equal(own, headers) }) {
			share.Weight = 100
			return []Share{share}, true
		}
	}
	return s.serving(), false
}
