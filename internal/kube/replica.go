package kube

import (
	"fmt"
	"iter"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// Parent is the UID of the object that another belongs to, or is about.
type Parent = types.UID

// Decoder turns an object into the value that a Watch keeps, and names its parent if it has one.
type Decoder[T any] func(*unstructured.Unstructured) (T, Parent)

// Raw keeps an object as it is, under its controller.
func Raw(object *unstructured.Unstructured) (*unstructured.Unstructured, Parent) {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		return object, owner.UID
	}
	return object, ""
}

// Typed keeps an object as a T, under its controller.
func Typed[T any](object *unstructured.Unstructured) (*T, Parent) {
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	typed := new(T)
	// The server has checked the object against this type's schema.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed)
	_, parent := Raw(object)
	return typed, parent
}

// Untyped is the reverse of Typed, for sending.
func Untyped[T any](typed *T) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return nil, fmt.Errorf("encoding a %T: %w", typed, err)
	}
	return &unstructured.Unstructured{Object: content}, nil
}

// replica merges reads, watch events and our own writes, which arrive in any
// order, so that no object ever goes back in time.
type replica[T any] struct {
	decode Decoder[T]
	// qualified puts an object's namespace before its name.
	qualified bool
	items     map[string]item[T]
	children  map[Parent]map[string]bool
	// version is the resourceVersion up to which every change has been seen.
	version string
	// changes counts what was put in, to tell what came after a read began.
	changes int
}

type item[T any] struct {
	value   T
	parent  Parent
	version string
	change  int
}

func newReplica[T any](decode Decoder[T]) *replica[T] {
	return &replica[T]{decode: decode, items: map[string]item[T]{}, children: map[Parent]map[string]bool{}}
}

func (r *replica[T]) nameOf(object *unstructured.Unstructured) string {
	if r.qualified {
		return object.GetNamespace() + "/" + object.GetName()
	}
	return object.GetName()
}

// replace takes in a read that began when changes was since, and reports whether anything changed.
func (r *replica[T]) replace(objects []unstructured.Unstructured, version string, since int) bool {
	if newer(r.version, version) && r.changes > since {
		return false
	}
	changed, listed := false, make(map[string]bool, len(objects))
	for i := range objects {
		object := &objects[i]
		listed[r.nameOf(object)] = true
		held, ok := r.items[r.nameOf(object)]
		overtaken := held.change > since && !newer(object.GetResourceVersion(), held.version)
		if !ok || (held.version != object.GetResourceVersion() && !overtaken) {
			r.put(object)
			changed = true
		}
	}
	for name, held := range r.items {
		if !listed[name] && (held.change <= since || newer(version, held.version)) {
			r.remove(name)
			changed = true
		}
	}
	r.version = version
	return changed
}

func (r *replica[T]) observe(object *unstructured.Unstructured, deleted bool) {
	version := object.GetResourceVersion()
	if newer(r.version, version) {
		return
	}
	r.version = version
	switch {
	case newer(r.items[r.nameOf(object)].version, version):
	case deleted:
		r.remove(r.nameOf(object))
	default:
		r.put(object)
	}
}

func (r *replica[T]) write(object *unstructured.Unstructured) {
	// If the watch is already past this write, the object may since have been deleted.
	version := object.GetResourceVersion()
	if !newer(r.version, version) && !newer(r.items[r.nameOf(object)].version, version) {
		r.put(object)
	}
}

func (r *replica[T]) put(object *unstructured.Unstructured) {
	name, version := r.nameOf(object), object.GetResourceVersion()
	r.remove(name)
	value, parent := r.decode(object)
	r.items[name] = item[T]{value: value, parent: parent, version: version, change: r.changes}
	if r.children[parent] == nil {
		r.children[parent] = map[string]bool{}
	}
	r.children[parent][name] = true
}

func (r *replica[T]) remove(name string) {
	r.changes++
	parent := r.items[name].parent
	delete(r.items, name)
	delete(r.children[parent], name)
	if len(r.children[parent]) == 0 {
		delete(r.children, parent)
	}
}

func (r *replica[T]) values(names iter.Seq[string]) []T {
	var values []T
	for _, name := range slices.Sorted(names) {
		values = append(values, r.items[name].value)
	}
	return values
}

// newer is false for versions that cannot be compared, as an aggregated API's may be.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}
