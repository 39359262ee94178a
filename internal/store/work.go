package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
)

// CreateRelease creates a Release. Its name contains its number, so two processes cannot both create it.
func (s *Store) CreateRelease(ctx context.Context, app *v1alpha1.Application, spec v1alpha1.ReleaseSpec) error {
	release := &v1alpha1.Release{TypeMeta: typeMeta(s.releaseKind), ObjectMeta: s.workMeta(app, spec.Number), Spec: spec}
	if log := history.NewNotificationLog(app); len(log.Events) > 0 {
		release.Annotations[history.NotificationsAnnotation] = log.Encode()
	}
	_, err := s.releases.save(ctx, release)
	s.createdFirst = err == nil && spec.Number == 1
	return explainOldCRD(s.releaseKind, err)
}

// CreateRun creates a Run. Its name contains its number, so two processes cannot both create it.
func (s *Store) CreateRun(ctx context.Context, app *v1alpha1.Application, spec v1alpha1.RunSpec) error {
	run := &v1alpha1.Run{TypeMeta: typeMeta(v1alpha1.RunKind), ObjectMeta: s.workMeta(app, spec.Number), Spec: spec}
	if spec.Deletion != "" {
		run.Annotations[history.DeletionAttemptAnnotation] = history.DeletionAttempt(app)
	}
	if history.IsRepair(spec) && history.RepairRequested(app) {
		run.Annotations[v1alpha1.RepairAnnotation] = app.Annotations[v1alpha1.RepairAnnotation]
	}
	_, err := s.runs.save(ctx, run)
	return err
}

func (s *Store) workMeta(app *v1alpha1.Application, number int32) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:            history.WorkName(app, number),
		Labels:          map[string]string{v1alpha1.ApplicationLabel: s.key.Name},
		Annotations:     map[string]string{v1alpha1.OriginAnnotation: history.Origin(app)},
		OwnerReferences: OwnedBy(app),
	}
}

// SaveStatus replaces the status of a Release or Run, and returns the result.
func (s *Store) SaveStatus(ctx context.Context, w *history.Work, status v1alpha1.ReleaseStatus) (*history.Work, error) {
	if w.Run != nil {
		changed := *w.Run
		changed.Status = status
		saved, err := s.runs.save(ctx, &changed, "status")
		return history.OfRun(saved), err
	}
	changed := *w.Release
	changed.Status = status
	saved, err := s.releases.save(ctx, &changed, "status")
	return history.OfRelease(saved), err
}

// Abort sets spec.abort on a Release or Run. It is a patch, so it does not conflict with the driver's status updates.
func (s *Store) Abort(ctx context.Context, w *history.Work, who v1alpha1.Justification) error {
	// An empty reason is sent too, so that the patch cannot combine one user's name with another's reason.
	aborted, _ := json.Marshal(map[string]string{"by": who.By, "reason": who.Reason}) // strings always encode
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q},"spec":{"abort":true,"aborted":%s}}`, w.UID, aborted)
	if _, err := s.patchWork(ctx, w, patch); err != nil {
		return fmt.Errorf("aborting %s: %w", w, err)
	}
	return nil
}

// Annotate sets annotations on a Release or Run, and returns the result.
func (s *Store) Annotate(ctx context.Context, w *history.Work, annotations map[string]string) (*history.Work, error) {
	encoded, _ := json.Marshal(annotations) // strings always encode
	annotated, err := s.patchWork(ctx, w, fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":%s}}`, w.UID, encoded))
	if err != nil {
		return nil, fmt.Errorf("annotating %s: %w", w, err)
	}
	return annotated, nil
}

func (s *Store) patchWork(ctx context.Context, w *history.Work, mergePatch []byte) (*history.Work, error) {
	if w.Run != nil {
		run, err := s.runs.patch(ctx, w.Name, mergePatch)
		return history.OfRun(run), err
	}
	release, err := s.releases.patch(ctx, w.Name, mergePatch)
	return history.OfRelease(release), err
}

// SetTargetStep sets the step after which a Release pauses.
// It is an update, not a patch, so that two concurrent promotions by one step cannot move the release by two.
func (s *Store) SetTargetStep(ctx context.Context, release *v1alpha1.Release, step string) error {
	changed := *release
	changed.Spec.TargetStep = step
	_, err := s.releases.save(ctx, &changed)
	return err
}

// SkipSteps makes a Release a hotfix, and sets the step after which it pauses.
// It is an update, because the request lists the steps that were left in the status that it was made from.
func (s *Store) SkipSteps(ctx context.Context, release *v1alpha1.Release, request *v1alpha1.SkipSteps, targetStep string) error {
	changed := *release
	changed.Spec.SkipSteps, changed.Spec.TargetStep = request, targetStep
	_, err := s.releases.save(ctx, &changed)
	return err
}

// SkipTargets replaces the list of the targets that a PipelineRelease leaves out.
func (s *Store) SkipTargets(ctx context.Context, release *v1alpha1.Release, skipped []v1alpha1.SkippedTarget) error {
	changed := *release
	changed.Spec.SkippedTargets = skipped
	_, err := s.releases.save(ctx, &changed)
	return err
}

func (s *Store) deleteWork(ctx context.Context, releases history.Releases, runs history.Runs) error {
	var errs []error
	for _, run := range runs {
		errs = append(errs, s.runs.delete(ctx, run))
	}
	for _, release := range releases {
		errs = append(errs, s.releases.delete(ctx, release))
	}
	return errors.Join(errs...)
}
