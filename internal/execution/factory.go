package execution

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/scrape"
)

// Factory holds what all executions of one application share, and creates them.
type Factory struct {
	// Application is empty for executions that only wait for objects, as in `sluice wait`.
	Application types.NamespacedName
	// Session has the credentials with which the application's objects are reached.
	Session *kube.Session
	Cluster *cluster.Cluster
	// Guard limits which addresses http steps and checks may call. It is nil outside the controller.
	Guard      *call.Guard
	LoadBundle func(context.Context, v1alpha1.Digest) (bundle.Bundle, error)
	// Targets is only set for the driver of a pipeline.
	Targets Targets
}

// New returns an execution of a program that belongs to no Release or Run. mask hides Secret values in its status.
func (f Factory) New(p program.Program, mask bundle.Mask) *Execution {
	return &Execution{
		factory: f, calls: call.New(f.Session, f.Guard), scrapers: map[scraperKey]*scrape.Scraper{},
		program: p, owner: program.Owner{Application: f.Application}, rules: cluster.Rules{Mask: mask},
		desired: map[program.Attempt]desiredObjects{}, objects: map[string][]v1alpha1.ObjectStatus{},
	}
}

// ForWork returns an execution of a program on behalf of a Release or Run. Its Status starts empty.
func (f Factory) ForWork(ctx context.Context, p program.Program, w *history.Work) (*Execution, error) {
	inventory, err := f.LoadInventory(ctx, w.Inventory)
	if err != nil {
		return nil, err
	}
	x := f.New(p, bundle.MaskOf(inventory...).WithValues(p.Tokens()...))
	x.owner.Release, x.rules.Release = w.UID, w.UID
	x.Skip(w.Skipped)
	return x, nil
}

// LoadInventory returns those of the bundles that are still stored, and tells the cluster about their CRDs and shared objects.
func (f Factory) LoadInventory(ctx context.Context, digests []v1alpha1.Digest) ([]bundle.Bundle, error) {
	var inventory []bundle.Bundle
	for _, digest := range digests {
		b, err := f.loadBundle(ctx, digest)
		if errors.Is(err, problem.ErrContentLost) {
			continue
		}
		if err != nil {
			return nil, err
		}
		inventory = append(inventory, b)
	}
	return inventory, nil
}

func (f Factory) loadBundle(ctx context.Context, digest v1alpha1.Digest) (bundle.Bundle, error) {
	b, err := f.LoadBundle(ctx, digest)
	if err != nil {
		return b, err
	}
	f.Cluster.Resolver.Expect(b.Objects)
	return b, nil
}
