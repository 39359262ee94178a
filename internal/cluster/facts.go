package cluster

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/workload"
)

// objectFacts holds what follows from a manifest and one version of its live object, and from nothing else.
//
// Each pass observes every object of the running tasks, but few have changed since the pass before. For example, while 500
// Deployments roll out, their 1,500 Services, ConfigMaps and Secrets stay the same, and are read only once.
type objectFacts struct {
	// want and live are never modified, so the facts hold for as long as both pointers are the same.
	want, live *unstructured.Unstructured
	// usable is false if the application neither owns the object nor may borrow it. The other facts are then not set.
	usable bool
	lifecycle
	// borrowed is true if the application does not own the object, and applied if it has applied this manifest to it.
	borrowed, applied bool
	// workload lacks what depends on pods and ReplicaSets.
	workload       plan.Workload
	staged         bool
	hasPlaceholder bool
}

// factsOf returns the facts of an object, which it only reads if the manifest or the live object is a new one.
func (o *Observer) factsOf(ref bundle.Ref, want bundle.Object, live liveObject) *objectFacts {
	facts := o.facts[ref]
	if facts == nil || facts.want != want.Unstructured || facts.live != live {
		facts = readFacts(o.owner, want, live)
		o.facts[ref] = facts
	}
	return facts
}

func readFacts(owner owner, want bundle.Object, live liveObject) *objectFacts {
	owned := owner.owns(live)
	facts := &objectFacts{want: want.Unstructured, live: live, usable: owned || owner.canBorrow(want, live)}
	if !facts.usable {
		return facts
	}
	facts.lifecycle = lifecycleOf(live)
	facts.borrowed = !owned || owner.Name == ""
	facts.applied = owner.hasApplied(want, live)
	facts.workload = plan.Workload{Replicas: workload.Replicas(bundle.Object{Unstructured: live}), Stopped: isScaledToZero(live)}
	if kindOf(live) == bundle.Deployment {
		observeDeployment(&facts.workload, live, facts.borrowed)
	}
	facts.staged = isStaged(live)
	facts.hasPlaceholder = hasPodHashPlaceholder(want)
	return facts
}

// lifecycle identifies a live object, and holds the times that the API server has recorded for it.
type lifecycle struct {
	uid types.UID
	// deletedAt is zero unless the object is being deleted, and appliedAt is zero unless Sluice has applied it.
	deletedAt, appliedAt time.Time
}

func lifecycleOf(live liveObject) lifecycle {
	l := lifecycle{uid: live.GetUID(), appliedAt: lastAppliedAt(live)}
	if timestamp := live.GetDeletionTimestamp(); timestamp != nil {
		l.deletedAt = timestamp.Time
	}
	return l
}
