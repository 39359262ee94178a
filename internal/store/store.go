// Package store reads and writes Sluice's own state in the cluster: an Application with its Releases, Runs and Signals,
// and the bundles, programs and uploads that are kept in Secrets. It holds no policy; that is package history.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// ErrNotInstalled is returned if the cluster does not have Sluice's CRDs.
var ErrNotInstalled = errors.New("this cluster does not have Sluice's CRDs")

// Store gives access to the state of one application. It is not safe for concurrent use.
//
// Reads come from watches, and always include the Store's own writes: after CreateRelease returns, Read lists the new
// Release even if its watch event has not arrived. Updates carry the resourceVersion that was read, so they fail with a
// conflict instead of overwriting another process's change.
type Store struct {
	Content  *Content
	Signals  *Signals
	Sentinel *OrphanSentinel

	session *kube.Session
	key     types.NamespacedName
	root    root
	// releaseKind is Release or PipelineRelease. The two have the same fields.
	releaseKind string
	releases    *resource[v1alpha1.Release]
	runs        *resource[v1alpha1.Run]
	// missingRelease is the number of the last Release that a LIST has confirmed to be missing.
	missingRelease int32
	// objectSession is the session of the application's objects and Secrets.
	objectSession *kube.Session
	// createdFirst is set if this Store has created release 1, so no earlier driver has written any of the application's objects.
	createdFirst bool
}

// New returns the store of one application. It sends no request.
//
// The Store reaches Sluice's custom resources through session, and Secrets through secrets. The two differ in the controller,
// which has no permission to read Secrets and so impersonates the application's ServiceAccount.
func New(session, secrets *kube.Session, key types.NamespacedName) *Store {
	return newStore(session, secrets, key, newApplicationRoot(session, key), v1alpha1.ReleaseKind, releases)
}

// NewForPipeline returns the store of one pipeline. Its records are those that history.Records.WithPipeline describes.
func NewForPipeline(session, secrets *kube.Session, key types.NamespacedName) *Store {
	return newStore(session, secrets, PipelineKey(key), newPipelineRoot(session, key), v1alpha1.PipelineReleaseKind, pipelineReleases)
}

// PipelinePrefix is put before a pipeline's name in labels, and in the names of its Lease and Secrets. No application's name has a
// dot, so a pipeline can share its namespace with the Application of its home target.
const PipelinePrefix = "pipeline."

// PipelineKey returns the key under which a pipeline's state is kept.
func PipelineKey(key types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: key.Namespace, Name: PipelinePrefix + key.Name}
}

func newStore(
	session, secrets *kube.Session, key types.NamespacedName, owner root, releaseKind string, releases schema.GroupVersionResource,
) *Store {
	label := v1alpha1.ApplicationLabel + "=" + key.Name
	return &Store{
		Content:       NewContent(secrets, key),
		Signals:       newSignals(session, key),
		Sentinel:      &OrphanSentinel{leases: session.Dynamic.Resource(leases).Namespace(key.Namespace)},
		session:       session,
		objectSession: secrets,
		key:           key,
		root:          owner,
		releaseKind:   releaseKind,
		releases:      newResource[v1alpha1.Release](session, kube.Query{Resource: releases, Namespace: key.Namespace, Labels: label}),
		runs:          newResource[v1alpha1.Run](session, kube.Query{Resource: runs, Namespace: key.Namespace, Labels: label}),
	}
}

