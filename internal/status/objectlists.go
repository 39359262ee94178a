package status

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/store"
)

// errNoObjectList means that nothing that the user may read says which objects an application has.
var errNoObjectList = errors.New("has no list of its objects, and its stored manifests cannot be read")

// objectLists finds and caches the object lists of one application's Releases and Runs.
type objectLists struct {
	app     types.NamespacedName
	content *store.Content
	// carried holds the lists from spec.objects, and stored those that were made from the stored programs and bundles.
	carried, stored map[types.UID]objectlist.List
}

func newObjectLists(app types.NamespacedName, content *store.Content) *objectLists {
	return &objectLists{app: app, content: content, carried: map[types.UID]objectlist.List{}, stored: map[types.UID]objectlist.List{}}
}

// listFunc returns the object list of a Release or Run.
type listFunc func(context.Context, *history.Work) (objectlist.List, error)

func expect(ctx context.Context, r history.Records, listOf listFunc) (_ []objectlist.Expected, err error) {
	work := objectlist.Relevant(r)
	lists := make([]objectlist.List, len(work))
	for i, w := range work {
		if lists[i], err = listOf(ctx, w); err != nil {
			return nil, err
		}
	}
	return objectlist.Expect(work, lists), nil
}

// cheapest returns the list in the work's spec.objects. Work from an earlier Sluice or under earlier CRDs has none, but its
// status usually names all its objects. Only otherwise does it read the stored content.
func (l *objectLists) cheapest(ctx context.Context, w *history.Work) (objectlist.List, error) {
	if list, cached := l.carried[w.UID]; cached {
		return list, nil
	}
	if list, ok := objectlist.Decode(w.Objects()); ok {
		l.carried[w.UID] = list
		return list, nil
	}
	recorded, complete := objectlist.OfStatus(w.Status)
	if complete {
		return recorded, nil
	}
	list, err := l.fromContent(ctx, w)
	if isUnreadable(err) {
		err = fmt.Errorf("%s %w", w, errNoObjectList)
	}
	return list, err
}

// fromContent returns the list with whole manifests, from the stored program and bundles.
func (l *objectLists) fromContent(ctx context.Context, w *history.Work) (_ objectlist.List, err error) {
	if list, cached := l.stored[w.UID]; cached {
		return list, nil
	}
	source := objectlist.Source{Application: l.app, Bundles: map[v1alpha1.Digest]bundle.Bundle{}}
	if source.Program, err = l.content.Program(ctx, w.Program); err != nil {
		return objectlist.List{}, err
	}
	// Once work has completed, only its final objects matter, and the bundle with its intermediate objects is no longer kept.
	if w.Status.Phase == v1alpha1.PhaseComplete {
		source.Program.Forward = nil
	}
	for _, digest := range objectlist.Digests(source.Program) {
		if source.Bundles[digest], err = l.content.Bundle(ctx, digest); err != nil {
			return objectlist.List{}, err
		}
	}
	l.stored[w.UID] = source.WithManifests()
	return l.stored[w.UID], nil
}

// isUnreadable reports whether an error means that stored content cannot be used, however often it is tried.
func isUnreadable(err error) bool {
	return apierrors.IsForbidden(err) || errors.Is(err, problem.ErrContentLost) || errors.Is(err, problem.ErrNewerFormat)
}
