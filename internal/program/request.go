package program

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/expr"
)

// MaxData bounds the data of one step, in bytes.
const MaxData = 16 << 10

// Request is a Call with its expressions filled in.
type Request struct {
	Method, URL, Body string
	Headers           map[string]string
}

// Answer is what came back. The names of its headers are in lower case.
type Answer struct {
	Status  int
	Headers map[string]string
	Body    string
}

// Request fills in the call's expressions, each escaped for its place.
func (c *Call) Request(variables Variables) (Request, error) {
	request := Request{Method: c.Method, Headers: map[string]string{}}
	var err error
	if request.URL, err = render(c.URL, variables, expr.InURL); err != nil {
		return request, err
	}
	if c.Query != nil {
		parameters, err := c.Query.parameters(variables)
		request.URL += parameters
		return request, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if request.Headers[name], err = render(c.Headers[name], variables, expr.InHeader); err != nil {
			return request, err
		}
	}
	request.Body, err = render(c.Body, variables, escapeFor(c.Headers[contentType]))
	return request, err
}

func escapeFor(contentType string) expr.Escape {
	switch kind := strings.ToLower(contentType); {
	case strings.Contains(kind, "json"):
		return expr.InJSON
	case strings.Contains(kind, "x-www-form-urlencoded"):
		return expr.InURL
	case strings.Contains(kind, "xml"), strings.Contains(kind, "html"):
		return expr.InXML
	}
	return expr.AsIs
}

// Judge says why an answer is not the expected one, if it is not, and otherwise returns the data that later steps read.
func (c *Call) Judge(answer Answer, variables Variables) (map[string]string, error) {
	if c.Query != nil {
		return c.Query.judge(answer)
	}
	if c.Expect == "" {
		if answer.Status/100 != 2 {
			return nil, fmt.Errorf("status %d", answer.Status)
		}
		return c.data(answer)
	}
	expected, err := answerEnv.Condition(c.Expect)
	if err != nil {
		return nil, err
	}
	var document any
	// What is not JSON is null to the expression.
	_ = json.Unmarshal([]byte(answer.Body), &document)
	all := Variables{"status": answer.Status, "headers": answer.Headers, "body": answer.Body, "json": document}
	maps.Copy(all, variables)
	switch holds, err := expected.Eval(all); {
	case err != nil:
		return nil, fmt.Errorf("status %d, and expect failed: %w", answer.Status, err)
	case !holds:
		return nil, fmt.Errorf("status %d, and `%s` is false", answer.Status, c.Expect)
	}
	return c.data(answer)
}

func (c *Call) data(answer Answer) (map[string]string, error) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(answer.Body), &fields)
	data := map[string]string{}
	for key, raw := range fields {
		if text := string(raw); c.KeepAll || slices.Contains(c.Keep, key) {
			_ = json.Unmarshal(raw, &text) // what is no string stays JSON
			data[key] = text
		}
	}
	if SizeOf(data) > MaxData {
		return nil, fmt.Errorf("the fields of the answer that later steps read have more than %d KiB", MaxData>>10)
	}
	return data, nil
}

// SizeOf returns the size of a step's data, in bytes.
func SizeOf(data map[string]string) int {
	size := 0
	for key, value := range data {
		size += len(key) + len(value)
	}
	return size
}
