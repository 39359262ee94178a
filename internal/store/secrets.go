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
	"sluice.dev/sluice/internal/problem"
)

const (
	secretType  = corev1.SecretType("sluice.dev/store")
	storeLabel  = "sluice.dev/store"
	digestLabel = "sluice.dev/digest"
	contentKey  = "content"
	restKey     = "rest"

	chunkSize = 900 << 10
	// maxContent is far above the limit on input. It keeps a forged Secret from filling memory when it is decompressed.
	maxContent = 512 << 20
)

// ErrSecretsForbidden marks stored content that the caller has no permission to read. Viewers and approvers get it.
var ErrSecretsForbidden = errors.New("you do not have permission to read the Secrets in which releases are stored")

var secretsResource = corev1.SchemeGroupVersion.WithResource("secrets")

// secretStore keeps blobs of any size in Secrets, gzipped and split into chunks.
//
// The first chunk is in the head Secret, which is named after the digest and lists the other Secrets. The head is
// written last and deleted first, so if it exists, the blob is complete. The other Secrets are named after a hash of
// their own bytes, because two blobs with one digest can differ in what the digest ignores, such as file names.
type secretStore struct {
	session *kube.Session
	app     types.NamespacedName
	// seen holds the digests that are known to have been stored. They may have been deleted since.
	seen map[v1alpha1.Digest]bool
	// forbiddenIsLost makes a blob that may not be read count as deleted.
	forbiddenIsLost bool
}

func (s *secretStore) headName(digest v1alpha1.Digest) string {
	return "sluice." + s.app.Name + "." + string(digest)
}

func (s *secretStore) secretMetadata() metadata.ResourceInterface {
	return s.session.Metadata.Resource(secretsResource).Namespace(s.app.Namespace)
}

// selector returns the label selector for those of the application's Secrets that meet the further requirements.
func (s *secretStore) selector(requirements ...string) string {
	return strings.Join(append([]string{storeLabel + "=" + s.app.Name}, requirements...), ",")
}

func (s *secretStore) list(ctx context.Context, requirements ...string) ([]metav1.PartialObjectMetadata, error) {
	list, err := s.secretMetadata().List(ctx, metav1.ListOptions{LabelSelector: s.selector(requirements...)})
	if err != nil {
		return nil, fmt.Errorf("listing stored bundles: %w", err)
	}
	return list.Items, nil
}

func (s *secretStore) put(ctx context.Context, digest v1alpha1.Digest, encode func() ([]byte, error), owner *v1alpha1.Application) error {
	data, err := encode()
	if err != nil {
		return fmt.Errorf("encoding %s: %w", digest, err)
	}
	secrets := s.split(digest, data)
	// Most blobs are new and fit in one Secret. Creating that Secret straight away saves a LIST.
	if len(secrets) == 1 && !s.seen[digest] && s.create(ctx, secrets[0], owner) == nil {
		s.seen[digest] = true
		return nil
	}
	complete, err := s.reuseExisting(ctx, digest, owner)
	if err != nil || complete {
		return err
	}
	for _, secret := range secrets {
		err := s.create(ctx, secret, owner)
		if exceedsQuota(err) && len(secrets) == 1 {
			return s.putOverflow(ctx, digest, secret.Data[contentKey], owner, err)
		}
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return fmt.Errorf("storing the release: %w", err)
		}
	}
	return nil
}

// reuseExisting gives the existing Secrets of a blob their owner, and deletes those that belong to a deleted Application.
// It reports whether the blob is complete.
func (s *secretStore) reuseExisting(ctx context.Context, digest v1alpha1.Digest, owner *v1alpha1.Application) (complete bool, err error) {
	existing, err := s.list(ctx, digestLabel+"="+string(digest))
	if err != nil {
		return false, err
	}
	for _, secret := range existing {
		if hasStaleOwner(&secret, owner) {
			if err := s.deleteSecret(ctx, secret); err != nil {
				return false, err
			}
			continue
		}
		if OwnedBy(owner) != nil && len(secret.OwnerReferences) == 0 {
			if err := s.setOwner(ctx, secret.Name, owner); err != nil {
				return false, err
			}
		}
		complete = complete || secret.Name == s.headName(digest)
	}
	return complete, nil
}

func (s *secretStore) create(ctx context.Context, secret *corev1.Secret, owner *v1alpha1.Application) error {
	secret.OwnerReferences = OwnedBy(owner)
	_, err := s.session.Core.Secrets(s.app.Namespace).Create(ctx, secret, metav1.CreateOptions{FieldManager: kube.FieldManager})
	return err
}

// gzipWriters are reused, because a new writer allocates about a thousand times the size of a small bundle.
var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// split returns the Secrets that hold the data, in the order in which to create them.
func (s *secretStore) split(digest v1alpha1.Digest, data []byte) []*corev1.Secret {
	var packed bytes.Buffer
	writer, _ := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(&packed)
	_, _ = writer.Write(data) // a bytes.Buffer does not fail
	_ = writer.Close()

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
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{storeLabel: s.app.Name, digestLabel: string(digest)}},
			Type:       secretType, Data: map[string][]byte{contentKey: chunk},
		})
	}
	secrets[0].Data[restKey] = []byte(strings.Join(rest, "\n"))
	slices.Reverse(secrets)
	return secrets
}

