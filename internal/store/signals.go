package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

// policyName is that of the admission policy for Signals, and of its binding.
const policyName = "signals.sluice.dev"

// Signals returns the Signals that were given to a Release or Run.
func (s *Store) Signals(ctx context.Context, w *Work) ([]*v1alpha1.Signal, error) {
	if err := s.signals.Load(ctx); err != nil {
		return nil, err
	}
	all, err := s.signals.List()
	return slices.DeleteFunc(all, func(signal *v1alpha1.Signal) bool { return signal.Spec.UID != w.UID }), err
}

// WatchAllSignals returns a watch on the Signals of a namespace, or of all if it is empty.
func WatchAllSignals(session *kube.Session, namespace string) *kube.Watch[*v1alpha1.Signal] {
	return kube.NewWatch(session, kube.Query{Resource: signals, Namespace: namespace, Everywhere: namespace == ""}, kube.Typed[v1alpha1.Signal])
}

// CreateSignal gives a Signal. Its name is random, so that nobody can take it first.
func (s *Store) CreateSignal(ctx context.Context, w *Work, spec v1alpha1.SignalSpec) error {
	_, err := save(ctx, s.client(signals), s.signals, s.signal(w, spec))
	return err
}

func (s *Store) signal(w *Work, spec v1alpha1.SignalSpec) *v1alpha1.Signal {
	spec.UID = w.UID
	return &v1alpha1.Signal{TypeMeta: typeOf(v1alpha1.SignalKind), Spec: spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName: w.Name + "-", Labels: map[string]string{v1alpha1.ApplicationLabel: s.key.Name}, OwnerReferences: []metav1.OwnerReference{w.owner()},
	}}
}

// Proof says whether the cluster refuses a Signal in another's name.
type Proof struct {
	InForce bool
	// Since is when it began to, if the caller may read that. Earlier Signals prove nothing.
	Since time.Time
}

// ProvePolicy forges a Signal, in a dry run. That the policy exists would not show that it is in force.
func (s *Store) ProvePolicy(ctx context.Context, w *Work) (Proof, error) {
	forged, err := kube.Untyped(s.signal(w, v1alpha1.SignalSpec{Gate: "none", Status: v1alpha1.SignalSuccess, By: "sluice:somebody-else"}))
	if err != nil {
		return Proof{}, err
	}
	_, err = s.client(signals).Create(ctx, forged, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil {
		return Proof{}, nil
	}
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "ValidatingAdmissionPolicy '"+policyName+"'") {
		return Proof{}, fmt.Errorf("trying a Signal, in a dry run: %w", err)
	}
	binding, err := s.session.Metadata.Resource(admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicybindings")).Get(ctx, policyName, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		return Proof{InForce: true}, nil
	case apierrors.IsNotFound(err):
		return Proof{}, nil
	case err != nil:
		return Proof{}, err
	}
	return Proof{InForce: true, Since: binding.CreationTimestamp.Time}, nil
}

// Predates reports whether a Signal is older than the policy.
func (p Proof) Predates(signal *v1alpha1.Signal) bool {
	return signal.CreationTimestamp.Time.Before(p.Since)
}
