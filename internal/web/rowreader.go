package web

import (
	"context"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/lease"
	"sluice.dev/sluice/internal/status"
	"sluice.dev/sluice/internal/store"
)

// rowReader reads the rows of the list, for one namespace or, if namespace is empty, for all.
type rowReader struct {
	connection *kube.Connection
	user       authenticationv1.UserInfo
	namespace  string
	lister     *status.Lister
	pipelines  *status.PipelineLister
	signals    *kube.Watch[*v1alpha1.Signal]
	holders    lease.Holders
	// allowed caches the access reviews that were made since reviewedAt.
	allowed    map[permission]bool
	reviewedAt time.Time
}

type permission struct{ namespace, verb, resource string }

func newRowReader(ctx context.Context, session *kube.Session, user authenticationv1.UserInfo, namespace string) *rowReader {
	return &rowReader{
		connection: session.Connection, user: user, namespace: namespace,
		lister: status.NewLister(session, namespace), signals: store.WatchAllSignals(session, namespace),
		pipelines: status.NewPipelineLister(session, namespace),
		// Leases are renewed all the time. In a session of their own, that does not render the page again.
		holders: lease.NewHolders(kube.NewSession(ctx, session.Connection), namespace),
	}
}

func (l *rowReader) read(ctx context.Context, targetsOf targetReader) ([]row, error) {
	apps, err := l.lister.List(ctx)
	if err != nil {
		return nil, err
	}
	if time.Since(l.reviewedAt) > permissionsTTL {
		l.allowed, l.reviewedAt = map[permission]bool{}, time.Now()
	}
	c := rowContext{user: l.user, now: l.connection.Clock.Now()}
	if l.signals.Load(ctx) == nil {
		c.signals, _ = l.signals.List() // A user who cannot read Signals is assumed to have created none.
	}
	rows := make([]row, len(apps))
	for i, app := range apps {
		key := types.NamespacedName{Namespace: app.Summary.Namespace, Name: app.Summary.Application}
		c.may = func(verb, resource string) bool { return l.may(ctx, permission{key.Namespace, verb, resource}) }
		c.isDriven = func() (bool, error) { return l.holders.IsHeld(ctx, key) }
		rows[i] = rowOf(app, c)
		rows[i].Drift = l.lister.Drift(ctx, app)
	}
	pipelines, err := l.readPipelines(ctx, c, targetsOf)
	return append(rows, pipelines...), err
}

func (l *rowReader) may(ctx context.Context, p permission) bool {
	if _, known := l.allowed[p]; !known {
		l.allowed[p] = denialOf(ctx, l.connection, p.namespace, p.verb, v1alpha1.GroupVersion.Group, p.resource) == ""
	}
	return l.allowed[p]
}
