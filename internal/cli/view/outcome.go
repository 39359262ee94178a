package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
)

// maxListed bounds the objects that a summary names; status has them all.
const maxListed = 10

// Outcome says how a command that did what was asked left the application. Work is what it followed, or nil.
func (p Printer) Outcome(app report.Application, work *report.Release, command Command) {
	name := app.Application
	switch {
	case app.Ejected:
		p.Success(name + " is ejected: it runs on, and kubectl can manage it.")
		return
	case app.Deleted:
		p.Success(name + " is deleted.")
		if work != nil && slices.ContainsFunc(work.Removed, func(o report.Object) bool { return o.Kind == bundle.StatefulSet.Kind }) {
			p.Note("  Claims that its StatefulSets made stay, unless their retention policy deletes them: `kubectl get pvc -n " + app.Namespace + "`.")
		}
	case work != nil && work.Phase == v1alpha1.PhaseWaiting:
		p.Note(fmt.Sprintf("%s of %s is waiting: %s.", Capital(work.Title()), name, work.Message))
		p.splits(work.Traffic, app.Namespace)
		p.waysOn(*work, command)
		return
	case work == nil && app.Message != "":
		p.Note(fmt.Sprintf("%s is waiting: %s. `%s` follows it.", name, app.Message, command("resume")))
		return
	case (work == nil || work.FinishedAt.IsZero()) && app.ServiceAccount != "":
		p.Note(fmt.Sprintf("%s is not done yet. The controller carries on, and `%s` follows it.", name, command("resume")))
		return
	case work == nil || work.FinishedAt.IsZero():
		p.Note(fmt.Sprintf("%s is not done yet, and moves on only while a command drives it: `%s`.", name, command("resume")))
		return
	case work.Number == 0:
		p.Success(fmt.Sprintf("%s is unchanged: release %d is ready.", name, app.Current))
	case work.IsRun() && work.Phase != v1alpha1.PhaseComplete:
		p.Success(fmt.Sprintf("%s of %s is stopped.", Capital(work.Title()), name))
		return
	case work.Phase == v1alpha1.PhaseRolledBack:
		p.Success(fmt.Sprintf("Release %d of %s is undone: %s.", work.Number, name, Restored(work.Baseline)))
		return
	case work.Phase == v1alpha1.PhaseFailed && work.Baseline != 0:
		p.Success(fmt.Sprintf("Release %d of %s is stopped, and left in place as onFailure: Hold asks. `%s` goes back.", work.Number, name, command("rollback")))
		return
	case work.Phase == v1alpha1.PhaseFailed:
		p.Success(fmt.Sprintf("Release %d of %s is stopped. There is no earlier one to go back to, so its objects stay in place.", work.Number, name))
		return
	case work.RollbackTo != 0:
		p.Success(fmt.Sprintf("%s is back at release %d, as release %d (%s).", name, work.RollbackTo, work.Number, took(work.StartedAt, work.FinishedAt)))
	default:
		p.Success(fmt.Sprintf("%s of %s is complete (%s).", Capital(work.Title()), name, took(work.StartedAt, work.FinishedAt)))
	}
	if work != nil {
		p.caveats(*work, app.Namespace)
	}
	if app.Notes != "" {
		p.print("")
		for line := range strings.Lines(app.Notes) {
			p.Note(strings.TrimRight(line, " \r\n"))
		}
	}
}

// Restored says what runs after an undo. With no baseline, it is what was adopted.
func Restored(baseline int32) string {
	if baseline == 0 {
		return "what it adopted is running as before"
	}
	return fmt.Sprintf("release %d is running again", baseline)
}

// Awaited says that a wait is over.
func (p Printer) Awaited(work report.Release) {
	p.Success(fmt.Sprintf("Done waiting for %s (%s).", count(len(work.Objects), "object"), took(work.StartedAt, work.FinishedAt)))
	p.caveats(work, "")
}

// caveats names what success does not cover.
func (p Printer) caveats(work report.Release, namespace string) {
	for _, step := range work.Steps {
		if step.State == v1alpha1.StepIgnored && !ofObjects(step) {
			p.print("  " + p.paint(plain, step.Name+": failed, and ignored: "+step.Message))
		}
	}
	objects := slices.DeleteFunc(slices.Concat(work.Objects, work.Removed), func(o report.Object) bool {
		return (o.State == v1alpha1.ObjectReady || o.State == v1alpha1.ObjectRemoved) && !o.Unverified
	})
	p.objects(objects, func(o report.Object) string {
		state := string(o.State)
		if o.Unverified {
			state = ""
		}
		return p.paint(plain, nameOf(o, namespace)+": "+joined(": ", state, o.Message))
	})
}

