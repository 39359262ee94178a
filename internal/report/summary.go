package report

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"sluice.dev/sluice/api/v1alpha1"
)

// Summary is one row of a list of applications.
type Summary struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	Current     int32  `json:"current"`
	// PipelineTarget is set if a pipeline releases the application. It is the name of the target there.
	PipelineTarget string `json:"pipelineTarget,omitempty"`
	// Contents, Pending, Ready and Health are as in Application.
	Contents
	Pending   *Pending         `json:"pending,omitempty"`
	Ready     bool             `json:"ready"`
	Health    Health           `json:"health"`
	Release   SummaryRelease   `json:"release"`
	Traffic   []v1alpha1.Split `json:"traffic,omitempty"`
	CreatedAt time.Time        `json:"createdAt"`
}

// SummaryRelease describes the newest release in a Summary.
type SummaryRelease struct {
	Number   int32          `json:"number"`
	Phase    v1alpha1.Phase `json:"phase"`
	Message  string         `json:"message"`
	Revision string         `json:"revision,omitempty"`
}

// Summarize returns the part of a summary that an Application's status holds, which is all but the revisions, Contents, Ready and Health.
func Summarize(app *v1alpha1.Application) Summary {
	status := app.Status
	s := Summary{
		Application: app.Name, Namespace: app.Namespace, CreatedAt: app.CreationTimestamp.UTC(),
		Current: status.Current, Traffic: status.Traffic, Release: SummaryRelease{Number: status.Release, Phase: status.Phase},
		Pending: PendingOf(app), PipelineTarget: app.Annotations[v1alpha1.PipelineAnnotation],
	}
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
		s.Release.Message = ready.Message
	}
	return s
}

// Message returns what matters most about the application: why it is not healthy, or else the state of its newest release.
func (s Summary) Message() string {
	switch {
	case s.Health.State == Degraded:
		return s.Health.Message
	case s.Pending != nil && s.Pending.SkipSteps != nil:
		return "a hotfix is pending: " + s.Release.Message
	case s.Pending != nil:
		return "a release is pending: " + s.Release.Message
	case s.Release.Phase == v1alpha1.PhaseComplete && s.Health.State != Healthy:
		return s.Health.Message
	}
	return cmp.Or(s.Release.Message, s.Health.Message)
}
