// Package engine is the reconciler: it observes, asks package plan what is next,
// saves that, and acts. It keeps nothing in memory that another process would
// need, so it can be killed at any instant.
package engine

import (
	"context"
	"errors"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/store"
)

// Engine moves one application. It is not safe for concurrent use.
type Engine struct {
	Key     types.NamespacedName
	Store   *store.Store
	Cluster *cluster.Cluster
	// Output, if set, is given what hooks print.
	Output Output
	// Reach is how charts and images are fetched.
	Reach render.Reach
	// Observer may be nil.
	Observer Observer
	// Local has it drive an application that is the controller's.
	Local bool
	// Account, HandleURL and Guard are set in a controller: the account that it acts as, its own URL, and what it may call.
	Account, HandleURL string
	Guard              *call.Guard

	session, objects *kube.Session
	lease            *lease

	// draft is the last release that was validated, whether it passed or not.
	draft *Draft
	// uploaded names the upload last made of an Application's own text.
	uploaded   memo[v1alpha1.Digest]
	fetched    memo[bundle.Chart]
	executions map[types.UID]*execution
	// chore is work that is no Release: a repair, or the deletion.
	chore *execution
	// tidied names the newest Release and Run after which the history was trimmed.
	tidied [2]types.UID
	// looked is what the Application asked for when the last reconcile began.
	looked v1alpha1.Digest
	// inCharge says that takeCharge has succeeded.
	inCharge bool
	// repairing is the request that the chore answers, if it answers one.
	repairing string
	// deliveries holds, for each webhook, a channel that is closed once its last notification is over.
	deliveries map[int]chan struct{}
}

// Output takes one line of a step's output. It is called from several goroutines.
type Output func(step, line string)

// New returns the engine of one application, which works until the context ends.
// Sluice's own resources are reached through own, and the application's objects through objects.
func New(ctx context.Context, own, objects *kube.Connection, key types.NamespacedName) *Engine {
	session := kube.NewSession(ctx, own)
	onObjects := session.With(objects)
	return &Engine{
		Key: key, Store: store.New(session, onObjects, key), Cluster: cluster.New(onObjects, key), Reach: render.FromHere(),
		session: session, objects: onObjects, lease: newLease(session, key), executions: map[types.UID]*execution{}, deliveries: map[int]chan struct{}{},
	}
}

// Changed receives once after any number of changes to what the engine has looked at.
func (e *Engine) Changed() <-chan struct{} { return e.session.Changed() }

// Identity returns who the cluster takes the caller for.
func (e *Engine) Identity(ctx context.Context) (authenticationv1.UserInfo, error) {
	return e.session.Identity(ctx)
}

// MayDrive reports whether the caller has the rights that any driver needs. An approver need not.
func (e *Engine) MayDrive(ctx context.Context) bool {
	return !slices.ContainsFunc([]authorizationv1.ResourceAttributes{
		{Verb: "update", Group: v1alpha1.GroupVersion.Group, Resource: "releases", Subresource: "status"},
		{Verb: "update", Group: coordinationv1.GroupName, Resource: "leases"},
		{Verb: "get", Resource: "secrets"},
	}, func(right authorizationv1.ResourceAttributes) bool {
		right.Namespace = e.Key.Namespace
		return e.session.Denied(ctx, right)
	})
}

// executionOf returns the execution of a Release or Run, at its stored status or further.
func (e *Engine) executionOf(ctx context.Context, w *store.Work) (*execution, error) {
	x, ok := e.executions[w.UID]
	if !ok {
		p, err := e.Store.Program(ctx, w.Program)
		if err != nil {
			return nil, err
		}
		if x, err = e.newExecution(ctx, p, w); err != nil {
			return nil, err
		}
		e.executions[w.UID] = x
		e.Cluster.ForgetRefusals()
	}
	// Somebody else has written it: what we had not saved may be wrong now.
	if x.version != w.ResourceVersion {
		x.status, x.version = w.Status, w.ResourceVersion
	}
	x.output = e.Output
	return x, nil
}

func (e *Engine) newExecution(ctx context.Context, p program.Program, w *store.Work) (*execution, error) {
	inventory, _, err := e.bundles(ctx, w.Bundles)
	if err != nil {
		return nil, err
	}
	x := e.blank()
	x.program, x.owner.Release, x.rules = p, w.UID, cluster.Rules{Release: w.UID, Mask: bundle.MaskOf(inventory...).And(p.Tokens()...)}
	return x, nil
}

// blank returns an execution that has no program yet.
func (e *Engine) blank() *execution {
	x := newExecution(e.objects, e.Guard, e.Cluster, e.Store.Bundle)
	x.owner.Application = e.Key
	return x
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
