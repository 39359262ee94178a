package cluster

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// Validator checks a release with server-side dry runs before anything is changed, and reports all problems at once.
//
// For example, if a release edits a Deployment's selector and adds a ConfigMap whose name another application
// already uses, the Validator reports the immutable field and the name conflict, each with its file and line.
type Validator struct {
	cache  *objectCache
	owner  owner
	writes *writeTracker
}

// Proposal describes what a release would do.
type Proposal struct {
	// Nodes holds the objects to apply, with their dependencies. Desired[i] is the manifest of Nodes[i].
	Nodes   []program.Node
	Desired []bundle.Object
	// Unwanted holds the objects to delete.
	Unwanted []bundle.Ref
	Replaced Replaced
	// Adopted holds the objects that the release adopts before it does anything else.
	Adopted bundle.Bundle
	// Baseline holds the objects as the last completed release applied them. It may be nil.
	Baseline *bundle.Bundle
	// Mask hides secret values in the problems.
	Mask bundle.Mask
	// CreatesNamespace is true if the application's namespace does not exist yet, and will be created first.
	CreatesNamespace bool
}

// dryRunResult is the result of the dry run for one object.
type dryRunResult struct {
	report.Change
	// adopted is true if the release adopts the object.
	adopted bool
	// rejection is the API server's response, if it rejected the dry run.
	rejection *metav1.Status
	// conflict is the live object of the same name, if the application may not write it.
	conflict liveObject
}

var dryRunAll = []string{metav1.DryRunAll}

// Validate returns what the proposal would change, and every problem that would make it fail.
// It writes nothing to the cluster. It does remember which objects have drifted, so that the release applies them again.
func (v *Validator) Validate(ctx context.Context, p Proposal) ([]report.Change, problem.List, error) {
	objects := slices.Concat(p.Desired, standIns(p.Unwanted...))
	locations, err := v.cache.locate(ctx, objects...)
	if err != nil {
		return nil, nil, err
	}
	results, err := v.dryRunProposal(ctx, p, objects, locations)
	if err != nil {
		return nil, nil, err
	}

	changes := make([]report.Change, len(results))
	var problems problem.List
	for i, result := range results {
		if i < len(p.Nodes) {
			var dependencies []report.Change
			for _, need := range p.Nodes[i].Dependencies {
				dependency := results[need.Node].Change
				dependencies = append(dependencies, dependency)
				if dependency.Verb != report.Unchanged {
					result.Follows = append(result.Follows, dependency.Ref)
				}
			}
			if status := result.rejection; status != nil {
				awaitsAppNamespace := p.CreatesNamespace && missingNamespace(*status) == v.owner.Namespace
				result.Deferred = awaitsAppNamespace || (canDefer(*status, locations[i], dependencies) && !isTerminatingNamespace(*status))
			}
		}
		if conflict := v.allocationConflict(objects[i], locations); conflict != nil {
			problems = append(problems, conflict...)
		} else if !result.Deferred {
			problems = append(problems, v.problemsOf(ctx, result, objects[i], p.Mask)...)
		}
		changes[i] = result.Change
	}
	return changes, problems, nil
}

// dryRunProposal returns the result for each object of a proposal. objects holds the desired ones, and then the unwanted ones.
func (v *Validator) dryRunProposal(ctx context.Context, p Proposal, objects []bundle.Object, locations []location) ([]dryRunResult, error) {
	results := make([]dryRunResult, len(objects))
	err := inParallel(locations, func(i int, loc location) (err error) {
		result := &results[i]
		result.Change = report.Change{Ref: loc.ref, Verb: report.Unchanged}
		result.adopted = p.Adopted.Has(loc.ref)
		// Unknown kinds and versions are skipped, because Resolve has already reported them.
		if loc.watch == nil {
			return nil
		}
		if i >= len(p.Nodes) {
			err = v.dryRunDelete(ctx, result, loc, p.Replaced)
		} else if !v.cache.kinds.unresolved[objects[i].GroupVersionKind()] {
			err = v.dryRunApply(ctx, result, loc, objects[i], p.Nodes[i].Mode)
			removeDroppedFields(result, p.Baseline, objects[i])
		}
		if status, rejected := objectRejection(err); rejected {
			result.rejection = &status
			return nil
		}
		return err
	})
	return results, err
}

func (v *Validator) problemsOf(ctx context.Context, result dryRunResult, object bundle.Object, mask bundle.Mask) problem.List {
	if result.conflict != nil {
		return v.owner.conflictProblem(ctx, object, result.conflict)
	}
	if result.rejection == nil {
		return nil
	}
	if namespace := missingNamespace(*result.rejection); namespace != "" {
		cause := "namespace " + namespace + " does not exist"
		return problem.List{object.Problem("metadata.namespace", cause, "Create it, or add it to these files.")}
	}
	if isTerminatingNamespace(*result.rejection) {
		return problem.List{{Cause: "namespace " + object.GetNamespace() + " is being deleted", Fix: TerminatingNamespaceFix}}
	}
	return slicesx.Map(explainStatus(object.Ref(), *result.rejection), func(e fieldError) problem.Problem {
		return object.Problem(e.field, mask.Redact(e.cause), e.fix)
	})
}

// ValidateHook checks one of a hook's objects. Since the hook runs later, it only reports problems that do not
// depend on timing: the object is invalid, a permission is missing, or the name is taken and will not be adopted.
func (v *Validator) ValidateHook(ctx context.Context, object bundle.Object, adopted bool, mask bundle.Mask) (problem.List, error) {
	locations, err := v.cache.locate(ctx, object)
	if err != nil {
		return nil, err
	}
	loc := locations[0]
	if loc.watch == nil {
		return problem.List{v.cache.kinds.unknownKindProblem(object)}, nil
	}
	live, err := loc.find(ctx)
	if live != nil && !adopted && !v.owner.canUse(object, live) {
		return v.owner.conflictProblem(ctx, object, live), nil
	}
	if err == nil {
		err = v.dryRunCreate(ctx, loc, object, live != nil)
	}
	status, rejected := objectRejection(err)
	if !rejected {
		return nil, err
	}
	if !apierrors.IsInvalid(err) && !isSchemaError(status) && !missingPermission.MatchString(status.Message) {
		return nil, nil
	}
	return slicesx.Map(explainStatus(object.Ref(), status), func(e fieldError) problem.Problem {
		return problem.Problem{
			Origin: object.Origin,
			Cause:  "the cluster rejected its " + object.GetKind() + ": " + mask.Redact(e.cause),
			Fix:    "Correct the step, or ask a cluster administrator for the missing permission.",
		}
	}), nil
}
