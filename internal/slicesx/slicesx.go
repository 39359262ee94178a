// Package slicesx has the slice functions that the standard library lacks.
package slicesx

import "slices"

// Filter returns a new slice with the elements for which keep returns true, or nil if there are none.
func Filter[S ~[]E, E any](s S, keep func(E) bool) S {
	var kept S
	for _, element := range s {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Map returns the result of convert for each element, or nil if there are none.
func Map[E, R any](s []E, convert func(E) R) []R {
	converted := slices.Grow([]R(nil), len(s))
	for _, element := range s {
		converted = append(converted, convert(element))
	}
	return converted
}

// Find returns the first element for which match returns true, and whether there is one.
func Find[E any](s []E, match func(E) bool) (E, bool) {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return s[i], true
	}
	var zero E
	return zero, false
}
