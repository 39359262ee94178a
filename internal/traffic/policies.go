package traffic

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// A policy here is a ReferenceGrant, or an object of any kind with spec.targetRefs or spec.targetRef, such as a
// BackendTLSPolicy. One that names the Service web does not cover web-ef4d544f, and one that names a route's rule does not
// cover the rule's copy for a header. So each of those gets a copy of the policy.
//
// The user's policy is never edited: many kinds have room for only one target, and Gateways need not support more.

var referenceGrant = schema.GroupKind{Group: gatewayGroup, Kind: "ReferenceGrant"}

// policyTarget is a Service, or a named rule of a route.
type policyTarget struct {
	bundle.Ref
	Rule string
}

// targetKeys returns the fields of an object's spec that would hold a policy's targets.
func targetKeys(object bundle.Object) []string {
	if object.Ref().GroupKind() == referenceGrant {
		return []string{"to"}
	}
	return []string{"targetRefs", "targetRef"}
}

// targetOf reads one reference in a policy. The result is zero if it names neither a Service nor a rule.
func targetOf(policy bundle.Object, reference map[string]any) policyTarget {
	text := func(key string) string { return field.Get[string](reference, key) }
	ref := bundle.Ref{Kind: text("kind"), Namespace: cmp.Or(text("namespace"), policy.GetNamespace()), Name: text("name")}
	switch group := text("group"); {
	case text("apiVersion") != "":
		// Autoscalers and rollout controllers have this form of targetRef.
		return policyTarget{}
	case ref.Kind == bundle.Service.Kind && (group == "" || group == "core"):
		return policyTarget{Ref: ref}
	case slices.Contains(gatewayRouteKinds, ref.Kind) && cmp.Or(group, gatewayGroup) == gatewayGroup:
		ref.Group = gatewayGroup
		return policyTarget{ref, text("sectionName")}
	}
	return policyTarget{}
}

func targetsOf(policy bundle.Object) []policyTarget {
	var targets []policyTarget
	for _, key := range targetKeys(policy) {
		for _, reference := range field.All[map[string]any](policy.Object, "spec."+key) {
			targets = append(targets, targetOf(policy, reference))
		}
	}
	return targets
}

// targetsIn returns the Services that routes send requests to, and the routes' named rules.
func targetsIn(routes []bundle.Object) []policyTarget {
	var targets []policyTarget
	for _, route := range routes {
		for _, service := range workload.RouteBackends(route) {
			targets = append(targets, policyTarget{Ref: service})
		}
		if isGatewayRoute(route) {
			for _, name := range field.All[string](route.Object, "spec.rules.name") {
				targets = append(targets, policyTarget{route.Ref(), name})
			}
		}
	}
	return targets
}

// derivesFrom reports whether the target is a version's Service or a rule's copy, and stands in for the written one.
func (t policyTarget) derivesFrom(written policyTarget) bool {
	if t.Rule == "" {
		return written.Rule == "" && IsVersionOf(t.Ref, written.Ref)
	}
	return t.Ref == written.Ref && IsVersionOf(bundle.Ref{Name: t.Rule}, bundle.Ref{Name: written.Rule})
}

// copyPolicies returns a copy of each written policy for each Service and rule that Sluice has added to the routes.
// Where several revisions of a policy cover a target, the first is copied.
func copyPolicies(written, routes []bundle.Object) []bundle.Object {
	own := targetsIn(written)
	added := slicesx.Filter(targetsIn(routes), func(t policyTarget) bool { return !slices.Contains(own, t) })
	var copies []bundle.Object
	for _, policy := range written {
		covered := targetsOf(policy)
		for _, target := range added {
			if slices.ContainsFunc(covered, target.derivesFrom) {
				copies = append(copies, copyPolicy(policy, target))
			}
		}
	}
	return firstOfEach(copies).Objects
}

func copyPolicy(policy bundle.Object, target policyTarget) bundle.Object {
	duplicate := policy.Renamed(bundle.Suffixed(policy.GetName(), bundle.ShortHash(bundle.Sum(target), hashLength)))
	duplicate.SetFinalizers(nil)
	markAsCopy(duplicate, policy)
	spec := field.Get[map[string]any](duplicate.Object, "spec")
	// Envoy Gateway's policies can also select targets by label. The original covers those.
	delete(spec, "targetSelectors")
	for _, key := range targetKeys(policy) {
		var references []any
		for _, reference := range field.All[map[string]any](spec, key) {
			if target.derivesFrom(targetOf(policy, reference)) {
				references = append(references, retarget(reference, target))
			}
		}
		switch _, isList := spec[key].([]any); {
		case len(references) == 0:
			delete(spec, key)
		case isList:
			spec[key] = references
		default:
			spec[key] = references[0]
		}
	}
	return duplicate
}

// retarget returns a reference to another target. For a Service it keeps the sectionName, which names a port.
func retarget(reference map[string]any, target policyTarget) map[string]any {
	reference = runtime.DeepCopyJSON(reference)
	reference["name"] = target.Name
	if target.Rule != "" {
		reference["sectionName"] = target.Rule
	}
	return reference
}

func markAsCopy(duplicate, original bundle.Object) {
	addLabels(duplicate, map[string]string{v1alpha1.CopyOfAnnotation: original.GetName()}, "metadata", "annotations")
}

// isCopy reports whether an object is the copy of a policy, or a canary Ingress.
func isCopy(object bundle.Object) bool { return object.Annotation(v1alpha1.CopyOfAnnotation) != "" }

// PolicyCopiesFor returns those of the bundle's copies of policies that must be in effect before the routes are applied.
func PolicyCopiesFor(b bundle.Bundle, routes []bundle.Object) []bundle.Object {
	named := targetsIn(routes)
	if len(named) == 0 {
		return nil
	}
	return slicesx.Filter(b.Objects, func(object bundle.Object) bool {
		return isCopy(object) && slices.ContainsFunc(targetsOf(object), func(t policyTarget) bool { return slices.Contains(named, t) })
	})
}

// addPolicies adds the copies of policies that any state needs, and what the routers find wrong with those states.
func (p *Plan) addPolicies(in Input) {
	found := Findings{p.Warnings, p.Problems}
	found.add(p.End.Findings)
	routes := p.End.Routing()
	for _, headers := range append([]map[string]string{nil}, in.StepHeaders...) {
		// At any lower weight, the routes name no other Service or rule. The compiler reports the error.
		step, _ := p.Rollouts.At(Step{Weight: 100, Headers: headers})
		found.add(step.Findings)
		routes = append(routes, step.Routing()...)
	}
	// A candidate runs under the policies of its own release. The routes are the stable release's until the cutover, so
	// they may also need a policy that the new release has dropped.
	copies := copyPolicies(slices.Concat(in.Bundle.Objects, in.Stable.Written.Objects), routes)
	p.Final = firstOfEach(p.Final.Objects, copyPolicies(in.Bundle.Objects, p.Final.Objects))
	// All comes first, because its prerequisites have what every state needs, and those of Final do not.
	p.All = firstOfEach(p.All.Objects, p.Final.Objects, copies)
	for _, duplicate := range slices.Concat(copies, slicesx.Filter(routes, isCopy)) {
		if taken, clash := in.Bundle.Get(duplicate.Ref()); clash {
			cause := "this name clashes with the copy of " + duplicate.Annotation(v1alpha1.CopyOfAnnotation) +
				" that Sluice creates for canaries and pins"
			found.reject(taken, "metadata.name", cause, "Rename it.")
		}
	}
	p.Warnings, p.Problems = found.Warnings, found.Problems
}
