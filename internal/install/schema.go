package install

import (
	"encoding/json"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// Schema returns the JSON Schema of sluice.yaml, for editors. It is derived from the CRDs of Application and Pipeline.
func Schema() ([]byte, error) {
	b, err := Objects()
	if err != nil {
		return nil, err
	}
	application, pipeline := schemaOf(b, "applications"), schemaOf(b, "pipelines")
	properties := field.Get[map[string]any](application, "properties")
	applicationSpec := field.Get[map[string]any](properties, "spec")
	properties["spec"] = reference("applicationSpec")
	// A target's spec is complete only once the overrides are merged in, so neither part has to be.
	describeAs(field.Get[map[string]any](pipeline, "properties.spec.properties"), "application", "partialSpec")
	describeAs(field.Get[map[string]any](pipeline, "properties.spec.properties.targets.items.properties"), "overrides", "partialSpec")
	definitions := map[string]any{"application": application, "pipeline": pipeline, "applicationSpec": applicationSpec}
	definitions["partialSpec"] = partial(applicationSpec, "applicationSpec")

	data, err := json.MarshalIndent(map[string]any{
		"$schema": "http://json-schema.org/draft-07/schema#", "title": "sluice.yaml", "type": "object",
		"required": []string{"apiVersion", "kind"},
		"properties": map[string]any{
			"apiVersion": map[string]any{"const": v1alpha1.GroupVersion.String()},
			"kind":       map[string]any{"enum": []string{v1alpha1.ApplicationKind, v1alpha1.PipelineKind}},
		},
		"if": map[string]any{
			"required": []string{"kind"}, "properties": map[string]any{"kind": map[string]any{"const": v1alpha1.PipelineKind}},
		},
		"then": reference("pipeline"), "else": reference("application"), "definitions": definitions,
	}, "", "  ")
	return append(data, '\n'), err
}

// schemaOf returns the schema of one of Sluice's resources, without its status.
func schemaOf(installed bundle.Bundle, resource string) map[string]any {
	crd, _ := installed.Get(bundle.Ref{Group: bundle.CRD.Group, Kind: bundle.CRD.Kind, Name: resource + "." + v1alpha1.GroupVersion.Group})
	schema := field.Get[map[string]any](crd.DeepCopy().Object, "spec.versions.schema.openAPIV3Schema")
	delete(field.Get[map[string]any](schema, "properties"), "status")
	delete(schema, "required")
	adaptForEditors(schema)
	return schema
}

func reference(definition string) map[string]any {
	return map[string]any{"$ref": "#/definitions/" + definition}
}

// describeAs replaces the schema of a property with a definition. It keeps the description, which draft 7 ignores beside a $ref.
func describeAs(properties map[string]any, name, definition string) {
	properties[name] = map[string]any{"description": field.Get[string](properties, name+".description"), "allOf": []any{reference(definition)}}
}

// partial returns the schema for overrides of the map that is defined at path: no field is required, and any field may be null,
// which removes it. The same holds for nested maps, and for the items of sources, which merge by name. Other fields refer to their
// complete definition.
func partial(schema map[string]any, path string) map[string]any {
	properties := map[string]any{}
	for name := range field.Get[map[string]any](schema, "properties") {
		own, at := field.Get[map[string]any](schema, "properties."+name), path+"/properties/"+name
		override := reference(at)
		switch {
		case own["properties"] != nil:
			override = partial(own, at)
		case name == "sources":
			override = map[string]any{"type": "array", "items": partial(field.Get[map[string]any](own, "items"), at+"/items")}
		case own["additionalProperties"] != nil:
			override = map[string]any{"type": "object", "additionalProperties": orNull(reference(at + "/additionalProperties"))}
		}
		properties[name] = orNull(override)
	}
	return map[string]any{"type": "object", "additionalProperties": false, "properties": properties}
}

func orNull(schema map[string]any) map[string]any {
	return map[string]any{"anyOf": []any{schema, map[string]any{"type": "null"}}}
}

// adaptForEditors changes a CRD's schema so that it rejects unknown fields, as sluice deploy does.
// It also deletes the keywords that only the API server understands.
func adaptForEditors(schema map[string]any) {
	for key := range schema {
		if key == "format" || strings.HasPrefix(key, "x-") {
			delete(schema, key)
		}
	}
	if properties := field.Get[map[string]any](schema, "properties"); properties != nil {
		schema["additionalProperties"] = false
		for _, property := range properties {
			inner, _ := property.(map[string]any)
			adaptForEditors(inner)
		}
	}
	for _, key := range []string{"items", "additionalProperties"} {
		if inner, ok := schema[key].(map[string]any); ok {
			adaptForEditors(inner)
		}
	}
}
