package plan_test

import (
	"math/rand/v2"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// randomScenario returns a scenario of which nothing is known but that the invariants must hold.
func randomScenario(seed uint64) (scenario, cutter) {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	s := scenario{spec: v1alpha1.ApplicationSpec{
		OnFailure:            pick(d, v1alpha1.OnFailureRollback, v1alpha1.OnFailureRollback, v1alpha1.OnFailureHold),
		Patience:             pick(d, nil, nil, &metav1.Duration{}, &metav1.Duration{Duration: 3 * time.Second}),
		Timeout:              pick(d, nil, &metav1.Duration{Duration: time.Minute}),
		RevisionHistoryLimit: pick(d, nil, new(int32(0)), new(int32(2))),
	}}

	// Needs and waves follow one order, so that they make no cycle.
	ids := []string{config, data, db, migrate, api, web, cache, "job/seed", "deployment/worker", "customresourcedefinition/things"}
	d.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	ids = ids[:2+d.IntN(len(ids)-1)]
	waves := d.oneIn(3)

	var manifests []manifest
	for version := range 2 + d.IntN(6) {
		var next move
		var then []move
		switch {
		case version == 0 || !d.oneIn(3):
			manifests = d.edit(manifests, ids, version+1, waves)
			if next = deploy(manifests...); seed%2 == 0 {
				then = d.withSteps(next, manifests)
				next, then = then[0], then[1:]
			}
		default:
			next = pick(d, abort().afterTurns(d.IntN(12)), retry(), rollback())
		}
		if d.oneIn(4) {
			next = next.afterTurns(d.IntN(15))
		}
		s.moves = append(append(s.moves, next), then...)
	}
	if d.oneIn(2) {
		s.moves = append(s.moves, deleteApplication().afterTurns(d.IntN(40)))
	}

	rate := pick(d, 4, 15, 100)
	return s, func(int) (time.Duration, bool) {
		return pick(d, 0, time.Second, 20*time.Second, longAbsence), d.oneIn(rate)
	}
}

// edit returns the next version of an application: some objects stay, some change, some come and go.
func (d dice) edit(before []manifest, ids []string, version int, waves bool) []manifest {
	var after []manifest
	has := func(id string) bool { return slices.ContainsFunc(after, func(m manifest) bool { return m.ID == id }) }
	for place, id := range ids {
		i := slices.IndexFunc(before, func(m manifest) bool { return m.ID == id })
		switch {
		case d.oneIn(6):
		case i >= 0 && d.oneIn(2) && !slices.ContainsFunc(before[i].Needs, func(need string) bool { return !has(need) }):
			after = append(after, before[i])
		default:
			m := d.manifest(id, version, after)
			if waves {
				m.Wave = place/3 + 1
			}
			after = append(after, m)
		}
	}
	return after
}

func (d dice) manifest(id string, version int, earlier []manifest) manifest {
	m := manifest{ID: id, Version: version, Takes: pick(d, 0, 0, 5*time.Second, 40*time.Second), Keep: d.oneIn(12)}
	for _, other := range earlier {
		if d.oneIn(3) {
			m.Needs = append(m.Needs, other.ID)
		}
	}
	if d.oneIn(5) {
		m.Finalizer = pick(d, 5*time.Second, 5*time.Second, 2*time.Minute, forever)
	}
	if d.oneIn(15) {
		m.Admission = pick(d, invalid, refusedAtFirst, refusedAtFirst, refusedAlways)
	}
	fates := []fate{healthy}
	switch refOf(id).GroupKind() {
	case bundle.Job:
		m.Expires, fates = d.oneIn(2), []fate{broken, hanging, flaky, unpullable}
	case bundle.Deployment, bundle.StatefulSet:
		m.Reads, fates = pick(d, "", config), []fate{broken, hanging, flaky, unpullable, crashing}
		m.Recreate = m.is(bundle.Deployment) && d.oneIn(3)
	case widget:
		fates = []fate{silent, silent, broken}
	}
	if d.oneIn(5) {
		m.Fate = pick(d, fates...)
	}
	return m
}
