package engine

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// Await waits for anybody's objects as a release would, until all are ready or one has failed.
// It returns how they were last seen, also with an error.
func Await(ctx context.Context, session *kube.Session, c *cluster.Cluster, b bundle.Bundle, spec v1alpha1.ApplicationSpec, show func(Progress)) (report.Release, error) {
	x := newExecution(session, nil, c, func(context.Context, v1alpha1.Digest) (bundle.Bundle, error) { return b, nil })
	x.program, x.rules.Mask = program.Waiting(b), bundle.MaskOf(b)
	err := x.judgeBy(spec)
	if err == nil {
		err = repeat(ctx, session, show, func() (Result, bool, error) {
			result, err := x.step(ctx)
			if err == nil {
				show(Progress{Work: new(x.view())})
			}
			return result, plan.Ended(x.status.Phase), err
		})
	}
	return x.view(), err
}
