package controller

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

// longestNote is what the API server takes as the text of an Event.
const longestNote = 1024

// observer turns what engines do into logs, Events and metrics. No metric names an application: anybody who reaches the port can read them.
type observer struct {
	log      *slog.Logger
	events   record.EventRecorder
	releases *prometheus.CounterVec
	duration *prometheus.HistogramVec
	unsent   prometheus.Counter
	handles  *prometheus.CounterVec
}

func newObserver(log *slog.Logger, m manager.Manager) *observer {
	factory := promauto.With(metrics.Registry)
	o := &observer{
		log: log,
		// The newer recorder folds Events of one reason into the first, and so would show release 1 for ever.
		events:   m.GetEventRecorderFor(name), //nolint:staticcheck // See above.
		releases: factory.NewCounterVec(prometheus.CounterOpts{Name: "sluice_releases_total", Help: "Releases that have ended, by their last phase."}, []string{"outcome"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_release_duration_seconds", Help: "How long releases took, with their waits at gates.",
			Buckets: []float64{1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600},
		}, []string{"outcome"}),
		unsent:  factory.NewCounter(prometheus.CounterOpts{Name: "sluice_notification_failures_total", Help: "Notifications that could not be sent."}),
		handles: factory.NewCounterVec(prometheus.CounterOpts{Name: "sluice_handle_requests_total", Help: "Requests to handles, by the status of their answer."}, []string{"code"}),
	}
	// A series that begins at 1 shows no increase.
	for _, phase := range []v1alpha1.Phase{v1alpha1.PhaseComplete, v1alpha1.PhaseRolledBack, v1alpha1.PhaseFailed, v1alpha1.PhaseSuperseded} {
		o.releases.WithLabelValues(string(phase))
		o.duration.WithLabelValues(string(phase))
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "sluice_open_gates", Help: "Gates in the cluster that wait for a signal."}, func() (gates float64) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		open, _ := find(ctx, m.GetCache(), "", byOpen, anyApplication) // before the cache is filled, none is known
		for _, w := range open {
			gates += float64(len(w.Status.Steps))
		}
		return gates
	})
	return o
}

func (o *observer) Saved(app *v1alpha1.Application, work report.Release, notices []report.Notice) {
	for _, notice := range notices {
		kind := corev1.EventTypeNormal
		if notice.Event == v1alpha1.EventFailed {
			kind = corev1.EventTypeWarning
		}
		o.tell(app, kind, string(notice.Event), notice.Text(), "number", work.Number, "phase", work.Phase)
	}
	if work.Phase == v1alpha1.PhaseSuperseded {
		o.tell(app, corev1.EventTypeNormal, string(work.Phase), work.Title()+" was "+work.Message, "number", work.Number)
	}
	if !work.FinishedAt.IsZero() && !work.IsRun() {
		o.releases.WithLabelValues(string(work.Phase)).Inc()
		o.duration.WithLabelValues(string(work.Phase)).Observe(work.FinishedAt.Sub(work.StartedAt).Seconds())
	}
}

func (o *observer) Trouble(app *v1alpha1.Application, err error) {
	o.unsent.Inc()
	o.tell(app, corev1.EventTypeWarning, "NotificationFailed", err.Error())
}

func (o *observer) stalled(app *v1alpha1.Application, failure, refusal error) {
	o.tell(app, corev1.EventTypeWarning, v1alpha1.ConditionStalled, cmp.Or(failure, refusal).Error())
}

func (o *observer) tell(app *v1alpha1.Application, kind, reason, text string, attributes ...any) {
	level := map[string]slog.Level{corev1.EventTypeNormal: slog.LevelInfo, corev1.EventTypeWarning: slog.LevelWarn}[kind]
	o.log.Log(context.Background(), level, text, append([]any{"namespace", app.Namespace, "application", app.Name, "reason", reason}, attributes...)...)
	o.events.Event(app, kind, reason, strings.ToValidUTF8(text[:min(len(text), longestNote)], ""))
}
