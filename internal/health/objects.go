package health

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// judge holds the state of one call of Judge.
type judge struct {
	objects map[bundle.Ref]Object
	// workloads holds the live workloads, and index finds those that a live Service selects.
	workloads []bundle.Object
	index     workload.Index
	result    Result
}

func newJudge(objects []Object) *judge {
	j := &judge{objects: make(map[bundle.Ref]Object, len(objects))}
	for _, object := range objects {
		j.objects[object.Ref] = object
		if object.Live != nil && workload.LongRunning(object.live()) {
			j.workloads = append(j.workloads, object.live())
		}
	}
	j.index = workload.NewIndex(j.workloads)
	return j
}

func degraded(reason, predicate string) Finding {
	return Finding{State: report.Degraded, Reason: reason, Predicate: predicate}
}

func progressing(reason, predicate string) Finding {
	return Finding{State: report.Progressing, Reason: reason, Predicate: predicate}
}

func unknown(predicate string) Finding {
	return Finding{State: report.Unknown, Reason: "Unreadable", Predicate: predicate}
}

// judge returns what is wrong with one object, or the zero Finding.
func (j *judge) judge(o Object) Finding {
	switch kind := o.GroupKind(); {
	case kind == bundle.Job:
		return judgeJob(o)
	case o.Unavailable:
		return unknown("could not be read")
	case o.Forbidden && (workload.RunsPods(kind) || kind == bundle.Service):
		return unknown("cannot be read with your permissions")
	case o.Forbidden:
		return Finding{}
	case o.Live == nil || o.Live.GetDeletionTimestamp() != nil:
		return judgeAbsent(o)
	case workload.LongRunning(o.live()):
		return judgeWorkload(o)
	}
	// The copy of a policy exists for longer than the rule that it attaches to, and is not accepted meanwhile.
	if o.live().Annotation(v1alpha1.CopyOfAnnotation) != "" {
		return j.judgeEndpoints(o)
	}
	own, endpoints := judgeVerdict(o), j.judgeEndpoints(o)
	if own.State != report.Degraded && endpoints.State != "" {
		return endpoints
	}
	return own
}

// judgeJob counts a Job only while the release that started it is unfinished. Afterwards, its TTL may have deleted it,
// or a release that was rolled back may have left a failed Job of the same name.
func judgeJob(o Object) Finding {
	if o.Live == nil || o.WrittenBy == "" || o.live().Annotation(v1alpha1.ReleaseAnnotation) != string(o.WrittenBy) {
		return Finding{}
	}
	return judgeVerdict(o)
}

func judgeAbsent(o Object) Finding {
	switch {
	case o.Presence == objectlist.Coming:
		return progressing("NotApplied", "has not been applied yet")
	case o.Presence == objectlist.Optional:
		return Finding{}
	case o.Live != nil:
		return degraded("Terminating", "is being deleted")
	}
	return degraded("Missing", "is missing")
}

func judgeVerdict(o Object) Finding {
	switch verdict := o.Verdict; {
	case o.SkipWait || verdict.Silent:
		return Finding{}
	case verdict.State == readiness.Failed:
		return degraded("Failed", "has failed")
	case verdict.State == readiness.Progressing:
		return progressing("NotReady", "is not ready yet")
	}
	return Finding{}
}

func judgeWorkload(o Object) Finding {
	desired, ready := podCounts(o)
	switch demand := demandOf(o); {
	case o.Verdict.State == readiness.Failed:
		return degraded("Failed", "has failed: "+o.Verdict.Reason)
	case demand == needed && desired == 0:
		return degraded("NoPods", "has been scaled to zero")
	case demand == needed && ready == 0:
		return degraded("NoPods", "has no ready pod")
	case demand == starting:
		return progressing("NoPods", "has no ready pod yet")
	}
	return judgeVerdict(o)
}

// demand says whether a workload should have a ready pod now, or a Service a ready endpoint.
type demand int

const (
	unneeded demand = iota
	// starting means that there is no ready pod, because of a release that is in progress.
	starting
	needed
)

func demandOf(o Object) demand {
	if o.Live == nil {
		return demandOfAbsent(o)
	}
	switch desired, ready := podCounts(o); {
	case desired == 0 && o.live().Annotation(v1alpha1.StoppedAnnotation) != "" && o.WrittenBy != "":
		return starting // it is stopped for the mid hooks
	case desired == 0 && mayHaveNoPods(o):
		return unneeded
	case desired > 0 && ready == 0 && (o.Changing || isWakingUp(o)):
		return starting
	}
	return needed
}

// demandOfAbsent is demandOf for a workload that does not exist, or could not be read.
func demandOfAbsent(o Object) demand {
	switch {
	case o.ScaledToZero || o.Forbidden || o.Unavailable:
		return unneeded
	case o.Presence == objectlist.Coming:
		return starting
	case o.Presence == objectlist.Required:
		return needed
	}
	return unneeded
}

// podCounts returns how many pods a live workload asks for, and how many of its pods are ready, of any revision.
func podCounts(o Object) (desired, ready int64) {
	count := func(path string) int64 { return field.Get[int64](o.Live.Object, path) }
	switch o.GroupKind() {
	case bundle.DaemonSet:
		return count("status.desiredNumberScheduled"), count("status.numberReady")
	case bundle.Pod:
		if o.Verdict.State == readiness.Ready {
			return 1, 1
		}
		return 1, 0
	}
	return int64(workload.Replicas(o.live())), count("status.readyReplicas")
}

// mayHaveNoPods reports whether a workload that asks for no pods is meant to. A DaemonSet may match no node. Sluice
// itself scales a version to zero when it gets no requests, and then still manages spec.replicas.
func mayHaveNoPods(o Object) bool {
	_, scaledBySluice := workload.SluiceManages(o.live(), "replicas")
	return o.ScaledToZero || o.GroupKind() == bundle.DaemonSet || scaledBySluice || autoscalesToZero(o)
}

// isWakingUp reports whether an autoscaler may just have scaled a workload up from zero.
func isWakingUp(o Object) bool { return autoscalesToZero(o) && !o.Verdict.Held }

// autoscalesToZero reports whether a workload has an autoscaler that can remove all its pods. An HPA with minReplicas
// above zero cannot, and stops scaling a workload that someone else has scaled to zero. KEDA does that step itself.
func autoscalesToZero(o Object) bool {
	const kedaKind = "ScaledObject"
	return strings.HasPrefix(o.live().Annotation(v1alpha1.AutoscalerAnnotation), strings.ToLower(kedaKind)+"/") ||
		slices.ContainsFunc(o.HPAs, func(hpa bundle.Object) bool {
			owner := metav1.GetControllerOf(hpa)
			return slices.Contains(field.All[int64](hpa.Object, "spec.minReplicas"), 0) || (owner != nil && owner.Kind == kedaKind)
		})
}
