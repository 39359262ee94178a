package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// maxTargetCell limits the message in a row of the table of targets. `sluice status --target` has the whole message.
const maxTargetCell = 120

// PipelineStatus prints the output of `sluice status` for a pipeline: its targets, its newest release, and what to do next.
func (p Printer) PipelineStatus(pipeline report.Pipeline, command Command, verbose bool) {
	summary := "no release has completed"
	if pipeline.Current != 0 {
		summary = fmt.Sprintf("release %d is current", pipeline.Current)
	}
	p.print(p.paint(bold, pipelineName(pipeline)) + p.paint(plain, ", with its home in "+pipeline.Home+": "+summary))
	if pipeline.Message != "" {
		p.Warning(pipeline.Message)
	}
	p.print("")
	p.targetTable(pipeline.Targets)
	home := asApplication(pipeline)
	work := pipeline.Release
	if work != nil {
		p.print("")
		// The table has the targets, and is more recent than the pipeline's record of them.
		rows := rowsOf(*work, verbose, nil)
		for i := range rows {
			rows[i].Targets = nil
		}
		p.print(tree{Printer: p, title: work.ShortRevision(), namespace: pipeline.Namespace, spinner: "…"}.lines(*work, rows)...)
		p.field("description", work.Description)
		// targetWarnings names the targets that were left out.
		noted := *work
		noted.SkippedTargets = nil
		for _, exception := range noted.Exceptions() {
			p.field("note", exception)
		}
	}
	if hints := linesOf(func(p Printer) { p.pipelineHints(pipeline, command) }); len(hints) > 0 {
		p.print("")
		p.pipelineHints(pipeline, command)
	}
	if pipeline.Deleting || work == nil || (work.FinishedAt.IsZero() && !onlyNeedsCommand(home, withoutWaitingTargets(*work))) {
		p.print("", p.driverLine(home, command))
	}
}

func pipelineName(pipeline report.Pipeline) string { return "pipeline/" + pipeline.Pipeline }

// asApplication returns what a pipeline's report has in common with that of an application.
func asApplication(pipeline report.Pipeline) report.Application {
	return report.Application{
		Application: pipelineName(pipeline), Namespace: pipeline.Namespace, Current: pipeline.Current, Message: pipeline.Message,
		Deleting: pipeline.Deleting, ServiceAccount: pipeline.ServiceAccount, Driver: pipeline.Driver,
		Pending: pipeline.Pending, Cancelled: pipeline.Cancelled,
	}
}

// withoutWaitingTargets leaves out the release steps. While a pipeline is Waiting, their targets wait for people too.
func withoutWaitingTargets(work report.Release) report.Release {
	work.Steps = slicesx.Filter(work.Steps, func(step report.Step) bool { return !step.Is(program.Release) })
	return work
}

func (p Printer) targetTable(targets []report.Target) {
	rows := slicesx.Map(targets, func(t report.Target) []string {
		message := t.Message
		if t.Health.State == report.Degraded || (message == "" && t.Health.State != report.Healthy) {
			message = t.Health.Message
		}
		return []string{
			t.Name, t.Context, t.Namespace, number(t.Current), t.ShortRevision(), imageCell(t.ImageNames()),
			string(t.State), t.Step, string(t.Health.State), stringsx.Truncate(message, maxTargetCell),
		}
	})
	const columns = "TARGET CONTEXT NAMESPACE CURRENT REVISION IMAGE STATE STEP HEALTH MESSAGE"
	p.table(withoutEmptyColumns(columns, rows, "CONTEXT", "REVISION", "IMAGE", "STEP", "MESSAGE"))
}

// pipelineHints prints what needs attention, and then the commands that a waiting release needs.
func (p Printer) pipelineHints(pipeline report.Pipeline, command Command) {
	p.targetWarnings(pipeline, command)
	p.live(asApplication(pipeline), command)
	work := pipeline.Release
	if work == nil {
		return
	}
	if !work.Phase.Ended() {
		p.targetGates(pipeline.Targets, *work, command)
	}
	if work.Phase == v1alpha1.PhaseWaiting {
		p.unblockHints(*work, command)
	}
	if failed, ok := report.FailedTarget(*work); ok && work.HasFailed() {
		p.next("`" + command("status", "--target", failed.Name) + "` shows what went wrong there.")
	}
}

