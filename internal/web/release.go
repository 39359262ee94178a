package web

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
	"sluice.dev/sluice/internal/web/picture"
)

// What is read, and what is shown, of the output of a hook that still runs.
const (
	maxLiveLog   = 8 << 20
	liveLogLines = 100
)

// heading is what the pages of an application have in common.
type heading struct {
	report.Application
	Tab     string
	Actions actions
	// Trouble is why this process could not drive it.
	Trouble string
}

// Path returns the address of the application's page.
func (h heading) Path() string { return "/apps/" + h.Namespace + "/" + h.Application.Application }

// workModel is a Release or a Run.
type workModel struct {
	report.Release
	Pipeline []stepModel
	// Blamed and Culprits are the steps and objects to which a failure comes down.
	Blamed   []report.Step
	Culprits []report.Object
	Gates    []gateModel
}

type stepModel struct {
	report.Step
	// Kind is what a user would call it, and Shown its state.
	Kind, Shown string
	Plot        *picture.Plot
}

type releaseModel struct {
	heading
	// Work is nil before the first release.
	Work, Flow *workModel
	// Past says that a newer release has been made since.
	Past    bool
	Objects []report.Object
	Graph   picture.Graph
	Changes comparison
}

// comparison is the difference between two releases, or why it cannot be shown.
type comparison struct {
	From, To int32
	Changes  []report.PlannedChange
	Hidden   string
}

// viewer is one open page of one application.
type viewer struct {
	*Server
	request *http.Request
	e       *engine.Engine
	rights  rights
	// compared is the last comparison. Stored content never changes.
	compared comparison
}

func (s *Server) newViewer(r *http.Request) *viewer {
	v := &viewer{Server: s, request: r, e: s.engineFor(r)}
	if live(r) {
		s.drivers.view(r.Context(), v.e.Key)
	}
	return v
}

// look reads the application and, for a page that stays open, has it driven if it needs that.
func (v *viewer) look(ctx context.Context, tab string) (store.Records, heading, error) {
	h := heading{Tab: tab}
	r, err := existing(v.request, v.e)
	if err != nil {
		return r, h, err
	}
	if h.Application, err = v.e.Report(ctx, r); err != nil {
		return r, h, err
	}
	v.rights.refresh(ctx, v.e, v.connection)
	h.Actions = v.actionsFor(ctx, r)
	busy := !plan.AtRest(r.Application) || r.History.Open() != nil || len(r.Runs.Open()) > 0
	if live(v.request) && busy && v.rights.drive && v.e.Drives(r.Application) {
		if err := v.drivers.start(v.e.Key, false); err != nil && h.Message == "" {
			h.Trouble = err.Error()
		}
	}
	return r, h, nil
}

func (s *Server) releasePage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: v.e.Key.Name, changed: v.e.Changed(), draw: func() (string, viewModel, error) {
		model, err := v.release(r.Context(), number(r.PathValue("release")))
		return "release", model, err
	}}
}

func (v *viewer) release(ctx context.Context, wanted int32) (m releaseModel, err error) {
	r, h, err := v.look(ctx, "release")
	if m.heading = h; err != nil || (h.Release == nil && wanted == 0) {
		return m, err
	}
	release, shown := r.History.Get(cmp.Or(wanted, r.History.NextNumber()-1)), h.Release
	if release == nil {
		return m, refusal{http.StatusNotFound, failure{Error: "that release is not in the history"}}
	}
	if m.Past = release != r.History.Newest(); m.Past {
		shown, m.Traffic = new(report.OfRelease(release, release.Status)), release.Status.Traffic
	} else if h.Run != nil {
		m.Flow = v.workOf(ctx, *h.Run, ops.Which{Run: h.Run.Number})
	}
	m.Work = v.workOf(ctx, *shown, ops.Which{Release: shown.Number})
	m.Objects, m.Changes = shown.Objects, v.compare(ctx, r.History, release.Spec.Baseline, shown.Number)

	// Who may not read Secrets sees the objects without their edges.
	w := store.OfRelease(release)
	if release == r.History.Current() {
		w = r.Standing()
	}
	p, _ := v.e.Store.Program(ctx, w.Program)
	var applied bundle.Bundle
	if len(p.Objects.Present) > 0 {
		applied, _ = v.e.Store.Bundle(ctx, w.Applied)
	}
	m.Graph = picture.Draw(p.Objects, applied, shown.Objects)
	return m, nil
}

