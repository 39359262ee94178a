package view

import (
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// live prints what the current release runs, how the newest release differs, and what a freeze window blocks.
func (p Printer) live(app report.Application, command Command) {
	p.contents(app.Contents, app.Images)
	if newest := app.Release; newest != nil {
		if newest.Number != app.Current && (newest.Revision+newest.Description != "" || len(newest.Changes) > 0) {
			p.Note(fmt.Sprintf("Release %d (%s):", newest.Number, newest.Phase))
			p.contents(newest.Contents, imagesNotIn(newest.Images, app.Images))
		}
		p.field("changes", changeList(*newest, maxListed))
		for _, exception := range newest.Exceptions() {
			p.field("note", exception)
		}
	}
	if app.Cancelled != nil {
		p.Note("A change that a freeze window was blocking has been cancelled" + justificationText(*app.Cancelled) +
			". To release it after all, deploy it again.")
	}
	if app.Pending != nil {
		p.pending(*app.Pending, command)
	}
}

func (p Printer) contents(contents report.Contents, images []v1alpha1.ContainerImage) {
	p.field("revision", contents.Revision)
	p.field("description", contents.Description)
	for _, container := range images[:min(len(images), maxListed)] {
		p.field("image", fmt.Sprintf("%s (%s, container %s)", container.Image, container.Workload, container.Container))
	}
	if len(images) > maxListed {
		p.field("image", fmt.Sprintf("and %d more", len(images)-maxListed+int(contents.ImagesOmitted)))
	}
}

func (p Printer) pending(pending report.Pending, command Command) {
	state := "is waiting for a freeze window to end."
	// Only deploy has --ignore-freeze.
	isDeploy := pending.Reason != v1alpha1.ReasonRestart && pending.Reason != v1alpha1.ReasonRedeploy
	switch {
	case pending.FrozenUntil.Before(time.Now()):
		state = "was blocked by a freeze window, which has ended. To start it now, run `" + command("resume") + "`."
	case isDeploy && pending.SkipSteps != nil:
		state += " To start it now, deploy it with --skip-steps --ignore-freeze --reason TEXT."
	case isDeploy:
		state += " To start it now, deploy it with --ignore-freeze --reason TEXT."
	}
	p.Note(fmt.Sprintf("A release %s To cancel it, run `%s`.", state, command("abort")))
	if pending.SkipSteps != nil {
		p.field("hotfix", "it will skip steps, as requested"+justificationText(*pending.SkipSteps))
	}
	p.field("reason", string(pending.Reason))
	p.field("by", pending.RequestedBy)
	p.contents(report.Contents{Revision: pending.Revision, Description: pending.Description}, nil)
}

// field prints an indented label and its value, unless the value is empty.
func (p Printer) field(label, value string) {
	if value != "" {
		p.print("  " + p.paint(faint, fmt.Sprintf("%-13s", label+":")) + p.paint(plain, value))
	}
}

func imagesNotIn(images, others []v1alpha1.ContainerImage) []v1alpha1.ContainerImage {
	known := map[v1alpha1.ContainerImage]bool{}
	for _, container := range others {
		known[container] = true
	}
	return slicesx.Filter(images, func(container v1alpha1.ContainerImage) bool { return !known[container] })
}

// changeList names up to limit of a release's changes, as in "update deployment/web, create service/api".
func changeList(r report.Release, limit int) string {
	names := slicesx.Map(r.Changes[:min(len(r.Changes), limit)], func(change v1alpha1.ObjectChange) string {
		return strings.ToLower(string(change.Action)) + " " + bundle.Ref{Kind: change.Kind, Name: change.Name}.String()
	})
	if more := len(r.Changes) - len(names) + int(r.ChangesOmitted); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

func justificationText(who v1alpha1.Justification) string {
	text := ""
	if who.By != "" {
		text += " by " + who.By
	}
	if who.Reason != "" {
		text += " (" + who.Reason + ")"
	}
	return text
}
