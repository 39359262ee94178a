package source

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
)

var (
	serverMetadata = []string{
		"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp",
		"generation", "managedFields", "resourceVersion", "selfLink", "uid",
	}
	serverAnnotations = []string{"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision"}

	// stringMaps are the fields in which the API server reads a null as "", so that its key counts.
	stringMaps = []string{"annotations", "binaryData", "data", "labels", "matchLabels", "nodeSelector", "stringData"}

	// dottedGroups are the built-in groups that could be taken for custom ones.
	// The suffix does not tell: Gateway API is in k8s.io too.
	dottedGroups = []string{
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "certificates.k8s.io",
		"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "flowcontrol.apiserver.k8s.io", "networking.k8s.io",
		"node.k8s.io", "rbac.authorization.k8s.io", "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
	}
)

func isBuiltIn(group string) bool {
	return !strings.Contains(group, ".") || slices.Contains(dottedGroups, group)
}

// scrub removes what a server sets and what it would ignore, so that an
// exported object is the same as the manifest that it came from.
func scrub(u *unstructured.Unstructured) {
	delete(u.Object, "status")
	dropNullTimestamps(u.Object)
	if metadata, ok := u.Object["metadata"].(map[string]any); ok {
		for _, key := range serverMetadata {
			delete(metadata, key)
		}
		for _, key := range serverAnnotations {
			unstructured.RemoveNestedField(metadata, "annotations", key)
		}
		dropNulls(metadata)
		dropIfEmpty(metadata, "annotations")
		dropIfEmpty(metadata, "labels")
	}
	// In a custom resource, or in the defaults of its schema, a null can be a value.
	kind := u.GroupVersionKind().GroupKind()
	if kind == bundle.Service {
		selector, _, _ := unstructured.NestedFieldNoCopy(u.Object, "spec", "selector")
		emptyNulls(selector)
	}
	if kind == bundle.CRD {
		dropNulls(u.Object, "openAPIV3Schema")
	} else if isBuiltIn(kind.Group) {
		dropNulls(u.Object)
	}
}

// dropNulls removes the null fields below value, except under the keys to spare.
func dropNulls(value any, spare ...string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNulls(item, spare...)
		}
	case map[string]any:
		for key, item := range value {
			switch {
			case item == nil:
				delete(value, key)
			case slices.Contains(stringMaps, key):
				emptyNulls(item)
			case !slices.Contains(spare, key):
				dropNulls(item, spare...)
			}
		}
	}
}

func emptyNulls(value any) {
	entries, _ := value.(map[string]any)
	for key, item := range entries {
		if item == nil {
			entries[key] = ""
		}
	}
}

// dropNullTimestamps removes what Go programs write into every template that they print.
func dropNullTimestamps(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNullTimestamps(item)
		}
	case map[string]any:
		metadata, _ := value["metadata"].(map[string]any)
		if stamp, ok := metadata["creationTimestamp"]; ok && stamp == nil {
			delete(metadata, "creationTimestamp")
			dropIfEmpty(value, "metadata")
		}
		for _, item := range value {
			dropNullTimestamps(item)
		}
	}
}

func dropIfEmpty(fields map[string]any, key string) {
	if entries, ok := fields[key].(map[string]any); ok && len(entries) == 0 {
		delete(fields, key)
	}
}
