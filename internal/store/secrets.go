package store

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

// Content is gzipped and cut into Secrets. The head is named after the digest,
// lists the rest, and is written last: if it exists, the content is whole. The
// rest are named after their bytes, since two writers of one digest may differ in file names.
const (
	secretType  = corev1.SecretType("sluice.dev/store")
	storeLabel  = "sluice.dev/store"
	digestLabel = "sluice.dev/digest"
	contentKey  = "content"
	restKey     = "rest"

	chunkSize = 900 << 10
	// maxContent is far above the limit on input, and keeps a forged Secret from filling memory.
	maxContent = 512 << 20
	// unreferencedGrace covers the time between a deploy's upload and its write of the Application.
	unreferencedGrace = 10 * time.Minute
)

// ErrHidden marks content that the caller has no right to read, as viewers and approvers have not.
var ErrHidden = errors.New("you may not read the Secrets in which releases are stored")

// ErrLost marks content that somebody has deleted or damaged.
var ErrLost = errors.New("the stored content is lost")

func (s *Store) headName(digest v1alpha1.Digest) string {
	return "sluice." + s.key.Name + "." + string(digest)
}

func (s *Store) secretMetadata() metadata.ResourceInterface {
	return s.secrets.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(s.key.Namespace)
}

func (s *Store) list(ctx context.Context, selector string) ([]metav1.PartialObjectMetadata, error) {
	list, err := s.secretMetadata().List(ctx, metav1.ListOptions{LabelSelector: storeLabel + "=" + s.key.Name + selector})
	if err != nil {
		return nil, fmt.Errorf("listing stored bundles: %w", err)
	}
	return list.Items, nil
}

func (s *Store) put(ctx context.Context, digest v1alpha1.Digest, encode func() ([]byte, error), owner *v1alpha1.Application) error {
	data, err := encode()
	if err != nil {
		return fmt.Errorf("encoding %s: %w", digest, err)
	}
	secrets := s.cut(digest, data)
	// Most content is small and new, and then needs no look at what is there.
	if len(secrets) == 1 && !s.stored[digest] && s.create(ctx, secrets[0], owner) == nil {
		s.stored[digest] = true
		return nil
	}
	existing, err := s.list(ctx, ","+digestLabel+"="+string(digest))
	if err != nil {
		return err
	}
	whole := false
	for _, secret := range existing {
		switch {
		case leftOver(&secret, owner):
			err = s.deleteSecret(ctx, secret)
		case OwnedBy(owner) != nil && len(secret.OwnerReferences) == 0:
			err = s.claim(ctx, secret.Name, owner)
		}
		if err != nil {
			return err
		}
		whole = whole || (secret.Name == s.headName(digest) && !leftOver(&secret, owner))
	}
	if whole {
		return nil
	}
	for _, secret := range secrets {
		if err := s.create(ctx, secret, owner); err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("storing the release: %w", err)
		}
	}
	return nil
}

func (s *Store) create(ctx context.Context, secret *corev1.Secret, owner *v1alpha1.Application) error {
	secret.OwnerReferences = OwnedBy(owner)
	_, err := s.secrets.Core.Secrets(s.key.Namespace).Create(ctx, secret, metav1.CreateOptions{FieldManager: kube.FieldManager})
	return err
}

// zippers are kept, since a new one takes a thousand times the memory of a small bundle.
var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// cut returns the Secrets that hold the data, in the order to write them.
func (s *Store) cut(digest v1alpha1.Digest, data []byte) []*corev1.Secret {
	var packed bytes.Buffer
	zipper, _ := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zipper)
	zipper.Reset(&packed)
	_, _ = zipper.Write(data) // a bytes.Buffer does not fail
	_ = zipper.Close()

	var secrets []*corev1.Secret
	var rest []string
	for chunk := range slices.Chunk(packed.Bytes(), chunkSize) {
		name := s.headName(digest)
		if len(secrets) > 0 {
			hash := sha256.Sum256(chunk)
			name = fmt.Sprintf("%s.%x", name, hash[:8])
			rest = append(rest, name)
		}
		secrets = append(secrets, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{storeLabel: s.key.Name, digestLabel: string(digest)}},
			Type:       secretType, Immutable: new(true), Data: map[string][]byte{contentKey: chunk},
		})
	}
	secrets[0].Data[restKey] = []byte(strings.Join(rest, "\n"))
	slices.Reverse(secrets)
	return secrets
}

func (s *Store) get(ctx context.Context, digest v1alpha1.Digest) ([]byte, error) {
	var chunks []io.Reader
	names := []string{s.headName(digest)}
	for i := 0; i < len(names); i++ {
		secret, err := s.secrets.Core.Secrets(s.key.Namespace).Get(ctx, names[i], metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("secret %s has been deleted: %w", names[i], ErrLost)
		}
		if apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("%w: %w", ErrHidden, err)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the stored release: %w", err)
		}
		if i == 0 {
			names = append(names, strings.Fields(string(secret.Data[restKey]))...)
		}
		chunks = append(chunks, bytes.NewReader(secret.Data[contentKey]))
	}
	var data []byte
	unzipper, err := gzip.NewReader(io.MultiReader(chunks...))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unzipper, maxContent))
	}
	if err != nil {
		return nil, fmt.Errorf("secret %s is damaged (%w): %w", names[0], err, ErrLost)
	}
	return data, nil
}

func (s *Store) claim(ctx context.Context, name string, owner *v1alpha1.Application) error {
	patch, err := json.Marshal(map[string]map[string][]metav1.OwnerReference{"metadata": {"ownerReferences": OwnedBy(owner)}})
	if err == nil {
		_, err = s.secretMetadata().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	}
	if err != nil {
		return fmt.Errorf("tying secret %s to its Application: %w", name, err)
	}
	return nil
}

// sweep deletes the content that is unwanted. Heads go first, so that what is left is never taken for whole.
func (s *Store) sweep(ctx context.Context, unwanted func(digest v1alpha1.Digest, age time.Duration) bool) error {
	secrets, err := s.list(ctx, "")
	if err != nil {
		return err
	}
	slices.SortFunc(secrets, func(a, b metav1.PartialObjectMetadata) int { return len(a.Name) - len(b.Name) })
	for _, secret := range secrets {
		if unwanted(v1alpha1.Digest(secret.Labels[digestLabel]), s.session.Clock.Now().Sub(secret.CreationTimestamp.Time)) {
			if err := s.deleteSecret(ctx, secret); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) deleteSecret(ctx context.Context, secret metav1.PartialObjectMetadata) error {
	err := s.secretMetadata().Delete(ctx, secret.Name, *metav1.NewPreconditionDeleteOptions(string(secret.UID)))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting secret %s: %w", secret.Name, err)
	}
	return nil
}

// Purge deletes the content of all applications. With their CRD gone, the garbage collector may never learn that their owners are.
func Purge(ctx context.Context, c *kube.Connection) error {
	secrets := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets"))
	list, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: storeLabel, FieldSelector: "type=" + string(secretType)})
	if err != nil {
		return fmt.Errorf("listing stored bundles: %w", err)
	}
	for _, secret := range list.Items {
		if err := secrets.Namespace(secret.Namespace).Delete(ctx, secret.Name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting secret %s: %w", secret.Name, err)
		}
	}
	return nil
}
