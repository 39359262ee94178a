package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

// A rollback must work when the namespace's quota of Secrets is full. A blob that cannot get a Secret of its own therefore
// overflows into one of the application's other Secrets, as a further key that is named after its digest. That Secret gets the
// label overflow.sluice.dev/DIGEST, whose value is the Unix time of the write, and is kept as long as any blob in it is needed.
const overflowLabelPrefix = "overflow.sluice.dev/"

// exceedsQuota matches the message, because the API server gives a quota error no reason of its own.
func exceedsQuota(err error) bool {
	return apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota")
}

// putOverflow adds a blob to an existing Secret. It returns quotaErr if no Secret can take the blob.
func (s *secretStore) putOverflow(
	ctx context.Context, digest v1alpha1.Digest, content []byte, owner *v1alpha1.Application, quotaErr error,
) error {
	secrets, err := s.list(ctx)
	if err != nil {
		return err
	}
	secrets = slices.DeleteFunc(secrets, func(secret metav1.PartialObjectMetadata) bool { return hasStaleOwner(&secret, owner) })
	if slices.ContainsFunc(secrets, func(secret metav1.PartialObjectMetadata) bool { return !overflowOf(secret)[digest].IsZero() }) {
		return nil
	}
	// The newest Secret is tried first, because the history limit would keep it longest anyway.
	slices.SortFunc(secrets, func(a, b metav1.PartialObjectMetadata) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
	now := strconv.FormatInt(s.session.Clock.Now().Unix(), 10)
	for _, secret := range secrets {
		// A Secret is invalid if it gets too large, or if the first version of Sluice has made it immutable.
		err := s.patchOverflow(ctx, secret, digest, &now, content)
		if !apierrors.IsInvalid(err) && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return fmt.Errorf("storing the release: %w", quotaErr)
}

// patchOverflow sets the label and the key of one blob. Nil values remove them.
func (s *secretStore) patchOverflow(
	ctx context.Context, secret metav1.PartialObjectMetadata, digest v1alpha1.Digest, storedAt *string, content []byte,
) error {
	labels, _ := json.Marshal(map[string]*string{overflowLabelPrefix + string(digest): storedAt}) // strings and bytes always encode
	data, _ := json.Marshal(map[v1alpha1.Digest][]byte{digest: content})
	patch := fmt.Appendf(nil, `{"metadata":{"labels":%s},"data":%s}`, labels, data)
	_, err := s.secretMetadata().Patch(ctx, secret.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil {
		return fmt.Errorf("updating secret %s: %w", secret.Name, err)
	}
	return nil
}

// getOverflow returns a blob that has overflowed, as the Secret that it would have had, or nil if there is none.
func (s *secretStore) getOverflow(ctx context.Context, digest v1alpha1.Digest) (*corev1.Secret, error) {
	selector := s.selector(overflowLabelPrefix + string(digest))
	list, err := s.session.Core.Secrets(s.app.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	// A user who may not list Secrets cannot have written a blob this way, and an invalid digest makes a bad selector.
	if apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
		return nil, nil
	}
	if err != nil || len(list.Items) == 0 {
		return nil, err
	}
	return &corev1.Secret{Data: map[string][]byte{contentKey: list.Items[0].Data[string(digest)]}}, nil
}

// overflowOf returns the blobs that have overflowed into a Secret, with the time at which each was stored.
func overflowOf(secret metav1.PartialObjectMetadata) map[v1alpha1.Digest]time.Time {
	blobs := map[v1alpha1.Digest]time.Time{}
	for key, value := range secret.Labels {
		if digest, ok := strings.CutPrefix(key, overflowLabelPrefix); ok {
			seconds, _ := strconv.ParseInt(value, 10, 64)
			blobs[v1alpha1.Digest(digest)] = time.Unix(seconds, 0)
		}
	}
	return blobs
}

// pruneOverflow removes the unwanted blobs that have overflowed into a Secret, and reports whether any others remain.
func (s *secretStore) pruneOverflow(ctx context.Context, secret metav1.PartialObjectMetadata, unwanted unwantedBlob) (bool, error) {
	inUse := false
	for digest, storedAt := range overflowOf(secret) {
		if !unwanted(digest, s.session.Clock.Now().Sub(storedAt)) {
			inUse = true
		} else if err := s.patchOverflow(ctx, secret, digest, nil, nil); err != nil && !apierrors.IsNotFound(err) {
			return false, err
		}
	}
	return inUse, nil
}
