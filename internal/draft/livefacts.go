package draft

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// loadLiveFacts reads what the compiler must know about live objects, and the user's files do not show.
func (d *drafter) loadLiveFacts(ctx context.Context) error {
	if err := d.loadReplicas(ctx); err != nil {
		return err
	}
	if err := d.loadDestinationRules(ctx); err != nil {
		return err
	}
	return d.loadFilledIn(ctx)
}

// hasVersions reports whether the new release or its baseline runs Deployments as versions.
func (d *drafter) hasVersions() bool {
	return d.input.Spec.Versioned() || len(d.input.Baseline.Stable().Layout.Splits) > 0
}

// loadReplicas reads the replica counts that an HPA or a user has set on the stable workloads. A canary is sized from them.
func (d *drafter) loadReplicas(ctx context.Context) error {
	d.input.LiveReplicas = map[bundle.Ref]int32{}
	d.input.Cluster.Autoscaled = map[bundle.Ref]bool{}
	stable := d.input.Baseline.Stable()
	if d.input.Spec.HasStep(spec.IsStage) {
		// A staged Deployment is scaled down by the replicas of its candidate, unless an HPA sets their number.
		for _, object := range stable.Applied.Objects {
			if ref := object.Ref(); ref.GroupKind() == bundle.Deployment {
				d.input.Cluster.Autoscaled[ref] = d.env.HasForeignHPA(ctx, ref)
			}
		}
	}
	if !d.hasVersions() {
		return nil
	}
	for _, split := range stable.Splits() {
		for _, w := range split.Shares[0].Workloads {
			d.input.Cluster.Autoscaled[w.Ref] = d.env.HasForeignHPA(ctx, w.Ref)
			if w.Fixed && !d.input.Cluster.Autoscaled[w.Ref] {
				continue
			}
			replicas, exists, err := d.env.Replicas(ctx, w.Ref)
			if err != nil {
				return err
			}
			if exists {
				d.input.LiveReplicas[w.Written()] = replicas
			}
		}
	}
	return nil
}

// loadFilledIn finds the ConfigMaps and Secrets that have data which no manifest gives them. It only reads those that a
// hook, a candidate or a pin could get a copy of.
func (d *drafter) loadFilledIn(ctx context.Context) error {
	d.input.Cluster.FilledIn = map[bundle.Ref]bool{}
	s := d.input.Spec
	if len(s.StepsAndHooks()) == 0 && !s.Versioned() {
		return nil
	}
	for _, old := range d.input.Baseline.Stable().Written.Objects {
		config, bundled := d.input.Bundle.Get(old.Ref())
		kind := old.Ref().GroupKind()
		if !bundled || (kind != bundle.ConfigMap && kind != bundle.Secret) {
			continue
		}
		// Without pins, only a ConfigMap or Secret that changes is copied.
		if len(s.Traffic.Pins) == 0 && bundle.ContentDigest(old) == bundle.ContentDigest(config) {
			continue
		}
		keys, err := d.env.ForeignKeys(ctx, old.Ref())
		if err != nil {
			return err
		}
		d.input.Cluster.FilledIn[old.Ref()] = slices.ContainsFunc(keys, func(key string) bool {
			return !workload.HasValueFor(old, key) && !workload.HasValueFor(config, key)
		})
	}
	return nil
}

// loadDestinationRules reads the DestinationRules whose traffic policy a generated DestinationRule must repeat.
func (d *drafter) loadDestinationRules(ctx context.Context) error {
	if !d.hasVersions() {
		return nil
	}
	stable := d.input.Baseline.Stable()
	namespaces := slices.Concat(
		traffic.DestinationRuleNamespaces(d.input.Bundle, d.input.Spec.TrafficOptions()),
		traffic.DestinationRuleNamespaces(stable.Written, stable.Layout.Options))
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		rules, err := d.env.DestinationRules(ctx, namespace)
		if apierrors.IsForbidden(err) {
			d.warn(fmt.Sprintf("no permission to list the DestinationRules in namespace %s, so the DestinationRule that Sluice generates "+
				"may hide their trafficPolicy, including mTLS; add a DestinationRule for each Service to the application", namespace))
		} else if err != nil {
			return fmt.Errorf("listing the DestinationRules in namespace %s: %w", namespace, err)
		}
		d.input.Cluster.DestinationRules = append(d.input.Cluster.DestinationRules, rules...)
	}
	return nil
}
