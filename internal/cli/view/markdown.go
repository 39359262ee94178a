package view

import (
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// The limits of a Markdown document and of its parts, in bytes. GitHub allows 65,536 characters in a comment, and the
// rest of those is left for a CI job's own text.
const (
	maxMarkdown     = 60_000
	maxNotesBlock   = 5_000
	maxOutlineBlock = 20_000
	maxDiffBlock    = 12_000
	maxMarkdownLine = 500
	// cutNoteRoom is kept free for the note that says what was cut.
	cutNoteRoom = 300
)

// markdown is a comment for a pull request. Anyone who can open one controls the manifests, so no text from the
// manifests or the cluster is ever outside a code block, where Markdown, HTML, links and @mentions mean nothing.
type markdown struct {
	// title and summary must contain only Sluice's own words, numbers, and names that are DNS labels.
	title, summary string
	notes, outline []string
	// diffs holds the lines of each changed object.
	diffs [][]string
}

// PlanMarkdown returns the output of `sluice diff -o markdown`.
func PlanMarkdown(plan report.Plan, warnings []string) string {
	withoutDiffs := plan
	withoutDiffs.Changes = slicesx.Map(plan.Changes, withoutDiff)
	return markdown{
		title: fmt.Sprintf("`%s` in `%s`", plan.Application, plan.Namespace), summary: planSummary(plan),
		notes: linesOf(func(p Printer) {
			for _, warning := range warnings {
				p.Warning(warning)
			}
			p.omissions(plan.NotChecked, plan.Namespace)
		}),
		outline: linesOf(func(p Printer) { p.planSteps(withoutDiffs) }),
		diffs:   diffsOf(plan.Changes, plan.Namespace),
	}.String()
}

// ComparisonMarkdown returns the output of `sluice diff --from --to -o markdown`.
func ComparisonMarkdown(c report.Comparison) string {
	return markdown{
		title: fmt.Sprintf("`%s` in `%s`", c.Application, c.Namespace), summary: comparisonSummary(c),
		outline: linesOf(func(p Printer) {
			for _, change := range c.Changes {
				p.change(withoutDiff(change), c.Namespace)
			}
		}),
		diffs: diffsOf(c.Changes, c.Namespace),
	}.String()
}

func withoutDiff(change report.PlannedChange) report.PlannedChange {
	change.Diff = ""
	return change
}

// linesOf returns the lines that a function prints, without color.
func linesOf(text func(Printer)) []string {
	var printed strings.Builder
	text(Printer{w: &printed})
	return slicesx.Map(slices.Collect(strings.Lines(printed.String())), func(line string) string { return strings.TrimSuffix(line, "\n") })
}

func (m markdown) String() string {
	var text strings.Builder
	text.WriteString("### Sluice: " + m.title + "\n\n" + stringsx.Capitalize(m.summary) + ".\n")
	var cuts []string
	notes, whole := codeBlock("text", m.notes, maxNotesBlock)
	if appendBlock(&text, notes) && !whole {
		cuts = append(cuts, "the notes are shortened")
	}
	outline, whole := codeBlock("diff", m.outline, maxOutlineBlock)
	if appendBlock(&text, outline) && !whole {
		cuts = append(cuts, "the list of changes is shortened")
	}
	shortened, omitted := 0, 0
	for _, lines := range m.diffs {
		block, whole := codeBlock("diff", lines, maxDiffBlock)
		if !appendBlock(&text, block) {
			omitted++
		} else if !whole {
			shortened++
		}
	}
	if shortened > 0 {
		cuts = append(cuts, count(shortened, "diff")+" shortened")
	}
	if omitted > 0 {
		cuts = append(cuts, count(omitted, "diff")+" left out")
	}
	if len(cuts) > 0 {
		text.WriteString("\n**Cut to fit a comment:** " + strings.Join(cuts, "; ") + ". `sluice diff` without `-o markdown` shows everything.\n")
	}
	return text.String()
}

// appendBlock appends a block if the document has room for it, and reports whether it did.
func appendBlock(text *strings.Builder, block string) bool {
	if text.Len()+len(block) > maxMarkdown-cutNoteRoom {
		return false
	}
	text.WriteString(block)
	return true
}

func diffsOf(changes []report.PlannedChange, namespace string) [][]string {
	changes = slicesx.Filter(changes, func(c report.PlannedChange) bool { return c.Diff != "" })
	return slicesx.Map(changes, func(c report.PlannedChange) []string { return diffLines(c, namespace) })
}

// diffLines returns a change's name and its diff. Each line of the object is indented, with its marker in front. No such
// line can close a code block, even for a parser that ignores the length of the fence.
func diffLines(change report.PlannedChange, namespace string) []string {
	lines := []string{"# " + sanitize(nameOfRef(change.Ref, namespace))}
	for line := range strings.Lines(change.Diff) {
		line = strings.TrimSuffix(line, "\n")
		if line != "" && line[0] != '@' {
			line = line[:1] + "   " + line[1:]
		}
		lines = append(lines, sanitize(line))
	}
	return lines
}

// codeBlock returns a fenced block with as many of the lines as fit in about limit bytes, and whether it has them in full.
// The lines must have been sanitized. There is no block if there are no lines.
func codeBlock(language string, lines []string, limit int) (block string, whole bool) {
	if len(lines) == 0 {
		return "", true
	}
	var body strings.Builder
	whole = true
	for i, line := range lines {
		if len(line) > maxMarkdownLine {
			line, whole = stringsx.Truncate(line, maxMarkdownLine), false
		}
		if body.Len()+len(line) > limit {
			body.WriteString("… " + count(len(lines)-i, "more line") + "\n")
			whole = false
			break
		}
		body.WriteString(line + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return "\n" + fence + language + "\n" + body.String() + fence + "\n", whole
}
