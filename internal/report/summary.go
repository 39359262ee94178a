package report

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

// Summary is an application as its own status records it, with no look at its objects.
type Summary struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	Current     int32  `json:"current"`
	// Ready says that the newest release has completed.
	Ready     bool             `json:"ready"`
	Release   SummaryRelease   `json:"release"`
	Traffic   []v1alpha1.Split `json:"traffic,omitempty"`
	CreatedAt time.Time        `json:"createdAt"`
}

// SummaryRelease is the part of a Release that a Summary has.
type SummaryRelease struct {
	Number  int32          `json:"number"`
	Phase   v1alpha1.Phase `json:"phase"`
	Message string         `json:"message"`
}

// Summarize returns the summary of an Application.
func Summarize(app *v1alpha1.Application) Summary {
	s := Summary{
		Application: app.Name, Namespace: app.Namespace, Current: app.Status.Current, CreatedAt: app.CreationTimestamp.UTC(), Traffic: app.Status.Traffic,
		Release: SummaryRelease{Number: app.Status.Release, Phase: app.Status.Phase},
	}
	if ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		s.Release.Message, s.Ready = ready.Message, ready.Status == metav1.ConditionTrue
	}
	return s
}