// Read returns the application's records. The first call starts the watches.
func (s *Store) Read(ctx context.Context) (history.Records, error) {
	var loading errgroup.Group
	loading.Go(func() error { return s.root.load(ctx) })
	loading.Go(func() error { return s.releases.watch.Load(ctx) })
	loading.Go(func() error { return s.runs.watch.Load(ctx) })
	if err := loading.Wait(); err != nil {
		return history.Records{}, err
	}
	if !s.releases.watch.Served() || !s.runs.watch.Served() {
		return history.Records{}, ErrNotInstalled
	}
	r, appErr := s.root.records()
	allReleases, releasesErr := s.releases.watch.List()
	allRuns, runsErr := s.runs.watch.List()
	if err := cmp.Or(appErr, releasesErr, runsErr); err != nil {
		return history.Records{}, err
	}
	// An empty shared watch may lag behind another process's writes. Only for a new Application is no LIST needed to confirm it.
	isNew := r.Application != nil && r.Application.Status.Seen == "" && !history.Deleting(r.Application) && len(allReleases)+len(allRuns) == 0
	if !isNew && !s.createdFirst {
		s.objectSession.RequireLists(ctx)
		if s.session.RequireLists(ctx) {
			return s.Read(ctx)
		}
	}
	allReleases = slicesx.Filter(allReleases, func(one record[v1alpha1.Release]) bool { return !hasStaleOwner(one.object, r.Application) })
	allRuns = slicesx.Filter(allRuns, func(one record[v1alpha1.Run]) bool { return !hasStaleOwner(one.object, r.Application) })
	r.Releases, r.Runs = objectsOf(allReleases), objectsOf(allRuns)
	r.Unsupported = cmp.Or(r.Unsupported, checkSupported(allReleases...), checkSupported(allRuns...))
	sortByNumber(r)
	// The Application's status can name a Release whose watch event has not arrived yet.
	if r.NewestDeleted() && s.missingRelease != r.Application.Status.Release {
		s.missingRelease = r.Application.Status.Release
		s.releases.watch.Refresh(ctx)
		return s.Read(ctx)
	}
	return r.WithRecoveredStatus(), nil
}

// Refresh lists the records again, so that the next Read includes other processes' writes even if a watch lags.
func (s *Store) Refresh(ctx context.Context) {
	s.root.refresh(ctx)
	s.releases.watch.Refresh(ctx)
	s.runs.watch.Refresh(ctx)
}

// CatchUp is for a driver that has acquired the Lease after another process may have held it. It calls Refresh, and also lists
// the application's objects again if their events come from shared watches.
func (s *Store) CatchUp(ctx context.Context) {
	s.createdFirst = false
	s.Refresh(ctx)
	s.objectSession.RefreshSubsets(ctx)
}

// SaveApplication creates the Application or updates it.
func (s *Store) SaveApplication(ctx context.Context, app *v1alpha1.Application) error {
	return s.root.save(ctx, app)
}

// SavePipeline creates the Pipeline or updates it. It is only for the store of a pipeline.
func (s *Store) SavePipeline(ctx context.Context, p *v1alpha1.Pipeline) error {
	pipeline, _ := s.root.(pipelineRoot)
	return pipeline.savePipeline(ctx, p)
}

// SaveApplicationStatus replaces the Application's status.
func (s *Store) SaveApplicationStatus(ctx context.Context, app *v1alpha1.Application, status v1alpha1.ApplicationStatus) error {
	changed := *app
	changed.Status = status
	return s.root.save(ctx, &changed, "status")
}

// RequestEject turns the deletion of an Application into an eject, which leaves its objects running.
func (s *Store) RequestEject(ctx context.Context, app *v1alpha1.Application) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"orphan",%q:"orphan"}}}`,
		app.UID, v1alpha1.DeleteAnnotation, v1alpha1.EjectAnnotation)
	if err := s.root.patch(ctx, patch); err != nil {
		return fmt.Errorf("ejecting application %s: %w", app.Name, err)
	}
	return nil
}

// Prune deletes expired Releases and Runs, and then the stored content that only they needed.
func (s *Store) Prune(ctx context.Context, expired history.Expired) error {
	if err := s.deleteWork(ctx, expired.Releases, expired.Runs); err != nil {
		return err
	}
	return s.Content.secrets.deleteWhere(ctx, expired.IncludesContent)
}

// DeleteAll deletes the Application and everything that is stored for it, except its Signals.
//
// The garbage collector would delete the dependents too, but it takes up to half a minute to discover a new CRD.
// Signals are left to it, because a user who had permission to delete a Signal could withdraw a rejection.
func (s *Store) DeleteAll(ctx context.Context, r history.Records) error {
	everything := func(v1alpha1.Digest, time.Duration) bool { return true }
	if err := errors.Join(s.deleteWork(ctx, r.Releases, r.Runs), s.Content.secrets.deleteWhere(ctx, everything)); err != nil {
		return err
	}
	defer s.Refresh(ctx)
	return s.root.delete(ctx, r.Application)
}
