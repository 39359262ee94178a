package chaos

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/test/harness"
)

// The invariants that must hold while another actor interferes.
const (
	readyIsTrue        = "ready is never true while the application is broken"
	ownTemplatesLive   = "a release that completes has its own templates live"
	noHookRunsTwice    = "no hook runs twice"
	nothingInUsePruned = "nothing in use is pruned"
	nothingPanics      = "nothing panics"
)

// These effects count how often each invariant was put to the test.
const (
	judgedBroken     effect = "status of a broken application"
	judgedCompletion effect = "completion"
	judgedHook       effect = "hook"
	judgedPrune      effect = "prune"
	tooLateToNotice  effect = "write that came too soon after the interference to be judged"
)

var judgedEffects = []effect{judgedBroken, judgedCompletion, judgedHook, judgedPrune, tooLateToNotice}

var endpointSlices = discoveryv1.SchemeGroupVersion.WithResource("endpointslices")

// judge checks the invariants against the objects in the cluster, and must be given one write at a time. It learns what each
// release should run from the files that the test wrote, and not from what Sluice has stored.
type judge struct {
	clusterView
	effects *effectCounter
	// filesRevision is the revision in the user's files.
	filesRevision string
	// revisions holds the revision of each release by its number, and stored says whether its Secrets still exist.
	revisions map[int32]string
	stored    map[int32]bool
	// completed holds the numbers of the releases that have completed.
	completed map[int32]bool
	// hookRanIn maps a revision to the number of the release in which its hook ran.
	hookRanIn map[string]int32
	newest    int32
	// absentBefore has "worker" and "web" if that Deployment or Service was missing when a release began, and none has completed since.
	absentBefore map[string]bool
	// unseen is set while the driver's writes may stem from a decision that it made before the last interference.
	// No program could avoid those, so they do not count against completion and pruning.
	unseen bool
}

func newJudge(w clusterView, effects *effectCounter) *judge {
	return &judge{
		clusterView: w, effects: effects, completed: map[int32]bool{},
		revisions: map[int32]string{}, stored: map[int32]bool{}, hookRanIn: map[string]int32{}, absentBefore: map[string]bool{},
	}
}

func (j *judge) violate(invariant, format string, args ...any) {
	j.effects.add(effect(invariant))
	j.TB.Errorf("breaks %q: %s", invariant, fmt.Sprintf(format, args...))
}

func (j *judge) noteInterference() { j.unseen = true }
func (j *judge) noteNewDriver()    { j.unseen = false }
func (j *judge) noteLostContent()  { clear(j.stored) }
func (j *judge) allowHookAgain()   { delete(j.hookRanIn, j.filesRevision) }

// noteArrival is told of each write before any interference. A driver saves the status once for each decision, so a status
// that arrives after an interference was decided after it. That assumes a watch which lags by less than a few requests.
// On a starved machine it may lag more, so the sample that `make test` runs waits for the next driver.
func (j *judge) noteArrival(c writeRequest) {
	if fullRun && c.resource == releases.Resource && c.subresource == "status" {
		j.unseen = false
	}
}

// before records the state ahead of a write. Call the returned function with the response if the API server accepts the write.
func (j *judge) before(c writeRequest) (accepted func(code int, object []byte)) {
	switch {
	case c.resource == releases.Resource && c.method == http.MethodPost:
		j.forgetHooksWithoutRecord()
		for name, resource := range map[string]schema.GroupVersionResource{"worker": deployments, "web": services} {
			_, err := j.client(resource).Get(context.Background(), name, metav1.GetOptions{})
			j.absentBefore[name] = j.absentBefore[name] || apierrors.IsNotFound(err)
		}
		return func(_ int, object []byte) { j.noteRelease(decode[v1alpha1.Release](j.clusterView, object).Spec) }
	case c.resource == releases.Resource && c.subresource == "status":
		return func(_ int, object []byte) { j.checkCompletion(decode[v1alpha1.Release](j.clusterView, object)) }
	case c.resource == jobs.Resource && c.method != http.MethodDelete:
		return j.checkHook
	case c.method == http.MethodDelete && slices.Contains([]string{configMaps.Resource, services.Resource, deployments.Resource}, c.resource):
		user := j.userOf(c)
		return func(int, []byte) {
			if j.canJudge(judgedPrune) && user != "" {
				j.violate(nothingInUsePruned, "%s, although %s", c, user)
			}
		}
	}
	return func(int, []byte) {}
}

func (j *judge) canJudge(e effect) bool {
	if j.unseen {
		e = tooLateToNotice
	}
	j.effects.add(e)
	return e != tooLateToNotice
}

func (j *judge) noteRelease(spec v1alpha1.ReleaseSpec) {
	revision := j.filesRevision
	if spec.Rollback != nil {
		// Without its Secrets, a rollback takes the live objects, and says so.
		if revision = ""; j.stored[spec.Rollback.To] {
			revision = j.revisions[spec.Rollback.To]
		}
	}
	j.newest, j.revisions[spec.Number], j.stored[spec.Number] = spec.Number, revision, true
	delete(j.completed, spec.Number)
}