func (s *secretStore) get(ctx context.Context, digest v1alpha1.Digest) ([]byte, error) {
	head, err := s.getHead(ctx, digest)
	if err != nil {
		return nil, err
	}
	chunks := []io.Reader{bytes.NewReader(head.Data[contentKey])}
	for name := range strings.FieldsSeq(string(head.Data[restKey])) {
		secret, err := s.session.Core.Secrets(s.app.Namespace).Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, s.readError(name, err)
		}
		chunks = append(chunks, bytes.NewReader(secret.Data[contentKey]))
	}
	data, err := decompress(io.MultiReader(chunks...))
	if err != nil {
		return nil, fmt.Errorf("secret %s is damaged (%w): %w", s.headName(digest), err, problem.ErrContentLost)
	}
	return data, nil
}

// getHead returns the head Secret of a blob, or its equivalent if the blob has overflowed into another Secret.
func (s *secretStore) getHead(ctx context.Context, digest v1alpha1.Digest) (*corev1.Secret, error) {
	name := s.headName(digest)
	head, err := s.session.Core.Secrets(s.app.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		head, err = s.getOverflow(ctx, digest)
	}
	if err != nil {
		return nil, s.readError(name, err)
	}
	if head == nil {
		return nil, deletedError(name)
	}
	return head, nil
}

// readError turns the API server's error for a Secret into one of those that Content describes.
func (s *secretStore) readError(name string, err error) error {
	switch {
	case apierrors.IsNotFound(err):
		return deletedError(name)
	case apierrors.IsForbidden(err) && s.forbiddenIsLost:
		return fmt.Errorf("secret %s may not be read: %w", name, problem.ErrContentLost)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w: %w", ErrSecretsForbidden, err)
	}
	return fmt.Errorf("reading the stored release: %w", err)
}

func deletedError(name string) error {
	return fmt.Errorf("secret %s has been deleted: %w", name, problem.ErrContentLost)
}

func decompress(compressed io.Reader) ([]byte, error) {
	reader, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reader, maxContent))
}

func (s *secretStore) setOwner(ctx context.Context, name string, owner *v1alpha1.Application) error {
	owners, _ := json.Marshal(OwnedBy(owner)) // ownerReferences always encode
	patch := fmt.Appendf(nil, `{"metadata":{"ownerReferences":%s}}`, owners)
	_, err := s.secretMetadata().Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil {
		return fmt.Errorf("setting the Application as the owner of secret %s: %w", name, err)
	}
	return nil
}

// unwantedBlob reports whether a blob of the given age can be deleted.
type unwantedBlob func(digest v1alpha1.Digest, age time.Duration) bool

// deleteWhere deletes the unwanted blobs.
func (s *secretStore) deleteWhere(ctx context.Context, unwanted unwantedBlob) error {
	secrets, err := s.list(ctx)
	if err != nil {
		return err
	}
	// A head has a shorter name than its chunks, and must go first so that a partly deleted blob does not look complete.
	slices.SortFunc(secrets, func(a, b metav1.PartialObjectMetadata) int { return len(a.Name) - len(b.Name) })
	// All Secrets of a blob stay while other blobs have overflowed into one of them, so that the blob stays complete.
	kept := map[string]bool{}
	for _, secret := range secrets {
		inUse, err := s.pruneOverflow(ctx, secret, unwanted)
		if err != nil {
			return err
		}
		kept[secret.Labels[digestLabel]] = kept[secret.Labels[digestLabel]] || inUse
	}
	for _, secret := range secrets {
		digest := secret.Labels[digestLabel]
		if !kept[digest] && unwanted(v1alpha1.Digest(digest), s.session.Clock.Now().Sub(secret.CreationTimestamp.Time)) {
			if err := s.deleteSecret(ctx, secret); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *secretStore) deleteSecret(ctx context.Context, secret metav1.PartialObjectMetadata) error {
	err := s.secretMetadata().Delete(ctx, secret.Name, *metav1.NewPreconditionDeleteOptions(string(secret.UID)))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting secret %s: %w", secret.Name, err)
	}
	return nil
}

// Purge deletes the stored content of all applications, for `sluice uninstall`.
// Once the Application CRD is gone, the garbage collector may never notice that the Secrets' owners have been deleted.
func Purge(ctx context.Context, c *kube.Connection) error {
	secrets := c.Metadata.Resource(secretsResource)
	list, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: storeLabel, FieldSelector: "type=" + string(secretType)})
	if err != nil {
		return fmt.Errorf("listing stored bundles: %w", err)
	}
	for _, secret := range list.Items {
		err := secrets.Namespace(secret.Namespace).Delete(ctx, secret.Name, metav1.DeleteOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting secret %s: %w", secret.Name, err)
		}
	}
	return nil
}
