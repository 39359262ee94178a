package controller

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/monitor"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// maxEventMessage is the longest message that the API server accepts in an Event.
const maxEventMessage = 1024

// observer turns what engines do into logs, Events and metrics.
// No metric has an application's name as a label, because the metrics need no authentication.
type observer struct {
	log                 *slog.Logger
	events              record.EventRecorder
	releases            *prometheus.CounterVec
	pipelineReleases    *prometheus.CounterVec
	duration            *prometheus.HistogramVec
	failedNotifications prometheus.Counter
	repairs             prometheus.Counter
	handleRequests      *prometheus.CounterVec
}

func newObserver(log *slog.Logger, m manager.Manager, work *workIndex) *observer {
	factory := promauto.With(metrics.Registry)
	o := &observer{
		log: log,
		// The recorder for events.k8s.io merges Events with the same reason into the first, so it would show release 1 forever.
		events: m.GetEventRecorderFor(name), //nolint:staticcheck // See above.
		releases: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_releases_total", Help: "Releases that have ended, by their final phase.",
		}, []string{"outcome"}),
		pipelineReleases: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_pipeline_releases_total", Help: "PipelineReleases that have ended, by their final phase.",
		}, []string{"outcome"}),
		duration: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_release_duration_seconds", Help: "How long releases took, including the time spent waiting at gates.",
			Buckets: []float64{1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600},
		}, []string{"outcome"}),
		failedNotifications: factory.NewCounter(prometheus.CounterOpts{
			Name: "sluice_notification_failures_total", Help: "Notifications that could not be sent.",
		}),
		repairs: factory.NewCounter(prometheus.CounterOpts{
			Name: "sluice_repairs_total", Help: "Repairs that the controller has requested because spec.drift.mode is Repair.",
		}),
		handleRequests: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_handle_requests_total", Help: "Requests to the callback URLs of gates, by HTTP status code.",
		}, []string{"code"}),
	}
	// Each series starts at 0, because increase() misses the first release if a series appears with the value 1.
	for _, phase := range []v1alpha1.Phase{v1alpha1.PhaseComplete, v1alpha1.PhaseRolledBack, v1alpha1.PhaseFailed, v1alpha1.PhaseSuperseded} {
		o.releases.WithLabelValues(string(phase))
		o.pipelineReleases.WithLabelValues(string(phase))
		o.duration.WithLabelValues(string(phase))
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "sluice_open_gates", Help: "Gates in the cluster that are waiting for approval.",
	}, func() (gates float64) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		inProgress, _ := work.find(ctx, "", inProgressIndex, allApplications) // until the cache has synced, the count is 0
		for _, w := range inProgress {
			gates += float64(len(slicesx.Filter(w.Status.Steps, plan.AwaitsApproval)))
		}
		return gates
	})
	return o
}

// StatusSaved implements engine.Observer.
func (o *observer) StatusSaved(app *v1alpha1.Application, work report.Release, notices []report.Notification) {
	for _, notice := range notices {
		kind := corev1.EventTypeNormal
		if notice.Event == v1alpha1.EventFailed {
			kind = corev1.EventTypeWarning
		}
		o.record(app, kind, string(notice.Event), notice.Text(), "number", work.Number, "phase", work.Phase)
	}
	if work.Phase == v1alpha1.PhaseSuperseded {
		o.record(app, corev1.EventTypeNormal, string(work.Phase), work.Title()+" was "+work.Message, "number", work.Number)
	}
	o.count(app, work)
}

// count adds a release that has just ended to the metrics.
func (o *observer) count(app *v1alpha1.Application, work report.Release) {
	if work.FinishedAt.IsZero() || work.IsRun() {
		return
	}
	if app.Kind == v1alpha1.PipelineKind {
		o.pipelineReleases.WithLabelValues(string(work.Phase)).Inc()
		return
	}
	o.releases.WithLabelValues(string(work.Phase)).Inc()
	o.duration.WithLabelValues(string(work.Phase)).Observe(work.FinishedAt.Sub(work.StartedAt).Seconds())
}

// NotificationFailed implements engine.Observer.
func (o *observer) NotificationFailed(app *v1alpha1.Application, err error) {
	o.failedNotifications.Inc()
	o.record(app, corev1.EventTypeWarning, "NotificationFailed", err.Error())
}

// conditionsChanged records an Event for each change in an application's health or drift, unless all has been well from the start.
func (o *observer) conditionsChanged(app *v1alpha1.Application, before []metav1.Condition) {
	for _, c := range app.Status.Conditions {
		old := cmp.Or(meta.FindStatusCondition(before, c.Type), &metav1.Condition{})
		healthy, drifted := c.Type == v1alpha1.ConditionHealthy, c.Type == v1alpha1.ConditionDrifted
		if c.Reason == old.Reason {
			continue
		}
		switch {
		case healthy && c.Reason == history.ReasonDegraded,
			drifted && (c.Status == metav1.ConditionTrue || c.Reason == monitor.ReasonInvalidPolicy):
			o.record(app, corev1.EventTypeWarning, c.Reason, c.Message)
		case healthy && c.Status == metav1.ConditionUnknown:
			o.record(app, corev1.EventTypeWarning, "HealthUnknown", c.Message)
		case healthy && old.Reason == history.ReasonDegraded:
			o.record(app, corev1.EventTypeNormal, string(v1alpha1.EventRecovered), "the application is no longer degraded")
		}
	}
}

func (o *observer) repairRequested(app *v1alpha1.Application) {
	o.repairs.Inc()
	drifted := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionDrifted)
	o.record(app, corev1.EventTypeNormal, "Repairing", "undoing this drift, because spec.drift.mode is Repair: "+drifted.Message)
}

func (o *observer) stalled(app *v1alpha1.Application, err error) {
	o.record(app, corev1.EventTypeWarning, v1alpha1.ConditionStalled, err.Error())
}

// record writes a log line and an Event. attributes are slog key-value pairs.
func (o *observer) record(app *v1alpha1.Application, kind, reason, text string, attributes ...any) {
	level := slog.LevelInfo
	if kind == corev1.EventTypeWarning {
		level = slog.LevelWarn
	}
	o.logFor(app).With("reason", reason).Log(context.Background(), level, text, attributes...)
	o.events.Event(app, kind, reason, stringsx.Truncate(text, maxEventMessage))
}

func (o *observer) logFor(app *v1alpha1.Application) *slog.Logger {
	if app.Kind == v1alpha1.PipelineKind {
		return o.log.With("namespace", app.Namespace, "application", engine.PipelinePrefix+app.Name)
	}
	return o.log.With("namespace", app.Namespace, "application", app.Name)
}

// targetObserver is the engine.Observer of the targets that a pipeline drives. It records no Event on a target's Application: that may
// be in another cluster, and the controller would write the Event in this one, in a namespace that the tenant has chosen.
type targetObserver struct {
	observer *observer
	pipeline *v1alpha1.Application
}

// StatusSaved implements engine.Observer.
func (t targetObserver) StatusSaved(app *v1alpha1.Application, work report.Release, notices []report.Notification) {
	for _, notice := range notices {
		t.observer.logFor(t.pipeline).Info(notice.Text(), "target", app.Annotations[v1alpha1.PipelineAnnotation], "reason", notice.Event)
	}
	t.observer.count(app, work)
}

// NotificationFailed implements engine.Observer.
func (t targetObserver) NotificationFailed(app *v1alpha1.Application, err error) {
	t.observer.NotificationFailed(t.pipeline, fmt.Errorf("in the target %s: %w", app.Annotations[v1alpha1.PipelineAnnotation], err))
}
