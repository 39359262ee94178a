package source

import (
	"encoding/base64"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

var (
	decimal   = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)
	notFinite = regexp.MustCompile(`^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)

	// kubectl takes an unknown tag for no part of the value, and so makes an empty password of !abc.
	unknownTag = fault{cause: "a value begins with !, which YAML takes for a tag", fix: "Put the value in quotes, or remove the tag."}
	wrongTag   = fault{cause: "a value does not fit its !! tag", fix: "Remove the tag, or correct the value."}
)

// scalar returns what a scalar means to kubectl, which reads YAML 1.1.
func scalar(node *yaml.Node) (any, *fault) {
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		return taggedScalar(node)
	case node.Style != 0:
		return node.Value, nil
	default:
		return plainScalar(node)
	}
}

func plainScalar(node *yaml.Node) (any, *fault) {
	switch node.Value {
	case "", "~", "null", "Null", "NULL":
		return nil, nil
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return true, nil
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return false, nil
	}
	if !strings.ContainsAny(node.Value[:1], "+-.0123456789") {
		return node.Value, nil
	}
	if notFinite.MatchString(node.Value) {
		return nil, &fault{node.Line, "a number is infinite or NaN, which JSON cannot hold", quoteFix}
	}
	return number(node.Value), nil
}

// number returns text itself if it is no number. A whole number is an int64 however it is written.
func number(text string) any {
	digits := text
	if text[0] != '.' {
		digits = strings.ReplaceAll(text, "_", "")
	}
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return whole
	}
	if large, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return float64(large)
	}
	if text[0] != '.' && !decimal.MatchString(digits) {
		return text
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil:
		return text
	case value == math.Trunc(value) && math.Abs(value) < math.MaxInt64:
		return int64(value)
	default:
		return value
	}
}

func taggedScalar(node *yaml.Node) (any, *fault) {
	switch node.Tag {
	case "!!str", "!!timestamp", "!!value", "!!merge":
		return node.Value, nil
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), ""))
		if err != nil || !utf8.Valid(data) {
			return nil, &fault{node.Line, "a !!binary value is not the base64 of UTF-8 text", "Remove the tag: binary data is written as plain base64."}
		}
		return string(data), nil
	case "!!null", "!!bool", "!!int", "!!float":
		value, flaw := plainScalar(node)
		if flaw == nil && !fitsTag(value, node.Tag) {
			return nil, wrongTag.at(node.Line)
		}
		return value, flaw
	default:
		return nil, unknownTag.at(node.Line)
	}
}

func fitsTag(value any, tag string) bool {
	switch value.(type) {
	case nil:
		return tag == "!!null"
	case bool:
		return tag == "!!bool"
	case int64:
		return tag == "!!int" || tag == "!!float"
	case float64:
		return tag == "!!float"
	default:
		return false
	}
}

// keyOf returns a key as the string that JSON needs.
func keyOf(node *yaml.Node) (string, *fault) {
	node = unalias(node)
	if node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 {
		// {{ x }} is well-formed YAML: a map whose key is a map.
		return "", unrendered.at(node.Line)
	}
	if node.Kind != yaml.ScalarNode {
		return "", &fault{node.Line, "a key is a map or a list", "Put the key in quotes."}
	}
	value, flaw := scalar(node)
	switch value := value.(type) {
	case string:
		return value, nil
	case bool:
		return strconv.FormatBool(value), nil
	case int64:
		return strconv.FormatInt(value, 10), nil
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 32), nil
	}
	if flaw == nil {
		flaw = &fault{node.Line, "a key is empty or null", "Put the key in quotes."}
	}
	return "", flaw
}