func (v *viewer) compare(ctx context.Context, h plan.History, from, to int32) comparison {
	if c := v.compared; c.From == from && c.To == to && c.Hidden == "" {
		return c
	}
	v.compared = comparison{From: from, To: to}
	var err error
	if v.compared.Changes, err = ops.Compare(ctx, v.e, h, from, to); err != nil {
		code, why := explain(err)
		if v.compared.Hidden = why.Error; code == http.StatusForbidden {
			v.compared.Hidden = "releases are stored in Secrets, which you may not read here"
		}
	}
	return v.compared
}

var stepKinds = map[program.Op]string{
	program.Converge: "objects", program.Prepare: "objects", program.Watch: "watch", program.Job: "job",
	program.HTTP: "call", program.Gate: "gate", program.Wait: "wait", program.Check: "check",
}

func (v *viewer) workOf(ctx context.Context, work report.Release, which ops.Which) *workModel {
	m := &workModel{Release: work}
	for _, step := range work.Steps {
		s := stepModel{Step: step, Kind: stepKinds[program.Op(step.Action)], Shown: string(step.State), Plot: picture.PlotOf(step)}
		running, ofObjects := step.State == v1alpha1.StepRunning, step.Is(program.Converge) || step.Is(program.Watch)
		switch {
		case step.State == v1alpha1.StepFailed && !ofObjects:
			m.Blamed = append(m.Blamed, step)
		case running && step.Is(program.Gate):
			s.Shown, m.Gates = string(v1alpha1.PhaseWaiting), append(m.Gates, v.gateOf(work, step))
		case running && step.Is(program.Job):
			s.Log = v.liveLog(ctx, which, step.Name)
		}
		if !minor(step) {
			m.Pipeline = append(m.Pipeline, s)
		}
	}
	m.Culprits = slices.DeleteFunc(slices.Concat(work.Objects, work.Restored, work.Removed), func(o report.Object) bool { return o.State != v1alpha1.ObjectFailed && !o.Failing })
	const most = 5
	m.Culprits = m.Culprits[:min(len(m.Culprits), most)]
	return m
}

// minor is true of what Sluice adds for itself, unless that takes time or fails.
func minor(step report.Step) bool {
	switch {
	case step.State == v1alpha1.StepFailed || step.State == v1alpha1.StepIgnored:
		return false
	case step.Is(program.Watch):
		return true
	case step.State == v1alpha1.StepRunning:
		return false
	case step.Is(program.Converge):
		added, quick := strings.Contains(step.Name, "/"), step.FinishedAt.Sub(step.StartedAt) < time.Second
		return (added && quick) || (step.Total == 0 && step.Attempts > 0 && !step.FinishedAt.IsZero())
	}
	return step.Is(program.Prepare)
}

func (v *viewer) liveLog(ctx context.Context, which ops.Which, step string) string {
	log, err := ops.Logs(ctx, v.e, which, step)
	if err != nil {
		return ""
	}
	defer func() { _ = log.Close() }()
	text, _ := io.ReadAll(io.LimitReader(log, maxLiveLog)) // what has come is worth showing
	lines := slices.Collect(strings.Lines(string(text)))
	return strings.Join(lines[max(0, len(lines)-liveLogLines):], "")
}

// Lost reports whether it has failed, or is being undone.
func (w workModel) Lost() bool {
	return w.Phase == v1alpha1.PhaseFailed || w.Phase == v1alpha1.PhaseRolledBack || w.Phase == v1alpha1.PhaseRollingBack
}

// Held reports whether it waits to be promoted.
func (w workModel) Held() bool {
	return w.Phase == v1alpha1.PhaseWaiting && w.TargetStep != "" && w.TargetStep == w.AchievedStep
}

type historyModel struct {
	heading
	// Releases are the newest first.
	Releases []report.Release
	Changes  comparison
}

func (s *Server) historyPage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: fmt.Sprint("History of ", v.e.Key.Name), changed: v.e.Changed(), draw: func() (string, viewModel, error) {
		records, h, err := v.look(r.Context(), "history")
		m := historyModel{heading: h}
		for _, release := range slices.Backward(records.History) {
			m.Releases = append(m.Releases, report.OfRelease(release, release.Status))
		}
		if len(m.Releases) > 1 {
			m.Changes = v.compare(r.Context(), records.History, cmp.Or(number(r.FormValue("from")), m.Releases[1].Number), cmp.Or(number(r.FormValue("to")), m.Releases[0].Number))
		}
		return "history", m, err
	}}
}
