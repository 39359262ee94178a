package history_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
)

// restored returns annotated records as a backup tool restores them: with a new Application UID and no status.
func restored(r history.Records) history.Records {
	r.Application.UID, r.Application.Status.Seen = "before", "seen"
	for _, release := range r.Releases {
		release.Annotations = r.BackupAnnotations(history.OfRelease(release))
		release.UID, release.Status = types.UID(release.Spec.Input), v1alpha1.ReleaseStatus{}
	}
	r.Application.UID, r.Application.Status = "after", v1alpha1.ApplicationStatus{}
	return r.WithRecoveredStatus()
}

func TestARestoreKeepsWhatLaterDecisionsNeed(t *testing.T) {
	splits := []v1alpha1.Split{{Service: "web", Versions: []v1alpha1.Share{{Release: 2, Weight: 100}}}}
	r := recordsOf(complete("a"), withFailedPrune(complete("b")))
	r.Releases[1].Status.Traffic = splits

	r = restored(r)
	if got := describe(history.Decide(r, "b")); got != "Unchanged" {
		t.Errorf("the intent is %q", got)
	}
	if previous := r.Releases.Previous(); previous == nil || previous.Spec.Number != 1 {
		t.Errorf("a rollback goes to %v, want release 1", previous)
	}
	if diff := cmp.Diff([]v1alpha1.Digest{"a", "b"}, r.Inventory()); diff != "" {
		t.Errorf("the inventory (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(splits, r.Traffic()); diff != "" {
		t.Errorf("the traffic (-want +got):\n%s", diff)
	}
}

func TestARestoreKeepsTimesAndApprovals(t *testing.T) {
	created := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	approvals := []v1alpha1.SignalRecord{{By: "ana", Reason: "checked"}}
	r := recordsOf(complete("a"))
	r.Releases[0].CreationTimestamp = metav1.NewTime(created)
	r.Releases[0].Status.Steps = []v1alpha1.StepStatus{{Name: "apply"}, {Name: "qa", Signals: approvals}}

	release := restored(r).Releases[0]
	release.CreationTimestamp = metav1.NewTime(created.Add(time.Hour))
	if got := history.CreatedAt(release.ObjectMeta); !got.Equal(created) {
		t.Errorf("it was created at %s", got)
	}
	if diff := cmp.Diff([]v1alpha1.StepStatus{{Name: "qa", Signals: approvals}}, release.Status.Steps); diff != "" {
		t.Errorf("the steps (-want +got):\n%s", diff)
	}
}

func TestARestoredReleaseWithoutAnOutcomeIsNotInProgress(t *testing.T) {
	r := restored(recordsOf(complete("a"), release("b", v1alpha1.PhaseWaiting)))
	if r.Releases.InProgress() != nil || history.OutcomeUnknown(r.Releases[0]) || !history.OutcomeUnknown(r.Releases[1]) {
		t.Errorf("got the statuses %+v and %+v", r.Releases[0].Status, r.Releases[1].Status)
	}
}

func TestANewReleaseIsNotTakenForARestoredOne(t *testing.T) {
	r := recordsOf(complete("a"), release("b", ""))
	r.Releases[1].Annotations = map[string]string{v1alpha1.OriginAnnotation: history.Origin(r.Application)}
	if r = r.WithRecoveredStatus(); len(r.Recovered) > 0 || r.Releases.InProgress() != r.Releases[1] {
		t.Errorf("the new release got the status %+v", r.Releases[1].Status)
	}
}
