package report

import (
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
)

// Verb is what a release would do to an object.
type Verb string

// The values of Verb.
const (
	Unchanged Verb = "Unchanged"
	Create    Verb = "Create"
	Update    Verb = "Update"
	// Replace deletes a Job and creates it again, so that it runs again.
	Replace Verb = "Replace"
	Delete  Verb = "Delete"
	// Keep removes an object from the application, but leaves it in the cluster.
	Keep Verb = "Keep"
)

// Change is what a release would do to one object, such as an Update of deployment/web.
//
// Before and After contain the plain values of Secrets. Never show them to a user: show Diff instead.
type Change struct {
	bundle.Ref
	Verb Verb `json:"action"`
	// Follows lists the other changed objects that must be applied before this one.
	Follows []bundle.Ref `json:"after,omitempty"`
	// Deferred is true if the API server cannot validate the object until those other objects exist.
	Deferred bool   `json:"deferred,omitempty"`
	Note     string `json:"note,omitempty"`
	// Unreadable is true if the user may not read the live object, so that Verb is only an assumption.
	Unreadable bool `json:"unreadable,omitempty"`

	Before *unstructured.Unstructured `json:"-"`
	After  *unstructured.Unstructured `json:"-"`
}

// WithoutServerFields returns the content of an object without its status and the metadata that the API server maintains.
// The result is a shallow copy, so the caller must not modify nested values.
func WithoutServerFields(object *unstructured.Unstructured) map[string]any {
	content := maps.Clone(object.Object)
	delete(content, "status")
	metadata, _ := content["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	for _, field := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"} {
		delete(metadata, field)
	}
	content["metadata"] = metadata
	return content
}
