package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/report"
)

// deliveryTimeout limits one notification, including its wait for earlier ones to the same webhook.
const deliveryTimeout = 2 * time.Minute

// Observer lets the controller turn what an engine does into Events, logs and metrics.
type Observer interface {
	// StatusSaved is called each time the status of a Release or Run is saved, with the events that the change causes.
	StatusSaved(app *v1alpha1.Application, work report.Release, notices []report.Notification)
	// NotificationFailed is called, from another goroutine, for each notification that could not be sent.
	NotificationFailed(app *v1alpha1.Application, err error)
}

// Notifier posts to the webhooks in spec.notify. It does so in the background, so a slow webhook never delays a release.
type Notifier struct {
	session *kube.Session
	options Options
	// lastDelivery holds, for each index into spec.notify, a channel that is closed when its newest delivery has ended.
	lastDelivery map[int]chan struct{}
	// flushed is called at the end of Flush. An engine then records what has been sent.
	flushed func(context.Context)

	mu       sync.Mutex
	failures []error
}

// NewNotifier returns a Notifier that reads the webhooks' Secrets through the session. It uses the options Guard and Observer.
func NewNotifier(session *kube.Session, options Options) *Notifier {
	return &Notifier{session: session, options: options, lastDelivery: map[int]chan struct{}{}, flushed: func(context.Context) {}}
}

// Send posts a notice to the application's webhooks that want its event, and is not safe for concurrent use. Once every delivery
// has succeeded or has been given up, it closes the channel and wakes the session's reader.
func (n *Notifier) Send(ctx context.Context, app *v1alpha1.Application, notice report.Notification) <-chan struct{} {
	var deliveries []<-chan struct{}
	for i, webhook := range app.Spec.Notify {
		if history.Wants(webhook, notice.Event) {
			deliveries = append(deliveries, n.deliver(ctx, app, i, notice))
		}
	}
	sent := make(chan struct{})
	go func() {
		for _, done := range deliveries {
			<-done
		}
		close(sent)
		n.session.Notify()
	}()
	return sent
}

// deliver posts a notice once the previous one for the same webhook has been sent, so that they arrive in order.
func (n *Notifier) deliver(ctx context.Context, app *v1alpha1.Application, index int, notice report.Notification) <-chan struct{} {
	previous, done := n.lastDelivery[index], make(chan struct{})
	n.lastDelivery[index] = done
	go func() {
		defer close(done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), deliveryTimeout)
		defer cancel()
		if previous != nil {
			<-previous
		}
		webhook := app.Spec.Notify[index]
		contentType, body := notice.Encode(webhook.Format)
		if err := call.New(n.session, n.options.Guard).Post(ctx, webhook, app.Namespace, contentType, body); err != nil {
			n.failed(app, fmt.Errorf("could not send the %s event of %s to spec.notify[%d]: %w", notice.Event, notice.Subject(), index, err))
		}
	}()
	return done
}

func (n *Notifier) failed(app *v1alpha1.Application, err error) {
	if n.options.Observer != nil {
		n.options.Observer.NotificationFailed(app, err)
		return
	}
	n.Failed(err)
}

// Failed records a notification that could not be sent, for Flush to return.
func (n *Notifier) Failed(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failures = append(n.failures, err)
}

// Flush waits until all notifications have been sent or the context ends. It returns the failures that no Observer was told of.
func (n *Notifier) Flush(ctx context.Context) []error {
	var timedOut []error
	for _, done := range n.lastDelivery {
		select {
		case <-done:
		case <-ctx.Done():
			timedOut = []error{errors.New("a webhook in spec.notify has not responded, and may have missed notifications")}
		}
	}
	n.flushed(ctx)
	n.mu.Lock()
	defer n.mu.Unlock()
	return append(timedOut, n.failures...)
}
