package plan_test

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/pkg/readiness"
)

// webDeployment returns one version of the Deployment behind the Service.
func webDeployment(version int, m manifest) manifest {
	m.ID, m.Version = web, version
	m.Served = true
	m.Replicas = 4
	return m
}

// deployWeb deploys webDeployment, its Service and any other objects.
// The Service is in a later wave, so that a rollback restores it after the Deployment.
func deployWeb(version int, m manifest, others ...manifest) userAction {
	return deploy(append(others, webDeployment(version, m), manifest{ID: "service/web", Wave: 1})...)
}

// asCanary makes a deploy send half of the requests to the new version, and then wait at the gate qa.
func (a userAction) asCanary() userAction {
	return a.withSteps(noHooks, trafficStep("half", 50), gateStep("qa", 1))
}

// asBlueGreen makes a deploy switch all requests to the new version at once.
func (a userAction) asBlueGreen() userAction { return a.withSteps(noHooks, trafficStep("all", 100)) }

// asGatedRollingUpdate makes a deploy update the Deployment without traffic steps, and then wait at the gate qa.
func (a userAction) asGatedRollingUpdate() userAction { return a.withSteps(noHooks, gateStep("qa", 1)) }

// whenPruning makes the action happen when the given number of Releases and Runs have ended,
// and the next one is deleting an object of the kind.
func (a userAction) whenPruning(ended int, kind schema.GroupKind) userAction {
	a.when = func(w *world) bool {
		return len(w.finalPhases) == ended &&
			slices.ContainsFunc(w.sortedObjects(), func(o *liveObject) bool { return o.is(kind) && o.terminating() })
	}
	return a
}

// whenRestoring makes the action happen when the original Deployment exists again.
func (a userAction) whenRestoring() userAction {
	a.when = func(w *world) bool { return w.objects[refOf(web)] != nil && !w.objects[refOf(web)].terminating() }
	return a
}

// whenRollingOut makes the action happen during the rolling update of the second release.
func (a userAction) whenRollingOut() userAction {
	a.when = func(w *world) bool {
		d := w.objects[refOf(web)]
		return len(w.finalPhases) == 1 && d.rollingOut()
	}
	return a
}

// whenFailing makes the action happen once the Deployment's new pods fail.
func (a userAction) whenFailing() userAction {
	a.when = func(w *world) bool { return w.objects[refOf(web)].verdict.State == readiness.Failed }
	return a
}

// singlePod is webDeployment with one replica. Its one surge pod is then all that a rolling update needs.
func singlePod(version int, m manifest) manifest {
	m = webDeployment(version, m)
	m.Replicas = 1
	return m
}

var (
	service = manifest{ID: "service/web"}
	route   = manifest{ID: "httproute/web"}
	// blocksPrune is never deleted, so a prune of it keeps running.
	blocksPrune = manifest{ID: cache, Finalizer: forever}
	slow        = manifest{Takes: 40 * time.Second}
)

