package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// policyName is the name of the ValidatingAdmissionPolicy for Signals, and of its binding.
const policyName = "signals.sluice.dev"

// Signals reads and creates Signals, the resources that record an approval or a rejection of a gate.
type Signals struct {
	application string
	session     *kube.Session
	namespace   string
	// resources has one entry for each Release or Run if the session shares watches, and otherwise one for all, under "".
	resources map[types.UID]*resource[v1alpha1.Signal]
	bindings  metadata.ResourceInterface
}

func newSignals(session *kube.Session, app types.NamespacedName) *Signals {
	return &Signals{
		application: app.Name,
		session:     session,
		namespace:   app.Namespace,
		resources:   map[types.UID]*resource[v1alpha1.Signal]{},
		bindings:    session.Metadata.Resource(admissionv1.SchemeGroupVersion.WithResource("validatingadmissionpolicybindings")),
	}
}

// resourceFor returns the watch and the client for a Release's or Run's Signals.
// The watch has no label selector, because a Signal that was created with kubectl may have no labels.
func (s *Signals) resourceFor(w *history.Work) *resource[v1alpha1.Signal] {
	query := kube.Query{Resource: signals, Namespace: s.namespace}
	var key types.UID
	if s.session.SharesWatches() {
		// Otherwise each Signal would wake every release that waits in the namespace.
		key, query.Filter = w.UID, kube.Filter{SpecField: "uid", Value: string(w.UID)}
	}
	if s.resources[key] == nil {
		s.resources[key] = newResource[v1alpha1.Signal](s.session, query)
	}
	return s.resources[key]
}

// List returns the Signals for a Release or Run. It fails if one has a field that this version of Sluice does not know.
func (s *Signals) List(ctx context.Context, w *history.Work) ([]*v1alpha1.Signal, error) {
	watch := s.resourceFor(w).watch
	if err := watch.Load(ctx); err != nil {
		return nil, err
	}
	all, err := watch.List()
	if err != nil {
		return nil, err
	}
	matching := slicesx.Filter(all, func(signal record[v1alpha1.Signal]) bool { return signal.object.Spec.UID == w.UID })
	return objectsOf(matching), checkSupported(matching...)
}

// Create creates a Signal. Its name is random, so that another user cannot block it by taking the name first.
func (s *Signals) Create(ctx context.Context, w *history.Work, spec v1alpha1.SignalSpec) error {
	_, err := s.resourceFor(w).save(ctx, s.newSignal(w, spec))
	return err
}

func (s *Signals) newSignal(w *history.Work, spec v1alpha1.SignalSpec) *v1alpha1.Signal {
	ownerKind := v1alpha1.RunKind
	if w.Release != nil {
		ownerKind = w.Release.Kind
	}
	spec.UID = w.UID
	return &v1alpha1.Signal{TypeMeta: typeMeta(v1alpha1.SignalKind), Spec: spec, ObjectMeta: metav1.ObjectMeta{
		GenerateName:    w.Name + "-",
		Labels:          map[string]string{v1alpha1.ApplicationLabel: s.application},
		OwnerReferences: []metav1.OwnerReference{ownerReference(ownerKind, w)},
	}}
}

// Policy is the state of the admission policy that rejects a Signal created in another user's name.
type Policy struct {
	Enforced bool
	// Since is when the policy's binding was created. It is zero if the caller has no permission to read the binding.
	Since time.Time
}

// Covers reports whether a Signal was created after the policy. An older Signal could name any user as its sender.
func (p Policy) Covers(signal *v1alpha1.Signal) bool {
	return !signal.CreationTimestamp.Time.Before(p.Since)
}

// CheckPolicy tests the admission policy with a dry run of a Signal in another user's name.
// Reading the policy would not be enough, because a new policy takes a moment to be enforced.
func (s *Signals) CheckPolicy(ctx context.Context, w *history.Work) (Policy, error) {
	forged, err := kube.Untyped(s.newSignal(w, v1alpha1.SignalSpec{Gate: "none", Status: v1alpha1.SignalSuccess, By: "sluice:another-user"}))
	if err != nil {
		return Policy{}, err
	}
	_, err = s.resourceFor(w).client.Create(ctx, forged, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil {
		return Policy{}, nil
	}
	// Only the API server's message tells a denial by the policy from a denial by RBAC.
	if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "ValidatingAdmissionPolicy '"+policyName+"'") {
		return Policy{}, fmt.Errorf("testing the admission policy with a dry run of a Signal: %w", err)
	}
	binding, err := s.bindings.Get(ctx, policyName, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		return Policy{Enforced: true}, nil
	case apierrors.IsNotFound(err):
		return Policy{}, nil
	case err != nil:
		return Policy{}, err
	}
	return Policy{Enforced: true, Since: binding.CreationTimestamp.Time}, nil
}
