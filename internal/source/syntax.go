package source

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	quoteFix  = "Put the value in quotes."
	indentFix = "Line it up with the other keys or items of its block."

	unclosedQuote = "unexpected end of stream"
	missingColon  = "could not find expected ':'"

	// maxReparsedBytes bounds the work of narrowing down the line of an error.
	maxReparsedBytes = 2 << 20
)

var unrendered = fault{
	cause: "this is an unrendered {{ }} template",
	fix:   "Render it first, as with helm template, or put it in quotes if the braces are meant.",
}

// syntaxErrors puts the parser's errors in other words. Its own are never
// shown, since some of them quote the input.
var syntaxErrors = []struct{ parserSays, cause, fix string }{
	{"unknown anchor", "a value begins with * but names no anchor", quoteFix},
	{"alphabetic or numeric", "a value begins with * or & but is no alias or anchor", quoteFix},
	{unclosedQuote, "a quote is never closed", "Close the quote."},
	{missingColon, "a key has no colon after it", "Write key: value, with a space after the colon."},
	{"cannot start any token", "a key or value begins with @, `, % or a tab", "Put it in quotes, or remove the tab."},
	{"mapping values are not allowed", "a key is not expected here", "Check the indentation here and the colon on the line above; quote a value that holds a colon."},
	{"sequence entries are not allowed", "a list item is not expected here", "Begin the list on a line of its own, or put the value in quotes."},
	{"expected key", "the indentation is wrong, or text follows a quoted value", indentFix},
	{"expected '-'", "the indentation is wrong: a list item is expected", indentFix},
	{"',' or ']'", "a [ list lacks a comma or its closing ]", "Add it, or put the value in quotes."},
	{"',' or '}'", "a { map lacks a comma or its closing }", "Add it, or put the value in quotes."},
	{"escape", "a backslash in double quotes begins no valid escape", "Double the backslash, or use single quotes."},
	{"hexdecimal", "a backslash in double quotes begins no valid escape", "Double the backslash, or use single quotes."},
	{"document start", "text follows the end of the document", "Check the indentation, and separate documents with ---."},
	{"tag", "a value begins with ! but is no tag", quoteFix},
}

// slips are mistakes that the parser stumbles over only indirectly, sometimes on the next line.
var slips = []struct {
	pattern *regexp.Regexp
	fault
}{
	{regexp.MustCompile(`^\s*\{\{`), unrendered},
	{regexp.MustCompile("^```"), fault{cause: "broken YAML: this is a Markdown code fence", fix: "Remove the line."}},
	{regexp.MustCompile(`^\s*//`), fault{cause: "broken YAML: // begins no comment", fix: "Remove it, or in YAML use #."}},
	{regexp.MustCompile(`^ *\t`), fault{cause: "broken YAML: a tab is used for indentation", fix: "Indent with spaces."}},
	{
		regexp.MustCompile(`^[^:#]*[:-]\x{A0}|^ *\x{A0}`),
		fault{cause: "broken YAML: a no-break space stands where a space should", fix: "Type the spaces of this line again."},
	},
}

var (
	blockHeader    = regexp.MustCompile(`[:-] +[|>][-+0-9]*\s*$`)
	errorLine      = regexp.MustCompile(`^yaml: line (\d+):`)
	unquotedBraces = regexp.MustCompile(`^[^"'#]*\{\{`)
)

// diagnose explains why a text is not YAML. The parser names the line where
// the enclosing block begins, if any; the line at fault is the last that can be
// cut off without changing the error.
func diagnose(text string) *fault {
	// The parser takes a line number of 0 for none, so the text is given a blank line 0.
	lines := append([]string{"\n"}, slices.Collect(strings.Lines(text))...)
	message, read := parseError(lines)
	line := read - 1
	for budget := maxReparsedBytes; line > 1 && budget > 0; line-- {
		if isBlank(lines[line]) {
			continue
		}
		budget -= max(len(text), maxReparsedBytes/64)
		shorter, _ := parseError(lines[:line])
		if strings.Contains(shorter, unclosedQuote) && !strings.Contains(message, "escape") {
			// The quote ran on to the next one, and the error is in what was left.
			message = shorter
		}
		if shorter != message || strings.Contains(message, unclosedQuote) {
			break
		}
	}
	if match := errorLine.FindStringSubmatch(message); match != nil &&
		(strings.Contains(message, unclosedQuote) || strings.Contains(message, missingColon)) {
		if named, err := strconv.Atoi(match[1]); err == nil {
			line = named - 1
		}
	}
	return explain(message, lines, max(1, min(line, len(lines)-1)))
}

func explain(message string, lines []string, line int) *fault {
	if strings.Contains(message, "exceeded max depth") {
		return tooDeep.at(line)
	}
	// A stray first line is read as the start of a value, which can run on for several lines.
	for _, suspect := range []int{line, line - 1, 1} {
		// In a block scalar anything goes, so a line before the error may be innocent.
		if suspect != line && (isBlank(lines[suspect]) || inBlockScalar(lines[:suspect+1])) {
			continue
		}
		for _, slip := range slips {
			if slip.pattern.MatchString(lines[suspect]) {
				return slip.at(suspect)
			}
		}
	}
	if unquotedBraces.MatchString(lines[line]) {
		return unrendered.at(line)
	}
	for _, known := range syntaxErrors {
		if strings.Contains(message, known.parserSays) {
			return &fault{line, "broken YAML: " + known.cause, known.fix}
		}
	}
	return &fault{line, "broken YAML", "Check the brackets and indentation here, and quote any value that begins with punctuation."}
}

// inBlockScalar reports whether the last of the lines lies under a | or > header.
func inBlockScalar(lines []string) bool {
	indent := math.MaxInt
	for i, line := range slices.Backward(lines) {
		depth := len(line) - len(strings.TrimLeft(line, " "))
		if isBlank(line) || depth >= indent {
			continue
		}
		if i < len(lines)-1 && blockHeader.MatchString(line) {
			return true
		}
		indent = depth
	}
	return false
}

// parseError returns the parser's error for the lines, or "", and how many of them it had read by then.
func parseError(lines []string) (string, int) {
	feed := lineFeed{lines: lines}
	if _, err := parseYAML(&feed); err != nil {
		return err.Error(), feed.begun
	}
	return "", feed.begun
}

// lineFeed hands out at most one line for each read.
type lineFeed struct {
	lines []string
	begun int
	rest  string
}

func (f *lineFeed) Read(buffer []byte) (int, error) {
	if f.rest == "" {
		if f.begun == len(f.lines) {
			return 0, io.EOF
		}
		f.rest = f.lines[f.begun]
		f.begun++
	}
	n := copy(buffer, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
