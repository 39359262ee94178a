package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// pipelineHeading is the data that all pages of a pipeline share.
type pipelineHeading struct {
	report.Pipeline
	location
	Tab string
	// Past is set on the page of an earlier release, which has no Actions menu.
	Past    bool
	Actions pipelineMenu
	// Consequence tells the user in which clusters an action will use their credentials.
	Consequence string
}

// Health sums up the health of the targets.
func (h pipelineHeading) Health() []badge { return healthOfTargets(h.Targets) }

// UnreadableTargets returns the names of the targets that cannot be read.
func (h pipelineHeading) UnreadableTargets() []string {
	unreadable := slicesx.Filter(h.Targets, func(t report.Target) bool { return !t.Reading && targetRow{Target: t}.IsUnreadable() })
	return slicesx.Map(unreadable, func(t report.Target) string { return t.Name })
}

// pipelineMenu is the actionMenu of a pipeline.
type pipelineMenu struct {
	Release int32
	UID     types.UID

	Resume, Promote, Abort, Rollback action

	Choices rollbackChoices
	// OnAbort says which targets an abort rolls back.
	OnAbort string
}

// Items returns the actions in menu order.
func (m pipelineMenu) Items() []action { return []action{m.Resume, m.Promote, m.Abort, m.Rollback} }

// pipelineViewer is the viewer of a pipeline's page.
//
// Unlike an application's page, it starts no driver. A Pipeline names contexts of the viewer's kubeconfig, so whoever may write one in
// a test cluster could otherwise release to production with the credentials of anyone who looks at it.
type pipelineViewer struct {
	viewer
	monitor *sharedMonitor
}

func (s *Server) newPipelineViewer(r *http.Request) *pipelineViewer {
	return &pipelineViewer{viewer: viewer{Server: s, request: r, e: s.engineFor(r)}}
}

func (v *pipelineViewer) readHeading(ctx context.Context, tab string) (history.Records, pipelineHeading, error) {
	h := pipelineHeading{location: locationOf(v.request), Tab: tab}
	r, err := readRecords(v.request, v.e)
	if err != nil {
		return r, h, err
	}
	if monitor := v.monitorOf(r.Pipeline); monitor != v.monitor {
		v.monitor = monitor
		monitor.Subscribe(ctx, v.e.Session.Notify)
	}
	if h.Pipeline, err = v.monitor.Status(ctx, v.e, r); err != nil {
		return r, h, err
	}
	v.permissions.refresh(ctx, v.e)
	h.Actions = v.menuFor(r)
	if v.e.Driver.Manages(r.Application) && v.permissions.mayDrive {
		h.Consequence = describeDriving(r)
	}
	return r, h, nil
}

// describeDriving names the contexts of the Pipeline, and those of its release in progress, which may be older.
func describeDriving(r history.Records) string {
	contexts := slicesx.Map(r.Pipeline.Spec.Targets, func(t v1alpha1.Target) string { return t.Context })
	if release := r.Releases.InProgress(); release != nil {
		contexts = append(contexts, slicesx.Map(release.Spec.Targets, func(t v1alpha1.TargetAddress) string { return t.Context })...)
	}
	contexts = slices.Compact(slices.Sorted(slices.Values(slicesx.Filter(contexts, func(name string) bool { return name != "" }))))
	return "The dashboard then runs the pipeline until it ends or waits for a person, with your credentials for " +
		cmp.Or(strings.Join(contexts, ", "), "this cluster") + "."
}

var onAbort = map[v1alpha1.PipelineOnFailure]string{
	v1alpha1.PipelineRollbackStep: "The targets of the step in progress are rolled back. Those of earlier steps keep the release.",
	v1alpha1.PipelineRollbackAll:  "Every target that it has changed is rolled back, in reverse order.",
}

func (v *pipelineViewer) menuFor(r history.Records) pipelineMenu {
	newest, p := r.Releases.Newest(), v.permissions
	if newest == nil {
		return pipelineMenu{}
	}
	// An abort rolls back under Hold too.
	m := pipelineMenu{
		Release: newest.Spec.Number, UID: newest.UID, Choices: rollbackChoicesOf(r.Releases, newest),
		OnAbort: cmp.Or(onAbort[r.Pipeline.Spec.OnFailure], onAbort[v1alpha1.PipelineRollbackStep]),
	}
	item := func(name, label string, disabled ...string) action {
		return action{Dialog: name, Label: label, Disabled: cmp.Or(disabled...), State: situation{Records: r}.stateOf(name, 0)}
	}
	notResumable := whyNotResumable(v.e, r)
	m.Resume = item("resume", "Resume", unless(p.mayDrive, "You may not run releases in this namespace."),
		unless(notResumable == "", stringsx.Capitalize(notResumable)+"."))
	m.Promote = item("promote", "Promote", p.updateReleaseDenied, sentenceOf(ops.Can(ops.ActionPromote, r)),
		unless(newest.Spec.TargetStep != "", notSetToPause))
	m.Abort = item("abort", "Abort", p.updateReleaseDenied, sentenceOf(ops.Can(ops.ActionAbort, r)))
	m.Rollback = item("rollback", "Roll back", p.updateAppDenied, sentenceOf(ops.Can(ops.ActionRollback, r)),
		unless(len(m.Choices.EarlierReleases) > 0, noEarlierRelease))
	return m
}

