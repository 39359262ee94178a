package web

import (
	"errors"
	"net/http"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// openAPIDocument is an OpenAPI 3.1 document.
type openAPIDocument struct {
	OpenAPI    string                                  `json:"openapi"`
	Info       map[string]string                       `json:"info"`
	Paths      map[string]map[string]operation         `json:"paths"`
	Security   []map[string][]string                   `json:"security"`
	Components map[string]map[string]map[string]string `json:"components"`
}

type operation struct {
	Summary     string             `json:"summary"`
	Parameters  []parameter        `json:"parameters,omitempty"`
	RequestBody *content           `json:"requestBody,omitempty"`
	Responses   map[string]content `json:"responses"`
}

type parameter struct {
	Name     string            `json:"name"`
	In       string            `json:"in"`
	Required bool              `json:"required"`
	Schema   map[string]string `json:"schema"`
}

type content struct {
	Description string                                   `json:"description"`
	Content     map[string]map[string]*jsonschema.Schema `json:"content"`
}

// openAPIEndpoint describes the route of the document itself.
var openAPIEndpoint = endpoint{
	method: http.MethodGet, path: "/openapi.json", summary: "Returns this document",
	response: reflect.TypeFor[struct {
		OpenAPI string `json:"openapi"`
	}](),
}

// apiDescription covers the paths that no list can, because they go on without end.
const apiDescription = "A target is an application, so .../targets/{target}/pipeline leads back to its pipeline, with the same routes."

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

var schemaOptions = &jsonschema.ForOptions{
	TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[metav1.MicroTime](): {Type: "string", Format: "date-time"},
		reflect.TypeFor[metav1.Time]():      {Type: "string", Format: "date-time"},
	},
}

// buildOpenAPI generates the document from the endpoints and their Go types, so that it always matches the code.
func buildOpenAPI(endpoints []endpoint) (openAPIDocument, error) {
	d := openAPIDocument{
		OpenAPI: "3.1.0", Paths: map[string]map[string]operation{},
		Info:       map[string]string{"title": "Sluice", "version": "1", "description": apiDescription},
		Security:   []map[string][]string{{"token": {}}},
		Components: map[string]map[string]map[string]string{"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
	}
	var schemaErr error
	contentOf := func(t reflect.Type, text string) content {
		schema, err := jsonschema.ForType(t, schemaOptions)
		schemaErr = errors.Join(schemaErr, err)
		return content{text, map[string]map[string]*jsonschema.Schema{"application/json": {"schema": schema}}}
	}
	for _, e := range endpoints {
		o := operation{Summary: e.summary, Responses: map[string]content{
			"200":     contentOf(e.response, "The request succeeded"),
			"default": contentOf(reflect.TypeFor[errorBody](), "The request failed: the error, and what to do next"),
		}}
		for _, response := range o.Responses {
			allowNewFields(response.Content["application/json"]["schema"])
		}
		for _, match := range pathParameter.FindAllStringSubmatch(e.path, -1) {
			o.Parameters = append(o.Parameters, parameter{match[1], "path", true, map[string]string{"type": "string"}})
		}
		for _, name := range e.query {
			o.Parameters = append(o.Parameters, parameter{name, "query", true, map[string]string{"type": "integer"}})
		}
		if e.body != nil {
			o.RequestBody = new(contentOf(e.body, "The parameters of the action"))
		}
		d.Paths[apiRoot+e.path] = map[string]operation{strings.ToLower(e.method): o}
	}
	return d, schemaErr
}

// allowNewFields removes "additionalProperties: false" from a response schema, so that later versions can add fields.
func allowNewFields(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties = nil
	}
	for _, property := range schema.Properties {
		allowNewFields(property)
	}
	allowNewFields(schema.Items)
}
