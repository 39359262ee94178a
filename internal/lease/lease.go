// Package lease makes sure that only one process at a time drives an application.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/internal/kube"
)

// A holder that cannot renew stops acting after renewDeadline, well before another process may take over after
// leaseDuration. The gap is larger than the error of two kube.Clocks, so two processes never act at once.
const (
	leaseDuration = 10 * time.Second
	renewDeadline = 6 * time.Second
	// RenewInterval is the time between two renewals.
	RenewInterval = 1500 * time.Millisecond
)

const namePrefix = "sluice."

var leases = coordinationv1.SchemeGroupVersion.WithResource("leases")

// ErrLost means that the Lease could not be renewed in time, or that another process has taken it.
var ErrLost = errors.New("could not renew the application's Lease in time")

// Lease is one process's client for the Lease object sluice.APP.
//
// For example, two people run `sluice resume shop` at once. One acquires the Lease and drives the release, and the other
// only shows progress. If the first is killed, its Lease expires within ten seconds, and the second takes over.
//
// client-go's leader election is not used. It measures expiry from when it first saw a Lease, so it cannot tell one
// that expired yesterday from a fresh one, and every `sluice resume` would have to wait.
type Lease struct {
	session  *kube.Session
	client   dynamic.ResourceInterface
	watch    *kube.Watch[*coordinationv1.Lease]
	name     string
	identity string
	// triedCreate is set by Acquire, and cleared by Release.
	triedCreate bool

	// term ends when the Lease is lost or released. It is nil before the first Acquire and after Release.
	term    context.Context
	endTerm context.CancelCauseFunc
	// renewerDone is closed when the goroutine that renews the Lease has returned.
	renewerDone chan struct{}
}

// New returns the Lease of an application. It sends no request.
func New(session *kube.Session, app types.NamespacedName) *Lease {
	host, _ := os.Hostname() // the identity is unique without it
	name := namePrefix + app.Name
	query := kube.Query{
		Resource: leases, Namespace: app.Namespace, Fields: kube.ByName + name,
	}
	return &Lease{
		session:  session,
		client:   session.Dynamic.Resource(query.Resource).Namespace(query.Namespace),
		watch:    kube.NewWatch(session, query, kube.Typed[coordinationv1.Lease]),
		name:     name,
		identity: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), strings.ToLower(rand.Text()[:6])),
	}
}

// Held reports whether this process holds the Lease.
func (l *Lease) Held() bool { return l.term != nil && l.term.Err() == nil }

// Lost reports whether this process acquired the Lease and then failed to keep it.
func (l *Lease) Lost() bool { return l.term != nil && l.term.Err() != nil }

// Term returns a context that ends when this process stops holding the Lease. Use it for every write that needs the Lease.
func (l *Lease) Term() context.Context { return l.term }

// Holder returns the identity of the process that holds the Lease and when that expires, or "" if the Lease is free.
func (l *Lease) Holder(ctx context.Context) (string, time.Time, error) {
	current, err := l.read(ctx)
	holder, expiry := holderOf(current, l.session.Clock.Now())
	return holder, expiry, err
}

func (l *Lease) read(ctx context.Context) (*coordinationv1.Lease, error) {
	if err := l.watch.Load(ctx, l.name); err != nil {
		return nil, err
	}
	return l.watch.Get(l.name)
}

func holderOf(current *coordinationv1.Lease, now time.Time) (string, time.Time) {
	if current == nil || current.Spec.HolderIdentity == nil || current.Spec.RenewTime == nil {
		return "", time.Time{}
	}
	expiry := current.Spec.RenewTime.Add(leaseDuration)
	if !now.Before(expiry) {
		return "", time.Time{}
	}
	return *current.Spec.HolderIdentity, expiry
}

// Acquire takes the Lease unless another process holds it; Held tells which. It returns a conflict if it loses a race.
func (l *Lease) Acquire(ctx context.Context, owners []metav1.OwnerReference) error {
	// Release deletes the Lease, so usually there is none. Creating it straight away saves a LIST and a watch.
	if !l.triedCreate {
		l.triedCreate = true
		if l.take(ctx, owners, nil) == nil {
			return nil
		}
	}
	current, err := l.read(ctx)
	if err != nil {
		return err
	}
	if holder, _ := holderOf(current, l.session.Clock.Now()); holder != "" && holder != l.identity {
		return nil
	}
	if err := l.take(ctx, owners, current); err != nil {
		l.watch.Refresh(ctx)
		return fmt.Errorf("acquiring the Lease %s: %w", l.name, err)
	}
	return nil
}

