package engine

import (
	"context"
	"errors"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload/field"
)

// lookUpVersions adds to an input the pinned bundles, and the sizes that an autoscaler or a person has chosen.
func (e *Engine) lookUpVersions(ctx context.Context, in *program.Input, r store.Records) error {
	in.Pinned, in.Live = map[int32]bundle.Bundle{}, map[bundle.Ref]int32{}
	for _, pin := range in.Spec.Traffic.Pins {
		release := r.History.Get(pin.Release)
		if release == nil || release.Status.Phase != v1alpha1.PhaseComplete {
			continue
		}
		b, err := e.Store.Bundle(ctx, release.Spec.Bundle)
		if err == nil {
			in.Pinned[pin.Release] = b
		} else if !errors.Is(err, store.ErrLost) {
			return err
		}
	}
	standing := in.Baseline.Standing()
	if !in.Spec.Versioned() && len(standing.Layout.Splits) == 0 {
		return nil
	}
	for _, split := range standing.Splits() {
		for _, w := range split.Shares[0].Workloads {
			if w.Fixed {
				continue
			}
			live, err := e.Cluster.Live(ctx, []bundle.Ref{w.Ref})
			if err != nil {
				return err
			}
			if live[0] != nil {
				in.Live[w.Written()] = int32(field.Get[int64](live[0].Object, "spec.replicas"))
			}
		}
	}
	return nil
}

// PrepareRepin compiles and validates the change of the current release's pins to those of the spec.
func (e *Engine) PrepareRepin(ctx context.Context, r store.Records, spec program.Spec) (*Draft, error) {
	return e.Prepare(ctx, Proposal{Spec: spec, Records: r, Repin: true})
}

// StartRepin makes the Run that brings about the Application's pins.
func (e *Engine) StartRepin(ctx context.Context, r store.Records) error {
	app := r.Application
	draft, err := e.PrepareRepin(ctx, r, program.Spec{ApplicationSpec: app.Spec})
	if err != nil {
		return err
	}
	spec := v1alpha1.RunSpec{
		Application: e.Key.Name, Number: r.Runs.NextNumber(), RequestedBy: app.Annotations[v1alpha1.RequestedByAnnotation],
		Release: r.History.Current().Spec.Number, Bundle: draft.Program.Objects.Bundle,
		Repin: &v1alpha1.Repin{Pins: app.Spec.Traffic.Pins, Inventory: draft.inventory},
	}
	if spec.Program, err = e.keep(ctx, draft, app); err != nil {
		return err
	}
	_, err = e.Store.CreateRun(ctx, app, spec)
	return err
}

// Traffic returns how requests are divided now. Under the Service router that is by the pods that are ready, if they can be read.
func (e *Engine) Traffic(ctx context.Context, r store.Records) []v1alpha1.Split {
	splits := slices.Clone(r.Runs.Traffic(r.History))
	for i := range splits {
		split := &splits[i]
		if split.Router != v1alpha1.RouterService {
			continue
		}
		split.Versions = slices.Clone(split.Versions)
		ready := make([]int32, len(split.Versions))
		for j, share := range split.Versions {
			for _, name := range share.Deployments {
				live, err := e.Cluster.Live(ctx, []bundle.Ref{{Group: bundle.Deployment.Group, Kind: bundle.Deployment.Kind, Namespace: split.Namespace, Name: name}})
				if err != nil {
					return r.Runs.Traffic(r.History)
				}
				if live[0] != nil && share.Requested > 0 {
					ready[j] += int32(min(field.Get[int64](live[0].Object, "status.readyReplicas"), field.Get[int64](live[0].Object, "spec.replicas")))
				}
			}
		}
		for j, weight := range traffic.Percentages(ready) {
			split.Versions[j].Weight = weight
		}
	}
	return splits
}
