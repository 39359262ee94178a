package controller

import (
	"context"
	"fmt"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/monitor"
)

// This file carries out the decisions of package monitor. It needs no Lease, because each write that depends on the Application's
// state has its resourceVersion as a precondition.

func (s *setup) carryOut(
	ctx context.Context, account *kube.Session, application *monitoredApplication, r history.Records, d monitor.Decision,
) error {
	app, err := s.saveDecision(ctx, application, r.Application, d)
	// The write that caused a conflict leads to another pass.
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	application.notifier.sendOwed(s, account, r.With(app))
	return nil
}

// saveDecision writes a decision's conditions and its request for a repair, and returns the Application with those conditions.
func (s *setup) saveDecision(
	ctx context.Context, application *monitoredApplication, before *v1alpha1.Application, d monitor.Decision,
) (*v1alpha1.Application, error) {
	app, err := s.saveConditions(ctx, before, d.Conditions)
	if err != nil {
		return nil, err
	}
	if app != before {
		application.overwritten = []string{before.ResourceVersion}
		s.observer.conditionsChanged(app, before.Status.Conditions)
	}
	if d.Repair == "" {
		return app, nil
	}
	const patch = `{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`
	if err := s.patch(ctx, app, fmt.Appendf(nil, patch, app.ResourceVersion, v1alpha1.RepairAnnotation, d.Repair)); err != nil {
		return nil, err
	}
	application.overwritten = []string{before.ResourceVersion, app.ResourceVersion}
	s.observer.repairRequested(app)
	return app, nil
}

// saveConditions returns the Application with the conditions saved. If it has them already, the result is app itself.
func (s *setup) saveConditions(
	ctx context.Context, app *v1alpha1.Application, conditions []metav1.Condition,
) (*v1alpha1.Application, error) {
	if equality.Semantic.DeepEqual(conditions, app.Status.Conditions) {
		return app, nil
	}
	// The cached Application has only a part of its spec. The status subresource ignores the spec.
	saved := app.DeepCopy()
	saved.Status.Conditions = conditions
	return saved, s.manager.GetClient().Status().Update(ctx, saved, client.FieldOwner(kube.FieldManager))
}

func (s *setup) patch(ctx context.Context, app *v1alpha1.Application, mergePatch []byte) error {
	target := applications{}.object(client.ObjectKeyFromObject(app))
	return s.manager.GetClient().Patch(ctx, target, client.RawPatch(types.MergePatchType, mergePatch), client.FieldOwner(kube.FieldManager))
}

// healthNotifier sends one application's Degraded, Recovered and Drifted notifications, in order and in the background.
type healthNotifier struct {
	sending atomic.Bool
	// sent is the newest value for v1alpha1.HealthNotifiedAnnotation. The cached Application may not have it yet.
	sent string
}

func (n *healthNotifier) sendOwed(s *setup, account *kube.Session, r history.Records) {
	if n.sending.Load() {
		return
	}
	app := r.Application
	if n.sent != "" && n.sent != app.Annotations[v1alpha1.HealthNotifiedAnnotation] {
		app = app.DeepCopy()
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.HealthNotifiedAnnotation, n.sent)
	}
	notices, sent := monitor.Owed(r.With(app))
	if len(notices) == 0 {
		return
	}
	n.sent = sent
	n.sending.Store(true)
	go func() {
		defer account.Notify()
		defer n.sending.Store(false)
		notifier := engine.NewNotifier(account, engine.Options{Guard: &s.options.Guard, Observer: s.observer})
		for _, notice := range notices {
			<-notifier.Send(s.leading, app, notice)
		}
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:%q}}}`, app.UID, v1alpha1.HealthNotifiedAnnotation, sent)
		if err := client.IgnoreNotFound(s.patch(s.leading, app, patch)); err != nil {
			s.observer.logFor(app).Warn("could not record a notification, so the next controller will send it again", "error", err)
		}
	}()
}
