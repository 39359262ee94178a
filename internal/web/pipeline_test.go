package web

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

func TestTheMatrixLeadsEachTargetToItsStep(t *testing.T) {
	steps := slicesx.Map([]report.Step{{Name: "staging"}, {Name: "qa"}, {Name: "prod"}, {Name: "rollback", Undo: true}},
		func(s report.Step) stepModel { return stepModel{Step: s} })
	m := matrixOf(pipelineLocation("ns", "shop"), steps, []report.Target{
		{Name: "eu", PipelineStep: "prod", Release: 2, Rollback: v1alpha1.RollbackOwed},
		{Name: "new", PipelineStep: "prod"},
		{Name: "moved", PipelineStep: "prod", State: v1alpha1.TargetUnknown, WrongCluster: true},
		{Name: "stg", PipelineStep: "staging", Current: 1},
	}, true)
	got := slicesx.Map(m.Rows, func(row targetRow) string {
		cells := slicesx.Map(row.Cells, func(c matrixCell) string {
			return unless(!c.Ahead, "-") + unless(!c.Own, "O") + unless(c.Rollback == nil, "R")
		})
		return row.Name + " " + strings.Join(cells, "|") + " " + row.Path
	})
	want := []string{"stg O||| /pipelines/ns/shop/targets/stg", "eu -|-|O|R /pipelines/ns/shop/targets/eu", "new -|-|O| ", "moved -|-|O| "}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheListShowsTheWorstHealthOfAPipeline(t *testing.T) {
	var targets []report.Target
	for _, test := range []struct {
		added report.Target
		want  string
	}{
		{report.Target{Name: "a", Health: report.Health{State: report.Healthy, Message: "fine"}}, "Healthy "},
		{report.Target{Name: "b", Health: report.Health{State: report.Progressing, Message: "starts"}}, "Progressing b: starts"},
		{report.Target{Name: "c", Health: report.Health{State: report.Unknown, Message: "new"}}, "Unknown c: new"},
		{report.OfTarget(nil, v1alpha1.TargetAddress{Name: "d"}, report.LiveTarget{Unreadable: "asked", Reading: true}), "Reading d: asked"},
		{report.OfTarget(nil, v1alpha1.TargetAddress{Name: "e"}, report.LiveTarget{Unreadable: "down"}), "Cannot be read e: down"},
		{report.Target{Name: "f", Health: report.Health{State: report.Degraded, Message: "crashes"}}, "Degraded f: crashes"},
	} {
		targets = append(targets, test.added)
		if health, shown := worstHealth(targets); shown.Word+" "+health.Message != test.want {
			t.Errorf("got %s and %q, want %q", shown.Word, health.Message, test.want)
		}
	}
	large := &v1alpha1.Pipeline{Spec: v1alpha1.PipelineSpec{Targets: make([]v1alpha1.Target, maxListedTargets+1)}}
	if _, shown := worstHealth(new(Server).listedTargets("")(history.Records{Pipeline: large})); shown.Word != stateNotChecked {
		t.Errorf("a pipeline with too many targets is %s", shown.Word)
	}
}

func TestATargetThatCannotBeReadLooksLikeNoOther(t *testing.T) {
	running := report.LiveTarget{Records: history.Records{Application: &v1alpha1.Application{}}, Health: report.Health{State: report.Healthy}}
	skipping := history.Releases{{Spec: v1alpha1.ReleaseSpec{SkippedTargets: []v1alpha1.SkippedTarget{{Name: "eu", By: "ana"}}}}}
	for _, test := range []struct {
		releases history.Releases
		live     report.LiveTarget
		want     string
	}{
		{nil, running, "Pending, Healthy, [{1 of 1 target healthy good}]"},
		{nil, report.LiveTarget{}, "Pending, Unknown, []"},
		{nil, report.LiveTarget{Unreadable: "not yet", Reading: true}, "Reading, Reading, []"},
		{nil, report.LiveTarget{Unreadable: "down"}, "Unknown, Cannot be read, [{1 of 1 target cannot be read warn}]"},
		{skipping, report.LiveTarget{Unreadable: "down"}, "Skipped, Cannot be read, [{1 of 1 target cannot be read warn}]"},
	} {
		row := targetRow{Target: report.OfTarget(test.releases, v1alpha1.TargetAddress{Name: "eu"}, test.live)}
		got := fmt.Sprintf("%s, %s, %v", row.StateBadge().Word, row.HealthBadge().Word, healthOfTargets([]report.Target{row.Target}))
		if got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestAWaitingPipelineNeedsADriverOnceATargetHasMovedOn(t *testing.T) {
	work := report.Release{Targets: []v1alpha1.TargetStatus{{Name: "eu", State: "Waiting", Step: "qa", StartedAt: &metav1.Time{}}}}
	for want, targets := range map[bool][]report.Target{
		false: {{State: "Waiting", Step: "qa"}, {State: v1alpha1.TargetUnknown}},
		true:  {{State: "Complete"}, {State: "Waiting", Step: "later"}, {State: "Waiting", Step: "qa", Uncounted: true}},
	} {
		for _, live := range targets {
			if live.Name = "eu"; hasMovedOn(work, []report.Target{live}) != want {
				t.Errorf("%+v: want %v", live, want)
			}
		}
	}
}

func TestTargetsShareAGate(t *testing.T) {
	at := func(name, gate, message string) report.Target {
		return report.Target{Name: name, Release: 7, Gates: []report.Step{{Name: gate, Message: message, Attempts: 1}}}
	}
	for want, targets := range map[string][]report.Target{
		"[qa in eu, us: 0 of 2]":                           {at("eu", "qa", "0 of 2"), {Name: "idle"}, at("us", "qa", "0 of 2")},
		"[qa in eu: 0 of 2 load in us: 0 of 1]":            {at("eu", "qa", "0 of 2"), at("us", "load", "0 of 1")},
		"[qa in a, b, c: a: 0 of 2; b: 1 of 2; c: 0 of 2]": {at("a", "qa", "0 of 2"), at("b", "qa", "1 of 2"), at("c", "qa", "0 of 2")},
	} {
		got := slicesx.Map(gatesOfTargets(targets, ""), func(g gateModel) string {
			return g.Name + " in " + g.Targets.Names() + ": " + g.Message
		})
		if fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
