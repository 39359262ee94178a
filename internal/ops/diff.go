package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

// Diff validates an input, and changes nothing. It works in a cluster without Sluice's CRDs, and for a user who may only read.
// The preview's NotChecked then says what that user's permissions did not allow.
func Diff(ctx context.Context, e *engine.Engine, in Input) (*Preview, error) {
	access := accessOf(ctx, e)
	e.Cluster.Restrict(access)
	r, err := e.Store.Read(ctx)
	// The API server checks permissions first, so it answers Forbidden for a resource that it does not have.
	applications := bundle.Ref{Group: v1alpha1.GroupVersion.Group, Kind: v1alpha1.ApplicationKind}
	if apierrors.IsForbidden(err) && problem.Is(e.Cluster.Resolver.CheckKind(applications)) {
		err = store.ErrNotInstalled
	}
	historyHidden := apierrors.IsForbidden(err) && access != cluster.FullAccess
	if err != nil && !historyHidden && !errors.Is(err, store.ErrNotInstalled) {
		return nil, err
	}
	if r.Unsupported != nil {
		return nil, r.Unsupported
	}
	if in.Reuse && access == cluster.ReadOnlyWithoutSecrets {
		return nil, fmt.Errorf("--reuse: %w", store.ErrSecretsForbidden)
	}
	in.CreateNamespace, in.Retry = true, true
	p, err := preview(ctx, e, r, in)
	if err != nil {
		return p, err
	}
	if p.Intent.Release != nil && p.retryCause != "" {
		p.Warnings = append(p.Warnings, p.retryCause+", so deploy needs --retry")
	}
	if historyHidden {
		p.NotChecked = append(p.NotChecked, report.Omission{
			Check: report.CheckHistory, Message: "the release history, which you may not read, so this is shown as a first release",
		})
	}
	p.Changes = withoutCanaryObjects(p.Changes, r)
	if access == cluster.ReadOnlyWithoutSecrets && p.changesOnlyHiddenInput() {
		p.Warnings = append(p.Warnings, "the input has changed, but in no object that you may read; "+
			"the change may be in a Secret, a hook or a step")
	}
	return p, nil
}

// changesOnlyHiddenInput reports whether the input is new, although none of the objects that were compared changes.
func (p *Preview) changesOnlyHiddenInput() bool {
	newest := p.records.Releases.Newest()
	isNew := p.Intent.Release != nil && newest != nil && p.Intent.Release.Input != newest.Spec.Input
	return isNew && !slices.ContainsFunc(p.Changes, func(change report.Change) bool { return change.Verb != report.Unchanged })
}

// accessOf asks the API server what the user may do. Releases are stored in Secrets, so a user who cannot create those cannot deploy.
func accessOf(ctx context.Context, e *engine.Engine) cluster.Access {
	denied := func(verb string) bool {
		return e.Session.IsDenied(ctx, authorizationv1.ResourceAttributes{Namespace: e.Key.Namespace, Verb: verb, Resource: "secrets"})
	}
	switch {
	case denied("get"):
		return cluster.ReadOnlyWithoutSecrets
	case denied("create"):
		return cluster.ReadOnly
	}
	return cluster.FullAccess
}

// withoutCanaryObjects leaves out the deletion of what only exists during the release in progress, such as deployment/web-HASH.
// Those objects are not in the user's files, and are deleted however that release ends.
func withoutCanaryObjects(changes []report.Change, r history.Records) []report.Change {
	release := r.Releases.InProgress()
	if release == nil {
		return changes
	}
	list, _ := objectlist.Decode(release.Spec.Objects)
	return slices.DeleteFunc(changes, func(change report.Change) bool {
		isTemporary := func(object objectlist.Object) bool { return object.Ref == change.Ref && object.Temporary }
		return change.Verb == report.Delete && slices.ContainsFunc(list.Objects, isTemporary)
	})
}
