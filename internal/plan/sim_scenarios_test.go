package plan_test

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

type scenario struct {
	name   string
	spec   v1alpha1.ApplicationSpec
	moves  []move
	faults faults
	// attended says that a release which still waits after the last move is let through, and must then end.
	attended bool
	hasty    bool

	// ends lists the phases in which its releases, repairs and removals end.
	ends string
	// jobs is how many of the application's Jobs start; hooks, how many of its steps'.
	jobs, hooks int
	// golden says that its trace is kept in testdata.
	golden bool
}

const (
	config  = "configmap/config"
	data    = "persistentvolumeclaim/data"
	db      = "statefulset/db"
	migrate = "job/migrate"
	api     = "deployment/api"
	web     = "deployment/web"
	cache   = "widget/cache"
)

// shop returns a small application, with the given objects added or put in the place of its own.
func shop(changes ...manifest) []manifest {
	manifests := []manifest{
		{ID: config, Version: 1},
		{ID: db, Version: 1, Takes: 5 * time.Second},
		{ID: migrate, Version: 1, Needs: []string{db}, Expires: true},
		{ID: api, Version: 1, Needs: []string{migrate}, Reads: config},
	}
	for _, change := range changes {
		i := slices.IndexFunc(manifests, func(m manifest) bool { return m.ID == change.ID })
		if i < 0 {
			manifests = append(manifests, change)
			continue
		}
		change.Version, change.Needs, change.Reads, change.Expires = max(change.Version, 2), manifests[i].Needs, manifests[i].Reads, manifests[i].Expires
		manifests[i] = change
	}
	return manifests
}

func deployShop(changes ...manifest) move { return deploy(shop(changes...)...) }

// scenarios have one outcome, wherever the driver is cut off.
var scenarios = []scenario{
	{
		name: "install, upgrade and delete", golden: true, ends: "Complete Complete Complete", jobs: 2,
		moves: []move{
			deployShop(manifest{ID: web, Finalizer: 5 * time.Second}, manifest{ID: data}),
			deployShop(manifest{ID: config}, manifest{ID: migrate}),
			deleteApplication(),
		},
	},
	{
		name: "crash loop is rolled back", golden: true, ends: "Complete RolledBack", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: config}, manifest{ID: api, Fate: crashing}, manifest{ID: web})},
	},
	{
		name: "stuck release is superseded", golden: true, ends: "Complete Superseded Complete", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: web, Fate: hanging}), deployShop(manifest{ID: api}).onceHanging(web)},
	},
	{
		name: "abort stops a hanging Job", golden: true, ends: "Complete RolledBack", jobs: 2,
		moves: []move{deployShop(), deployShop(manifest{ID: migrate, Fate: hanging}), abort().onceHanging(migrate)},
	},
	{
		name: "same input again", ends: "Complete", jobs: 1,
		moves: []move{deployShop(), deployShop()},
	},
	{
		name: "failed first release is retried and mended", ends: "Failed Failed Complete", jobs: 3,
		moves: []move{deployShop(manifest{ID: migrate, Fate: broken}), retry(), deployShop()},
	},
	{
		name: "Job that succeeded is not run by the retry", ends: "Failed Failed", jobs: 1,
		moves: []move{deployShop(manifest{ID: api, Fate: broken}), retry()},
	},
	{
		name: "Job deleted while it runs", ends: "Failed", jobs: 1,
		moves: []move{
			deployShop(manifest{ID: migrate, Fate: hanging}),
			{do: destroy(migrate).do, when: func(w *world) bool {
				r := w.history.Newest()
				return r != nil && slices.ContainsFunc(r.Status.Objects, func(o v1alpha1.ObjectStatus) bool { return o.JobUID != "" })
			}},
		},
	},
	{
		name: "rollback and retry", ends: "Complete Complete Complete Complete", jobs: 3,
		moves: []move{deployShop(), deployShop(manifest{ID: migrate}, manifest{ID: web}), rollback(), retry()},
	},
	{
		name: "hold, then rollback", spec: v1alpha1.ApplicationSpec{OnFailure: v1alpha1.OnFailureHold}, ends: "Complete Failed Complete", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: web, Fate: unpullable}), rollback()},
	},
	{
		name: "undo keeps its order", ends: "Complete RolledBack", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: db}, manifest{ID: api, Fate: broken})},
	},
	{
		name: "StatefulSet stuck on a bad revision", ends: "Complete RolledBack", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: db, Fate: unpullable})},
	},
	{
		name: "failures that pass", ends: "Complete", jobs: 1,
		moves: []move{deployShop(manifest{ID: db, Fate: flaky}, manifest{ID: api, Admission: refusedAtFirst}, manifest{ID: cache, Fate: silent})},
	},
	{
		name: "refusals that last", ends: "Complete RolledBack RolledBack", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: api, Admission: invalid}), deployShop(manifest{ID: api, Admission: refusedAlways})},
	},
	{
		name: "timeout", ends: "Complete RolledBack", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: api, Fate: hanging})},
	},
	{
		name: "crashes until a later object is there", ends: "Complete", jobs: 1,
		moves: []move{deployShop(manifest{ID: web, Calls: api})},
	},
	{
		name: "waves", ends: "Complete Complete",
		moves: []move{
			deploy(manifest{ID: db, Wave: -1, Takes: time.Minute}, manifest{ID: api}, manifest{ID: web, Wave: 1}),
			deleteApplication(),
		},
	},
	{
		name: "finalizer holds up a prune", ends: "Complete Complete Complete Complete", jobs: 1,
		moves: []move{
			deployShop(manifest{ID: cache, Finalizer: forever, Needs: []string{web}}, manifest{ID: web}),
			deployShop(), destroy(cache), deployShop(manifest{ID: api}), deleteApplication(),
		},
	},
	{
		name: "foreign and kept objects stay", ends: "Complete Complete RolledBack Complete", jobs: 1,
		moves: []move{
			deployShop(manifest{ID: web}, manifest{ID: cache, Keep: true}), usurp(web),
			deployShop(), deployShop(manifest{ID: web}), deleteApplication(),
		},
	},
	{
		name: "undo that cannot finish", ends: "Complete Failed", jobs: 1,
		moves: []move{deployShop(), usurp(db), deployShop(manifest{ID: config})},
	},
	{
		name: "repair", ends: "Complete Complete", jobs: 1,
		moves: []move{deployShop(), destroy(db), repair()},
	},
	{
		name: "deletion during a release", ends: "Complete Superseded Complete", jobs: 1,
		moves: []move{deployShop(), deployShop(manifest{ID: web, Fate: hanging}), deleteApplication().onceHanging(web)},
	},
}
