package store

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
)

// root is the resource that a Store's Releases and Runs belong to: an Application, or a Pipeline that is presented as one.
type root interface {
	load(context.Context) error
	refresh(context.Context)
	// records returns records that have no Releases and Runs yet.
	records() (history.Records, error)
	save(ctx context.Context, app *v1alpha1.Application, subresource ...string) error
	patch(ctx context.Context, mergePatch []byte) error
	delete(context.Context, *v1alpha1.Application) error
}

// namedResource is one custom resource, with its watch.
type namedResource[T any] struct {
	*resource[T]
	name string
}

func (n namedResource[T]) refresh(ctx context.Context) { n.watch.Refresh(ctx) }

func (n namedResource[T]) load(ctx context.Context) error {
	if err := n.watch.Load(ctx, n.name); err != nil {
		return err
	}
	if !n.watch.Served() {
		return ErrNotInstalled
	}
	return nil
}

func (n namedResource[T]) patch(ctx context.Context, mergePatch []byte) error {
	_, err := n.resource.patch(ctx, n.name, mergePatch)
	return err
}

type applicationRoot struct {
	namedResource[v1alpha1.Application]
	connection *kube.Connection
}

func newApplicationRoot(session *kube.Session, key types.NamespacedName) applicationRoot {
	query := kube.Query{Resource: applications, Namespace: key.Namespace, Fields: kube.ByName + key.Name}
	application := namedResource[v1alpha1.Application]{newResource[v1alpha1.Application](session, query), key.Name}
	return applicationRoot{application, session.Connection}
}

func (r applicationRoot) records() (history.Records, error) {
	app, err := r.watch.Get(r.name)
	return history.Records{Application: app.object, Unsupported: checkSupported(app)}, err
}

func (r applicationRoot) save(ctx context.Context, app *v1alpha1.Application, subresource ...string) error {
	app.TypeMeta = typeMeta(v1alpha1.ApplicationKind)
	_, err := r.resource.save(ctx, app, subresource...)
	return explainOldCRD(v1alpha1.ApplicationKind, err)
}

func (r applicationRoot) delete(ctx context.Context, deleted *v1alpha1.Application) error {
	if err := r.resource.delete(ctx, deleted); err != nil {
		return err
	}
	if !slices.Contains(deleted.Finalizers, v1alpha1.Finalizer) {
		return nil
	}
	// The deletion has changed the resourceVersion, which the patch of the finalizers must match.
	r.watch.Refresh(ctx)
	app, err := r.watch.Get(r.name)
	if app.object == nil || app.object.UID != deleted.UID {
		return err
	}
	return SetFinalizer(ctx, r.connection, app.object, false)
}

// HasPipeline reports whether a namespace has a Pipeline with the given name. It is false if the caller may not read Pipelines.
func HasPipeline(ctx context.Context, connection *kube.Connection, key types.NamespacedName) (bool, error) {
	p, err := connection.Metadata.Resource(pipelines).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return p.DeletionTimestamp == nil, nil
}

type pipelineRoot struct {
	namedResource[v1alpha1.Pipeline]
}

func newPipelineRoot(session *kube.Session, key types.NamespacedName) pipelineRoot {
	query := kube.Query{Resource: pipelines, Namespace: key.Namespace, Fields: kube.ByName + key.Name}
	return pipelineRoot{namedResource[v1alpha1.Pipeline]{newResource[v1alpha1.Pipeline](session, query), key.Name}}
}

// records treats a Pipeline that kubectl is deleting as already deleted. A finalizer, such as that of --cascade=orphan, can keep the
// Pipeline for a while, and a driver would mistake its deletionTimestamp for a request to delete the targets' Applications.
func (r pipelineRoot) records() (history.Records, error) {
	p, err := r.watch.Get(r.name)
	if p.object != nil && p.object.DeletionTimestamp != nil {
		return history.Records{}, err
	}
	return history.Records{Unsupported: checkSupported(p)}.WithPipeline(p.object), err
}

// save writes the metadata and the status of app to the Pipeline. It fails with a conflict if the spec has changed meanwhile.
func (r pipelineRoot) save(ctx context.Context, app *v1alpha1.Application, subresource ...string) error {
	stored, err := r.watch.Get(r.name)
	if err != nil {
		return err
	}
	if stored.object == nil {
		return apierrors.NewNotFound(pipelines.GroupResource(), r.name)
	}
	return r.savePipeline(ctx, &v1alpha1.Pipeline{ObjectMeta: app.ObjectMeta, Spec: stored.object.Spec, Status: app.Status}, subresource...)
}

func (r pipelineRoot) savePipeline(ctx context.Context, p *v1alpha1.Pipeline, subresource ...string) error {
	p.TypeMeta = typeMeta(v1alpha1.PipelineKind)
	_, err := r.resource.save(ctx, p, subresource...)
	return explainOldCRD(v1alpha1.PipelineKind, err)
}

func (r pipelineRoot) delete(ctx context.Context, app *v1alpha1.Application) error {
	return r.resource.delete(ctx, app)
}
