package program

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"sluice.dev/sluice/internal/expr"
)

const (
	defaultCallTimeout = 30 * time.Second
	contentType        = "content-type"
)

// Call is the request of an http step. Its URL, headers and body may hold expressions.
type Call struct {
	Method  string            `json:"method"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	// Secret holds more headers. It is the bundle's if the bundle has it, and otherwise the cluster's.
	Secret string `json:"secret,omitempty"`
	Body   string `json:"body,omitempty"`
	Expect string `json:"expect,omitempty"`
	// Query, if set, is what is asked, and judges the answer.
	Query *Query `json:"query,omitempty"`
	// Keep names the fields of a JSON answer that later steps read.
	Keep    []string `json:"keep,omitempty"`
	KeepAll bool     `json:"keepAll,omitempty"`
}

var (
	methods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	// beforePath matches the start of a URL that has not come to its path.
	beforePath = regexp.MustCompile(`^[^/?#]*(/|//[^/?#]*)?$`)
)

func (c *compiler) call(s step) {
	written, task := s.HTTP, s.task(HTTP)
	task.Timeout, task.Scope, task.Target.Bundle = cmp.Or(task.Timeout, defaultCallTimeout), Scope{}, c.objects.Bundle
	call := &Call{Method: strings.ToUpper(written.Method), URL: written.URL, Headers: map[string]string{}, Expect: written.Expect}
	c.checkURL(s, ".http.url", call.URL, task.Scope)
	for _, name := range slices.Sorted(maps.Keys(written.Headers)) {
		field, value := ".http.headers."+name, written.Headers[name]
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			c.refuse(s.field+field, "this is not a header", "A name has letters, digits and dashes, and a value has one line.")
		}
		c.template(s, field, value, task.Scope)
		call.Headers[strings.ToLower(name)] = value
	}
	if written.SecretRef != nil {
		if call.Secret = written.SecretRef.Name; call.Secret == "" {
			c.refuse(s.field+".http.secretRef", "it has no name", "Write secretRef: {name: NAME}.")
		}
	}
	if written.Body != nil {
		call.setBody(written.Body.Raw)
		call.Method = cmp.Or(call.Method, "POST")
		c.template(s, ".http.body", call.Body, task.Scope)
	}
	if call.Method = cmp.Or(call.Method, "GET"); !slices.Contains(methods, call.Method) {
		c.refuse(s.field+".http.method", fmt.Sprintf("%q is not a method%s", written.Method, didYouMean(call.Method, methods)), "Use one of "+strings.Join(methods, ", ")+".")
	}
	if call.Expect != "" {
		c.condition(s, ".http.expect", call.Expect, answerEnv, task.Scope)
	}
	task.Call = call
	c.add(task)
}

func (c *compiler) checkURL(s step, field, text string, scope Scope) {
	pieces, err := expr.Split(text)
	if err != nil {
		c.template(s, field, text, scope)
		return
	}
	example := ""
	for _, piece := range pieces {
		if piece.Expression && c.template(s, field, piece.String(), scope) && beforePath.MatchString(example) {
			c.refuse(s.field+field, "what others have written would choose the host", "Write the host out, and use the data in the path or the query.")
			return
		}
		if piece.Expression {
			piece.Text = "1"
		}
		example += piece.Text
	}
	switch parsed, err := url.Parse(example); {
	case err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https"):
		c.refuse(s.field+field, "this is not an http or https URL", "Write it in full, such as https://example.com/path.")
	case parsed.User != nil:
		c.refuse(s.field+field, "it holds a login, which anybody who reads the Application could see", "Put an Authorization header in a Secret, and name that in secretRef.")
	}
}

// setBody takes a body as it was written: text, or a structure that is sent as JSON.
func (c *Call) setBody(raw json.RawMessage) {
	kind := "application/json"
	if json.Unmarshal(raw, &c.Body) != nil {
		c.Body = jsonTemplate(raw)
	} else if text := strings.TrimSpace(c.Body); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		kind = "text/plain; charset=utf-8"
	}
	c.Headers[contentType] = cmp.Or(c.Headers[contentType], kind)
}

// jsonTemplate writes JSON with its expressions as they are. A string that is one expression and no more takes the type of its value.
func jsonTemplate(raw json.RawMessage) string {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	var text string
	var parts []string
	switch raw = bytes.TrimSpace(raw); {
	case string(raw) == "null":
	case json.Unmarshal(raw, &fields) == nil:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, quoteAround(key)+":"+jsonTemplate(fields[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case json.Unmarshal(raw, &items) == nil:
		for _, item := range items {
			parts = append(parts, jsonTemplate(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case json.Unmarshal(raw, &text) == nil:
		if pieces, _ := expr.Split(text); len(pieces) == 3 && pieces[0].Text+pieces[2].Text == "" {
			return text
		}
		return quoteAround(text)
	}
	return string(raw)
}

func quoteAround(text string) string {
	pieces, err := expr.Split(text)
	if err != nil {
		return expr.Quote(text)
	}
	quoted := `"`
	for _, piece := range pieces {
		if literal := expr.Quote(piece.Text); piece.Expression {
			quoted += piece.String()
		} else {
			quoted += literal[1 : len(literal)-1]
		}
	}
	return quoted + `"`
}
