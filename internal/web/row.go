package web

import (
	"fmt"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/status"
)

// row is one application in the list.
type row struct {
	report.Summary
	Drift []report.Drift
	// Pipeline is set if the row is that of a pipeline. Health is then that of its worst target, and TargetHealth the badge for it.
	Pipeline     *report.PipelineSummary
	TargetHealth badge
	// State is the word in the badge, and Notes are the lines below it.
	State string
	Notes []string
	// WaitsForUser is set if the user can approve or promote something, and has not done so.
	WaitsForUser bool
	Hotfix       bool
	// NewImages are the images of the newest release that the current one does not run.
	NewImages imageList
	// ReleasedAt is when the newest release was created or, if there is none, the Application.
	ReleasedAt time.Time

	failed, inProgress bool
}

// rowContext is what a row depends on besides the application. The functions may send a request, so they are only called if it matters.
type rowContext struct {
	user    authenticationv1.UserInfo
	now     time.Time
	signals []*v1alpha1.Signal
	// may reports whether the user has a permission on one of Sluice's resources in the application's namespace.
	may func(verb, resource string) bool
	// isDriven reports whether a process is running the application's work.
	isDriven func() (bool, error)
}

// rowOf decides the state of an application. Its status is only as recent as its last driver, so that is just the starting point.
func rowOf(listed status.Listed, c rowContext) row {
	app := listed.Records.Application
	r := row{Summary: listed.Summary, State: "Pending", ReleasedAt: listed.Summary.CreatedAt}
	r.Hotfix = r.Pending != nil && r.Pending.SkipSteps != nil
	if newest := listed.Records.Releases.Newest(); newest != nil {
		r.ReleasedAt, r.Hotfix = history.CreatedAt(newest.ObjectMeta), r.Hotfix || newest.Spec.SkipSteps != nil
		r.NewImages = newImages(r.Contents, report.ContentsOf(newest))
	}
	if ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		r.State = ready.Reason
	}
	// The message is that of the Ready condition. Drop its prefix, because the release number has its own column.
	message := strings.TrimPrefix(r.Release.Message, fmt.Sprintf("release %d: ", r.Release.Number))
	switch {
	case r.State == history.ReasonDegraded:
		// The live health has its own column, and is more recent.
		r.State, message = string(app.Status.Phase), ""
	case meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.ConditionStalled):
		r.failed = true
	case !meta.IsStatusConditionTrue(app.Status.Conditions, v1alpha1.ConditionReady):
		r.inProgress = true
	}
	// The badge says that much.
	if first, rest, _ := strings.Cut(message, "; "); first == "complete" || first == "in progress" {
		message = rest
	}
	if newest := listed.Records.Releases.InProgress(); newest != nil && len(newest.Spec.Gates) > 0 {
		counted := plan.WithPendingSignals(newest.UID, newest.Spec.Gates, newest.Status, c.signals)
		message = strings.Replace(message, newest.Status.Message, counted.Message, 1)
	}
	r.note(message)
	if r.isReleased() && r.Health.State == report.Degraded {
		r.State = stateNotReady
	}
	for _, w := range listed.Records.WorkInProgress() {
		r.addWork(w, c)
	}
	return r
}

// addWork adds a Release or Run that is in progress.
func (r *row) addWork(w *history.Work, c rowContext) {
	gates := openGatesOf(w, c.signals, c.now)
	r.inProgress = true
	if w.Run != nil {
		if !r.failed && r.Health.State != report.Degraded && w.Status.Phase == v1alpha1.PhaseWaiting {
			r.State = string(v1alpha1.PhaseWaiting)
		}
		r.note(report.OfWork(w, w.Status).Title() + ": " + strings.ToLower(badgeOf(string(history.PhaseOf(w.Status))).Word))
	}
	if gate, found := slicesx.Find(gates, func(g openGate) bool { return g.timedOut }); found {
		r.State, r.failed = stateTimedOut, true
		r.Notes = []string{fmt.Sprintf("%s %s of %s has timed out after %s", gate.kind, gate.Name, w, gate.Timeout.Duration)}
		return
	}
	if slices.ContainsFunc(gates, func(g openGate) bool { return g.hasDecisionOf(c.user) }) {
		r.note("your decision is recorded")
	}
	isPaused := w.Release != nil && w.Status.Phase == v1alpha1.PhaseWaiting && w.TargetStep != "" && w.TargetStep == w.Status.AchievedStep
	mayPromote := isPaused && !history.InLockstep(w.Release) && c.may("update", "releases")
	mayApprove := slices.ContainsFunc(gates, func(g openGate) bool { return g.waitsFor(c.user) }) && c.may("create", "signals")
	if !w.Abort && (mayPromote || mayApprove) {
		r.WaitsForUser = true
		return
	}
	if !needsDriver(w, gates) {
		return
	}
	switch driven, err := c.isDriven(); {
	case err != nil:
		r.note("whether it is advancing is not known, because the Leases cannot be read")
	case !driven:
		r.State = stateNotAdvancing
		r.note("no sluice process is running it")
	}
}

func (r *row) note(text string) {
	if text != "" && !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

func (r row) isReleased() bool { return !r.failed && !r.inProgress }

func (r row) isComplete() bool { return r.isReleased() && r.Health.State != report.Degraded }

// NewestContents returns what the summary knows of the newest release.
func (r row) NewestContents() report.Contents { return report.Contents{Revision: r.Release.Revision} }

// text returns everything that the row shows, and what it has no room for, to search in.
func (r row) text() string {
	words := []string{
		r.Namespace + "/" + r.Application, badgeOf(r.State).Word, string(r.Health.State), r.Health.Message, r.Revision, r.Release.Revision,
		fmt.Sprintf("#%d", r.Release.Number), unless(!r.Hotfix, "hotfix"), r.pipelineText(),
		unless(r.Current == 0 || r.Current == r.Release.Number, fmt.Sprintf("#%d is current", r.Current)),
	}
	words = slices.Concat(words, r.Notes, r.ImageNames(), slicesx.Map(r.Drift, describeDrift), slicesx.Map(r.Traffic, describeSplit))
	for _, image := range r.NewImages.Images {
		words = append(words, image.Image)
	}
	return strings.Join(words, " ")
}
