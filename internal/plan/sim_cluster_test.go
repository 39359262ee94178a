package plan_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	replicas      = 3
	crashEvery    = 10 * time.Second
	healsAfter    = 20 * time.Second
	relapsesAfter = 25 * time.Second
	longestLag    = 3 * time.Second
)

// liveObject is an object in the model cluster.
type liveObject struct {
	manifest
	applied bundle.Object
	uid     types.UID
	foreign bool
	// afterRun says that a foreign object has taken the place of a Job that had succeeded.
	afterRun bool
	// transient marks the objects of a hook, which no bundle holds.
	transient            bool
	stopped              bool
	changedAt, deletedAt time.Time

	verdict  readiness.Verdict
	stuckPod bool
	// relapsedAt is when pods that have been ready begin to crash.
	relapsedAt time.Time
	endpoint
	// turns counts the controller's turns since the spec changed; dueAt is its next, or zero.
	turns int32
	dueAt time.Time
}

func (o *liveObject) ready() bool { return o.verdict.State == readiness.Ready }

func (o *liveObject) pods() int {
	if o.stopped && o.dueAt.IsZero() {
		return 0
	}
	return replicas
}

func (o *liveObject) finished() bool {
	return o.is(bundle.Job) && (o.ready() || (o.verdict.State == readiness.Failed && !o.verdict.MayHeal))
}

func (o *liveObject) expires() bool {
	_, found, _ := unstructured.NestedFieldNoCopy(o.applied.Object, "spec", "ttlSecondsAfterFinished")
	return found
}

func (o *liveObject) shares(annotation string, want bundle.Object) bool {
	return !o.stopped && o.applied.Annotation(annotation) == want.Annotation(annotation)
}

// cluster is an API server, its controllers and the clock.
type cluster struct {
	now     time.Time
	random  *rand.Rand
	objects map[bundle.Ref]*liveObject
	created int
	// refusals counts the refused writes of each form of an object.
	refusals map[string]int
	// expired holds the Jobs that were removed after they had succeeded, by their model.
	expired map[string]bool
	// lagging holds the objects whose last change the driver's watch has not shown yet.
	lagging map[bundle.Ref]lag
	faults  faults
	tally   tally
	// hasty leaves out the trace, and the checks that cost more than the planner does.
	hasty bool
	trace []string
}

// lag is an object as a watch goes on showing it.
type lag struct {
	liveObject
	until time.Time
}

// faults gives the odds of each, as one in so many; zero is never.
type faults struct{ staleRead, conflict int }

func (c *cluster) befalls(odds int) bool { return odds > 0 && c.random.IntN(odds) == 0 }

func (c *cluster) log(who, format string, args ...any) {
	if c.hasty {
		return
	}
	c.trace = append(c.trace, fmt.Sprintf("%7.1fs  %-8s %s", c.now.Sub(epoch).Seconds(), who, fmt.Sprintf(format, args...)))
}

func (c *cluster) sorted() []*liveObject {
	return slices.SortedFunc(maps.Values(c.objects), byID)
}

func byID(a, b *liveObject) int { return strings.Compare(a.ID, b.ID) }

// take carries out an action. As on a real server, one that was decided on another UID does nothing.
func (c *cluster) take(action plan.Action, want bundle.Object) *plan.Refusal {
	o := c.objects[action.Ref]
	// A write brings the watch up to date, whatever comes of it.
	delete(c.lagging, action.Ref)
	switch {
	case o != nil && o.foreign && action.Verb == plan.Apply:
		return &plan.Refusal{Message: "it belongs to someone else", Final: true}
	case (o == nil) != (action.UID == ""), o != nil && o.uid != action.UID:
	case action.Verb == plan.Apply:
		return c.apply(o, want, action.Replicas)
	case action.Verb == plan.Stop:
		o.stopped, o.changedAt, o.dueAt, o.verdict = true, c.now, c.soon(3*time.Second), readiness.Verdict{State: readiness.Suspended}
	case action.Verb == plan.DeletePods:
		o.stuckPod, o.dueAt = false, c.soon(o.Takes)
	case o != nil && o.deletedAt.IsZero():
		o.deletedAt, o.dueAt = c.now, c.soon(o.Finalizer)
	}
	return nil
}

func (c *cluster) apply(o *liveObject, want bundle.Object, size *int32) *plan.Refusal {
	m, digest := manifestOf(want), want.Annotation(v1alpha1.DigestAnnotation)
	copied := m.ID != want.Ref().String() && !m.Served
	if m.ID = want.Ref().String(); copied {
		m.Keep, m.Finalizer, m.Admission = false, 0, admitted
	}
	transient := copied && !m.is(bundle.Service) && field.Labels(want.Object, "metadata.labels")[v1alpha1.VersionLabel] == ""
	switch {
	case m.Admission == invalid:
		return &plan.Refusal{Message: "a field is invalid", Final: true}
	case m.Admission == refusedAlways, m.Admission == refusedAtFirst && c.refusals[digest] < 3:
		c.refusals[digest]++
		return &plan.Refusal{Message: "the webhook does not answer" + strings.Repeat(".", m.Padding)}
	case o != nil && m.is(bundle.Job) && !o.shares(v1alpha1.WorkAnnotation, want):
		return &plan.Refusal{Message: "spec.template is immutable", Final: true}
	}
	isNew := o == nil
	if isNew {
		c.created++
		o = &liveObject{uid: types.UID(fmt.Sprint("uid-", c.created))}
		c.objects[want.Ref()] = o
	}
	o.manifest, o.applied, o.changedAt, o.transient, o.stopped = m, want, c.now, transient, false
	samePods := c.wire(o, size)
	switch {
	case !o.deletedAt.IsZero():
	case samePods && o.verdict.State == readiness.Failed:
	case samePods:
		o.verdict, o.dueAt = readiness.Verdict{State: readiness.Progressing, Message: "scaling", ReadyPods: o.serving}, c.soon(0)
	case m.is(bundle.ConfigMap), m.is(bundle.Service), m.is(httpRoute):
		o.verdict = readiness.Verdict{State: readiness.Ready}
	case m.is(bundle.Job) && !isNew:
		if o.finished() && o.expires() {
			o.dueAt = c.now
		}
	default:
		o.stuckPod = m.is(bundle.StatefulSet) && o.verdict.State == readiness.Failed
		o.verdict = readiness.Verdict{State: readiness.Progressing, Message: "starting", ReadyPods: o.serving, Silent: m.Fate == silent}
		o.turns, o.dueAt, o.relapsedAt = 0, c.soon(m.Takes), time.Time{}
	}
	return nil
}

