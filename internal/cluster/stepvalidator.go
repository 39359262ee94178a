package cluster

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// StepObject is a manifest that one step applies, and that the release does not end with.
type StepObject struct {
	bundle.Object
	Step string
}

// StepsProposal describes the intermediate manifests that a release's steps would apply, such as a route with a canary's weights.
type StepsProposal struct {
	Objects []StepObject
	// Changes is the result of Validate for the same release.
	Changes []report.Change
	Adopted bundle.Bundle
	Mask    bundle.Mask
}

// admissionKinds are the kinds whose objects decide what else the API server accepts.
var admissionKinds = []string{
	bundle.CRD.Kind, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ResourceQuota", "LimitRange",
}

// ValidateSteps tries each object with a dry run. A problem that several steps have in common is reported for the first.
func (v *Validator) ValidateSteps(ctx context.Context, p StepsProposal) (problem.List, error) {
	locations, err := v.cache.locate(ctx, slicesx.Map(p.Objects, func(o StepObject) bundle.Object { return o.Object })...)
	if err != nil {
		return nil, err
	}
	results := make([]dryRunResult, len(locations))
	err = inParallel(locations, func(i int, loc location) error {
		object := p.Objects[i].Object
		// The release may be about to install the kind.
		if loc.watch == nil || v.cache.kinds.unresolved[object.GroupVersionKind()] {
			return nil
		}
		err := v.dryRunStepObject(ctx, &results[i], loc, object, p.Adopted.Has(loc.ref))
		status, rejected := objectRejection(err)
		if !rejected {
			return err
		}
		if !mayBeAcceptedLater(status, loc, p.Changes) {
			results[i].rejection = &status
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	var problems, seen problem.List
	for i, object := range p.Objects {
		for _, found := range v.problemsOf(ctx, results[i], object.Object, p.Mask) {
			if slices.Contains(seen, found) {
				continue
			}
			seen = append(seen, found)
			found.Cause = "as step " + object.Step + " would write it: " + found.Cause
			isRoute := len(workload.RouteBackends(object.Object)) > 0
			if status := results[i].rejection; isRoute && status != nil && status.Reason == metav1.StatusReasonInvalid {
				found.Fix = "Change the route or the step. Each version adds a backend to a route's rules, and headers add a copy of each rule."
			}
			problems = append(problems, found)
		}
	}
	return problems, nil
}

func (v *Validator) dryRunStepObject(ctx context.Context, result *dryRunResult, loc location, want bundle.Object, adopted bool) error {
	live, err := loc.find(ctx)
	if err != nil {
		return err
	}
	if live == nil {
		return v.dryRunCreate(ctx, loc, want, false)
	}
	if !adopted && !v.owner.canUse(want, live) {
		result.conflict = live
		return nil
	}
	// A borrowed object is not written.
	if !adopted && !v.owner.owns(live) && v.owner.canBorrow(want, live) {
		return nil
	}
	object := v.cache.objectToApply(ctx, want, live)
	_, err = loc.apply(ctx, object, v.owner.setOwnership(object, live), metav1.DryRunAll)
	if findCollision(ctx, loc, object, live, err) != nil {
		return nil
	}
	return err
}

// mayBeAcceptedLater reports whether the release may remove the cause of a rejection before the step runs.
func mayBeAcceptedLater(status metav1.Status, loc location, changes []report.Change) bool {
	freesQuota := slices.ContainsFunc(changes, func(c report.Change) bool { return c.Verb == report.Delete && c.Kind == loc.ref.Kind })
	// Validate has reported a missing namespace, unless the release creates it.
	if missingNamespace(status) != "" || (freesQuota && strings.Contains(status.Message, "exceeded quota")) {
		return true
	}
	return canDefer(status, loc, slicesx.Filter(changes, func(c report.Change) bool { return slices.Contains(admissionKinds, c.Kind) }))
}
