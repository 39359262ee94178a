package source

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// entry is a place in a document where an object or a list of objects should be.
type entry struct {
	doc  *document
	path string
	// maxBytes is the most that the value can take as JSON, which spares measuring small ones.
	maxBytes int
}

func (e entry) locate(field string) int {
	return e.doc.line(join(e.path, strings.TrimPrefix(field, ".")))
}

func (e entry) origin() problem.Origin {
	return problem.Origin{File: e.doc.file, Line: e.locate("")}
}

func (r *reader) readValue(at entry, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		// JSON has no other way to hold several objects, but a YAML list of other things is one mistake, not many.
		if !allMaps(value) {
			r.reportNoObject(at, value)
			return
		}
		r.readItems(at, value)
	case map[string]any:
		object := unstructured.Unstructured{Object: value}
		if isList(&object) {
			r.readList(at, &object)
		} else if r.spendObject(at.origin()) {
			r.readObject(at, bundle.Object{Unstructured: &object, Origin: at.origin(), Locate: at.locate})
		}
	default:
		r.reportNoObject(at, value)
	}
}

func (r *reader) reportNoObject(at entry, value any) {
	r.report(at.origin(), "", "expected a Kubernetes object but found "+describe(value),
		"Write an object with apiVersion, kind and metadata, or move this out of the input.")
}

func (r *reader) readItems(list entry, items []any) {
	for i, item := range items {
		if r.stopped {
			return
		}
		at := list
		at.path = fmt.Sprintf("%s[%d]", list.path, i)
		r.readValue(at, item)
	}
}

// isList tells List and ConfigMapList from a custom kind such as AllowList, whose objects have names.
func isList(u *unstructured.Unstructured) bool {
	if !strings.HasSuffix(u.GetKind(), "List") {
		return false
	}
	if isBuiltIn(u.GroupVersionKind().Group) {
		return true
	}
	items, ok := u.Object["items"].([]any)
	return ok && allMaps(items) && u.GetName() == "" && u.GetGenerateName() == ""
}

func allMaps(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool {
		_, ok := item.(map[string]any)
		return !ok && item != nil
	})
}

func (r *reader) readList(at entry, list *unstructured.Unstructured) {
	value, present := list.Object["items"]
	items, ok := value.([]any)
	at.path = join(at.path, "items")
	if !present || !ok && value != nil {
		r.report(at.origin(), "", printable(list.GetKind())+" has no list of items", "Put the objects in a list under items.")
		return
	}
	// The API server leaves the type out of the items of a typed list.
	if kind := strings.TrimSuffix(list.GetKind(), "List"); kind != "" {
		for _, item := range items {
			if fields, ok := item.(map[string]any); ok && fields != nil && fields["kind"] == nil && fields["apiVersion"] == nil {
				fields["kind"], fields["apiVersion"] = kind, list.GetAPIVersion()
			}
		}
	}
	r.readItems(at, items)
}

func (r *reader) readObject(at entry, o bundle.Object) {
	c := checker{reader: r, object: o}
	before := len(r.problems)
	if r.saved {
		c.checkType()
	} else {
		scrub(o.Unstructured)
		c.checkManifest()
	}
	if at.maxBytes > MaxObjectBytes {
		c.checkSize()
	}
	if len(r.problems) == before {
		r.objects = append(r.objects, o)
	}
}

// describe names the type of a value without giving the value away.
func describe(value any) string {
	switch value.(type) {
	case string:
		return "a string"
	case int64, float64:
		return "a number"
	case bool:
		return "a boolean"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	default:
		return "nothing"
	}
}
