// Package compat checks that this Sluice reads what earlier ones stored, and offers all that they offered.
// docs/compatibility.md says what is promised, and how to record more.
package compat
