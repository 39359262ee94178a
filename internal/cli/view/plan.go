package view

import (
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// verbs says how each kind of change is shown, in the order in which a summary counts them.
var verbs = []struct {
	verb         report.Verb
	symbol, word string
	style        style
}{
	{report.Create, "+", "create", green},
	{report.Update, "~", "update", yellow},
	{report.Replace, "±", "replace", yellow},
	{report.Delete, "-", "delete", red},
	{report.Keep, "=", "keep", faint},
}

// PlanSummary prints one line that counts the changes, such as "shop in prod: release 7; 1 to create, 2 to update".
func (p Printer) PlanSummary(plan report.Plan) {
	p.Note(fmt.Sprintf("%s in %s: %s", plan.Application, plan.Namespace, planSummary(plan)))
}

func planSummary(plan report.Plan) string {
	what := "the input has not changed"
	if plan.Release != 0 {
		what = fmt.Sprintf("release %d", plan.Release)
	}
	if plan.Continues != 0 {
		what = fmt.Sprintf("no new release: release %d has this input, and is still in progress", plan.Continues)
	}
	counts := changeCounts(plan.Changes)
	if plan.Unchanged > 0 {
		counts = append(counts, fmt.Sprintf("%d unchanged", plan.Unchanged))
	}
	return joinNonEmpty("; ", what, strings.Join(counts, ", "))
}

// changeCounts counts the changes of each kind, as in "2 to update".
func changeCounts(all []report.PlannedChange) (counts []string) {
	for _, v := range verbs {
		if changes := slicesx.Filter(all, func(c report.PlannedChange) bool { return c.Verb == v.verb }); len(changes) > 0 {
			counts = append(counts, fmt.Sprintf("%d to %s", len(changes), v.word))
		}
	}
	return counts
}

// Plan prints the output of `sluice diff`: each change with its diff, in order, and the user's hooks and steps between them.
func (p Printer) Plan(plan report.Plan) {
	p.planSteps(plan)
	p.omissions(plan.NotChecked, plan.Namespace)
	p.PlanSummary(plan)
}

func (p Printer) planSteps(plan report.Plan) {
	for _, step := range plan.Steps {
		if step.Type != "" {
			details := slicesx.Map(step.Traffic, splitText)
			if step.Weight != nil {
				details = append(details, fmt.Sprintf("%d%% to the new release", *step.Weight))
			}
			if len(step.When) > 0 {
				details = append(details, "when "+strings.Join(step.When, " and "))
			}
			p.print(joinNonEmpty("  ", p.paint(cyan, "> "+step.Type+" ")+p.paint(bold, step.Name), p.paint(faint, strings.Join(details, "; "))))
		}
		for _, split := range step.Traffic {
			// Without pins, a release ends with all requests on the new version, which goes without saying.
			if step.Type == "" && slices.ContainsFunc(split.Versions, func(share v1alpha1.Share) bool { return share.Pinned }) {
				p.print(p.paint(cyan, "> pins") + "  " + p.paint(faint, splitText(split)))
			}
		}
		for _, change := range plan.Changes {
			if change.Step == step.Name {
				p.change(change, plan.Namespace)
			}
		}
	}
	if slices.ContainsFunc(plan.Steps, func(s report.PlannedStep) bool { return s.Action == string(program.Gate) }) {
		ungated := slicesx.Filter(plan.Changes, func(c report.PlannedChange) bool { return !c.Gated })
		p.Note(count(len(ungated), "change") + " before the first gate")
	}
}

// maxOmittedNames is how many objects a line about an omitted check names. The JSON has them all.
const maxOmittedNames = 8

// omissions prints one line for each check that could not be made.
func (p Printer) omissions(omissions []report.Omission, namespace string) {
	for _, o := range omissions {
		names := slicesx.Map(o.Objects, func(ref bundle.Ref) string { return nameOfRef(ref, namespace) })
		text := joinNonEmpty(": ", o.Message, stringsx.JoinFirst(names, maxOmittedNames, ", "))
		p.print(p.paint(yellow, "not checked: ") + p.paint(plain, text))
	}
}

// Validation prints the output of `sluice validate`.
func (p Printer) Validation(v report.Validation) {
	p.omissions(v.NotChecked, "")
	checked := count(v.Objects, "object")
	if v.Targets > 0 {
		checked += " of " + count(v.Targets, "target")
	}
	p.Success(fmt.Sprintf("No problems in %s, for Kubernetes %s.", checked, v.KubeVersion))
}

// Comparison prints the output of `sluice diff --from --to`.
func (p Printer) Comparison(c report.Comparison) {
	for _, change := range c.Changes {
		p.change(change, c.Namespace)
	}
	p.Note(fmt.Sprintf("%s in %s: %s", c.Application, c.Namespace, comparisonSummary(c)))
}

func comparisonSummary(c report.Comparison) string {
	differences := "no differences"
	if len(c.Changes) > 0 {
		differences = count(len(c.Changes), "difference")
	}
	return fmt.Sprintf("%s from release %d to release %d", differences, c.From, c.To)
}

func (p Printer) change(change report.PlannedChange, namespace string) {
	after := slicesx.Map(change.Follows, func(ref bundle.Ref) string { return nameOfRef(ref, namespace) })
	notes := change.Note
	if len(after) > 0 {
		notes = joinNonEmpty("; ", notes, "after "+strings.Join(after, ", "))
	}
	if change.Deferred {
		notes = joinNonEmpty("; ", notes, "validated later, just before it is applied")
	}
	for _, v := range verbs {
		if v.verb == change.Verb {
			title := p.paint(v.style, v.symbol+" "+v.word+" ") + p.paint(bold, nameOfRef(change.Ref, namespace))
			p.print(joinNonEmpty("  ", title, p.paint(faint, notes)))
		}
	}
	for line := range strings.Lines(change.Diff) {
		p.print("    " + p.paint(diffStyles[line[0]], strings.TrimSuffix(line, "\n")))
	}
	if change.Diff != "" {
		p.print("")
	}
}

// diffStyles colors a line of a diff by its first character. Any other line is plain.
var diffStyles = map[byte]style{'+': green, '-': red, '@': cyan}
