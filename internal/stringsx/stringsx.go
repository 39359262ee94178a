// Package stringsx has the string functions that the standard library lacks.
package stringsx

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Truncate shortens text to at most limit bytes. Text that was cut ends in an ellipsis, and never in half a character.
func Truncate(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// JoinFirst joins at most limit items, and counts the others, as in "a, b, and 3 more".
func JoinFirst(items []string, limit int, separator string) string {
	if len(items) > limit {
		items = slices.Concat(items[:limit], []string{fmt.Sprintf("and %d more", len(items)-limit)})
	}
	return strings.Join(items, separator)
}

// Capitalize returns text with its first letter in upper case.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