type pipelineModel struct {
	pipelineHeading
	// Work is the release that is shown, and is nil before the first release.
	Work   *workModel
	Matrix matrix
	// DriverError is the error that last stopped this process from running the pipeline, if any.
	DriverError string
}

// IsRollbackTarget reports whether the page shows an earlier release that can be rolled back to.
func (m pipelineModel) IsRollbackTarget() bool {
	return m.Past && slices.Contains(m.Actions.Choices.EarlierReleases, m.Work.Number)
}

// RemovedRows returns the rows of the targets that have left the pipeline, and may still run.
func (m pipelineModel) RemovedRows() []targetRow {
	return matrixOf(m.location, nil, m.RemovedTargets, true).Rows
}

// TargetsOnFailedRelease returns the names of the targets that still run the newest release, if that has failed.
func (m pipelineModel) TargetsOnFailedRelease() []string {
	if m.Past || !m.Work.HasFailed() || !m.Work.Phase.Ended() {
		return nil
	}
	kept := slicesx.Filter(m.Work.Targets, func(recorded v1alpha1.TargetStatus) bool {
		live, _ := slicesx.Find(m.Targets, func(t report.Target) bool { return t.Name == recorded.Name })
		return recorded.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) && !recorded.Unchanged && live.Current == recorded.Release
	})
	return slicesx.Map(kept, func(t v1alpha1.TargetStatus) string { return t.Name })
}

func (s *Server) pipelinePage(r *http.Request) page {
	v := s.newPipelineViewer(r)
	return page{title: v.e.Key.Name, changed: v.e.Session.Changed(), load: func() (string, viewModel, error) {
		model, err := v.release(r.Context(), parseNumber(r.PathValue("release")))
		return "pipeline-release", model, err
	}}
}

// release builds the page of the pipeline's release with the wanted number, or of the newest if wanted is 0.
func (v *pipelineViewer) release(ctx context.Context, wanted int32) (m pipelineModel, err error) {
	r, h, err := v.readHeading(ctx, "release")
	m.pipelineHeading = h
	if err != nil || (h.Release == nil && wanted == 0) {
		m.Matrix = matrixOf(h.location, nil, h.Targets, true)
		return m, err
	}
	release := r.Releases.Get(cmp.Or(wanted, h.Actions.Release))
	if release == nil {
		return m, notFound("that release is not in the history")
	}
	w, driven, shown, targets := history.OfRelease(release), h.Driver != "", *h.Release, h.Targets
	if m.Past = release != r.Releases.Newest(); m.Past {
		shown = v.e.Status.Detailed(ctx, r.Application, w, driven)
		targets = recordedTargets(r, release)
	}
	m.Work = v.workOf(ctx, r, w, shown, driven)
	for i, step := range m.Work.UserSteps {
		if step.Is(program.Release) && step.State == v1alpha1.StepRunning && shown.Phase == v1alpha1.PhaseWaiting {
			m.Work.UserSteps[i].DisplayState = string(v1alpha1.PhaseWaiting)
		}
	}
	m.Matrix = matrixOf(h.location, m.Work.UserSteps, targets, !m.Past)
	if m.Past || shown.Phase.Ended() {
		return m, nil
	}
	if !history.Abandoned(release) {
		m.Work.Gates = append(m.Work.Gates, gatesOfTargets(targets, situation{Records: r}.stateOf("approve", 0))...)
	}
	for i := range m.Work.Gates {
		m.Work.Gates[i].Consequence = h.Consequence
	}
	m.Work.NotAdvancing = m.Work.NotAdvancing || (v.permissions.mayReadLease && !driven && hasMovedOn(shown, targets))
	if err := v.drivers.state(v.e.Key).lastErr; err != nil && m.Work.NotAdvancing {
		_, body := errorResponse(err)
		m.DriverError = body.Error
	}
	return m, nil
}

// recordedTargets returns the targets of one of a pipeline's releases, as that release has recorded them.
func recordedTargets(r history.Records, release *v1alpha1.Release) []report.Target {
	steps := report.StepsByTarget(report.OfStatus(release.Status), spec.Pipeline{PipelineSpec: r.Pipeline.Spec})
	return slicesx.Map(release.Spec.Targets, func(address v1alpha1.TargetAddress) report.Target {
		t := report.RecordedTarget(release, address)
		t.PipelineStep = steps[t.Name]
		return t
	})
}

type pipelineHistoryModel struct {
	pipelineHeading
	// Releases are ordered newest first.
	Releases []historyRow
}

// Table returns the table of the pipeline's releases.
func (m pipelineHistoryModel) Table() releaseTable {
	return releaseTable{Rows: m.Releases, Path: m.Path, Current: m.Current, OfPipeline: true}
}

func (s *Server) pipelineHistoryPage(r *http.Request) page {
	v := s.newPipelineViewer(r)
	return page{title: "History of " + v.e.Key.Name, changed: v.e.Session.Changed(), load: func() (string, viewModel, error) {
		records, h, err := v.readHeading(r.Context(), "history")
		m := pipelineHistoryModel{pipelineHeading: h}
		for _, release := range slices.Backward(v.e.Status.History(r.Context(), records.Releases)) {
			reached := slicesx.Filter(recordedTargets(records, records.Releases.Get(release.Number)), func(t report.Target) bool {
				return t.State != v1alpha1.TargetPending
			})
			m.Releases = append(m.Releases, historyRow{Release: release, Reached: matrixOf(h.location, nil, reached, false).Rows})
		}
		return "pipeline-history", m, err
	}}
}
