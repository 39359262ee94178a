// Package cluster reads and writes the Kubernetes objects of an application. No other package writes them.
//
// A release uses the parts of a Cluster in this order:
//
//   - The Resolver looks up the kind of each rendered object, and sets its namespace.
//   - The Validator tries the release with server-side dry runs, and reports what would change or fail.
//   - The Observer reports the state of each object, which is the input of the planner (plan.Next).
//   - The Applier carries out the actions that the planner returns. Observing and applying then alternate.
//
// The Reader answers one-off questions, such as the lookups of a Helm chart, and the LogReader reads container logs.
// The Survey reads what live health and drift are judged from.
package cluster

import (
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/kube"
)

// Cluster holds the parts that work on one application's objects. The parts share their watches
// and their record of recent writes, so no two of their methods may be called concurrently.
type Cluster struct {
	Resolver  *Resolver
	Reader    *Reader
	Validator *Validator
	Observer  *Observer
	Applier   *Applier
	Logs      *LogReader
	Survey    *Survey
}

// New returns the Cluster for an application. It sends no request.
// If the application's name is empty, every object counts as owned, which is what `sluice wait` needs.
func New(session *kube.Session, application types.NamespacedName, stillOwns StillOwns) *Cluster {
	kinds := newKindCache(session.Connection)
	cache := newObjectCache(session, kinds, newOwner(application, stillOwns))
	writes := newWriteTracker(session.Clock)
	observer := newObserver(cache, writes)
	observer.unowned = newObserver(newObjectCache(session, kinds, owner{}), newWriteTracker(session.Clock))
	return &Cluster{
		Resolver:  &Resolver{cache: cache, kinds: kinds},
		Reader:    &Reader{cache: cache, session: session, owner: cache.owner},
		Validator: &Validator{cache: cache, owner: cache.owner, writes: writes},
		Observer:  observer,
		Applier:   &Applier{cache: cache, owner: cache.owner, writes: writes},
		Logs:      observer.logs,
		Survey:    newSurvey(cache),
	}
}

// maxConcurrentRequests is how many requests one call has in flight at once.
const maxConcurrentRequests = 16

// inParallel calls do for each item, waits for all the calls, and returns the first error.
func inParallel[T any](items []T, do func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(maxConcurrentRequests)
	for i, item := range items {
		group.Go(func() error { return do(i, item) })
	}
	return group.Wait()
}
