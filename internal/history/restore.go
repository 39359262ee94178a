package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// Backup tools such as Velero restore objects without their status by default. A Release without a status looks like
// one that has not started, so it would run again, with its migrations. Two annotations prevent that, because metadata
// survives a restore:
//
//   - The origin annotation names the Application that the record was created for. A restored Application has a new UID.
//   - The outcome annotation is added when the record ends. It holds the parts of the status that later decisions need.
//
// For example, release 1 completed and release 2 was waiting at a gate when the backup was taken. After the restore,
// release 1 gets its status from its outcome annotation. Release 2 has none and its origin differs, so it counts as failed.

// outcome is the value of the outcome annotation, as JSON.
type outcome struct {
	v1alpha1.ReleaseStatus
	// CreatedAt is the record's creationTimestamp, which a restore replaces.
	CreatedAt metav1.Time `json:"createdAt,omitzero"`
	// Unknown is set if the record was restored without a status, and it is not known how far it got.
	Unknown bool `json:"unknown,omitempty"`
}

const (
	unknownOutcomeMessage = "it was restored from a backup without its status, so it is not known how far it got; " +
		"to run it again with its hooks, use `sluice deploy --retry` or set the annotation " + v1alpha1.RetryAnnotation
	// These keep the outcome far below the limit on the size of annotations.
	maxOutcomeMessage = 1000
	maxOutcomeSignals = 100
	maxOutcomeReason  = 300
)

// Origin returns the value of the origin annotation for an Application's new records: NAMESPACE/UID.
func Origin(app *v1alpha1.Application) string { return app.Namespace + "/" + string(app.UID) }

// WithRecoveredStatus returns the records with a status for each restored Release or Run that has none, and lists those in Recovered.
func (r Records) WithRecoveredStatus() Records {
	if r.Application == nil {
		return r
	}
	r.Releases, r.Runs = slices.Clone(r.Releases), slices.Clone(r.Runs)
	for i, release := range r.Releases {
		if r.needsRecovery(release.ObjectMeta, release.Status) {
			r.Releases[i] = release.DeepCopy()
			r.Releases[i].Status = recoverStatus(&r.Releases[i].ObjectMeta)
			r.Recovered = append(r.Recovered, release.UID)
		}
	}
	for i, run := range r.Runs {
		if r.needsRecovery(run.ObjectMeta, run.Status) {
			r.Runs[i] = run.DeepCopy()
			r.Runs[i].Status = recoverStatus(&r.Runs[i].ObjectMeta)
			r.Recovered = append(r.Recovered, run.UID)
		}
	}
	return r
}

func (r Records) needsRecovery(meta metav1.ObjectMeta, status v1alpha1.ReleaseStatus) bool {
	if status.Phase != "" {
		return false
	}
	if origin := meta.Annotations[v1alpha1.OriginAnnotation]; origin != "" {
		return origin != Origin(r.Application) || meta.Annotations[v1alpha1.OutcomeAnnotation] != ""
	}
	// The first version of Sluice set no origin. Its CLI gave each record an ownerReference, which a restore removes.
	return r.Application.Spec.ServiceAccountName == "" && len(meta.OwnerReferences) == 0
}

// recoverStatus returns the status that a record's outcome annotation holds.
// If there is none, it returns a failure, and sets the annotation to say that the outcome is unknown.
func recoverStatus(meta *metav1.ObjectMeta) v1alpha1.ReleaseStatus {
	o := outcomeOf(*meta)
	if !o.Phase.Ended() {
		o = outcome{Unknown: true}
		o.Phase, o.Message = v1alpha1.PhaseFailed, unknownOutcomeMessage
		o.FinishedAt = new(meta.CreationTimestamp)
		metav1.SetMetaDataAnnotation(meta, v1alpha1.OutcomeAnnotation, o.encode())
	}
	return o.ReleaseStatus
}

func outcomeOf(meta metav1.ObjectMeta) (o outcome) {
	if json.Unmarshal([]byte(meta.Annotations[v1alpha1.OutcomeAnnotation]), &o) != nil {
		return outcome{}
	}
	return o
}

func (o outcome) encode() string {
	data, _ := json.Marshal(o) // an API type always encodes
	return string(data)
}

// OutcomeUnknown reports whether a release was restored without a status before it had ended.
func OutcomeUnknown(release *v1alpha1.Release) bool { return outcomeOf(release.ObjectMeta).Unknown }

