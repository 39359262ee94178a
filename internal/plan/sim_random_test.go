package plan_test

import (
	"fmt"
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

// author makes up the versions of one application.
type author struct {
	dice
	// ids are in the order that needs and waves follow, so that they make no cycle.
	ids []string
	// served holds the Deployments that have a Service.
	served []string
	// routed gives each Service an HTTPRoute.
	routed, waves bool
	// sick is the odds that an object fails.
	sick     int
	versions [][]manifest
}

// randomScenario returns a scenario of which nothing is known but that the invariants must hold.
func randomScenario(seed uint64) (scenario, cutter) {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	s := scenario{attended: true, faults: faults{staleRead: pick(d, 0, 2, 5), conflict: pick(d, 0, 5, 20)}, spec: v1alpha1.ApplicationSpec{
		OnFailure:            pick(d, v1alpha1.OnFailureRollback, v1alpha1.OnFailureRollback, v1alpha1.OnFailureHold),
		Promotion:            pick(d, "", "", "", v1alpha1.PromotionManual),
		Patience:             pick(d, nil, nil, &metav1.Duration{}, &metav1.Duration{Duration: 3 * time.Second}),
		Timeout:              pick(d, nil, &metav1.Duration{Duration: time.Minute}),
		RevisionHistoryLimit: pick(d, nil, new(int32(0)), new(int32(2))),
	}}
	a := newAuthor(d)
	s.moves = a.deploy()
	for range 1 + d.IntN(4) {
		next := a.move()
		if d.oneIn(4) {
			next[0] = next[0].afterTurns(d.IntN(25))
		}
		s.moves = append(s.moves, next...)
	}
	if d.oneIn(3) {
		s.moves = append(s.moves, deleteApplication().afterTurns(d.IntN(40)))
	}

	rate := pick(d, 4, 15, 100)
	return s, func(int) (time.Duration, bool) {
		if !d.oneIn(rate) {
			return 0, false
		}
		return pick(d, 0, time.Second, 20*time.Second, longAbsence), true
	}
}

func newAuthor(d dice) *author {
	a := &author{dice: d, waves: d.oneIn(4), sick: pick(d, 4, 10)}
	a.ids = []string{config, data, db, migrate, api, web, cache, "job/seed", "deployment/worker", "customresourcedefinition/things"}
	size := 2 + d.IntN(6)
	if d.oneIn(2) {
		a.served, a.routed = pick(d, []string{web}, []string{web}, []string{web}, []string{web, api}), d.oneIn(2)
		a.ids, size = []string{config, db, migrate, "deployment/worker"}, d.IntN(3)
	}
	shuffle := func() { d.Shuffle(len(a.ids), func(i, j int) { a.ids[i], a.ids[j] = a.ids[j], a.ids[i] }) }
	shuffle()
	a.ids = append(a.ids[:size], a.served...)
	shuffle()
	return a
}

// move returns a move, and those that go with it.
func (a *author) move() []move {
	switch n := a.IntN(16); {
	case n < 8:
		return a.deploy()
	case n < 11 && len(a.served) > 0:
		p := v1alpha1.Pin{Weight: pick[int32](a.dice, 10, 25)}
		if a.routed && a.oneIn(3) {
			p = v1alpha1.Pin{Headers: map[string]string{"x-pin": fmt.Sprint(a.IntN(100))}}
		}
		moves := []move{pin(pick(a.dice, 0, 1, 1, 2), p)}
		if a.oneIn(3) {
			moves = append(moves, unpin().afterTurns(a.IntN(40)))
		}
		return moves
	case n < 12:
		if id := pick(a.dice, a.ids...); !slices.Contains(a.served, id) {
			return append([]move{usurp(id)}, a.deploy()...)
		}
	}
	return []move{pick(a.dice, retry(), rollback(), rollback(), restart(), restart())}
}

// deploy returns the deploy of a new version or of an old one, and what people do while it is under way.
func (a *author) deploy() []move {
	var manifests []manifest
	switch {
	case len(a.versions) == 0:
		manifests = a.edit(nil)
	case len(a.versions) > 1 && a.oneIn(8):
		manifests = pick(a.dice, a.versions...)
	default:
		manifests = a.edit(a.versions[len(a.versions)-1])
	}
	a.versions = append(a.versions, manifests)
	if a.oneIn(15) {
		a.routed = !a.routed
	}
	all := slices.Clone(manifests)
	for _, id := range a.served {
		if all = append(all, manifest{ID: "service/" + refOf(id).Name}); a.routed {
			all = append(all, manifest{ID: "httproute/" + refOf(id).Name})
		}
	}
	return a.withSteps(deploy(all...), manifests)
}

// edit returns the next version of an application: some objects stay, some change, some come and go.
func (a *author) edit(before []manifest) []manifest {
	var after []manifest
	has := func(id string) bool { return slices.ContainsFunc(after, func(m manifest) bool { return m.ID == id }) }
	for place, id := range a.ids {
		i, served := slices.IndexFunc(before, func(m manifest) bool { return m.ID == id }), slices.Contains(a.served, id)
		switch {
		case !served && a.oneIn(6):
		case i >= 0 && a.oneIn(2) && (!served || a.oneIn(3)) && !slices.ContainsFunc(before[i].Needs, func(need string) bool { return !has(need) }):
			after = append(after, before[i])
		default:
			m := a.manifest(id, after)
			if served {
				m.Served, m.Replicas, m.Recreate, m.Keep, m.Finalizer = true, pick[int64](a.dice, 0, 2, 4, 4), false, false, 0
				if a.mishap(15) {
					m.Fate = relapsing
				}
			}
			if a.waves {
				m.Wave = place/3 + 1
			}
			after = append(after, m)
		}
	}
	return after
}

// mishap spares most first versions: with no release that has completed, there is little to do.
func (a *author) mishap(odds int) bool { return a.oneIn(odds) && (len(a.versions) > 0 || a.oneIn(4)) }

func (a *author) manifest(id string, earlier []manifest) manifest {
	d := a.dice
	m := manifest{ID: id, Version: len(a.versions) + 1, Takes: pick(d, 0, 0, 5*time.Second, 40*time.Second), Keep: d.oneIn(12)}
	for _, other := range earlier {
		if d.oneIn(3) {
			m.Needs = append(m.Needs, other.ID)
		}
	}
	if d.oneIn(5) {
		m.Finalizer = pick(d, 5*time.Second, 5*time.Second, 2*time.Minute, forever)
	}
	if a.mishap(15) {
		m.Admission = pick(d, invalid, refusedAtFirst, refusedAtFirst, refusedAlways)
	}
	fates := []fate{healthy}
	switch refOf(id).GroupKind() {
	case bundle.Job:
		m.Expires, fates = d.oneIn(2), []fate{broken, hanging, flaky, unpullable}
	case bundle.Deployment, bundle.StatefulSet:
		m.Reads, fates = pick(d, "", config), []fate{broken, hanging, flaky, unpullable, crashing, relapsing}
		m.Recreate = m.is(bundle.Deployment) && d.oneIn(3)
	case widget:
		fates = []fate{silent, silent, broken}
	}
	if a.mishap(a.sick) {
		m.Fate = pick(d, fates...)
	}
	return m
}

// withSteps gives a deploy random hooks and steps, and adds what people might do while it is under way.
func (a *author) withSteps(next move, manifests []manifest) []move {
	var names []string
	list := func(length int, main bool) []step {
		var written []step
		for range length {
			names = append(names, fmt.Sprint("s", len(names)))
			written = append(written, a.step(names[len(names)-1], manifests, main))
		}
		return written
	}
	hook := func() v1alpha1.Steps { return steps(list(pick(a.dice, 0, 0, 0, 0, 1), false)...) }
	var hooks v1alpha1.Hooks
	var main []step
	switch {
	case len(a.versions) == 1 && !a.oneIn(4):
		if len(a.served) > 0 && a.oneIn(2) {
			main = []step{shift("all", 100)}
		}
		return []move{next.under(hooks, main...), promote("")}
	case len(a.served) > 0 || a.oneIn(2):
		hooks, main = v1alpha1.Hooks{Pre: hook(), Post: hook(), Failure: hook()}, list(a.IntN(5), true)
		if slices.ContainsFunc(manifests, func(m manifest) bool { return m.Recreate }) {
			hooks.Mid = hook()
		}
	}
	moves := []move{next.under(hooks, main...)}
	for range a.IntN(2 + 2*len(main)) {
		m := a.reaction(names)
		if m.delay = pick(a.dice, 0, 0, 30*time.Second); a.oneIn(3) {
			m = m.afterTurns(a.IntN(20))
		}
		moves = append(moves, m)
	}
	return moves
}

func (a *author) reaction(names []string) move {
	by := pick(a.dice, "ana", "ana", "ben", "ben", "eve")
	switch n := a.IntN(16); {
	case n == 0:
		return vote(by, v1alpha1.SignalFailure)
	case n == 1:
		return abort().afterTurns(a.IntN(30))
	case n < 4 && len(names) > 0:
		return promote(pick(a.dice, names...))
	case n < 8:
		return pick(a.dice, promoteByOne(), promote(""))
	}
	return vote(by, v1alpha1.SignalSuccess)
}

func (a *author) step(name string, manifests []manifest, main bool) step {
	d := a.dice
	var s step
	switch kind := d.IntN(8); {
	case main && len(a.served) > 0 && d.IntN(5) < 2:
		if s = shift(name, pick[int32](d, 0, 10, 25, 50, 50, 100)); a.routed && d.oneIn(4) {
			s.Traffic.Headers = map[string]string{"x-canary": "yes"}
		}
		return s
	case kind == 0 && main && len(manifests) > 0:
		return phase(name, pick(d, manifests...).ID)
	case kind <= 2:
		s = gate(name, pick[int32](d, 1, 1, 2))
	case kind == 3:
		s = call(name, pick(d, healthy, healthy, healthy, broken, hanging))
	case kind == 4:
		s = pause(name)
	case kind == 5:
		s = check(name, pick(d, healthy, healthy, flaky, broken, hanging))
	default:
		s = hook(name, manifest{Fate: pick(d, healthy, healthy, healthy, healthy, broken, hanging, unpullable), Takes: pick(d, 0, 20*time.Second)})
		if slices.ContainsFunc(manifests, func(m manifest) bool { return m.ID == api && !m.Served }) && d.oneIn(2) {
			s = s.from(api)
		}
	}
	if s.Gate == nil {
		s = s.policy(pick(d, "", "", v1alpha1.FailurePolicyRetry, v1alpha1.FailurePolicyIgnore))
		s.Background = d.oneIn(5)
	}
	if d.oneIn(3) {
		s = s.within(time.Minute)
	}
	return s
}
