package compat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// fact is one line of the record.
type fact struct{ subject, property, value string }

const separator = " | "

// The properties that the comparison knows. Any other is a constraint that may only be lifted.
const (
	// These are promises: one may be added, and none may change or go.
	is      = "is"
	has     = "has"
	always  = "always has"
	typed   = "type"
	equals  = "value"
	allows  = "allows"
	aliased = "alias"
	// These are promises that a subject cannot gain later, since its users rely on their absence too.
	byDefault = "default"
	merged    = "merged by"
	// These are constraints.
	requires = "requires"
	oneOf    = "one of"
	// lifted takes back a constraint, so that no line need be dropped.
	lifted = "lifted"
)

func (f fact) String() string { return f.subject + separator + f.property + separator + f.value }

func (f fact) fixed() bool { return f.property == byDefault || f.property == merged }

func (f fact) promise() bool {
	return f.fixed() || slices.Contains([]string{is, has, always, typed, equals, allows, aliased}, f.property)
}

func (f fact) lifting() fact { return fact{f.subject, lifted, f.property + " " + f.value} }

// admitsAllOf reports whether a constraint is no tighter than an older one of the same property.
func (f fact) admitsAllOf(old fact) bool {
	limit, notNumber := strconv.ParseFloat(f.value, 64)
	oldLimit, oldNotNumber := strconv.ParseFloat(old.value, 64)
	switch numbers := notNumber == nil && oldNotNumber == nil; {
	case numbers && strings.HasPrefix(f.property, "max"):
		return limit >= oldLimit
	case numbers && strings.HasPrefix(f.property, "min"):
		return limit <= oldLimit
	case f.property == oneOf:
		values := strings.Split(f.value, ", ")
		return !slices.ContainsFunc(strings.Split(old.value, ", "), func(value string) bool { return !slices.Contains(values, value) })
	}
	return f.value == old.value
}

type facts map[fact]bool

// add folds white space, since a fact is one line.
func (all facts) add(subject, property, value string) {
	all[fact{subject, property, strings.Join(strings.Fields(value), " ")}] = true
}

func (all facts) sorted() []fact {
	return slices.SortedFunc(maps.Keys(all), func(a, b fact) int {
		return cmp.Or(cmp.Compare(a.subject, b.subject), cmp.Compare(a.property, b.property), cmp.Compare(a.value, b.value))
	})
}

func (all facts) bySubject() map[string][]fact {
	grouped := map[string][]fact{}
	for _, f := range all.sorted() {
		grouped[f.subject] = append(grouped[f.subject], f)
	}
	return grouped
}

func (all facts) String() string {
	var text strings.Builder
	for _, f := range all.sorted() {
		fmt.Fprintln(&text, f)
	}
	return text.String()
}

func parseFacts(text string) (facts, error) {
	all := facts{}
	for line := range strings.Lines(text) {
		parts := strings.SplitN(strings.TrimSpace(line), separator, 3)
		if len(parts) != 3 {
			return nil, fmt.Errorf("%q is not SUBJECT | PROPERTY | VALUE", line)
		}
		all.add(parts[0], parts[1], parts[2])
	}
	return all, nil
}

// compare returns what breaks the record, and the lines that it lacks.
func compare(recorded, current facts) (breaks []string, unrecorded facts) {
	unrecorded = facts{}
	before, now := recorded.bySubject(), current.bySubject()
	inForce := func(f fact) bool { return recorded[f] && !recorded[f.lifting()] }
	for _, subject := range slices.Sorted(maps.Keys(before)) {
		if now[subject] == nil {
			breaks = append(breaks, "removed: "+subject)
			continue
		}
		for _, old := range before[subject] {
			switch successors := slices.DeleteFunc(alike(now[subject], old), inForce); {
			case current[old] || old.property == lifted || !inForce(old):
			case !old.promise():
				unrecorded[old.lifting()] = true
			case len(successors) > 0:
				breaks = append(breaks, fmt.Sprintf("changed: %s, which is now %s", old, successors[0].value))
			default:
				breaks = append(breaks, "removed: "+old.String())
			}
		}
	}
	for _, f := range current.sorted() {
		switch older := alike(before[f.subject], f); {
		case inForce(f):
		case before[f.subject] == nil:
			unrecorded[f] = true
		case f.fixed() && len(older) == 0:
			breaks = append(breaks, fmt.Sprintf("changed: %s, where there was none", f))
		case f.promise() || slices.ContainsFunc(older, func(old fact) bool { return inForce(old) && f.admitsAllOf(old) }):
			unrecorded[f] = true
		default:
			breaks = append(breaks, "tightened: "+f.String())
		}
	}
	return breaks, unrecorded
}

func alike(list []fact, f fact) []fact {
	return slices.DeleteFunc(slices.Clone(list), func(other fact) bool { return other.property != f.property })
}