func (c *cluster) soon(after time.Duration) time.Time {
	return c.now.Truncate(time.Second).Add(after + time.Duration(1+c.random.IntN(2))*time.Second)
}

// nextChange returns when a controller next has its turn, or zero.
func (c *cluster) nextChange() time.Time {
	var next time.Time
	for _, o := range c.objects {
		next = plan.Sooner(next, o.dueAt)
	}
	for _, l := range c.lagging {
		if l.until.After(c.now) {
			next = plan.Sooner(next, l.until)
		}
	}
	return next
}

// pass lets time go by. Controllers that are due together take their turns in random order.
func (c *cluster) pass(d time.Duration) {
	until := c.now.Add(d)
	for next := c.nextChange(); !next.IsZero() && !next.After(until); next = c.nextChange() {
		if next.Before(c.now) {
			panic("a controller is due in the past")
		}
		c.now = next
		var due []*liveObject
		for _, o := range c.objects {
			if o.dueAt.Equal(next) {
				due = append(due, o)
			}
		}
		slices.SortFunc(due, byID)
		c.random.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
		for _, o := range due {
			c.control(o)
		}
	}
	c.now = until
}

// delay may keep the change that is about to be made to an object from the driver, for a moment.
func (c *cluster) delay(o *liveObject) {
	if ref := refOf(o.ID); !c.lagging[ref].until.After(c.now) && c.befalls(c.faults.staleRead) {
		c.lagging[ref] = lag{*o, c.now.Add(longestLag >> c.random.IntN(3))}
	}
}

func (c *cluster) control(o *liveObject) {
	c.delay(o)
	o.dueAt = time.Time{}
	if !o.deletedAt.IsZero() || (o.finished() && o.expires()) {
		if o.finished() && o.ready() {
			c.expired[modelText(o.applied)] = true
		}
		delete(c.objects, refOf(o.ID))
		c.log("cluster", "%s is gone", o.ID)
		return
	}
	if o.stuckPod || o.stopped {
		return
	}
	o.turns++
	before := o.verdict
	o.verdict = c.verdictOn(o)
	if o.ready() && o.Served {
		o.serving, o.servingHash, o.verdict.ReadyPods = o.replicas, o.templateHash, o.replicas
	}
	if o.verdict.State != before.State || o.verdict.Reason != before.Reason {
		c.log("cluster", "%s is %s", o.ID, strings.TrimSpace(string(o.verdict.State)+" "+o.verdict.Reason))
	}
	switch {
	case o.verdict.Culprit != nil:
		o.dueAt = c.now.Add(crashEvery)
	case o.Fate == relapsing && !c.relapsed(o):
		if o.relapsedAt.IsZero() {
			o.relapsedAt = c.now.Add(relapsesAfter)
		}
		o.dueAt = o.relapsedAt
	case o.Fate == flaky && !o.ready():
		o.dueAt = c.now.Add(healsAfter)
	case o.finished() && o.expires():
		o.dueAt = c.now
	}
}

func (c *cluster) relapsed(o *liveObject) bool {
	return !o.relapsedAt.IsZero() && !c.now.Before(o.relapsedAt)
}

func (c *cluster) verdictOn(o *liveObject) readiness.Verdict {
	failed := readiness.Verdict{State: readiness.Failed, MayHeal: true, Message: "it cannot start" + strings.Repeat(".", o.Padding)}
	switch {
	case o.Served && o.replicas == 0:
		return readiness.Verdict{State: readiness.Ready}
	case o.Fate == broken:
		failed.Reason, failed.MayHeal = "Broken", false
	case o.Fate == unpullable, o.Fate == flaky && o.turns == 1:
		failed.Reason = "ImagePullBackOff"
	case o.Fate == crashing, c.relapsed(o), o.Calls != "" && c.objects[refOf(o.Calls)] == nil:
		failed.Reason, failed.ReadyPods, failed.Culprit = "CrashLoopBackOff", o.turns%replicas, &readiness.Culprit{Crashes: o.turns}
	case o.Fate == hanging:
		return readiness.Verdict{State: readiness.Progressing, Reason: "Hanging", Message: "it is not done", Held: !o.is(bundle.Job)}
	case o.Fate == silent:
		return o.verdict
	default:
		return readiness.Verdict{State: readiness.Ready, ReadyPods: replicas}
	}
	return failed
}
