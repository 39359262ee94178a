package execution

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// Targets does the I/O of a pipeline's Release tasks. It works in the background until the context ends, so that a slow cluster
// delays no other. release is the UID of the PipelineRelease, and is empty for a deletion.
type Targets interface {
	// Observe returns what is known of the targets so far. The first call with a name starts to watch and drive that target.
	Observe(ctx context.Context, release types.UID, names []string) (plan.ObservedPipeline, error)
	// Ask starts a request. Until its result can be observed, the target is Busy.
	Ask(ctx context.Context, release types.UID, request plan.TargetRequest) error
	// Retain stops watching and driving all targets but the given ones.
	Retain(names []string)
}

// errTargetsNotObserved keeps `sluice status` from starting to drive the targets. It then shows the stored status.
var errTargetsNotObserved = errors.New("only the driver of a pipeline observes its targets")

// observeTargets completes the observation for a running Release task.
func (x *Execution) observeTargets(ctx context.Context, tasks []program.Task, observed *plan.Observed) (err error) {
	for _, task := range tasks {
		if task.Op != program.Release {
			continue
		}
		if x.factory.Targets == nil {
			return errTargetsNotObserved
		}
		observed.Pipeline, err = x.factory.Targets.Observe(ctx, x.owner.Release, plan.WatchedTargets(x.Status))
		return err
	}
	return nil
}

// retainTargets stops driving the targets whose turn is over.
func (x *Execution) retainTargets() {
	if x.factory.Targets == nil {
		return
	}
	var watched []string
	if !x.Status.Phase.Ended() {
		watched = plan.WatchedTargets(x.Status)
	}
	x.factory.Targets.Retain(watched)
}
