package web

import (
	"cmp"
	"context"
	"fmt"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/pipeline"
)

// permissionsTTL is how long a page caches the results of its access reviews.
const permissionsTTL = 30 * time.Second

// permissions caches which kinds of action the user may take in the application's namespace.
// It is only used to disable buttons. The API server enforces the permissions.
type permissions struct {
	// Each of these explains why the user may not take a kind of action, and is empty if the user may.
	signalDenied, updateReleaseDenied, updateAppDenied, runDenied, stopRunDenied string
	mayDrive, mayReadLease                                                       bool
	checkedAt                                                                    time.Time
}

func (p *permissions) refresh(ctx context.Context, e *engine.Engine) {
	if time.Since(p.checkedAt) < permissionsTTL {
		return
	}
	denial := func(verb, group, resource string) string {
		return denialOf(ctx, e.Session.Connection, e.Key.Namespace, verb, group, resource)
	}
	group, applications, releases := v1alpha1.GroupVersion.Group, "applications", "releases"
	if pipeline.Of(e) != nil {
		applications, releases = "pipelines", "pipelinereleases"
	}
	secretsDenied := denial("get", "", "secrets")
	*p = permissions{
		signalDenied:        denial("create", group, "signals"),
		updateReleaseDenied: denial("update", group, releases),
		updateAppDenied:     cmp.Or(denial("update", group, applications), secretsDenied),
		runDenied:           cmp.Or(denial("create", group, "runs"), secretsDenied),
		stopRunDenied:       denial("patch", group, "runs"),
		mayReadLease:        denial("get", coordinationv1.GroupName, "leases") == "",
		mayDrive:            e.CanDrive(ctx),
		checkedAt:           time.Now(),
	}
}

// denialOf explains that the user lacks a permission in a namespace. It returns "" if the user has it.
func denialOf(ctx context.Context, connection *kube.Connection, namespace, verb, group, resource string) string {
	attributes := authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Namespace: namespace}
	return unless(!connection.IsDenied(ctx, attributes), fmt.Sprintf("You may not %s %s in this namespace.", verb, resource))
}
