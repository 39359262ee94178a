package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

var (
	applications     = v1alpha1.GroupVersion.WithResource("applications")
	releases         = v1alpha1.GroupVersion.WithResource("releases")
	runs             = v1alpha1.GroupVersion.WithResource("runs")
	pipelines        = v1alpha1.GroupVersion.WithResource("pipelines")
	pipelineReleases = v1alpha1.GroupVersion.WithResource("pipelinereleases")
	signals          = v1alpha1.GroupVersion.WithResource("signals")
)

// record is a decoded custom resource. Decoding drops the fields that a newer version of Sluice has added,
// so the record remembers whether there were any.
type record[T any] struct {
	object *T
	// unknownSpec and unknownStatus each name the first such field. They wrap problem.ErrNewerFormat.
	unknownSpec, unknownStatus error
}

//nolint:unparam // A kube.Decoder also returns the parent, which these resources do not have.
func decodeRecord[T any](object *unstructured.Unstructured) (record[T], kube.Parent) {
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	r := record[T]{object: new(T)}
	// The API server has validated the object against the CRD, so unknown fields are the only errors to expect.
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, r.object, true)
	strict, ok := runtime.AsStrictDecodingError(err)
	if !ok {
		return r, ""
	}
	for _, unknown := range strict.Errors() {
		described := fmt.Errorf("%s %s has the %w: %w", object.GetKind(), object.GetName(), unknown, problem.ErrNewerFormat)
		// The converter gives the path only as text: unknown field "spec.drift". Fields of metadata are Kubernetes' own.
		if strings.Contains(unknown.Error(), `"spec.`) {
			r.unknownSpec = cmp.Or(r.unknownSpec, described)
		} else if strings.Contains(unknown.Error(), `"status.`) {
			r.unknownStatus = cmp.Or(r.unknownStatus, described)
		}
	}
	return r, ""
}

// checkSupported returns an error for the first record that has an unknown field.
func checkSupported[T any](records ...record[T]) error {
	return cmp.Or(slicesx.Map(records, func(r record[T]) error { return cmp.Or(r.unknownSpec, r.unknownStatus) })...)
}

func objectsOf[T any](records []record[T]) []*T {
	return slicesx.Map(records, func(r record[T]) *T { return r.object })
}

// resource reads and writes one kind of custom resource. It adds the result of each write to its watch cache.
type resource[T any] struct {
	client dynamic.ResourceInterface
	watch  *kube.Watch[record[T]]
}

func newResource[T any](session *kube.Session, query kube.Query) *resource[T] {
	commonLabel, _, _ := strings.Cut(query.Labels, "=")
	return &resource[T]{
		client: session.Dynamic.Resource(query.Resource).Namespace(query.Namespace),
		watch:  kube.SubsetWatch(session, query, commonLabel, decodeRecord[T]),
	}
}

// save creates an object that has no resourceVersion, and updates one that has.
func (r *resource[T]) save(ctx context.Context, typed *T, subresource ...string) (*T, error) {
	object, err := kube.Untyped(typed)
	if err != nil {
		return nil, err
	}
	written, err := r.write(ctx, object, subresource)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) {
		// The cache was out of date, and the caller is about to read it again.
		r.watch.Refresh(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("saving %s %s: %w", object.GetKind(), cmp.Or(object.GetName(), object.GetGenerateName()+"…"), err)
	}
	saved, _ := kube.Typed[T](written)
	r.watch.RecordWrite(written)
	return saved, nil
}

func (r *resource[T]) write(
	ctx context.Context, object *unstructured.Unstructured, subresource []string,
) (*unstructured.Unstructured, error) {
	validation := fieldValidationFor(object, subresource)
	if object.GetResourceVersion() == "" {
		return r.client.Create(ctx, object, metav1.CreateOptions{FieldManager: kube.FieldManager, FieldValidation: validation})
	}
	// An update replaces the whole spec or the whole status, so it would delete fields that decoding has dropped.
	stored, _ := r.watch.Get(object.GetName())
	wouldDrop := stored.unknownSpec
	if slices.Contains(subresource, "status") {
		wouldDrop = stored.unknownStatus
	}
	if wouldDrop != nil {
		return nil, wouldDrop
	}
	return r.client.Update(ctx, object, metav1.UpdateOptions{FieldManager: kube.FieldManager, FieldValidation: validation}, subresource...)
}

func (r *resource[T]) patch(ctx context.Context, name string, mergePatch []byte) (*T, error) {
	written, err := r.client.Patch(ctx, name, types.MergePatchType, mergePatch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil {
		return nil, err
	}
	patched, _ := kube.Typed[T](written)
	r.watch.RecordWrite(written)
	return patched, nil
}

func (r *resource[T]) delete(ctx context.Context, object metav1.Object) error {
	err := r.client.Delete(ctx, object.GetName(), *metav1.NewPreconditionDeleteOptions(string(object.GetUID())))
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", object.GetName(), err)
	}
	return nil
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
}
