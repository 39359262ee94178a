package install

import (
	"encoding/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// Schema returns the JSON Schema of sluice.yaml, made from the CRD that the types generate.
func Schema() ([]byte, error) {
	b, err := Objects()
	if err != nil {
		return nil, err
	}
	crd, _ := b.Get(bundle.Ref{Group: bundle.CRD.Group, Kind: bundle.CRD.Kind, Name: "applications." + v1alpha1.GroupVersion.Group})
	schema := field.Get[map[string]any](crd.Object, "spec.versions.schema.openAPIV3Schema")
	properties := field.Get[map[string]any](schema, "properties")
	delete(properties, "status")
	// Flags may give the source.
	delete(field.Get[map[string]any](properties, "spec"), "required")
	properties["apiVersion"], properties["kind"] = map[string]any{"const": v1alpha1.GroupVersion.String()}, map[string]any{"const": v1alpha1.ApplicationKind}
	forEditors(schema)
	schema["$schema"], schema["title"], schema["required"] = "http://json-schema.org/draft-07/schema#", "sluice.yaml", []string{"apiVersion", "kind"}
	data, err := json.MarshalIndent(schema, "", "  ")
	return append(data, '\n'), err
}

// forEditors makes unknown fields errors, as they are to sluice deploy, and drops what only Kubernetes reads.
func forEditors(schema map[string]any) {
	for key := range schema {
		if key == "format" || len(key) > 2 && key[:2] == "x-" {
			delete(schema, key)
		}
	}
	if properties := field.Get[map[string]any](schema, "properties"); properties != nil {
		schema["additionalProperties"] = false
		for _, property := range properties {
			inner, _ := property.(map[string]any)
			forEditors(inner)
		}
	}
	for _, key := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[key].(map[string]any); ok {
			forEditors(inner)
		}
	}
}
