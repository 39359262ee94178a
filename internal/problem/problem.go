// Package problem describes invalid input: where it is, what is wrong with it, and how to fix it.
// Checks collect problems instead of stopping at the first, so that one run shows the user everything to fix.
package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"sluice.dev/sluice/internal/slicesx"
)

// ErrNewerFormat marks stored data that this version cannot read without losing part of it.
var ErrNewerFormat = errors.New("it was written by a newer version of Sluice; upgrade sluice to work with it")

// ErrContentLost marks a stored bundle, program or upload whose Secret has been deleted or damaged.
var ErrContentLost = errors.New("the stored content is lost")

// Origin is a place in the user's files. Line is 0 when it is not known.
type Origin struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Source is the name of the item of spec.sources that the file belongs to, if there is one.
	Source string `json:"source,omitempty"`
}

// String returns a form such as "k8s/web.yaml:12" or "k8s/web.yaml:12 (source extra)".
func (o Origin) String() string {
	place := o.File
	if o.Line != 0 {
		place = fmt.Sprintf("%s:%d", o.File, o.Line)
	}
	switch {
	case o.Source == "":
		return place
	case place == "":
		return "source " + o.Source
	}
	return place + " (source " + o.Source + ")"
}

// Problem is one thing that is wrong with the input. It never contains a Secret's value. It prints as
// "k8s/web.yaml:12: deployment/web: spec.selector: field is immutable", and the CLI adds Fix on a line of its own.
type Problem struct {
	Origin
	// Object is the kind/name that the problem is about, if any.
	Object string `json:"object,omitempty"`
	Cause  string `json:"cause"`
	// Fix tells the user what to do.
	Fix string `json:"fix,omitempty"`
	// Code is set for the kinds of problem that other code must recognize.
	Code Code `json:"-"`
}

// Code identifies a kind of problem, so that no code has to match its text.
type Code string

const (
	// MissingObject means that the input refers to an object that the application does not have.
	MissingObject Code = "MissingObject"
	// WrongType means that a field has the wrong type, which a check against the object's schema would report too.
	WrongType Code = "WrongType"
	// AlreadyRollingBack means that a release cannot be promoted or aborted, because it has failed or was aborted.
	AlreadyRollingBack Code = "AlreadyRollingBack"
	// MissingData means that an approval lacks data that a later step reads.
	MissingData Code = "MissingData"
	// Unreachable means that the cluster of one of a pipeline's targets cannot be reached, so that its input cannot be validated.
	Unreachable Code = "Unreachable"
)

// CodeOf returns the code of the first problem in err, or "" if err is not a List.
func CodeOf(err error) Code {
	if problems, ok := errors.AsType[List](err); ok && len(problems) > 0 {
		return problems[0].Code
	}
	return ""
}

func (p Problem) String() string {
	parts := slicesx.Filter([]string{p.Origin.String(), p.Object, p.Cause}, func(s string) bool { return s != "" })
	return strings.Join(parts, ": ")
}

// List is an error made of problems. An operation that returns one has changed nothing.
type List []Problem

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the list as an error, in file order, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.Compact(sorted)
}

// InSource returns an error whose problems name the source that they were found in. Other errors are returned unchanged.
func InSource(name string, err error) error {
	problems, isList := errors.AsType[List](err)
	if !isList {
		return err
	}
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Source = name
	}
	return problems.Err()
}

// New returns a List with one problem that is not tied to a file.
func New(cause, fix string) error {
	return List{{Cause: cause, Fix: fix}}
}

// Is reports whether err is or wraps a List, which means that the input is invalid and retrying will not help.
func Is(err error) bool { return errors.As(err, new(List)) }

// Nearest returns the candidate that word is most likely a misspelling of, or "".
func Nearest(word string, candidates []string) string {
	nearest, limit := "", min(3, len(word)/3+1)
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); d <= limit {
			nearest, limit = candidate, d-1
		}
	}
	return nearest
}
