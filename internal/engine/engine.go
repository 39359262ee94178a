// Package engine is the reconciler: it observes, asks package plan what is next,
// saves that, and acts. It keeps nothing in memory that another process would
// need, so it can be killed at any instant.
package engine

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// Engine moves one application. It is not safe for concurrent use.
type Engine struct {
	Key     types.NamespacedName
	Store   *store.Store
	Cluster *cluster.Cluster

	session *kube.Session
	lease   *lease

	// draft is the last release that was validated, whether it passed or not.
	draft *Draft
	// inline is the bundle last parsed from an Application's own text.
	inline     parsed
	executions map[types.UID]*execution
	// chore is work that is no Release: a repair, or the deletion.
	chore *execution
	// tidied is the newest release after which the history was trimmed.
	tidied types.UID
}

// New returns the engine of one application, which works until the context ends.
// Sluice's own resources are reached through own, and the application's objects through objects.
func New(ctx context.Context, own, objects *kube.Connection, key types.NamespacedName) *Engine {
	session := kube.NewSession(ctx, own)
	return &Engine{
		Key: key, Store: store.New(session, key), Cluster: cluster.New(session.With(objects), key),
		session: session, lease: newLease(session, key), executions: map[types.UID]*execution{},
	}
}

// User returns who the cluster takes the caller for, or "".
func (e *Engine) User(ctx context.Context) string { return e.session.User(ctx) }

// executionOf returns the execution of a Release, at its stored status or further.
func (e *Engine) executionOf(ctx context.Context, release *v1alpha1.Release) (*execution, error) {
	x, ok := e.executions[release.UID]
	if !ok {
		p, err := e.Store.Program(ctx, release.Spec.Program)
		if err != nil {
			return nil, err
		}
		if x, err = e.newExecution(ctx, p, release); err != nil {
			return nil, err
		}
		e.executions[release.UID] = x
		e.Cluster.ForgetRefusals()
	}
	// Somebody else has written it: what we had not saved may be wrong now.
	if x.version != release.ResourceVersion {
		x.status, x.version = release.Status, release.ResourceVersion
	}
	return x, nil
}

func (e *Engine) newExecution(ctx context.Context, p program.Program, release *v1alpha1.Release) (*execution, error) {
	inventory, _, err := e.bundles(ctx, release.Spec.Inventory)
	if err != nil {
		return nil, err
	}
	x := newExecution(e.Cluster, e.session.Clock, p, program.Owner{Application: e.Key, Release: release.UID}, e.Store.Bundle)
	x.rules.Mask = maskOf(inventory...)
	return x, nil
}

// bundles returns those of the stored bundles that are not lost, and says whether any is.
func (e *Engine) bundles(ctx context.Context, digests []v1alpha1.Digest) (found []bundle.Bundle, lost bool, err error) {
	for _, digest := range digests {
		b, err := e.Store.Bundle(ctx, digest)
		switch {
		case errors.Is(err, store.ErrLost):
			lost = true
		case err != nil:
			return nil, false, err
		default:
			e.Cluster.Expect(b.Objects)
			found = append(found, b)
		}
	}
	return found, lost, nil
}

func maskOf(bundles ...bundle.Bundle) bundle.Mask {
	var objects []bundle.Object
	for _, b := range bundles {
		objects = append(objects, b.Objects...)
	}
	return bundle.NewMask(objects)
}