// HasBackupAnnotations reports whether a Release or Run has all the annotations that it needs to survive a restore.
func HasBackupAnnotations(w *Work) bool {
	return w.Annotations[v1alpha1.OriginAnnotation] != "" && (!w.Status.Phase.Ended() || w.Annotations[v1alpha1.OutcomeAnnotation] != "")
}

// BackupAnnotations returns the origin and outcome annotations that a Release or Run should have. Only a driver may call it.
func (r Records) BackupAnnotations(w *Work) map[string]string {
	origin, result := w.Annotations[v1alpha1.OriginAnnotation], w.Annotations[v1alpha1.OutcomeAnnotation]
	if origin == "" {
		origin = Origin(r.Application)
		// The first version's controller set neither an origin nor an ownerReference. If nothing at all has a status, and
		// that controller is not running, then this is a restore. An origin that matches no Application says so.
		hasStatus := func(w *Work) bool { return w.Status.Phase != "" && !slices.Contains(r.Recovered, w.UID) }
		if len(w.OwnerReferences) == 0 && r.Application.Status.Seen == "" && !slices.ContainsFunc(r.Work(), hasStatus) {
			origin = r.Application.Namespace + "/restored"
		}
	}
	if !w.Status.Phase.Ended() {
		return map[string]string{v1alpha1.OriginAnnotation: origin}
	}
	if result == "" {
		s := w.Status
		result = outcome{CreatedAt: w.CreationTimestamp, ReleaseStatus: v1alpha1.ReleaseStatus{
			Phase: s.Phase, Message: stringsx.Truncate(s.Message, maxOutcomeMessage), AchievedStep: s.AchievedStep,
			FinishedAt: s.FinishedAt, Traffic: s.Traffic, Targets: slicesx.Map(s.Targets, withoutDetails),
			Steps: slices.Concat(answeredGates(s.Steps), slicesx.Filter(s.Steps, isFailedPrune)),
		}}.encode()
	}
	return map[string]string{v1alpha1.OriginAnnotation: origin, v1alpha1.OutcomeAnnotation: result}
}

// answeredGates reduces the steps that someone has approved or rejected to who did so, when and why.
func answeredGates(steps []v1alpha1.StepStatus) (gates []v1alpha1.StepStatus) {
	room := maxOutcomeSignals
	for _, step := range slicesx.Filter(steps, func(step v1alpha1.StepStatus) bool { return len(step.Signals) > 0 }) {
		signals := slices.Clone(step.Signals[:min(len(step.Signals), room)])
		room -= len(signals)
		for i := range signals {
			signals[i].Reason = stringsx.Truncate(signals[i].Reason, maxOutcomeReason)
		}
		gates = append(gates, v1alpha1.StepStatus{
			Name: step.Name, Action: step.Action, State: step.State, Done: step.Done, Total: step.Total, Signals: signals,
		})
	}
	return gates
}

// CreatedAt returns when a Release or Run was first created, even if it has been restored from a backup since it ended.
func CreatedAt(meta metav1.ObjectMeta) time.Time {
	return cmp.Or(outcomeOf(meta).CreatedAt, meta.CreationTimestamp).UTC()
}

// withoutDetails reduces the status of a pipeline's target to the fields that a later rollback needs.
func withoutDetails(t v1alpha1.TargetStatus) v1alpha1.TargetStatus {
	return v1alpha1.TargetStatus{
		Name: t.Name, State: t.State, Release: t.Release, Unchanged: t.Unchanged, Rollback: t.Rollback, RollbackRelease: t.RollbackRelease,
	}
}

// CheckNotCopied returns a problem.List if the records were restored from another namespace.
// Their stored objects then name that namespace, so acting on them would change the original objects instead of the copies.
func (r Records) CheckNotCopied() error {
	newest := r.Releases.Newest()
	if newest == nil || r.Application == nil {
		return nil
	}
	app := r.Application
	from, _, _ := strings.Cut(newest.Annotations[v1alpha1.OriginAnnotation], "/")
	if from == "" || from == app.Namespace {
		return nil
	}
	cause := fmt.Sprintf("application %s was restored from namespace %s, and its history refers to the objects there", app.Name, from)
	eject := fmt.Sprintf("sluice eject %s -n %s", app.Name, app.Namespace)
	return problem.New(cause, "Run `"+eject+"`, which deletes only this copy of the history. Then deploy with --adopt.")
}