// trafficScenarios are cases in which a careless order of writes would lose requests, or
// send them to the wrong pods. The traffic invariants detect that, not the expected phases.
var trafficScenarios = []scenario{
	{name: "an abort during the prune waits until the old version is back", wantPhases: "Complete RolledBack", user: []userAction{
		deployWeb(1, slow, blocksPrune), deployWeb(2, quick).asBlueGreen(),
		abort().whenPruning(1, bundle.Deployment), deleteObject(cache).whenRestoring(),
	}},
	{name: "a release that supersedes a prune recreates the old version", wantPhases: "Complete Superseded Complete", user: []userAction{
		deployWeb(1, slow, blocksPrune), deployWeb(2, quick).asBlueGreen(), deployWeb(3, quick).whenPruning(1, bundle.Deployment),
	}},
	{name: "a rollback deletes a new route before the version behind it", wantPhases: "Complete RolledBack", user: []userAction{
		deployWeb(1, quick), deployWeb(2, quick, route).asCanary(), reject("ana"),
	}},
	{name: "a newer release deletes a new route before the version behind it", wantPhases: "Complete Superseded Complete", user: []userAction{
		deployWeb(1, quick), deployWeb(2, quick, route).asCanary(), deployWeb(3, quick, route), approve("ana", "qa"),
	}},
	{name: "a rollback deletes the candidate although the stable version is unhealthy", wantPhases: "Complete Failed", user: []userAction{
		deployWeb(1, manifest{Behavior: crashesLater}), deployWeb(2, manifest{Behavior: unpullable}).asCanary(),
	}},
	{name: "a rollback restores the selector before its rolling update", wantPhases: "Complete Superseded RolledBack", user: []userAction{
		deployWeb(1, quick), deployWeb(2, quick).asCanary(), deployWeb(3, quick).asGatedRollingUpdate(), reject("ana"),
	}},
	{name: "a version that started to crash while no driver ran gets no requests", wantPhases: "Complete RolledBack", user: []userAction{
		deployWeb(1, quick), deployWeb(2, manifest{Behavior: crashesLater}).asCanary(),
	}},
	{name: "a candidate is monitored even if only its configuration has changed", wantPhases: "Complete Failed", user: []userAction{
		deployWeb(1, manifest{Behavior: crashesLater, Reads: config}, manifest{ID: config}),
		deployWeb(1, manifest{Behavior: crashesLater, Reads: config}).asCanary(),
	}},
	{name: "a rollback unpins the Service from a superseded release's pods", wantPhases: "Complete Superseded RolledBack", user: []userAction{
		deployWeb(1, quick), deployWeb(2, quick).asGatedRollingUpdate(), deployWeb(3, quick).asCanary(), reject("ana"),
	}},
	{name: "a canary waits for the rolling update that it supersedes", wantPhases: "Complete Superseded Complete", user: []userAction{
		deployWeb(1, quick), deployWeb(2, slow), deployWeb(3, manifest{Takes: 2 * slow.Takes}).asCanary().whenRollingOut(), approve("ana", "qa"),
	}},
	{
		name: "a release that supersedes an unpin recreates the pin's Service", wantPhases: "Complete Complete Complete Superseded Complete",
		user: []userAction{
			deployWeb(1, quick, route).asBlueGreen(), deployWeb(2, quick, route), pin(1, v1alpha1.Pin{Weight: 10}), unpin(),
			deployWeb(3, quick, route).whenPruning(3, bundle.Service),
		},
	},
	{
		name: "a rolling update that recovers does not replace the pods of a first canary", wantPhases: "Complete Superseded Complete",
		// The canary waits for the rolling update only for the grace period, which ends before the update recovers.
		spec: v1alpha1.ApplicationSpec{Patience: &metav1.Duration{Duration: healsAfter / 4}},
		user: []userAction{
			deploy(singlePod(1, quick), service), deploy(singlePod(2, manifest{Behavior: flaky}), service),
			deploy(singlePod(3, slow), service).asCanary().whenFailing(), approve("ana", "qa"),
		},
	},
	{name: "a hashed version is deployed again while it is pruned", wantPhases: "Complete Complete Superseded RolledBack", user: []userAction{
		deploy(webDeployment(0, manifest{Reselects: true}), service), deploy(webDeployment(1, slow), service).asBlueGreen(),
		deploy(webDeployment(2, quick), service).withSteps(noHooks),
		deploy(webDeployment(1, slow), service).withSteps(noHooks, gateStep("qa", 1), trafficStep("all", 100)).whenPruning(2, bundle.Deployment),
		reject("ana"),
	}},
}

func TestTrafficScenarios(t *testing.T) {
	for _, s := range slices.Concat(trafficScenarios, interferenceScenarios, deletedRecordScenarios) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			uninterrupted := play(t, s, neverKill)
			checkOutcome(t, s, uninterrupted)
			s.fast = true
			// A long downtime may change the outcome, but must not break an invariant.
			for point := 1; point <= uninterrupted.killPoints; point++ {
				play(t, s, killAt(point, longDowntime))
			}
		})
	}
}
