// Package openshift processes OpenShift Templates, and turns OpenShift's kinds into those of Kubernetes.
package openshift

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/workload/field"
)

var (
	asText  = regexp.MustCompile(`\$\{(\w+)\}`)
	asValue = regexp.MustCompile(`^\$\{\{(\w+)\}\}$`)
)

// Parameter is one of a Template's parameters.
type Parameter struct {
	Name, Description, Value string
	Required                 bool
	// Generate and From say how a value is made up, if it is.
	Generate, From string
}

// ParametersOf returns a Template's parameters.
func ParametersOf(template bundle.Object) []Parameter {
	var parameters []Parameter
	for _, entry := range field.All[map[string]any](template.Object, "parameters") {
		text := func(key string) string {
			// People leave the quotes off numbers.
			if value, has := entry[key]; has && value != nil {
				return fmt.Sprint(value)
			}
			return ""
		}
		parameters = append(parameters, Parameter{
			Name: text("name"), Description: text("description"), Value: text("value"),
			Required: text("required") == "true", Generate: text("generate"), From: text("from"),
		})
	}
	return parameters
}

// Values are those of a Template's parameters.
type Values map[string]string

// Settle returns a value for each parameter: the given one, its default, the one that was generated
// before, or a new one. It adds to generated those of the parameters that have a generator.
func Settle(template bundle.Object, given, generated map[string]string) (Values, problem.List) {
	values := Values{}
	var problems problem.List
	for i, p := range ParametersOf(template) {
		refuse := func(cause, fix string) {
			problems = append(problems, template.Problem(fmt.Sprintf("parameters[%d]", i), "parameter "+p.Name+" "+cause, fix))
		}
		value, isGiven := given[p.Name]
		if !isGiven {
			value = p.Value
		}
		if p.Generate != "" && !isGiven && value == "" {
			if p.Generate != "expression" {
				refuse(fmt.Sprintf("has the generator %q", p.Generate), "Use generate: expression, or pass --param "+p.Name+"=VALUE.")
				continue
			}
			if value = generated[p.Name]; value == "" {
				var err error
				if value, err = generate(p.From); err != nil {
					refuse("cannot be generated: "+err.Error(), "Write from as in [a-zA-Z0-9]{16}, or pass --param "+p.Name+"=VALUE.")
					continue
				}
			}
		}
		values[p.Name] = value
		// One that is given now and left out later must not turn into a new password.
		if p.Generate != "" && value != "" {
			generated[p.Name] = value
		}
		if p.Required && value == "" {
			refuse("is required, and has no value", "Pass --param "+p.Name+"=VALUE, or set it in spec.source.parameters.")
		}
	}
	return values, problems
}

// Text fills in each ${NAME}. What names no parameter stays, and what is filled in is not read again.
func (v Values) Text(text string) string {
	return asText.ReplaceAllStringFunc(text, func(reference string) string {
		if value, known := v[reference[2:len(reference)-1]]; known {
			return value
		}
		return reference
	})
}

func (v Values) fill(value any) any {
	switch value := value.(type) {
	case string:
		whole := asValue.FindStringSubmatch(value)
		if whole == nil {
			return v.Text(value)
		}
		text, known := v[whole[1]]
		var parsed any
		switch {
		case !known:
			return value
		case kjson.UnmarshalCaseSensitivePreserveInts([]byte(text), &parsed) != nil:
			return text
		}
		return parsed
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = v.fill(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields[v.Text(key)] = v.fill(value[key])
		}
		return fields
	}
	return value
}

// Process returns a Template's objects, with its parameters and labels.
func Process(template bundle.Object, values Values) ([]bundle.Object, problem.List) {
	items, _ := template.Object["objects"].([]any)
	if len(items) == 0 {
		return nil, problem.List{template.Problem("objects", "the Template has no objects", "List them under objects.")}
	}
	labels := map[string]string{}
	for key, value := range field.Get[map[string]any](template.Object, "labels") {
		labels[values.Text(key)] = values.Text(fmt.Sprint(value))
	}
	var objects []bundle.Object
	var problems problem.List
	for i, item := range items {
		path := fmt.Sprintf("objects[%d]", i)
		content, isMap := values.fill(item).(map[string]any)
		if !isMap {
			problems = append(problems, template.Problem(path, path+" is not an object", "Write it with apiVersion, kind and metadata."))
			continue
		}
		object := bundle.Object{Unstructured: &unstructured.Unstructured{Object: content}, Origin: template.OriginOf(path)}
		object.Locate = func(inner string) int { return template.OriginOf(strings.TrimSuffix(path+"."+inner, ".")).Line }
		// As in OpenShift, only a namespace that comes from a parameter counts.
		if written, _ := item.(map[string]any); !strings.Contains(field.Get[string](written, "metadata.namespace"), "${") {
			unstructured.RemoveNestedField(content, "metadata", "namespace")
		}
		for key, value := range labels {
			_ = unstructured.SetNestedField(content, value, "metadata", "labels", key) // Check reports labels that are no map
		}
		regroup(object)
		if flaws := source.Check(object); len(flaws) > 0 {
			problems = append(problems, flaws...)
			continue
		}
		objects = append(objects, object)
	}
	return objects, problems
}

// Keeper is a key of a Secret whose value is that of a parameter.
type Keeper struct{ Parameter, Secret, Key string }

// Keepers returns the places where an earlier installation of the Template has its generated values.
func Keepers(template bundle.Object, values Values) []Keeper {
	var keepers []Keeper
	for _, object := range field.All[map[string]any](template.Object, "objects") {
		for key, value := range field.Labels(object, "stringData") {
			if match := asText.FindStringSubmatch(value); object["kind"] == bundle.Secret.Kind && match != nil && match[0] == value {
				keepers = append(keepers, Keeper{Parameter: match[1], Secret: values.Text(field.Get[string](object, "metadata.name")), Key: values.Text(key)})
			}
		}
	}
	return keepers
}
