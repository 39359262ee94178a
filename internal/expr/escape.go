package expr

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Escape returns a value in the form that its reader takes for exactly that text. Before is all that precedes it.
type Escape func(before string, value Value) string

// AsIs is for plain text.
func AsIs(_ string, value Value) string { return value.Text }

// InContainer is for a container's arguments and variables, in which the kubelet expands $(NAME).
func InContainer(before string, value Value) string {
	escaped := strings.ReplaceAll(value.Text, "$", "$$")
	// A lone $ just before would join up with the value's first character.
	if dollars := len(before) - len(strings.TrimRight(before, "$")); dollars%2 == 1 {
		return "$" + escaped
	}
	return escaped
}

// InURL is for one segment of a path, or one value of a query or form.
func InURL(_ string, value Value) string {
	if strings.Trim(value.Text, ".") == "" {
		return strings.Repeat("%2E", len(value.Text))
	}
	return strings.ReplaceAll(url.QueryEscape(value.Text), "+", "%20")
}

// InHeader leaves a value alone if a header can carry it. One with a line break, another
// control character, or space at an end is percent-encoded, since no header can.
func InHeader(before string, value Value) string {
	if strings.Trim(value.Text, " ") == value.Text && !strings.ContainsFunc(value.Text, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return value.Text
	}
	return InURL(before, value)
}

// InJSON is for a JSON document. Between quotes a value becomes part of that string; elsewhere it is a value of its own.
func InJSON(before string, value Value) string {
	quoted := Quote(value.Text)
	switch {
	case insideString(before):
		return quoted[1 : len(quoted)-1]
	case value.IsString:
		return quoted
	}
	return value.Text
}

// Quote returns a JSON string.
func Quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}

func insideString(document string) bool {
	inside := false
	for i := 0; i < len(document); i++ {
		switch document[i] {
		case '\\':
			i++
		case '"':
			inside = !inside
		}
	}
	return inside
}

// InXML is for the text or an attribute of an XML element.
func InXML(_ string, value Value) string {
	var escaped strings.Builder
	for _, r := range value.Text {
		if strings.ContainsRune("<>&'\"\r\n\t", r) {
			fmt.Fprintf(&escaped, "&#%d;", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

var promQLWord = regexp.MustCompile(`^[\w.:]+$`)

// InPromQL keeps a value inside the string that it stands in. Outside of one, anything but a name, number or duration becomes a string.
func InPromQL(before string, value Value) string {
	var open byte
	for i := 0; i < len(before); i++ {
		switch c := before[i]; {
		case open == 0 && (c == '"' || c == '\'' || c == '`'):
			open = c
		case c == '\\' && open != 0 && open != '`':
			i++
		case c == open:
			open = 0
		}
	}
	quoted := strconv.Quote(value.Text)
	switch inner := quoted[1 : len(quoted)-1]; {
	case open == '"':
		return inner
	case open == '\'':
		return strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(inner)
	case open == '`':
		// A raw string has no escapes; with this character left out, the value at least stays inside.
		return strings.ReplaceAll(value.Text, "`", "")
	case promQLWord.MatchString(value.Text):
		return value.Text
	}
	return quoted
}
