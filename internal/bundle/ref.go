package bundle

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref identifies an object. It has no version: all versions of a kind are the same object.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf returns the identity of an object.
func RefOf(u *unstructured.Unstructured) Ref {
	gvk := u.GroupVersionKind()
	return Ref{Group: gvk.Group, Kind: gvk.Kind, Namespace: u.GetNamespace(), Name: u.GetName()}
}

// GroupKind returns the kind of the object.
func (r Ref) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: r.Group, Kind: r.Kind}
}

// String returns kind/name, as users write it.
func (r Ref) String() string {
	return strings.ToLower(r.Kind) + "/" + r.Name
}

// Compare orders refs by kind, namespace, name and group.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Namespace, other.Namespace),
		cmp.Compare(r.Name, other.Name), cmp.Compare(r.Group, other.Group))
}

// Name is how users name an object: kind[.group]/name, in any letter case.
type Name struct {
	Kind, Group, Name string
}

// ParseName parses kind[.group]/name.
func ParseName(text string) (Name, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(text), "/")
	kind, group, _ := strings.Cut(kind, ".")
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return Name{}, fmt.Errorf("%q is not of the form kind/name", text)
	}
	return Name{Kind: kind, Group: group, Name: name}, nil
}

// Matches reports whether n names the object, in whatever namespace.
func (n Name) Matches(r Ref) bool {
	return strings.EqualFold(n.Name, r.Name) && strings.EqualFold(n.Kind, r.Kind) &&
		(n.Group == "" || strings.EqualFold(n.Group, r.Group))
}

// StandIn returns an object that is nothing but an identity. With no version, it is read in the preferred one.
func StandIn(ref Ref, version string) Object {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(ref.GroupKind().WithVersion(version))
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	return Object{Unstructured: object}
}
