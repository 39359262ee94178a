package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/store"
)

// A holder stops acting well before another may take over, so that two clocks
// that each are within kube.Clock's tolerance never make two drivers.
const (
	leaseDuration = 10 * time.Second
	renewInterval = 1500 * time.Millisecond
	renewDeadline = 6 * time.Second
)

var errLeaseLost = errors.New("the Lease was lost")

// lease makes one process at a time the driver of an application. It is not
// client-go's leader election, which cannot tell a Lease that ran out long ago
// from a fresh one, and would make every resume wait.
type lease struct {
	session  *kube.Session
	client   dynamic.ResourceInterface
	watch    *kube.Watch[*coordinationv1.Lease]
	name     string
	identity string
	// tried says that acquire has been called.
	tried bool

	// term ends when the Lease is lost or freed; it is nil before the first.
	term context.Context
	end  context.CancelCauseFunc
	// renewed is closed once the last renewal of a term has returned.
	renewed chan struct{}
}

func newLease(session *kube.Session, app types.NamespacedName) *lease {
	host, _ := os.Hostname()
	q := kube.Query{Resource: coordinationv1.SchemeGroupVersion.WithResource("leases"), Namespace: app.Namespace}
	name := "sluice." + app.Name
	q.Fields = "metadata.name=" + name
	return &lease{
		session: session, name: name, identity: fmt.Sprintf("%s/%d/%s", host, os.Getpid(), strings.ToLower(rand.Text()[:6])),
		client: session.Dynamic.Resource(q.Resource).Namespace(q.Namespace), watch: kube.NewWatch(session, q, kube.Typed[coordinationv1.Lease]),
	}
}

func (l *lease) held() bool { return l.term != nil && l.term.Err() == nil }

// holder returns who holds the Lease, or "", and until when.
func (l *lease) holder(ctx context.Context) (string, time.Time, error) {
	current, err := l.read(ctx)
	who, until := l.holderOf(current)
	return who, until, err
}

func (l *lease) read(ctx context.Context) (*coordinationv1.Lease, error) {
	if err := l.watch.Load(ctx, l.name); err != nil {
		return nil, err
	}
	return l.watch.Get(l.name)
}

func (l *lease) holderOf(current *coordinationv1.Lease) (string, time.Time) {
	if current == nil || current.Spec.HolderIdentity == nil || current.Spec.RenewTime == nil {
		return "", time.Time{}
	}
	until := current.Spec.RenewTime.Add(leaseDuration)
	if !l.session.Clock.Now().Before(until) {
		return "", time.Time{}
	}
	return *current.Spec.HolderIdentity, until
}

// acquire takes the Lease unless another process holds it. It loses a race with a conflict.
func (l *lease) acquire(ctx context.Context, app *v1alpha1.Application) error {
	// A Lease is deleted when it is freed, so there is seldom one to watch.
	if !l.tried {
		l.tried = true
		if l.take(ctx, app, nil) == nil {
			return nil
		}
	}
	current, err := l.read(ctx)
	if who, _ := l.holderOf(current); err != nil || (who != "" && who != l.identity) {
		return err
	}
	if err := l.take(ctx, app, current); err != nil {
		l.watch.Refresh(ctx)
		return fmt.Errorf("taking the Lease %s: %w", l.name, err)
	}
	return nil
}

// take begins a term, in place of the current Lease if there is one.
func (l *lease) take(ctx context.Context, app *v1alpha1.Application, current *coordinationv1.Lease) error {
	wanted := &coordinationv1.Lease{
		TypeMeta:   metav1.TypeMeta{APIVersion: coordinationv1.SchemeGroupVersion.String(), Kind: "Lease"},
		ObjectMeta: metav1.ObjectMeta{Name: l.name, OwnerReferences: store.OwnedBy(app)},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &l.identity, LeaseDurationSeconds: new(int32(leaseDuration / time.Second))},
	}
	if current != nil {
		wanted.ResourceVersion = current.ResourceVersion
	}
	began := time.Now()
	if err := l.write(ctx, wanted); err != nil {
		return err
	}
	l.term, l.end = context.WithCancelCause(ctx)
	l.renewed = make(chan struct{})
	go l.renew(l.term, l.end, wanted, began, l.renewed)
	return nil
}

func (l *lease) write(ctx context.Context, wanted *coordinationv1.Lease) error {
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
	if err == nil {
		wanted.ResourceVersion = written.GetResourceVersion()
		l.watch.Wrote(written)
	}
	return err
}

func (l *lease) renew(term context.Context, end context.CancelCauseFunc, held *coordinationv1.Lease, began time.Time, done chan<- struct{}) {
	defer close(done)
	defer l.session.Notify()
	expiry := time.AfterFunc(renewDeadline-time.Since(began), func() { end(errLeaseLost) })
	defer expiry.Stop()
	for {
		select {
		case <-term.Done():
			return
		case <-time.After(renewInterval):
		}
		began = time.Now()
		switch err := l.write(term, held); {
		case err == nil:
			expiry.Reset(renewDeadline - time.Since(began))
		case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
			end(errLeaseLost)
		}
	}
}

// free lets the next driver begin at once. If it fails, the Lease runs out.
func (l *lease) free(ctx context.Context) {
	if l.term == nil {
		return
	}
	l.end(context.Canceled)
	<-l.renewed
	l.term = nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	own, _ := l.watch.Get(l.name)
	err := l.removeIfOurs(ctx, own)
	// A renewal that was cut short may have landed.
	if apierrors.IsConflict(err) {
		l.watch.Refresh(ctx)
		own, _ = l.watch.Get(l.name)
		err = l.removeIfOurs(ctx, own)
	}
	if err == nil && own != nil {
		l.watch.Forget(own)
	}
}

func (l *lease) removeIfOurs(ctx context.Context, seen *coordinationv1.Lease) error {
	if seen == nil || seen.Spec.HolderIdentity == nil || *seen.Spec.HolderIdentity != l.identity {
		return errLeaseLost
	}
	return l.client.Delete(ctx, l.name, *metav1.NewRVDeletionPrecondition(seen.ResourceVersion))
}