// Failure says what went wrong, which steps and objects are to blame, and what to do next.
func (p Printer) Failure(message string, steps []report.Step, causes []report.Object, next string) {
	p.print(p.paint(red, "error: ") + p.paint(plain, message))
	for _, step := range steps {
		p.print("  " + p.paint(bold, step.Name) + ": " + p.paint(plain, step.Message))
		p.print(p.logLines("    ", step.Log)...)
	}
	p.objects(causes, func(o report.Object) string { return p.paint(bold, nameOf(o, "")) + ": " + p.paint(plain, o.Message) })
	p.next(next)
}

func (p Printer) next(text string) { p.print(p.paint(cyan, "next: ") + p.paint(plain, text)) }

func (p Printer) objects(objects []report.Object, line func(report.Object) string) {
	for _, o := range objects[:min(len(objects), maxListed)] {
		p.print("  " + line(o))
		p.print(p.logLines("    ", o.Log)...)
	}
	if len(objects) > maxListed {
		p.print(fmt.Sprintf("  and %d more", len(objects)-maxListed))
	}
}

// Problems lists what is wrong with the input, each with its way out.
func (p Printer) Problems(problems problem.List) {
	if len(problems) == 1 {
		p.print(p.paint(red, "error: ")+p.paint(plain, problems[0].String()), p.paint(cyan, "next: ")+p.paint(plain, NextAfter(problems)))
		return
	}
	p.print(p.paint(red, "error: ") + fmt.Sprintf("%d problems, and nothing was changed", len(problems)))
	for _, each := range problems {
		p.print("  "+p.paint(plain, each.String()), "      "+p.paint(faint, each.Fix))
	}
	p.print(p.paint(cyan, "next: ") + NextAfter(problems))
}

// NextAfter says what to do about the problems.
func NextAfter(problems problem.List) string {
	if len(problems) == 1 {
		return cmp.Or(problems[0].Fix, "Mend it, and run the command again.")
	}
	return "Mend them, and run the command again."
}

// Status shows an application in full.
func (p Printer) Status(app report.Application, command Command) {
	summary, s := "no release has completed", red
	switch {
	case app.Ready:
		summary, s = fmt.Sprintf("release %d is current, and ready", app.Current), green
	case app.Current != 0:
		summary = fmt.Sprintf("release %d is current, and not ready", app.Current)
	}
	p.print(p.paint(bold, app.Application) + p.paint(plain, " in "+app.Namespace+": ") + p.paint(s, summary))
	if app.Message != "" {
		p.Warning(app.Message)
	}
	needsDriver := app.Deleting || app.Release == nil
	for _, work := range []*report.Release{app.Release, app.Run} {
		if work == nil {
			continue
		}
		p.print("")
		p.print(tree{Printer: p, namespace: app.Namespace, spinner: "…"}.lines(*work)...)
		if work.Message != "" {
			p.print("", p.paint(plain, work.Message))
		}
		if work.Phase == v1alpha1.PhaseWaiting {
			p.waysOn(*work, command)
		}
		// Whoever promotes a held release drives it.
		held := work.Phase == v1alpha1.PhaseWaiting && work.TargetStep != "" && work.AchievedStep == work.TargetStep
		needsDriver = needsDriver || (work.FinishedAt.IsZero() && !held)
	}
	if len(app.Traffic) > 0 {
		p.print("")
		p.splits(app.Traffic, app.Namespace)
	}
	switch {
	case !needsDriver:
	case app.Deleting && app.Run != nil && app.Run.Reason == report.ReasonDeletion && app.Run.Phase == v1alpha1.PhaseFailed:
		p.print("", p.paint(yellow, fmt.Sprintf("Nothing was removed. `%s` tries again, and with --no-hooks goes on without the delete hooks.", command("delete"))))
	case app.Driver != "":
		p.print("", p.paint(plain, "It is being driven by "+app.Driver+"."))
	case app.ServiceAccount != "":
		p.print("", p.paint(yellow, fmt.Sprintf("The controller is not driving it just now. If that is down, or its --selector leaves this out, `%s` carries on.", command("resume", "--local"))))
	default:
		p.print("", p.paint(yellow, fmt.Sprintf("It has no driver, so it stands still: `%s` carries on.", command("resume"))))
	}
}

// Capital makes a sentence begin.
func Capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
