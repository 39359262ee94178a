package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

// Status returns the report of a pipeline that exists, with each target as its cluster has it now. It needs only the permissions of
// the role view. A target that cannot be read is no error: its state is Unknown.
func Status(ctx context.Context, e *engine.Engine, r history.Records) (report.Pipeline, error) {
	view, err := e.Status.Pipeline(ctx, r)
	if err != nil {
		return view, err
	}
	all := allAddresses(r)
	targets := make([]targetReport, len(all))
	clusters := Of(e).Clusters()
	errs := clusters.eachReachable(ctx, all, func(i int) error {
		targets[i] = reportOf(r, all[i], clusters.readOnce(ctx, all[i]))
		return nil
	})
	for i, err := range errs {
		if err != nil {
			targets[i] = reportOf(r, all[i], unreadable(err, v1alpha1.ClusterID{}))
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		err = ctx.Err()
	}
	return withTargets(view, r, targets), err
}

// allAddresses returns the pipeline's targets, followed by those that have been removed from it.
func allAddresses(r history.Records) []v1alpha1.TargetAddress {
	return slices.Concat(Addresses(r), Removed(r))
}

// targetReport is the report of one target. gone is set if it is known to have no Application.
type targetReport struct {
	report.Target
	address v1alpha1.TargetAddress
	gone    bool
}

func reportOf(r history.Records, address v1alpha1.TargetAddress, live report.LiveTarget) targetReport {
	return targetReport{report.OfTarget(r.Releases, address, live), address, live.Unreadable == "" && live.Records.Application == nil}
}

// withTargets completes the report of a pipeline. targets is in the order of allAddresses.
func withTargets(view report.Pipeline, r history.Records, targets []targetReport) report.Pipeline {
	current, removed := targets[:len(r.Pipeline.Spec.Targets)], targets[len(r.Pipeline.Spec.Targets):]
	steps := report.StepsByTarget(*cmp.Or(view.Release, &report.Release{}), spec.Pipeline{PipelineSpec: r.Pipeline.Spec})
	for _, t := range current {
		t.PipelineStep = steps[t.Name]
		view.Targets = append(view.Targets, t.Target)
	}
	for _, t := range removed {
		renamed := slices.ContainsFunc(current, func(other targetReport) bool {
			a, b := other.address, t.address
			return a.Namespace == b.Namespace && (clusterKeyOf(a) == clusterKeyOf(b) || SameCluster(a.Cluster, b.Cluster))
		})
		if !t.gone && !renamed {
			view.RemovedTargets = append(view.RemovedTargets, t.Target)
		}
	}
	return view
}

func (c *Clusters) readOnce(ctx context.Context, address v1alpha1.TargetAddress) report.LiveTarget {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	e, id, err := c.Open(ctx, address)
	if err != nil {
		return unreadable(err, id)
	}
	live, err := readTarget(ctx, e)
	if err != nil {
		return unreadable(err, v1alpha1.ClusterID{})
	}
	return live
}

// unreadable describes a target that could not be read. id is the identity that came with the error, if it is from Open.
func unreadable(err error, id v1alpha1.ClusterID) report.LiveTarget {
	// Open only returns both a problem and an identity if it has reached the wrong cluster.
	return report.LiveTarget{Unreadable: whyUnreadable(err), WrongCluster: problem.Is(err) && id != v1alpha1.ClusterID{}}
}

func readTarget(ctx context.Context, e *engine.Engine) (live report.LiveTarget, err error) {
	if live.Records, err = e.Store.Read(ctx); err != nil || live.Records.Application == nil {
		return live, err
	}
	app, err := e.Status.Application(ctx, live.Records)
	live.Health, live.Traffic, live.Drifted, live.Newest = app.Health, app.Traffic, len(app.Drift) > 0, app.Release
	if err != nil && app.Health.State == "" {
		live.Health = report.Health{State: report.Unknown, Message: whyUnreadable(err)}
	}
	return live, nil
}

func whyUnreadable(err error) string {
	problems, isBadInput := errors.AsType[problem.List](err)
	switch {
	case isBadInput:
		return problems[0].Cause
	case errors.Is(err, context.DeadlineExceeded):
		return "the cluster does not answer"
	case errors.Is(err, store.ErrNotInstalled):
		return err.Error()
	case apierrors.IsForbidden(err):
		return "you lack permission to read it"
	case IsUnreachable(err):
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return fmt.Sprint("the cluster cannot be reached: ", err)
	}
	return err.Error()
}
