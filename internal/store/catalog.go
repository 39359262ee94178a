package store

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// Catalog reads the records of many applications, with one watch for each resource. It is not safe for concurrent use.
type Catalog struct {
	applications *kube.Watch[*v1alpha1.Application]
	releases     *kube.Watch[*v1alpha1.Release]
	runs         *kube.Watch[*v1alpha1.Run]
	// missingReleases holds, for each Application, the number of the last Release that a LIST has confirmed to be missing.
	missingReleases map[types.UID]int32
}

// NewCatalog returns the Catalog of a namespace, or of all namespaces if namespace is empty. It sends no request.
func NewCatalog(session *kube.Session, namespace string) *Catalog {
	query := func(resource schema.GroupVersionResource) kube.Query {
		return kube.Query{Resource: resource, Namespace: namespace, AllNamespaces: namespace == ""}
	}
	return &Catalog{
		applications:    kube.NewWatch(session, query(applications), kube.Typed[v1alpha1.Application]),
		releases:        kube.NewWatch(session, query(releases), byApplication[v1alpha1.Release]),
		runs:            kube.NewWatch(session, query(runs), byApplication[v1alpha1.Run]),
		missingReleases: map[types.UID]int32{},
	}
}

func applicationKey(namespace, name string) kube.Parent { return kube.Parent(namespace + "/" + name) }

// byApplication is a kube.Decoder that indexes a Release or Run by its application.
func byApplication[T any](object *unstructured.Unstructured) (*T, kube.Parent) {
	typed, _ := kube.Typed[T](object)
	return typed, applicationKey(object.GetNamespace(), object.GetLabels()[v1alpha1.ApplicationLabel])
}

// Read returns the records of each application, sorted by namespace and name.
// hasHistory is false if the user may list Applications, but not their Releases and Runs.
func (c *Catalog) Read(ctx context.Context) (all []history.Records, hasHistory bool, err error) {
	var loading errgroup.Group
	loading.Go(func() error { return c.applications.Load(ctx) })
	loading.Go(func() error { return c.releases.Load(ctx) })
	loading.Go(func() error { return c.runs.Load(ctx) })
	if err := loading.Wait(); err != nil {
		return nil, false, err
	}
	if !c.applications.Served() {
		return nil, false, ErrNotInstalled
	}
	apps, err := c.applications.List()
	if err != nil {
		return nil, false, err
	}
	hasHistory = c.releases.ListDenied() == nil && c.runs.ListDenied() == nil
	lagging := false
	for _, app := range apps {
		r := c.recordsOf(app)
		all = append(all, r)
		// An Application's status can name a Release that was created after the Releases were listed.
		if hasHistory && r.NewestDeleted() && c.missingReleases[app.UID] != app.Status.Release {
			c.missingReleases[app.UID] = app.Status.Release
			lagging = true
		}
	}
	if lagging {
		c.releases.Refresh(ctx)
		all = slicesx.Map(apps, c.recordsOf)
	}
	return all, hasHistory, nil
}

func (c *Catalog) recordsOf(app *v1alpha1.Application) history.Records {
	key := applicationKey(app.Namespace, app.Name)
	return RecordsOf(app, c.releases.Children(key), c.runs.Children(key))
}

// RecordsOf returns the records of an application, given the Releases and Runs that have its label, in any order.
func RecordsOf(app *v1alpha1.Application, releases history.Releases, runs history.Runs) history.Records {
	r := history.Records{Application: app, Releases: withoutStale(releases, app), Runs: withoutStale(runs, app)}
	sortByNumber(r)
	return r.WithRecoveredStatus()
}

func sortByNumber(r history.Records) {
	slices.SortFunc(r.Releases, func(a, b *v1alpha1.Release) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
	slices.SortFunc(r.Runs, func(a, b *v1alpha1.Run) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
}

func withoutStale[T metav1.Object](records []T, app *v1alpha1.Application) []T {
	return slices.DeleteFunc(records, func(record T) bool { return hasStaleOwner(record, app) })
}
