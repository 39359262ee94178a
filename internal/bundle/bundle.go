// Package bundle defines the two forms in which Sluice stores an application's Kubernetes objects.
//
// An Upload is the source as the user provided it: manifests, or a Helm chart with its values. A Bundle is the set of
// objects that an upload renders to. Each is identified by a digest of its content, which does not depend on file
// names, key order or formatting.
//
// The package also has Ref, which identifies an object, and Mask, which redacts the values of Secrets from text.
package bundle

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// Object is a Kubernetes object together with the place where the user wrote it. Treat it as read-only:
// copies of an Object share the same content.
type Object struct {
	*unstructured.Unstructured
	// Origin is the file and line where the object starts. It is not part of any digest.
	Origin problem.Origin
	// Locate returns the line of a field such as spec.containers[0].image, or of its nearest parent if the field is absent.
	// It is nil for an object that was loaded from storage.
	Locate func(field string) int
	// Edits lists what patches have done to the object, in order. It is not stored.
	Edits []Edit
}

// Ref returns the object's identity.
func (o Object) Ref() Ref { return RefOf(o.Unstructured) }

// Annotation returns the value of one annotation, or "".
func (o Object) Annotation(key string) string {
	value, _, _ := unstructured.NestedString(o.Object, "metadata", "annotations", key)
	return value
}

// OriginOf returns the file and line of one of the object's fields. If field is empty, it returns those of the object.
func (o Object) OriginOf(field string) problem.Origin {
	if origin, patched := o.patchOf(field); patched {
		return origin
	}
	origin := o.Origin
	if field != "" && o.Locate != nil {
		origin.Line = o.Locate(field)
	}
	return origin
}

// Problem returns a problem located at one of the object's fields. If field is empty, it is located at the object.
func (o Object) Problem(field, cause, fix string) problem.Problem {
	return problem.Problem{Origin: o.OriginOf(field), Object: o.Ref().String(), Cause: cause + o.patchNote(field), Fix: fix}
}

// Bundle is the set of rendered objects that a release applies, sorted by Ref. The zero value is an empty bundle.
//
// For example, a Helm chart with a Deployment, a Service and a pre-upgrade Job renders to a bundle whose Objects are
// deployment/web and service/web, and whose Extras hold the Job as a hook, the chart's name and its NOTES.txt.
// A Release refers to its bundle by digest, so a rollback applies the stored objects without rendering them again.
type Bundle struct {
	Objects []Object
	Extras
	index map[Ref]int
}

// New returns a bundle of the objects. If an object occurs more than once, New keeps the first occurrence and reports
// the others. The bundle is usable even then, so that later checks can report their problems in the same run.
func New(objects []Object) (Bundle, problem.List) {
	type entry struct {
		ref    Ref
		object *Object
	}
	sorted := slicesx.Map(objects, func(object Object) entry { return entry{object.Ref(), &object} })
	slices.SortStableFunc(sorted, func(a, b entry) int { return a.ref.Compare(b.ref) })

	b := Bundle{index: make(map[Ref]int, len(sorted))}
	var problems problem.List
	for _, e := range sorted {
		if first, ok := b.Get(e.ref); ok {
			problems = append(problems, Duplicate(*e.object, first))
			continue
		}
		b.index[e.ref] = len(b.Objects)
		b.Objects = append(b.Objects, *e.object)
	}
	return b, problems
}

// Duplicate returns the problem of an object that has the identity of an earlier one.
func Duplicate(object, first Object) problem.Problem {
	return object.Problem("", fmt.Sprintf("duplicate object: it is also defined at %s", first.Origin), "Remove or rename one of the two.")
}

// Get returns the object with the given identity.
func (b Bundle) Get(ref Ref) (Object, bool) {
	i, ok := b.index[ref]
	if !ok {
		return Object{}, false
	}
	return b.Objects[i], true
}

// Has reports whether the bundle contains the object.
func (b Bundle) Has(ref Ref) bool {
	_, ok := b.index[ref]
	return ok
}

// Find returns the objects, in any namespace, that match a name of the form kind[.group]/name.
// If there are none, the error has the code problem.MissingObject and suggests a similar name.
func (b Bundle) Find(text string) ([]Object, error) {
	name, err := ParseName(text)
	if err != nil {
		return nil, err
	}
	found := slicesx.Filter(b.Objects, func(o Object) bool { return name.Matches(o.Ref()) })
	if len(found) > 0 {
		return found, nil
	}
	names := slicesx.Map(b.Objects, func(o Object) string { return o.Ref().String() })
	cause := "the application has no " + text
	if nearest := problem.Nearest(text, names); nearest != "" {
		cause += "; did you mean " + nearest + "?"
	}
	return nil, problem.List{{Code: problem.MissingObject, Cause: cause}}
}
