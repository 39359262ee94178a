package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

const barWidth = 20

// Traffic draws how each Service's requests are divided.
func (p Printer) Traffic(app report.Application) {
	if len(app.Traffic) == 0 {
		p.Note(app.Application + " has no versions: each Service sends all requests to workloads in place. Traffic steps or a pin make versions.")
	}
	p.splits(app.Traffic, app.Namespace)
}

func (p Printer) splits(splits []v1alpha1.Split, home string) {
	for _, split := range splits {
		p.print(p.paint(bold, nameOf(report.Object{Kind: "Service", Name: split.Service, Namespace: split.Namespace}, home)) + p.paint(faint, "  "+string(split.Router)+" router"))
		for _, share := range split.Versions {
			filled := int(share.Weight*barWidth+50) / 100
			bar := p.paint(cyan, strings.Repeat("█", filled)) + p.paint(faint, strings.Repeat("░", barWidth-filled))
			p.print(joined("  ", fmt.Sprintf("  %s %3d%%  release %d", bar, share.Weight, share.Release), p.paint(faint, joined(", ", strings.Join(share.Deployments, " "), notesOn(share)))))
		}
	}
}

func notesOn(share v1alpha1.Share) string {
	var notes []string
	if share.Pinned {
		notes = append(notes, "pinned")
	}
	if share.Requested != share.Weight {
		notes = append(notes, fmt.Sprintf("%d%% was asked for", share.Requested))
	}
	for _, headers := range share.Headers {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			pairs = append(pairs, name+": "+headers[name])
		}
		notes = append(notes, "all with "+strings.Join(pairs, " and "))
	}
	return strings.Join(notes, ", ")
}

// splitText says a split in one line.
func splitText(split v1alpha1.Split) string {
	var shares []string
	for _, share := range split.Versions {
		text := fmt.Sprintf("%d%% to release %d", share.Weight, share.Release)
		if notes := notesOn(share); notes != "" {
			text += " (" + notes + ")"
		}
		shares = append(shares, text)
	}
	return "service/" + split.Service + " sends " + strings.Join(shares, ", ")
}
