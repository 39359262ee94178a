package readiness

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Definition is what one version of a CRD declares about the readiness of its objects. It is immutable.
//
// For example, a CRD may have the printer column "Ready" with the path .status.brokers.quorum. No convention
// knows that field, but the Definition does. Another CRD's status may only have a URL, so there is nothing to wait for.
type Definition struct {
	// conditions are the types of the conditions that printer columns present as the object's state.
	conditions []string
	// states are the paths of the fields that printer columns, or the values of an enum, present as the object's state.
	states [][]string
	// desired is the path of the column that a number in states is compared with.
	desired []string
	// hasSignal is true if the status can hold anything, besides a generation, that a verdict could be based on.
	hasSignal bool
	// onlyReportsErrors is true if all that a verdict could be based on is a text such as message or error.
	onlyReportsErrors bool
	// hasGeneration is true if the status has a field such as observedGeneration.
	hasGeneration bool
	// omitsZeroReady is true if the status declares a count of ready replicas, so a missing count means zero.
	omitsZeroReady bool
}

// Column is one of a CRD's additionalPrinterColumns. If JSONPath is empty, Name is taken for the name of a field or condition.
type Column struct{ Name, JSONPath string }

// DefinitionOf returns the Definition of one version of a CustomResourceDefinition, or nil if it has no such version.
func DefinitionOf(crd *unstructured.Unstructured, version string) *Definition {
	for _, entry := range fields(crd.Object).child("spec").list("versions") {
		if entry.text("name") != version {
			continue
		}
		var columns []Column
		for _, column := range entry.list("additionalPrinterColumns") {
			columns = append(columns, Column{Name: column.text("name"), JSONPath: column.text("jsonPath")})
		}
		return NewDefinition(entry.child("schema", "openAPIV3Schema"), entry.child("subresources", "status") != nil, columns)
	}
	return nil
}

// NewDefinition returns a Definition from its parts, for a caller that may not read the CRD.
// The schema is the OpenAPI schema of the whole object, or nil if it is not known.
func NewDefinition(schema map[string]any, hasStatusSubresource bool, columns []Column) *Definition {
	root := fields(schema)
	status := root.child("properties", "status")
	properties := status.child("properties")
	mayHaveAnyStatus := status == nil && hasStatusSubresource && (root == nil || isOpen(root))
	d := &Definition{
		hasSignal:      canHoldSignal(status) || status.text("type") == "string" || mayHaveAnyStatus,
		hasGeneration:  slices.ContainsFunc(properties.keys(), isGenerationKey),
		omitsZeroReady: properties["readyReplicas"] != nil || properties["availableReplicas"] != nil,
	}
	for _, column := range columns {
		d.addColumn(column, properties)
	}
	for _, key := range properties.keys() {
		if isStateEnum(key, properties.child(key)) {
			d.states = append(d.states, []string{"status", key})
		}
	}
	declaresState := len(d.states) > 0 || len(d.conditions) > 0
	d.onlyReportsErrors = !declaresState && hasOnlyDetail(status)
	d.hasSignal = d.hasSignal || declaresState
	return d
}

// ReportsReadiness is false if no object of the kind can ever say whether it is ready, so waiting for it is pointless.
func (d *Definition) ReportsReadiness() bool { return d.hasSignal || d.hasGeneration }

// UsesDefinition reports whether a Definition could change the verdict on an object. It is false for built-in kinds,
// for kinds that have their own rules, and for an object with a condition such as Ready, so most CRDs need not be read.
func UsesDefinition(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind().GroupKind()
	_, builtIn := builtInJudge(kind)
	return !builtIn && exceptionFor(kind) == nil && !conditionsOf(fields(object.Object).child("status")).summary("").exists()
}

var (
	// conditionPath matches a path such as .status.conditions[?(@.type=="Synced")].status.
	conditionPath = regexp.MustCompile(`^\.status\.conditions\[\?\(@\.type *== *\\?["']([^"'\\]+)\\?["']\)\]\.status$`)
	fieldPath     = regexp.MustCompile(`^\.(status|spec)(\.[\w-]+)*$`)
	// desiredColumns are the names of the columns that show how many replicas there should be.
	desiredColumns = setOf(`desired replicas instances`)
)

func (d *Definition) addColumn(column Column, statusProperties fields) {
	path := strings.TrimSpace(column.JSONPath)
	for _, key := range statusProperties.keys() {
		if path == "" && slices.Equal(splitWords(key), splitWords(column.Name)) {
			path = ".status." + key
		}
	}
	name := lastWord(column.Name)
	showsState := (stateNouns.Has(name) || readinessWords.Has(name)) && len(splitWords(column.Name)) == 1
	switch match := conditionPath.FindStringSubmatch(path); {
	case showsState && match != nil && meaningOf(match[1]) <= meansReady:
		d.conditions = append(d.conditions, match[1])
	case showsState && path == "" && readinessWords.Has(name) && statusProperties["conditions"] != nil:
		d.conditions = append(d.conditions, column.Name)
	case !fieldPath.MatchString(path):
	case showsState && strings.HasPrefix(path, ".status"):
		d.states = append(d.states, strings.Split(path[1:], "."))
	case desiredColumns.Has(name) && (d.desired == nil || name == "desired"):
		d.desired = strings.Split(path[1:], ".")
	}
}

// isOpen reports whether a schema allows fields that it does not list.
func isOpen(schema fields) bool {
	return schema.isTrue("x-kubernetes-preserve-unknown-fields") ||
		schema["additionalProperties"] != nil || schema["$ref"] != nil || schema["allOf"] != nil
}

// canHoldSignal reports whether the schema of a status, or of a part of it, has room for anything that the conventions read.
func canHoldSignal(schema fields) bool {
	if items := schema.child("items"); items != nil {
		return canHoldSignal(items)
	}
	properties := schema.child("properties")
	return isOpen(schema) || slices.ContainsFunc(properties.keys(), func(key string) bool {
		property := properties.child(key)
		if property.text("type") == "integer" {
			return isReadyCount(key) || key == "updatedReplicas" || stateNouns.Has(lastWord(key))
		}
		return isSignalKey(key) || property.text("type") == "boolean" || canHoldSignal(property)
	})
}

// hasOnlyDetail reports whether the schema of a status has a text such as message, and nothing else that the conventions read.
func hasOnlyDetail(status fields) bool {
	properties := status.child("properties")
	others := maps.Clone(properties)
	maps.DeleteFunc(others, func(key string, _ any) bool {
		return slices.Contains(detailKeys, key) && properties.child(key).text("type") == "string"
	})
	return len(others) < len(properties) && !isOpen(status) && !canHoldSignal(fields{"properties": map[string]any(others)})
}

// isStateEnum reports whether a field's allowed values include both one that means ready and one that means not yet, or failed.
func isStateEnum(key string, schema fields) bool {
	values, _ := schema["enum"].([]any)
	has := map[meaning]bool{}
	for _, value := range values {
		text, _ := value.(string)
		has[meaningOf(text)] = true
	}
	return has[meansReady] && (has[meansInProgress] || has[meansFailed]) && !hasWord(key, notCurrentWords) && !hasWord(key, sideTopics)
}
