package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/store"
)

const (
	// handoverWait is how long a driver that is done keeps the Lease for its last notifications, so that the next driver does not repeat them.
	handoverWait = 2 * time.Second
	// flushedWait covers the moment between the end of a notification's last delivery, for which Flush waits, and its own end.
	flushedWait = 100 * time.Millisecond
	// lastRecordTimeout limits the write that records the last notifications.
	lastRecordTimeout = 2 * time.Second
)

// outbox sends the notifications of Releases at least once. It records each in the Release's history.NotificationLog after
// it has been sent, and sends what an earlier driver has left unrecorded. It is not safe for concurrent use.
type outbox struct {
	store    *store.Store
	notifier *Notifier
	// annotated is told of each write, which changes the Release's resourceVersion.
	annotated func(before, after *history.Work)
	// unrecorded holds the deliveries that this process has started and not yet recorded. The channel is closed when one has ended.
	unrecorded map[delivery]<-chan struct{}
	// mayNotRecord is set if the user lacks the permission to patch Releases.
	mayNotRecord bool
}

type delivery struct {
	release types.UID
	key     string
}

// statusSaved sends the notifications for a change of status. Runs are reported only to the Observer.
func (o *outbox) statusSaved(ctx context.Context, app *v1alpha1.Application, before v1alpha1.ReleaseStatus, saved *history.Work) {
	notices := slicesx.Map(history.Events(before, saved.Status), func(event v1alpha1.Event) report.Notification {
		return o.notice(app, saved, history.OccurrenceOf(event, saved.Status))
	})
	if observer := o.notifier.options.Observer; observer != nil {
		observer.StatusSaved(app, report.OfWork(saved, saved.Status).WithoutDetails(), notices)
	}
	if saved.Release == nil {
		return
	}
	logged := history.NotificationLogOf(saved).Events
	for _, notice := range notices {
		if o.mayNotRecord || !slices.Contains(logged, notice.Event) {
			o.notifier.Send(ctx, app, notice)
		}
	}
	o.send(ctx, app, saved)
}

func (o *outbox) notice(app *v1alpha1.Application, w *history.Work, occurrence history.Occurrence) report.Notification {
	return report.Notification{
		Event: occurrence.Event, Application: app.Name, Namespace: app.Namespace, Release: report.OfWork(w, w.Status).WithoutDetails(),
		Pipeline: o.notifier.options.Pipeline != nil, ID: string(w.UID) + "/" + occurrence.Key, Time: o.notifier.session.Clock.Now(),
	}
}

// unsent returns the notifications that a Release owes, and that this process has not started to send.
func (o *outbox) unsent(w *history.Work) []history.Occurrence {
	return slicesx.Filter(history.OwedNotifications(w), func(owed history.Occurrence) bool {
		return !o.mayNotRecord && o.unrecorded[delivery{w.UID, owed.Key}] == nil
	})
}

func (o *outbox) send(ctx context.Context, app *v1alpha1.Application, w *history.Work) {
	for _, owed := range o.unsent(w) {
		o.unrecorded[delivery{w.UID, owed.Key}] = o.notifier.Send(ctx, app, o.notice(app, w, owed))
	}
}

// busy reports whether a notification has yet to be sent or recorded.
func (o *outbox) busy(r history.Records) bool {
	return len(o.unrecorded) > 0 || slices.ContainsFunc(r.Work(), func(w *history.Work) bool { return len(o.unsent(w)) > 0 })
}

// reconcile records the deliveries that have ended, and starts those that an earlier driver has left.
func (o *outbox) reconcile(ctx context.Context, r history.Records) error {
	for _, w := range r.Work() {
		if len(o.unsent(w)) == 0 {
			continue
		}
		// This patch changes nothing. Its response has the newest log, and a user who could not record what is sent now
		// would send it again with every command.
		current, err := o.annotate(ctx, w, map[string]string{})
		if err != nil {
			return err
		}
		if current != nil {
			o.send(ctx, r.Application, current)
		}
	}
	return o.record(ctx)
}

// record adds the deliveries that have ended to the logs of their Releases.
func (o *outbox) record(ctx context.Context) error {
	ended := map[types.UID][]string{}
	for d, done := range o.unrecorded {
		select {
		case <-done:
			ended[d.release] = append(ended[d.release], d.key)
		default:
		}
	}
	for uid, keys := range ended {
		r, err := o.store.Read(ctx)
		if err != nil {
			return err
		}
		if w := r.WorkByUID(uid); w != nil && !o.mayNotRecord {
			log := history.NotificationLogOf(w)
			log.Sent = slices.Compact(slices.Sorted(slices.Values(append(log.Sent, keys...))))
			if _, err := o.annotate(ctx, w, map[string]string{history.NotificationsAnnotation: log.Encode()}); err != nil {
				return err
			}
		}
		maps.DeleteFunc(o.unrecorded, func(d delivery, _ <-chan struct{}) bool { return d.release == uid && slices.Contains(keys, d.key) })
	}
	return nil
}

// annotate returns nil if the Release has been deleted, or may not be patched.
func (o *outbox) annotate(ctx context.Context, w *history.Work, annotations map[string]string) (*history.Work, error) {
	annotated, err := o.store.Annotate(ctx, w, annotations)
	switch {
	case apierrors.IsForbidden(err):
		logr.FromContextOrDiscard(ctx).V(1).Info("cannot record notifications", "error", err.Error())
		o.mayNotRecord = true
		return nil, nil
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	}
	o.annotated(w, annotated)
	return annotated, nil
}

// finish gives the deliveries in progress a moment to end, and records those that have. It works after the context has ended.
func (o *outbox) finish(ctx context.Context, wait time.Duration) {
	deadline := time.Now().Add(wait)
	ctx = context.WithoutCancel(ctx)
	for _, done := range o.unrecorded {
		sleep(ctx, time.Until(deadline), done)
	}
	ctx, cancel := context.WithTimeout(ctx, lastRecordTimeout)
	defer cancel()
	if err := o.record(ctx); err != nil {
		logr.FromContextOrDiscard(ctx).V(1).Info("could not record notifications, so the next driver repeats them", "error", err.Error())
	}
}
