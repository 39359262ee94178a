package cluster

import (
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
)

// The delay before a rejected write is sent again doubles from the first value to the second.
const (
	minRejectionDelay = 100 * time.Millisecond
	maxRejectionDelay = 3 * time.Second
)

// writeTracker holds what this process has learned from its own writes and dry runs, and the live objects do not show.
// The Applier and the Validator fill it in, and the Observer adds it to its observations.
type writeTracker struct {
	clock *kube.Clock

	// mu guards the maps while requests run in parallel. The Observer reads them when no request is in flight.
	mu sync.Mutex
	// outdated holds objects that have the desired digest, but that the Validator's dry run would have changed. Besides drift,
	// which any driver finds by itself, that can be the work of a new mutating webhook.
	outdated map[bundle.Ref]bool
	// driftChecks holds the last check of each object, and corrections counts the applies that have undone drift.
	driftChecks map[bundle.Ref]driftCheck
	corrections map[writeKey]int
	// changedAt and deletedAt hold the times of our own writes, more precisely than the API server stores them.
	changedAt map[types.UID]time.Time
	deletedAt map[types.UID]time.Time
	rejected  map[writeKey]rejection
	// replicaSetsDenied holds the Deployments whose ReplicaSets the API server has not let Sluice write.
	replicaSetsDenied map[types.UID]bool
}

// writeKey identifies one desired state of one object, so that a rejected new version
// does not delay the rollback to the old version. For a deletion the digest is empty.
type writeKey struct {
	ref    bundle.Ref
	digest string
}

func keyOf(want bundle.Object) writeKey {
	return writeKey{want.Ref(), want.Annotation(v1alpha1.DigestAnnotation)}
}

type rejection struct {
	plan.Rejection
	delay time.Duration
}

func newWriteTracker(clock *kube.Clock) *writeTracker {
	return &writeTracker{
		clock:       clock,
		outdated:    map[bundle.Ref]bool{},
		driftChecks: map[bundle.Ref]driftCheck{},
		corrections: map[writeKey]int{},
		changedAt:   map[types.UID]time.Time{},
		deletedAt:   map[types.UID]time.Time{},
		rejected:    map[writeKey]rejection{},

		replicaSetsDenied: map[types.UID]bool{},
	}
}

func (t *writeTracker) setOutdated(ref bundle.Ref, outdated bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outdated[ref] = outdated
}

// recordChange notes a successful write, and puts the API server's response into the cache.
func (t *writeTracker) recordChange(loc location, written liveObject) {
	loc.watch.RecordWrite(written)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changedAt[written.GetUID()] = t.clock.Now()
	delete(t.outdated, loc.ref)
}

// recordApply notes that an object has no drift, because its manifest has just been applied.
func (t *writeTracker) recordApply(want bundle.Object, applied liveObject) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := keyOf(want)
	if last := t.driftChecks[key.ref]; last.key == key && last.drift != nil {
		t.corrections[key]++
	}
	t.driftChecks[key.ref] = driftCheck{key: key, live: applied}
}

// recordDeletion notes the result of a delete request. NotFound and a failed UID precondition
// count as success, because either way the object with that UID is gone.
func (t *writeTracker) recordDeletion(uid types.UID, err error) error {
	if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.deletedAt[uid] = t.clock.Now()
	return nil
}

// recordReplicaSetsDenied notes that the API server has not let Sluice write the ReplicaSets of a Deployment.
func (t *writeTracker) recordReplicaSetsDenied(deployment types.UID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.replicaSetsDenied[deployment] = true
}

// recordOutcome remembers whether the API server rejected a write.
// It returns only errors that say nothing about the object, such as a network failure.
func (t *writeTracker) recordOutcome(key writeKey, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		delete(t.rejected, key)
		return nil
	}
	status, rejected := rejectionStatus(err)
	if !rejected {
		return err
	}
	causes := slicesx.Map(explainStatus(key.ref, status), func(e fieldError) string { return e.cause })
	delay := min(max(minRejectionDelay, 2*t.rejected[key].delay), maxRejectionDelay)
	t.rejected[key] = rejection{
		Rejection: plan.Rejection{Message: strings.Join(causes, "; "), Permanent: isPermanent(status), RetryAt: t.clock.Now().Add(delay)},
		delay:     delay,
	}
	return nil
}

// lastRejection returns why the last attempt at a write was rejected, with secrets masked, or nil.
func (t *writeTracker) lastRejection(key writeKey, mask bundle.Mask) *plan.Rejection {
	r, ok := t.rejected[key]
	if !ok {
		return nil
	}
	r.Message = mask.Redact(r.Message)
	return &r.Rejection
}