// take creates the Lease, or replaces the current one, and starts renewing it.
func (l *Lease) take(ctx context.Context, owners []metav1.OwnerReference, current *coordinationv1.Lease) error {
	wanted := &coordinationv1.Lease{
		TypeMeta:   metav1.TypeMeta{APIVersion: coordinationv1.SchemeGroupVersion.String(), Kind: "Lease"},
		ObjectMeta: metav1.ObjectMeta{Name: l.name, OwnerReferences: owners},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &l.identity, LeaseDurationSeconds: new(int32(leaseDuration / time.Second))},
	}
	if current != nil {
		wanted.ResourceVersion = current.ResourceVersion
	}
	sentAt := time.Now()
	if err := l.write(ctx, wanted); err != nil {
		return err
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("acquired the Lease", "identity", l.identity)
	l.term, l.endTerm = context.WithCancelCause(ctx)
	l.renewerDone = make(chan struct{})
	go l.renew(l.term, l.endTerm, wanted, sentAt, l.renewerDone)
	return nil
}

// write creates or renews the Lease, and updates the resourceVersion of wanted.
func (l *Lease) write(ctx context.Context, wanted *coordinationv1.Lease) error {
	wanted.Spec.RenewTime = new(metav1.NewMicroTime(l.session.Clock.Now()))
	object, err := kube.Untyped(wanted)
	if err != nil {
		return err
	}
	var written *unstructured.Unstructured
	if wanted.ResourceVersion == "" {
		written, err = l.client.Create(ctx, object, metav1.CreateOptions{})
	} else {
		written, err = l.client.Update(ctx, object, metav1.UpdateOptions{})
	}
	if err != nil {
		return err
	}
	wanted.ResourceVersion = written.GetResourceVersion()
	l.watch.RecordWrite(written)
	return nil
}

// renew renews the Lease until the term ends. The deadline counts from when a renewal was sent, not from its response.
func (l *Lease) renew(
	term context.Context, end context.CancelCauseFunc, held *coordinationv1.Lease, sentAt time.Time, done chan<- struct{},
) {
	defer close(done)
	defer l.session.Notify()
	deadline := time.AfterFunc(renewDeadline-time.Since(sentAt), func() { end(ErrLost) })
	defer deadline.Stop()
	for {
		select {
		case <-term.Done():
			logr.FromContextOrDiscard(term).V(1).Info("stopped holding the Lease", "lost", errors.Is(context.Cause(term), ErrLost))
			return
		case <-time.After(RenewInterval):
		}
		sentAt = time.Now()
		err := l.write(term, held)
		switch {
		case err == nil:
			deadline.Reset(renewDeadline - time.Since(sentAt))
		case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
			end(ErrLost)
		}
	}
}

// Release deletes the Lease, so that the next process can start at once. If that fails, the Lease simply expires.
func (l *Lease) Release(ctx context.Context) {
	if l.term == nil {
		return
	}
	l.endTerm(context.Canceled)
	<-l.renewerDone
	l.term, l.triedCreate = nil, false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	// A renewal that was cancelled may still have succeeded, in which case the cached resourceVersion is out of date.
	if err := l.deleteIfHeld(ctx); apierrors.IsConflict(err) {
		l.watch.Refresh(ctx)
		_ = l.deleteIfHeld(ctx)
	}
}

func (l *Lease) deleteIfHeld(ctx context.Context) error {
	cached, _ := l.watch.Get(l.name)
	if cached == nil || cached.Spec.HolderIdentity == nil || *cached.Spec.HolderIdentity != l.identity {
		return ErrLost
	}
	if err := l.client.Delete(ctx, l.name, *metav1.NewRVDeletionPrecondition(cached.ResourceVersion)); err != nil {
		return err
	}
	l.watch.RecordDeletion(cached)
	return nil
}
