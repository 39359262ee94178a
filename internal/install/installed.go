package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source/image"
)

// Installed holds the live objects in the controller's namespace, of the kinds whose number depends on the flags of an install.
type Installed struct {
	// own are those that `sluice install` has created, and foreign are all others.
	own, foreign []bundle.Object
}

// ReadInstalled reads what earlier installs have left in the cluster.
func ReadInstalled(ctx context.Context, c *kube.Connection) (Installed, error) {
	var installed Installed
	for _, kind := range []bundle.Object{
		bundle.Stub(bundle.Ref{Group: "apps", Kind: bundle.Deployment.Kind, Namespace: Namespace}, "v1"),
		bundle.Stub(bundle.Ref{Group: "policy", Kind: disruptionBudgetKind, Namespace: Namespace}, "v1"),
		bundle.Stub(bundle.Ref{Group: "networking.k8s.io", Kind: networkPolicyKind, Namespace: Namespace}, "v1"),
	} {
		list, err := clientFor(c, kind).List(ctx, metav1.ListOptions{})
		if err != nil {
			return Installed{}, fmt.Errorf("looking for the installed controller: %w", err)
		}
		for i := range list.Items {
			object := bundle.Object{Unstructured: &list.Items[i]}
			if isOwn(object) {
				installed.own = append(installed.own, object)
			} else {
				installed.foreign = append(installed.foreign, object)
			}
		}
	}
	return installed, nil
}

// isOwn reports whether `sluice install` has created an object. The name must match too, because a user's copy of the Deployment,
// such as one with a --selector, has the same labels.
func isOwn(object bundle.Object) bool {
	name := controllerName
	if number, isShard := object.GetLabels()[shardLabel]; isShard {
		name += "-" + number
	}
	return object.GetName() == name && object.GetLabels()["app.kubernetes.io/name"] == "sluice"
}

// Flags returns the flags of `sluice install` that the running controller has.
func (i Installed) Flags() []string {
	var flags []string
	for _, object := range i.own {
		for _, container := range image.Containers(object) {
			args, _, _ := unstructured.NestedStringSlice(container, "args")
			flags = append(flags, slicesx.Filter(args, func(arg string) bool { return !strings.HasPrefix(arg, "--shard=") })...)
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// Warnings names the user's own NetworkPolicies and PodDisruptionBudgets that may conflict with those that Sluice installs.
func (i Installed) Warnings(c Controller) []string {
	var warnings []string
	for _, object := range i.foreign {
		switch {
		case object.GetKind() == networkPolicyKind && !c.NoNetworkPolicy:
			warnings = append(warnings, fmt.Sprintf("Sluice's NetworkPolicy opens the controller's port to everyone, whatever "+
				"networkpolicy/%s in %s allows; to use only your own policies, install again with --network-policy=false", object.GetName(), Namespace))
		case object.GetKind() == disruptionBudgetKind:
			warnings = append(warnings, fmt.Sprintf("if poddisruptionbudget/%s in %s selects the controller's pods, delete it: "+
				"Sluice installs its own, and a pod that has two cannot be evicted", object.GetName(), Namespace))
		}
	}
	return warnings
}

// Prune deletes what earlier installs have created and the bundle does not have, such as shard 2 after --shards=2.
func (i Installed) Prune(ctx context.Context, c *kube.Connection, b bundle.Bundle) error {
	for _, object := range i.own {
		if b.Has(object.Ref()) {
			continue
		}
		if err := deleteAndWait(ctx, c, object, nil); err != nil {
			return fmt.Errorf("removing %s: %w", object.Ref(), err)
		}
		if object.Ref().GroupKind() != bundle.Deployment {
			continue
		}
		// The Deployment's pods are gone by now, so none can create the Lease again.
		if err := deleteAndWait(ctx, c, leaderLease(object), nil); err != nil {
			return fmt.Errorf("removing the Lease of %s: %w", object.Ref(), err)
		}
	}
	return nil
}

func leaderLease(deployment bundle.Object) bundle.Object {
	return bundle.Stub(bundle.Ref{Group: "coordination.k8s.io", Kind: "Lease", Namespace: Namespace, Name: deployment.GetName()}, "v1")
}
