package web

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/ops"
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

func (s *Server) releasePage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: v.e.Key.Name, changed: v.e.Changed(), draw: func() (string, viewModel, error) {
		model, err := v.release(r.Context(), number(r.PathValue("release")))
		return "release", model, err
	}}
}

func (v *viewer) release(ctx context.Context, wanted int32) (m releaseModel, err error) {
	r, h, err := v.look(ctx, "release")
	m.heading = h
	if err != nil || (h.Release == nil && wanted == 0) {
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
