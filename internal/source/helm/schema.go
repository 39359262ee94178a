package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"sluice.dev/sluice/internal/problem"
)

const schemaFile = "values.schema.json"

// checkSchema holds values to the schemas of a chart and its dependencies. Helm's own check would quote
// the values, name no file, and let a schema's $ref read this machine's files.
func (r renderer) checkSchema(ctx context.Context, c *chart.Chart, values map[string]any, prefix []string) problem.List {
	var problems problem.List
	for _, dependency := range c.Dependencies() {
		if inner, ok := values[dependency.Name()].(map[string]any); ok {
			problems = append(problems, r.checkSchema(ctx, dependency, inner, append(slices.Clone(prefix), dependency.Name()))...)
		}
	}
	if len(c.Schema) == 0 {
		return problems
	}
	place := problem.Origin{File: r.fileOf(c.ChartFullPath() + "/" + schemaFile)}
	schema, err := r.compile(ctx, c.Schema)
	if err != nil {
		return append(problems, problem.Problem{Origin: place, Cause: "this schema cannot be used: " + firstLine(err.Error()), Fix: "Mend it, or tell the chart's authors."})
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](schema.Validate(values))
	if !failed {
		return problems
	}
	for _, leaf := range leaves(failure) {
		path := slices.Concat(prefix, leaf.InstanceLocation)
		at := path
		if extra, ok := leaf.ErrorKind.(*kind.AdditionalProperties); ok {
			at = append(slices.Clone(path), extra.Properties[0])
		}
		problems = append(problems, problem.Problem{
			Origin: cmp.Or(r.LocateValue(at), place), Cause: cmp.Or(strings.Join(path, "."), "the values") + ": " + objection(leaf.ErrorKind),
			Fix: "Make it fit " + place.File + ".",
		})
	}
	return problems
}

func (r renderer) compile(ctx context.Context, text []byte) (*jsonschema.Schema, error) {
	const address = "file:///" + schemaFile
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(schemaLoader(func(other string) (string, error) { return r.Get(ctx, other) }))
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

type schemaLoader func(address string) (string, error)

func (get schemaLoader) Load(address string) (any, error) {
	if strings.HasPrefix(address, "urn:") {
		return true, nil // as in Helm, it allows anything
	}
	text, err := get(address)
	if err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(strings.NewReader(text))
}

func leaves(failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	switch failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return []*jsonschema.ValidationError{failure}
	}
	if len(failure.Causes) == 0 {
		return []*jsonschema.ValidationError{failure}
	}
	var found []*jsonschema.ValidationError
	for _, cause := range failure.Causes {
		found = append(found, leaves(cause)...)
	}
	return found
}

// objection says what the schema wants, and not what it got.
func objection(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Type, *kind.Required, *kind.AdditionalProperties, *kind.Enum, *kind.Const, *kind.DependentRequired, *kind.Dependency:
		return k.LocalizedString(message.NewPrinter(language.English))
	case *kind.Pattern:
		return "it must match " + k.Want
	case *kind.Format:
		return "it must be a valid " + k.Want
	case *kind.Minimum:
		return "it must be at least " + k.Want.RatString()
	case *kind.Maximum:
		return "it must be at most " + k.Want.RatString()
	case *kind.MinLength:
		return fmt.Sprintf("it must have at least %d characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf("it must have at most %d characters", k.Want)
	}
	return "it does not meet the schema's " + cmp.Or(strings.Join(k.KeywordPath(), "."), "rules")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
