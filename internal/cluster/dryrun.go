package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/pkg/readiness"
)

// dryRunApply fills in the result for an object that the release applies. It returns the API server's error, if any.
func (v *Validator) dryRunApply(ctx context.Context, result *dryRunResult, loc location, want bundle.Object, mode program.Mode) error {
	readOnly := v.cache.restriction != nil
	if !readOnly && v.isValidNewObject(ctx, loc, want, mode) {
		result.Verb, result.After = report.Create, want.Unstructured
		return nil
	}
	live, err := loc.find(ctx)
	if readOnly && apierrors.IsForbidden(err) {
		result.Verb, result.After, result.Unreadable = report.Create, want.Unstructured, true
		return nil
	}
	if err != nil {
		return err
	}
	if live != nil && !v.owner.owns(live) {
		switch {
		case result.adopted:
			result.Note = "adopted"
		case v.owner.canCoOwn(want, live):
			result.Note = v.owner.sharedNote(live)
		case v.owner.canBorrow(want, live):
			return nil
		default:
			result.conflict = live
			return nil
		}
	}
	result.Verb = verbFor(want, live, mode)
	result.Before = live
	if result.Verb == report.Unchanged {
		return nil
	}
	result.After = want.Unstructured
	if readOnly {
		return v.compareLocally(ctx, result, loc, want, live)
	}
	if result.Verb == report.Update {
		return v.dryRunUpdate(ctx, result, loc, want, live)
	}
	return v.dryRunCreate(ctx, loc, want, result.Verb == report.Replace)
}

// isValidNewObject reports whether the release would create the object, and the API server accepts it. An object that is not in
// the cache is usually new, and this confirms it with one request instead of two.
func (v *Validator) isValidNewObject(ctx context.Context, loc location, want bundle.Object, mode program.Mode) bool {
	cached, err := loc.cached()
	if err != nil || cached != nil || verbFor(want, nil, mode) != report.Create {
		return false
	}
	_, err = loc.createIfAbsent(ctx, v.cache.objectToApply(ctx, want, nil), metav1.DryRunAll)
	return err == nil
}

// verbFor says what the release may do to an object. Only the dry run shows whether an Update changes anything.
func verbFor(want bundle.Object, live liveObject, mode program.Mode) report.Verb {
	jobMustRerun := live != nil && want.Ref().GroupKind() == bundle.Job &&
		(jobState(want, live, "").SpecDiffers || readiness.Judge(live, readiness.Related{}).State == readiness.Failed)
	switch {
	case mode == program.Ran && (live == nil || jobMustRerun), mode == program.Create && live != nil:
		return report.Unchanged
	case live == nil:
		return report.Create
	case jobMustRerun || live.GetDeletionTimestamp() != nil:
		return report.Replace
	}
	return report.Update
}

// dryRunUpdate finds out what applying the manifest would change. If that is anything, although
// the same manifest was applied before, then someone has edited the object, and it has drifted.
func (v *Validator) dryRunUpdate(ctx context.Context, result *dryRunResult, loc location, want bundle.Object, live liveObject) error {
	object := v.cache.objectToApply(ctx, want, live)
	// The real apply is preceded by a patch of the update strategy, which a dry run cannot include.
	// So validate with the live strategy, and put the desired one into the result.
	strategyField, _, blocked := blockedStrategy(want, live)
	if blocked {
		copyField(live, object, "spec", strategyField)
	}
	after, err := loc.apply(ctx, object, v.owner.setOwnership(object, live), metav1.DryRunAll)
	if collision := findCollision(ctx, loc, object, live, err); collision != nil {
		after = collision.resolved
		result.Note = "it replaces an edit that conflicts with the manifest"
	} else if err != nil {
		return err
	}
	if blocked {
		copyField(want.Unstructured, after, "spec", strategyField)
	}
	result.After = after
	if hasSameContent(live, after) {
		result.Verb = report.Unchanged
	}
	v.writes.setOutdated(loc.ref, result.Verb == report.Update && v.owner.hasApplied(want, live))
	return nil
}

// dryRunCreate validates an object as a new one. An apply cannot do that if the name is taken or the namespace
// does not exist yet, so a plain create is used then: the API server validates an object before it checks the name.
// For a missing namespace, the create goes to the default namespace.
func (v *Validator) dryRunCreate(ctx context.Context, loc location, want bundle.Object, nameTaken bool) error {
	object := loc.inServedVersion(v.cache.objectToApply(ctx, want, nil))
	var applyErr error
	if !nameTaken {
		_, applyErr = loc.apply(ctx, object, kube.FieldManager, metav1.DryRunAll)
		if status, _ := rejectionStatus(applyErr); missingNamespace(status) == "" {
			return applyErr
		}
		loc.ref.Namespace = metav1.NamespaceDefault
		object.SetNamespace(loc.ref.Namespace)
	}
	_, err := loc.client().Create(ctx, object, metav1.CreateOptions{DryRun: dryRunAll, FieldValidation: metav1.FieldValidationStrict})
	status, _ := rejectionStatus(err)
	// An error that names no field may come from an admission policy, and policies differ between namespaces.
	hasInvalidField := apierrors.IsInvalid(err) && status.Details != nil &&
		slices.ContainsFunc(status.Details.Causes, func(cause metav1.StatusCause) bool { return cause.Field != "" })
	// The object that has the name will be deleted first, which also frees its share of a ResourceQuota.
	causedByOldObject := apierrors.IsAlreadyExists(err) || strings.Contains(status.Message, "exceeded quota")
	if hasInvalidField || (nameTaken && !causedByOldObject) {
		return err
	}
	return applyErr
}

// dryRunDelete fills in the result for an object that the release prunes.
func (v *Validator) dryRunDelete(ctx context.Context, result *dryRunResult, loc location, replaced Replaced) error {
	live, err := loc.cached()
	if result.adopted {
		live, err = loc.find(ctx)
	}
	readOnly := v.cache.restriction != nil
	if readOnly && apierrors.IsForbidden(err) {
		result.Verb, result.Unreadable = report.Delete, true
		return nil
	}
	if err != nil || live == nil || (!v.owner.owns(live) && !result.adopted) {
		return err
	}
	result.Note = cmp.Or(v.owner.keepReason(live, replaced), v.owner.sharedNote(live))
	if result.Note != "" {
		result.Verb = report.Keep
		return nil
	}
	result.Verb, result.Before = report.Delete, live
	if readOnly {
		return nil
	}
	err = loc.client().Delete(ctx, loc.ref.Name, metav1.DeleteOptions{DryRun: dryRunAll})
	// Only a missing permission stops the release. Other rejections may go away once the new objects exist.
	if status, rejected := rejectionStatus(err); rejected && !missingPermission.MatchString(status.Message) {
		return nil
	}
	return err
}
