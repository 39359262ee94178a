package cluster

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
)

// Awaited observes objects, whoever owns them, whose kinds are written as for kubectl. One of an unknown kind does not exist.
func (c *Cluster) Awaited(ctx context.Context, written []bundle.Ref, rules Rules) ([]plan.Object, error) {
	if c.others == nil {
		c.others = New(c.session, types.NamespacedName{})
		c.others.kinds = c.kinds
	}
	objects := standIns(written)
	for i, ref := range written {
		k, err := c.kinds.called(ref.Kind, ref.Group)
		switch {
		case err == nil:
			objects[i] = k.standIn(ref.Namespace, ref.Name)
		case !errors.As(err, new(problem.List)):
			return nil, err
		}
	}
	return c.others.Present(ctx, objects, rules)
}

// CheckKind returns a problem.List unless the cluster has a kind that is written as for kubectl, or will have it.
func (c *Cluster) CheckKind(written bundle.Ref) error {
	_, err := c.kinds.called(written.Kind, written.Group)
	return err
}
