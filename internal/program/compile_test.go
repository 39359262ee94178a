package program_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/internal/program"
)

func TestPrograms(t *testing.T) {
	first := completed(t, crd, claim, job)
	upgrade := func(texts ...string) program.Program {
		return compile(t, program.Input{Bundle: bundleOf(t, texts...), Baseline: first, Inventory: first.Bundle})
	}
	const restore = "restore: things=Create data=Create migrate=Ran"
	second := completed(t, config)
	for _, tc := range []struct {
		name    string
		program program.Program
		want    []string
	}{
		{"first release", first.Program, []string{"apply: things data migrate=Run", "prune: migrate=Ran"}},
		{"Job that does not expire", completed(t, edit(job, "ttlSecondsAfterFinished: 0,", "")).Program, []string{"apply: migrate=Run", "prune:"}},
		{
			"same work and claim", upgrade(crd, claim, edit(job, "backoffLimit: 1", "backoffLimit: 2")),
			[]string{"apply: things data=Create migrate=Ran", "prune:", restore, "clean-up:"},
		},
		{
			"other work and claim", upgrade(crd, edit(claim, "1Gi", "2Gi"), edit(job, "migrate:1", "migrate:2")),
			[]string{"apply: things data migrate=Run", "prune: migrate=Ran", restore, "clean-up:"},
		},
		{
			"objects come and go", upgrade(crd, claim, web, config),
			[]string{"apply: config things data=Create web", "prune: -migrate", restore, "clean-up: -web -config"},
		},
		{
			"rollback", compile(t, program.Input{Bundle: first.Bundle, Rollback: first, Baseline: second, Inventory: second.Bundle}),
			[]string{"apply: things=Create data=Create migrate=Ran", "prune: -config", "restore: config", "clean-up: -migrate -data -things"},
		},
		{"repair", program.Repair(first.Program), []string{"repair: things data=Create migrate=Ran"}},
		{"removal", program.Removal(bundleOf(t, config, web), program.Spec{}), []string{"delete: -web -config"}},
		{"wait", program.Waiting(bundleOf(t, job)), []string{"wait: migrate=Await"}},
	} {
		if diff := cmp.Diff(tc.want, outline(tc.program)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tc.name, diff)
		}
	}
	if got := outline(first.Program)[0]; got != "apply: things data migrate=Run" {
		t.Errorf("compiling has changed the baseline's program to %q", got)
	}
}

func TestStoredProgramIsWhole(t *testing.T) {
	baseline := completed(t, job, config)
	want := compile(t, program.Input{Spec: specOf(t, "onFailure: Hold"), Bundle: bundleOf(t, config, web), Baseline: baseline, Inventory: baseline.Bundle})
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got program.Program
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !got.Hold || !got.Undo[0].Target.Restore || !got.Forward[1].Optional || got.Runnable() != nil {
		t.Errorf("want a runnable program that holds, restores and may leave its prune, got %s", data)
	}
}

func TestProgramOfANewerSluiceIsRefused(t *testing.T) {
	for _, p := range []program.Program{
		{Version: program.Version + 1},
		{Version: program.Version, Undo: []program.Task{{ID: "leap", Op: "Teleport"}}},
	} {
		if p.Runnable() == nil {
			t.Errorf("%+v is called runnable", p)
		}
	}
}
