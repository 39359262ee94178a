package plan

import (
	"cmp"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// These keep a status under a quarter of what etcd takes, however many objects fail.
const (
	maxRecorded = 200
	maxMessage  = 1000
	maxReason   = 100
	maxLogs     = 5
	maxLog      = 4000
	maxLogLine  = 200
)

// RefOf returns the identity of the object that a status is about.
func RefOf(object v1alpha1.ObjectStatus) bundle.Ref {
	return bundle.Ref{Group: object.Group, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

// ObjectsOf returns the objects of one step.
func ObjectsOf(objects []v1alpha1.ObjectStatus, step string) []v1alpha1.ObjectStatus {
	return slices.DeleteFunc(slices.Clone(objects), func(o v1alpha1.ObjectStatus) bool { return o.Step != step })
}

// record replaces one step's objects in a status, and keeps the list within bounds.
func record(recorded []v1alpha1.ObjectStatus, step string, objects []v1alpha1.ObjectStatus) []v1alpha1.ObjectStatus {
	all := slices.DeleteFunc(slices.Clone(recorded), func(o v1alpha1.ObjectStatus) bool { return o.Step == step })
	all = append(all, objects...)

	keep := make([]int, len(all))
	for i := range keep {
		keep[i] = i
	}
	slices.SortStableFunc(keep, func(a, b int) int { return byImportance(all[a], all[b], step) })
	keep = keep[:min(len(keep), maxRecorded)]

	logs := 0
	for _, i := range keep {
		object := &all[i]
		object.Message, object.Reason = clip(object.Message, maxMessage), clip(object.Reason, maxReason)
		if object.Log != "" {
			logs++
		}
		if logs > maxLogs {
			object.Log = ""
		}
		object.Log = strings.ToValidUTF8(object.Log[max(0, len(object.Log)-maxLog):], "")
	}
	slices.Sort(keep)
	bounded := make([]v1alpha1.ObjectStatus, len(keep))
	for i, index := range keep {
		bounded[i] = all[index]
	}
	return bounded
}

// byImportance puts first what the running step cannot read back from the
// cluster, and of its timers the oldest, so that one of them always runs out.
func byImportance(a, b v1alpha1.ObjectStatus, running string) int {
	rank := func(o v1alpha1.ObjectStatus) int {
		switch {
		case o.State == v1alpha1.ObjectFailed && (o.Step == running || o.Log != ""):
			return 0
		case o.FailingSince != nil && o.Step == running:
			return 1
		case o.JobUID != "" && o.Step == running:
			return 2
		case o.State == v1alpha1.ObjectFailed:
			return 3
		case o.State == v1alpha1.ObjectPending:
			return 6
		case o.State == v1alpha1.ObjectReady || o.State == v1alpha1.ObjectRemoved:
			return 5
		}
		return 4
	}
	if order := cmp.Compare(rank(a), rank(b)); order != 0 || rank(a) != 1 {
		return order
	}
	return a.FailingSince.Compare(b.FailingSince.Time)
}

// MustSave reports whether a driver that lost the change from saved to next
// could go wrong. Any other change only costs it a longer wait, and can be saved at leisure.
func MustSave(saved, next v1alpha1.ReleaseStatus) bool {
	jobs := func(status v1alpha1.ReleaseStatus) []string {
		var started []string
		for _, object := range status.Objects {
			if object.JobUID != "" {
				started = append(started, string(object.JobUID)+string(object.State))
			}
		}
		return started
	}
	sameState := func(a, b v1alpha1.StepStatus) bool { return a.State == b.State }
	return saved.Phase != next.Phase || !slices.EqualFunc(saved.Steps, next.Steps, sameState) || !slices.Equal(jobs(saved), jobs(next))
}

func clip(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
