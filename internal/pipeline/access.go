package pipeline

import (
	"context"
	"slices"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
)

// CheckClusters returns a problem for each target whose context is missing from the caller's kubeconfig, or points to the wrong
// cluster. A command that is about to run the pipeline calls it before it changes anything. A cluster that is down is not reported,
// because the pipeline handles unreachable targets itself.
func CheckClusters(ctx context.Context, e *engine.Engine, r history.Records, skipped []string) error {
	if !e.Driver.Manages(r.Application) {
		return nil
	}
	addresses := Addresses(r)
	if release := r.Releases.InProgress(); release != nil && !history.Deleting(r.Application) {
		addresses, skipped = release.Spec.Targets, slices.Concat(skipped, ops.SkippedNames(release.Spec))
	}
	addresses = withoutSkipped(addresses, skipped)
	var problems TargetProblems
	clusters := Of(e).Clusters()
	errs := clusters.eachReachable(ctx, addresses, func(i int) error {
		return clusters.With(ctx, addresses[i], func(*engine.Engine, v1alpha1.ClusterID) error { return nil })
	})
	for i, err := range errs {
		if problem.Is(err) {
			_ = problems.Add(addresses[i].Name, err) // Problems are always recorded.
		}
	}
	return problems.Err()
}

// probeTimeout is how long a cluster may take to answer its first request, before a report shows its targets as Unknown.
const probeTimeout = 4 * time.Second

// clusterKey identifies how a cluster is reached. Targets with the same key share a connection.
type clusterKey struct{ context, kubeconfigSecret string }

func clusterKeyOf(address v1alpha1.TargetAddress) clusterKey {
	return clusterKey{address.Context, address.KubeconfigSecret}
}

// eachReachable calls use with the index of each target whose cluster answers, several at a time, and returns the error of each target.
// It is meant for interactive commands. All clusters are probed at once, and a target only counts against maxConcurrentTargets once its
// cluster has answered. So clusters that are down cost one probeTimeout in total, however many targets they have.
func (c *Clusters) eachReachable(ctx context.Context, addresses []v1alpha1.TargetAddress, use func(i int) error) []error {
	probes, errs := map[clusterKey]func() error{}, make([]error, len(addresses))
	slots := make(chan struct{}, maxConcurrentTargets)
	var group sync.WaitGroup
	for i, address := range addresses {
		probe := probes[clusterKeyOf(address)]
		if probe == nil {
			probe = sync.OnceValue(func() error { return c.probe(ctx, address) })
			probes[clusterKeyOf(address)] = probe
		}
		group.Go(func() {
			if errs[i] = probe(); errs[i] != nil {
				return
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			errs[i] = use(i)
		})
	}
	group.Wait()
	return errs
}

// probe returns an error if a target's cluster does not answer. An error response, such as 403 Forbidden, counts as an answer.
func (c *Clusters) probe(ctx context.Context, address v1alpha1.TargetAddress) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	connection, err := c.config.Connect(ctx, address)
	if err != nil {
		return nil //nolint:nilerr // Open reports it, with the name of each target.
	}
	err = connection.Core.RESTClient().Get().AbsPath("/version").MaxRetries(0).Do(ctx).Error()
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case IsUnreachable(err):
		return err
	}
	return nil
}
