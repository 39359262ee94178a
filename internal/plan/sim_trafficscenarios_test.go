package plan_test

import (
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// pods returns one version of the Deployment behind the Service.
func pods(version int, m manifest) manifest {
	m.ID, m.Version, m.Served, m.Replicas = web, version, true, 4
	return m
}

// site deploys that, with other objects beside it. The Service is in a later wave, so that it is restored after the pods.
func site(version int, m manifest, others ...manifest) move {
	return deploy(append(others, pods(version, m), manifest{ID: "service/web", Wave: 1})...)
}

// oncePruning makes the move when so many pieces of work have ended, and the next has deleted an object of the kind.
func (m move) oncePruning(ended int, kind schema.GroupKind) move {
	m.when = func(w *world) bool {
		return len(w.endings) == ended && slices.ContainsFunc(w.sorted(), func(o *liveObject) bool { return o.is(kind) && !o.deletedAt.IsZero() })
	}
	return m
}

// onceRestoring makes the move when the first version is there again.
func (m move) onceRestoring() move {
	m.when = func(w *world) bool { return w.objects[refOf(web)] != nil && w.objects[refOf(web)].deletedAt.IsZero() }
	return m
}

// onceRolling makes the move when the pods in place are being replaced.
func (m move) onceRolling() move {
	m.when = func(w *world) bool {
		d := w.objects[refOf(web)]
		return len(w.endings) == 1 && d.podHash() != d.templateHash
	}
	return m
}

var (
	service = manifest{ID: "service/web"}
	route   = manifest{ID: "httproute/web"}
	canary  = []step{shift("half", 50), gate("qa", 1)}
	// slowToGo keeps a prune open.
	slowToGo = manifest{ID: cache, Finalizer: forever}
	slow     = manifest{Takes: 40 * time.Second}
)

// trafficScenarios each lose requests, or send them to the wrong pods, unless the planner takes care. The invariants are what notices.
var trafficScenarios = []scenario{
	{name: "an abort during the prune waits for the old version to be back", ends: "Complete RolledBack", moves: []move{
		site(1, slow, slowToGo), site(2, fine).under(noHooks, shift("all", 100)), abort().oncePruning(1, bundle.Deployment), destroy(cache).onceRestoring(),
	}},
	{name: "a release that supersedes a prune makes the old version again", ends: "Complete Superseded Complete", moves: []move{
		site(1, slow, slowToGo), site(2, fine).under(noHooks, shift("all", 100)), site(3, fine).oncePruning(1, bundle.Deployment),
	}},
	{name: "an undo removes a new route before the version that it names", ends: "Complete RolledBack", moves: []move{
		site(1, fine), site(2, fine, route).under(noHooks, canary...), reject("ana"),
	}},
	{name: "a newer release removes such a route too", ends: "Complete Superseded Complete", moves: []move{
		site(1, fine), site(2, fine, route).under(noHooks, canary...), site(3, fine, route), approve("ana", "qa"),
	}},
	{name: "an undo removes the new version though the old one is sick", ends: "Complete Failed", moves: []move{
		site(1, manifest{Fate: relapsing}), site(2, manifest{Fate: unpullable}).under(noHooks, canary...),
	}},
	{name: "an undo frees the Service before it replaces pods in place", ends: "Complete Superseded RolledBack", moves: []move{
		site(1, fine), site(2, fine).under(noHooks, canary...), site(3, fine).under(noHooks, gate("qa", 1)), reject("ana"),
	}},
	{name: "a version that began to crash while no driver ran gets no requests", ends: "Complete RolledBack", moves: []move{
		site(1, fine), site(2, manifest{Fate: relapsing}).under(noHooks, canary...),
	}},
	{name: "a new version is watched though only its configuration has changed", ends: "Complete Failed", moves: []move{
		site(1, manifest{Fate: relapsing, Reads: config}, manifest{ID: config}), site(1, manifest{Fate: relapsing, Reads: config}).under(noHooks, canary...),
	}},
	{name: "an undo frees it too from the pods that a superseded release had put in place", ends: "Complete Superseded RolledBack", moves: []move{
		site(1, fine), site(2, fine).under(noHooks, gate("qa", 1)), site(3, fine).under(noHooks, canary...), reject("ana"),
	}},
	{name: "a canary that supersedes a rollout in place lets that end first", ends: "Complete Superseded Complete", moves: []move{
		site(1, fine), site(2, slow), site(3, manifest{Takes: 2 * slow.Takes}).under(noHooks, canary...).onceRolling(), approve("ana", "qa"),
	}},
	{name: "a release that supersedes an unpinning makes the pin's Service again", ends: "Complete Complete Complete Superseded Complete", moves: []move{
		site(1, fine, route).under(noHooks, shift("all", 100)), site(2, fine, route), pin(1, v1alpha1.Pin{Weight: 10}), unpin(),
		site(3, fine, route).oncePruning(3, bundle.Service),
	}},
	{name: "a version comes back after a release in place has begun to prune it", ends: "Complete Superseded RolledBack", moves: []move{
		deploy(pods(1, slow), service).under(noHooks, shift("all", 100)), deploy(pods(2, fine), service).under(noHooks),
		deploy(pods(1, slow), service).under(noHooks, gate("qa", 1), shift("all", 100)).oncePruning(1, bundle.Deployment), reject("ana"),
	}},
}

func TestTrafficScenarios(t *testing.T) {
	for _, s := range trafficScenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			whole := play(t, s, neverCut)
			checkOutcome(t, s, whole)
			s.hasty = true
			// A long absence may change how the story ends, but must break no invariant.
			for point := 1; point <= whole.cutPoints; point++ {
				play(t, s, func(at int) (time.Duration, bool) { return longAbsence, at == point })
			}
		})
	}
}
