package readiness

import (
	"strings"
)

// readDeclaredStates reads the fields that the CRD presents as the object's state.
func (r statusReader) readDeclaredStates(object fields) Verdict {
	if r.definition == nil || object["status"] == nil {
		return Verdict{}
	}
	var verdict Verdict
	for _, path := range r.definition.states {
		parent, key := object.child(path[:len(path)-1]...), path[len(path)-1]
		name := strings.Join(path, ".")
		if value, ok := parent.boolean(key); ok {
			verdict = higherPriority(verdict, flagVerdict(name, value))
		} else if have, want, ok := parseRatio(parent.text(key)); ok {
			verdict = higherPriority(verdict, countVerdict(name, have, want))
		} else if have, ok := parent.number(key); ok {
			verdict = higherPriority(verdict, r.definition.compareWithDesired(object, name, have))
		} else if word := parent.text(key); word != "" {
			verdict = higherPriority(verdict, r.stateVerdict(name, word, detailOf(parent)))
		}
	}
	return verdict
}

func (d *Definition) compareWithDesired(object fields, name string, have int64) Verdict {
	if len(d.desired) == 0 {
		return Verdict{}
	}
	want, ok := object.child(d.desired[:len(d.desired)-1]...).number(d.desired[len(d.desired)-1])
	if !ok {
		return Verdict{}
	}
	return countVerdict(name, have, want)
}