// targetWarnings prints one line for each way in which targets depart from the pipeline. Targets with the same line share it.
func (p Printer) targetWarnings(pipeline report.Pipeline, command Command) {
	warn := func(targets []report.Target, text func(report.Target) string) {
		targets = slicesx.Filter(targets, func(t report.Target) bool { return text(t) != "" })
		for _, t := range targets[:min(len(targets), maxListed)] {
			p.Warning(t.Name + ": " + text(t))
		}
		if len(targets) > maxListed {
			p.Warning("the same goes for " + targetNames(targets[maxListed:]))
		}
	}
	only := func(applies bool, format string, args ...any) string {
		if !applies {
			return ""
		}
		return fmt.Sprintf(format, args...)
	}
	warn(pipeline.Targets, func(t report.Target) string {
		return only(t.Rollback == v1alpha1.RollbackOwed, "%s", owedRollback(pipeline, t, command))
	})
	warn(pipeline.Targets, func(t report.Target) string {
		return only(t.WrongCluster, "%s. Correct the kubeconfig or, if the target has moved, give it a new name.", t.Message)
	})
	warn(pipeline.Targets, func(t report.Target) string {
		return only(t.ChangedByHand != 0, "its release %d was made outside the pipeline, and the next deploy replaces it. See `%s`.",
			t.ChangedByHand, command("history", "--target", t.Name))
	})
	warn(pipeline.Targets, func(t report.Target) string {
		return only(t.Drifted, "it has drifted from what was released. See `%s`; deploying the same files with --target %s repairs it.",
			command("status", "--target", t.Name), t.Name)
	})
	warn(pipeline.Targets, func(t report.Target) string {
		return only(t.SkippedBy != "", "%s left it out of this release. A later deploy brings it up to date.", t.SkippedBy)
	})
	warn(pipeline.RemovedTargets, func(t report.Target) string {
		if t.Health.State == report.Unknown && t.Current == 0 {
			return "it has been removed from the pipeline, and its Application may still exist: " + t.Health.Message + "."
		}
		return "it has been removed from the pipeline, and its Application still exists. To delete that, run `" +
			command("delete", "--target", t.Name) + "`."
	})
}

// owedRollback says who owes a target a rollback, and how to get it done.
func owedRollback(pipeline report.Pipeline, t report.Target, command Command) string {
	owes := fmt.Sprintf("release %d of the pipeline owes it a rollback.", t.RollbackOwedBy)
	if work := pipeline.Release; work != nil && work.Number == t.RollbackOwedBy && !work.Phase.Ended() {
		if t.State != v1alpha1.TargetUnknown {
			return owes
		}
		return fmt.Sprintf("%s Run `%s` once its cluster is back, or add --skip-target %s to leave it as it is.", owes, command("resume"), t.Name)
	}
	fix := command("abort", "--target", t.Name)
	if t.RollbackTo != 0 {
		fix = command("rollback", "--target", t.Name, "--to", number(t.RollbackTo))
	}
	return fmt.Sprintf("%s That release has ended, so run `%s`, or deploy again.", owes, fix)
}

// targetGates prints the gates at which targets wait, each gate once.
func (p Printer) targetGates(targets []report.Target, work report.Release, command Command) {
	type gate struct{ name, approvers string }
	var gates []gate
	steps, waiting := map[gate]report.Step{}, map[gate][]report.Target{}
	for _, t := range targets {
		for _, step := range t.Gates {
			key := gate{step.Name, strings.Join(step.Approvers, ", ")}
			if !slices.Contains(gates, key) {
				gates = append(gates, key)
			}
			steps[key], waiting[key] = step, append(waiting[key], t)
		}
	}
	for _, key := range gates {
		p.Note(fmt.Sprintf("Gate %s in %s can be approved by %s.",
			key.name, targetNames(waiting[key]), cmp.Or(key.approvers, "anyone who may create Signals there")))
		p.next(fmt.Sprintf("`%[1]s%[3]s`, or `%[2]s%[3]s`.",
			command("approve", approveArgs(steps[key])...), command("reject", key.name), ReleaseFlag(work)))
	}
}

func targetNames(targets []report.Target) string {
	return abbreviate(slicesx.Map(targets, func(t report.Target) string { return t.Name }))
}

// abbreviate joins the first few names, and counts the rest.
func abbreviate(names []string) string {
	const shown = 5
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
