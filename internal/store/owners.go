package store

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

// Owners looks up other applications, to find out whether they still own an object. It is safe for concurrent use.
type Owners struct {
	session, secrets *kube.Session

	mu     sync.Mutex
	stores map[types.NamespacedName]*Store
}

// NewOwners takes the same sessions as New. It sends no request.
func NewOwners(session, secrets *kube.Session) *Owners {
	return &Owners{session: session, secrets: secrets, stores: map[types.NamespacedName]*Store{}}
}

// StillOwns reports whether an application exists and has an object in its inventory. It returns true if it cannot tell.
func (o *Owners) StillOwns(ctx context.Context, application types.NamespacedName, ref bundle.Ref) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stores[application] == nil {
		o.stores[application] = New(o.session, o.secrets, application)
	}
	s := o.stores[application]
	r, err := s.Read(ctx)
	if err != nil {
		return true
	}
	if r.Application == nil {
		return false
	}
	if r.Releases.Newest() == nil || r.NewestDeleted() {
		return true // Its inventory is not known.
	}
	return slices.ContainsFunc(r.Inventory(), func(digest v1alpha1.Digest) bool {
		b, err := s.Content.Bundle(ctx, digest)
		return err != nil || b.Footprint().Has(ref)
	})
}
