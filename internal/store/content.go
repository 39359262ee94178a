package store

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// Content stores an application's uploads, bundles and programs, or a pipeline's inputs and programs, under their digests.
//
// For example, a Release with spec.bundle "v1-3f9a…" finds its objects with Bundle(ctx, "v1-3f9a…"), which reads the
// Secret sluice.shop.v1-3f9a…. The content of a digest never changes, so everything that was read once is cached.
// A read fails with problem.ErrContentLost, problem.ErrNewerFormat or ErrSecretsForbidden where those apply.
type Content struct {
	secrets  *secretStore
	bundles  map[v1alpha1.Digest]bundle.Bundle
	programs map[v1alpha1.Digest]program.Program
	uploads  map[v1alpha1.Digest]bundle.Upload
	inputs   map[v1alpha1.Digest]bundle.PipelineInput
}

// NewContent returns the stored content of one application. It sends no request.
func NewContent(session *kube.Session, app types.NamespacedName) *Content {
	return &Content{
		secrets:  &secretStore{session: session, app: app, seen: map[v1alpha1.Digest]bool{}},
		bundles:  map[v1alpha1.Digest]bundle.Bundle{},
		programs: map[v1alpha1.Digest]program.Program{},
		uploads:  map[v1alpha1.Digest]bundle.Upload{},
		inputs:   map[v1alpha1.Digest]bundle.PipelineInput{},
	}
}

// TreatForbiddenAsLost makes reads fail with problem.ErrContentLost instead of ErrSecretsForbidden. Only a preview may use that.
func (c *Content) TreatForbiddenAsLost() { c.secrets.forbiddenIsLost = true }

// PutBundle stores a bundle.
func (c *Content) PutBundle(ctx context.Context, b bundle.Bundle, owner *v1alpha1.Application) error {
	digest := b.Digest()
	c.bundles[digest] = b
	return c.secrets.put(ctx, digest, b.MarshalJSON, owner)
}

// Bundle returns a stored bundle.
func (c *Content) Bundle(ctx context.Context, digest v1alpha1.Digest) (bundle.Bundle, error) {
	return load(ctx, c.secrets, c.bundles, digest, bundle.Decode, func(b bundle.Bundle, _ []byte) v1alpha1.Digest { return b.Digest() })
}

// CacheUpload makes an upload readable by Upload without storing it, and returns its digest.
func (c *Content) CacheUpload(u bundle.Upload) v1alpha1.Digest {
	u.Version = bundle.UploadVersion
	digest := u.Digest()
	c.uploads[digest] = u
	return digest
}

// PutUpload stores a cached upload. Before the Application exists, owner is nil; storing the upload again sets the owner.
func (c *Content) PutUpload(ctx context.Context, digest v1alpha1.Digest, owner *v1alpha1.Application) error {
	u, err := c.Upload(ctx, digest)
	if err != nil {
		return err
	}
	if owner != nil && owner.Spec.Source.Upload == digest {
		c.secrets.seen[digest] = true
	}
	return c.secrets.put(ctx, digest, func() ([]byte, error) { return json.Marshal(u) }, owner)
}

// Upload returns a stored or cached upload.
func (c *Content) Upload(ctx context.Context, digest v1alpha1.Digest) (bundle.Upload, error) {
	return load(ctx, c.secrets, c.uploads, digest, bundle.DecodeUpload, func(u bundle.Upload, _ []byte) v1alpha1.Digest { return u.Digest() })
}

// CachePipelineInput makes a pipeline's input readable by PipelineInput without storing it, and returns its digest.
func (c *Content) CachePipelineInput(input bundle.PipelineInput) v1alpha1.Digest {
	digest := input.Digest()
	c.inputs[digest] = input
	return digest
}

// PutPipelineInput stores a cached input, like PutUpload.
func (c *Content) PutPipelineInput(ctx context.Context, digest v1alpha1.Digest, owner *v1alpha1.Application) error {
	input, err := c.PipelineInput(ctx, digest)
	if err != nil {
		return err
	}
	return c.secrets.put(ctx, digest, input.MarshalJSON, owner)
}

// PipelineInput returns a stored or cached input of a pipeline.
func (c *Content) PipelineInput(ctx context.Context, digest v1alpha1.Digest) (bundle.PipelineInput, error) {
	return load(ctx, c.secrets, c.inputs, digest, bundle.DecodePipelineInput, func(input bundle.PipelineInput, _ []byte) v1alpha1.Digest {
		return input.Digest()
	})
}

// PutProgram stores a program, and returns its digest.
func (c *Content) PutProgram(ctx context.Context, p program.Program, owner *v1alpha1.Application) (v1alpha1.Digest, error) {
	digest := bundle.Sum(p)
	c.programs[digest] = p
	return digest, c.secrets.put(ctx, digest, func() ([]byte, error) { return json.Marshal(p) }, owner)
}

// Program returns a stored program.
func (c *Content) Program(ctx context.Context, digest v1alpha1.Digest) (program.Program, error) {
	return load(ctx, c.secrets, c.programs, digest, program.Decode, func(_ program.Program, data []byte) v1alpha1.Digest {
		return bundle.Sum(json.RawMessage(data))
	})
}

// load returns a value from the cache, or else reads it, decodes it and verifies its digest.
func load[T any](
	ctx context.Context, secrets *secretStore, cache map[v1alpha1.Digest]T, digest v1alpha1.Digest,
	decode func([]byte) (T, error), digestOf func(T, []byte) v1alpha1.Digest,
) (T, error) {
	value, cached := cache[digest]
	if cached {
		return value, nil
	}
	data, err := secrets.get(ctx, digest)
	if err != nil {
		return value, err
	}
	if value, err = decode(data); err != nil {
		return value, fmt.Errorf("secret %s: %w", secrets.headName(digest), err)
	}
	if digestOf(value, data) != digest {
		return value, fmt.Errorf("secret %s does not match its digest: %w", secrets.headName(digest), problem.ErrContentLost)
	}
	cache[digest] = value
	secrets.seen[digest] = true
	return value, nil
}
