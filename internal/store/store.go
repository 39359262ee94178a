// Package store reads and writes Sluice's own state: the Application, its
// Releases, Runs and Signals, and the bundles and programs that are kept in Secrets.
package store

import (
	"context"
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
)

// Store holds the state of one application. It is not safe for concurrent use.
type Store struct {
	// session reaches Sluice's own resources, and secrets the Secrets. A controller has no right of its own to those.
	session, secrets *kube.Session
	key              types.NamespacedName

	application *kube.Watch[*v1alpha1.Application]
	releases    *kube.Watch[*v1alpha1.Release]
	runs        *kube.Watch[*v1alpha1.Run]
	signals     *kube.Watch[*v1alpha1.Signal]

	// Content never changes under its digest, so these are never stale.
	bundles  map[v1alpha1.Digest]bundle.Bundle
	programs map[v1alpha1.Digest]program.Program
	uploads  map[v1alpha1.Digest]bundle.Upload
	// stored holds what has been seen in the cluster. It may have been deleted since.
	stored map[v1alpha1.Digest]bool
}

// New returns the store of one application. It sends no request.
func New(session, secrets *kube.Session, key types.NamespacedName) *Store {
	return &Store{
		session: session, secrets: secrets, key: key,
		application: kube.NewWatch(session,
			kube.Query{Resource: applications, Namespace: key.Namespace, Fields: "metadata.name=" + key.Name},
			kube.Typed[v1alpha1.Application]),
		releases: kube.NewWatch(session,
			kube.Query{Resource: releases, Namespace: key.Namespace, Labels: v1alpha1.ApplicationLabel + "=" + key.Name},
			kube.Typed[v1alpha1.Release]),
		runs: kube.NewWatch(session,
			kube.Query{Resource: runs, Namespace: key.Namespace, Labels: v1alpha1.ApplicationLabel + "=" + key.Name},
			kube.Typed[v1alpha1.Run]),
		// One that was made by hand need have no label.
		signals:  kube.NewWatch(session, kube.Query{Resource: signals, Namespace: key.Namespace}, kube.Typed[v1alpha1.Signal]),
		bundles:  map[v1alpha1.Digest]bundle.Bundle{},
		programs: map[v1alpha1.Digest]program.Program{},
		stored:   map[v1alpha1.Digest]bool{},
		uploads:  map[v1alpha1.Digest]bundle.Upload{},
	}
}

// Remember makes a bundle known without storing it, and returns its digest.
func (s *Store) Remember(b bundle.Bundle) v1alpha1.Digest {
	digest := b.Digest()
	s.bundles[digest] = b
	return digest
}

// PutBundle stores a bundle.
func (s *Store) PutBundle(ctx context.Context, b bundle.Bundle, owner *v1alpha1.Application) error {
	return s.put(ctx, s.Remember(b), b.MarshalJSON, owner)
}

// Bundle returns a stored bundle.
func (s *Store) Bundle(ctx context.Context, digest v1alpha1.Digest) (bundle.Bundle, error) {
	return load(ctx, s, s.bundles, digest, func(b bundle.Bundle, _ []byte) (v1alpha1.Digest, error) { return b.Digest(), nil })
}

// RememberUpload makes an upload known without storing it, and returns its digest.
func (s *Store) RememberUpload(u bundle.Upload) v1alpha1.Digest {
	u.Version = bundle.UploadVersion
	digest := u.Digest()
	s.uploads[digest] = u
	return digest
}

// PutUpload stores an upload that is known. Owner is nil if the Application does not exist yet; storing it again sets the owner.
func (s *Store) PutUpload(ctx context.Context, digest v1alpha1.Digest, owner *v1alpha1.Application) error {
	u, err := s.Upload(ctx, digest)
	if err != nil {
		return err
	}
	if owner != nil && owner.Spec.Source.Upload == digest {
		s.stored[digest] = true
	}
	return s.put(ctx, digest, func() ([]byte, error) { return json.Marshal(u) }, owner)
}

// Upload returns a stored upload.
func (s *Store) Upload(ctx context.Context, digest v1alpha1.Digest) (bundle.Upload, error) {
	return load(ctx, s, s.uploads, digest, func(u bundle.Upload, _ []byte) (v1alpha1.Digest, error) { return u.Digest(), u.Readable() })
}

// PutProgram stores a program, and returns its digest.
func (s *Store) PutProgram(ctx context.Context, p program.Program, owner *v1alpha1.Application) (v1alpha1.Digest, error) {
	digest := bundle.Sum(p)
	s.programs[digest] = p
	return digest, s.put(ctx, digest, func() ([]byte, error) { return json.Marshal(p) }, owner)
}

// Program returns a stored program.
func (s *Store) Program(ctx context.Context, digest v1alpha1.Digest) (program.Program, error) {
	return load(ctx, s, s.programs, digest, func(p program.Program, data []byte) (v1alpha1.Digest, error) {
		return bundle.Sum(json.RawMessage(data)), p.Runnable()
	})
}

func load[T any](ctx context.Context, s *Store, known map[v1alpha1.Digest]T, digest v1alpha1.Digest, verify func(T, []byte) (v1alpha1.Digest, error)) (T, error) {
	value, ok := known[digest]
	if ok {
		return value, nil
	}
	data, err := s.get(ctx, digest)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("secret %s: %w", s.headName(digest), err)
	}
	actual, err := verify(value, data)
	if err != nil {
		return value, fmt.Errorf("secret %s: %w", s.headName(digest), err)
	}
	if actual != digest {
		return value, fmt.Errorf("secret %s does not match its digest: %w", s.headName(digest), ErrLost)
	}
	known[digest], s.stored[digest] = value, true
	return value, nil
}

// OwnedBy returns the references that make an object go with its Application, if there is one.
// The controller's have none: a deletion in the foreground would take them before it has read what to remove.
func OwnedBy(app *v1alpha1.Application) []metav1.OwnerReference {
	if app == nil || app.Spec.ServiceAccountName != "" {
		return nil
	}
	// No blockOwnerDeletion: some clusters ask for more rights for it.
	return []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind, Name: app.Name, UID: app.UID, Controller: new(true),
	}}
}

// leftOver reports whether an object belongs to a deleted Application of the same name, and is about to be collected.
func leftOver(object metav1.Object, app *v1alpha1.Application) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && (app == nil || owner.UID != app.UID)
}