// forgetHooksWithoutRecord allows a hook to run again if neither its Release nor the Application's status remembers it.
func (j *judge) forgetHooksWithoutRecord() {
	var known int32
	if app := j.application(); app != nil {
		known = app.Status.Release
	}
	for _, release := range j.history() {
		known = max(known, release.Spec.Number)
	}
	maps.DeleteFunc(j.hookRanIn, func(_ string, number int32) bool { return number > known })
}

func (j *judge) checkHook(code int, object []byte) {
	if code != http.StatusCreated {
		return
	}
	j.effects.add(judgedHook)
	revision := revisionOf(corev1.Pod{Spec: decode[batchv1.Job](j.clusterView, object).Spec.Template.Spec})
	if earlier, ran := j.hookRanIn[revision]; ran {
		j.violate(noHookRunsTwice, "the hook of %s ran in release %d, and runs again in release %d", revision, earlier, j.newest)
	}
	j.hookRanIn[revision] = j.newest
}

func (j *judge) checkCompletion(release v1alpha1.Release) {
	// A restored Release gets its old status back, which is not another completion.
	if release.Status.Phase != v1alpha1.PhaseComplete || j.completed[release.Spec.Number] {
		return
	}
	j.completed[release.Spec.Number] = true
	clear(j.absentBefore)
	revision := j.revisions[release.Spec.Number]
	if revision == "" || !j.canJudge(judgedCompletion) {
		return
	}
	live := j.liveDeployments()
	if missing := missingWorkload(live); missing != "" {
		j.violate(ownTemplatesLive, "release %d completes, but %s", release.Spec.Number, missing)
	}
	for _, d := range live {
		if container := d.Spec.Template.Spec.Containers[0]; container.Args[0] != revision || container.Image != harness.Image {
			j.violate(ownTemplatesLive, "release %d of %s completes, but deployment/%s runs %s of %s",
				release.Spec.Number, revision, d.Name, container.Args[0], container.Image)
		}
	}
}

func (j *judge) liveDeployments() []appsv1.Deployment {
	all := list[appsv1.Deployment](j.clusterView, deployments)
	return slicesx.Filter(all, func(d appsv1.Deployment) bool { return d.DeletionTimestamp == nil })
}

func missingWorkload(live []appsv1.Deployment) string {
	for _, name := range []string{"web", "worker"} {
		if !slices.ContainsFunc(live, func(d appsv1.Deployment) bool { return d.Spec.Template.Labels["app"] == name }) {
			return "the workload " + name + " is missing"
		}
	}
	return ""
}

// userOf says what uses the object that a request deletes, or returns "".
func (j *judge) userOf(c writeRequest) string {
	switch {
	case c.resource == configMaps.Resource:
		for _, d := range j.liveDeployments() {
			if *d.Spec.Replicas > 0 && d.Spec.Template.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name == c.name {
				return "deployment/" + d.Name + " reads it"
			}
		}
	case c.resource == services.Resource && c.name == "web", c.name == "worker":
		// If the records are lost too, a rollback returns to the objects that were there.
		if active := j.activeRelease(); active != nil && active.Status.Cause != "" && j.absentBefore[c.name] {
			return ""
		}
		return "every revision has it"
	case c.resource == deployments.Resource:
		isOfOther := j.podsOutside(c.name)
		for _, b := range j.backends() {
			if len(b.ready) > 0 && !slices.ContainsFunc(b.ready, isOfOther) {
				return "service/web has no other pods"
			}
		}
	}
	return ""
}

// brokenBy says why the application cannot be ready, or returns "".
func (j *judge) brokenBy() string {
	if missing := missingWorkload(j.liveDeployments()); missing != "" {
		return missing
	}
	if !slices.ContainsFunc(list[corev1.Service](j.clusterView, services), func(s corev1.Service) bool { return s.Name == "web" }) {
		return "service/web is missing"
	}
	for _, slice := range list[discoveryv1.EndpointSlice](j.clusterView, endpointSlices) {
		isReady := func(e discoveryv1.Endpoint) bool { return e.Conditions.Ready == nil || *e.Conditions.Ready }
		if slice.Labels[discoveryv1.LabelServiceName] == "web" && slices.ContainsFunc(slice.Endpoints, isReady) {
			return ""
		}
	}
	return "service/web has no ready endpoints"
}

// checkReady compares what status and list say with the cluster. A fault counts if it is there both before and after them.
func (j *judge) checkReady() {
	before := j.brokenBy()
	status, listed := j.Sluice("status", "shop", "-o", "json"), j.Sluice("list", "-o", "json")
	j.checkNoPanic(status)
	j.checkNoPanic(listed)
	if before == "" || j.brokenBy() != before || j.application() == nil {
		return
	}
	j.effects.add(judgedBroken)
	if harness.JSON[report.Application](status.Exits(0)).Ready {
		j.violate(readyIsTrue, "status says ready, but %s:\n%s", before, status)
	}
	if slices.ContainsFunc(harness.JSON[[]report.Application](listed.Exits(0)), func(app report.Application) bool { return app.Ready }) {
		j.violate(readyIsTrue, "list says ready, but %s:\n%s", before, listed)
	}
}

func (j *judge) checkNoPanic(result harness.Result) {
	if strings.Contains(result.Stderr, "panic: ") || strings.Contains(result.Stderr, "goroutine ") {
		j.violate(nothingPanics, "%s", result)
	}
}
