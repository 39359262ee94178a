package cluster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// This file has what a Survey needs to watch many applications for a long time.

// maxCachedValue is how much is kept of a value in a ConfigMap or Secret that cannot have drifted. A readiness rule may read it.
const maxCachedValue = 256

// decodeTrimmed is a kube.Decoder that drops the large parts of an object that neither health nor drift needs.
func decodeTrimmed(object liveObject) (liveObject, kube.Parent) {
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	entries := field.All[map[string]any](object.Object, "metadata.managedFields")
	onlySluiceManages := len(entries) > 0
	for _, entry := range entries {
		if entry["subresource"] == "status" {
			delete(entry, "fieldsV1")
		}
		onlySluiceManages = onlySluiceManages && workload.IsSluiceManager(field.Get[string](entry, "manager"))
	}
	if kind := kindOf(object); onlySluiceManages && (kind == bundle.ConfigMap || kind == bundle.Secret) {
		for _, name := range []string{"data", "binaryData"} {
			values := field.Get[map[string]any](object.Object, name)
			for key, value := range values {
				if text, _ := value.(string); len(text) > maxCachedValue {
					values[key] = strings.Clone(text[:maxCachedValue])
				}
			}
		}
	}
	return kube.Raw(object)
}

// LostAccess reports whether the user may no longer list what one of the watches covers. The API server checks permissions only
// when a watch opens, so a watch outlasts its permission by minutes. Each call sends one small request, for the next watch in turn.
func (s *Survey) LostAccess(ctx context.Context) bool {
	var allowed []kube.Query
	for q, watch := range s.cache.objects {
		if watch.ListDenied() == nil {
			allowed = append(allowed, q)
		}
	}
	if len(allowed) == 0 {
		return false
	}
	slices.SortFunc(allowed, func(a, b kube.Query) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Resource.String(), b.Resource.String()))
	})
	q := allowed[s.accessChecks%len(allowed)]
	s.accessChecks++
	selectNothing := metav1.ListOptions{FieldSelector: kube.ByName + "sluice-access-check", ResourceVersion: "0"}
	_, err := s.cache.session.Metadata.Resource(q.Resource).Namespace(q.Namespace).List(ctx, selectNothing)
	return apierrors.IsForbidden(err)
}
