package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	strictjson "sigs.k8s.io/json"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Decode fills into from the object, matching field names by case. It reports
// every unknown field and wrong type, and decodes the rest, so that later checks can still run.
func Decode[T any](o bundle.Object, into *T) problem.List {
	d := decoder{object: o}
	if err := unmarshal(d.accept(o.Object, reflect.TypeFor[T](), ""), into); err != nil {
		d.refuse("", fmt.Sprintf("the object cannot be read as a %s", reflect.TypeFor[T]().Name()), "Check it against the reference.")
	}
	slices.SortStableFunc(d.problems, func(a, b problem.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return d.problems
}

// DropUnknown removes from a value the fields that its Go type lacks, and returns the paths of those that held something.
func DropUnknown(value any, t reflect.Type) []string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var dropped []string
	if items, isList := value.([]any); isList && t.Kind() == reflect.Slice {
		for _, item := range items {
			dropped = append(dropped, DropUnknown(item, t.Elem())...)
		}
	}
	fields, isMap := value.(map[string]any)
	if !isMap || t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return dropped
	}
	known := fieldTypes(t)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if inner, ok := known[key]; ok {
			for _, path := range DropUnknown(fields[key], inner) {
				dropped = append(dropped, key+"."+path)
			}
			continue
		}
		if text, _ := json.Marshal(fields[key]); !slices.Contains([]string{"null", "{}", "[]", `""`}, string(text)) {
			dropped = append(dropped, printable(key))
		}
		delete(fields, key)
	}
	return dropped
}

func unmarshal(value, into any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return strictjson.UnmarshalCaseSensitivePreserveInts(data, into)
}

// decoder walks a value beside its Go type, because JSON decoders stop at the first wrong type.
type decoder struct {
	object   bundle.Object
	problems problem.List
}

func (d *decoder) refuse(path, cause, fix string) {
	if len(d.problems) < MaxProblems {
		d.problems = append(d.problems, d.object.Problem(path, cause, fix))
	}
}

// accept returns a copy of value without the parts that do not fit t.
func (d *decoder) accept(value any, t reflect.Type, path string) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if value == nil {
		return nil
	}
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		fields, isMap := value.(map[string]any)
		items, isList := value.([]any)
		switch {
		case isMap && t.Kind() == reflect.Struct:
			return d.acceptStruct(fields, fieldTypes(t), path)
		case isMap && t.Kind() == reflect.Map:
			accepted := make(map[string]any, len(fields))
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				accepted[key] = d.accept(fields[key], t.Elem(), join(path, key))
			}
			return accepted
		case isList && t.Kind() == reflect.Slice:
			accepted := make([]any, len(items))
			for i, item := range items {
				accepted[i] = d.accept(item, t.Elem(), fmt.Sprintf("%s[%d]", path, i))
			}
			return accepted
		}
	}
	if unmarshal(value, reflect.New(t).Interface()) != nil {
		d.refuseType(value, t, path)
		return nil
	}
	return value
}

func (d *decoder) acceptStruct(fields map[string]any, known map[string]reflect.Type, path string) map[string]any {
	accepted := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if t, ok := known[key]; ok {
			if value := d.accept(fields[key], t, join(path, key)); value != nil {
				accepted[key] = value
			}
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		cause := "unknown field " + quoteKey(key)
		if path != "" {
			cause += " in " + printable(path)
		}
		fix := "Remove it; the fields here are " + strings.Join(names, ", ") + "."
		if nearest := problem.Nearest(key, names); nearest != "" {
			cause += fmt.Sprintf("; did you mean %q?", nearest)
			fix = "Correct the name, or remove the field."
		}
		d.refuse(join(path, key), cause, fix)
	}
	return accepted
}

func (d *decoder) refuseType(value any, t reflect.Type, path string) {
	want, got := expectation(t), describe(value)
	fix := "Write it as " + want + "."
	if t.Kind() == reflect.String && (got == "a number" || got == "a boolean") {
		fix = quoteFix
	}
	cause := fmt.Sprintf("%s must be %s", printable(path), want)
	// Where the type is right and the content wrong, naming the type would mislead.
	parsed := t.Kind() == reflect.Struct && want != "a map" || t == reflect.TypeFor[[]byte]()
	if !parsed && (got != "a number" || want != "a whole number") {
		cause += " but is " + got
	}
	d.refuse(path, cause, fix)
}

func expectation(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[metav1.Duration]():
		return "a duration with a unit, such as 30s, 5m or 24h"
	case reflect.TypeFor[metav1.Time]():
		return "a time such as 2030-01-02T15:04:05Z"
	case reflect.TypeFor[resource.Quantity]():
		return "a quantity such as 500m or 1Gi"
	case reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string"
	case reflect.TypeFor[[]byte]():
		return "base64 text"
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt(), zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "a string"
	case t.Kind() == reflect.Slice:
		return "a list"
	default:
		return "a map"
	}
}

// fieldTypes returns a struct's fields by their names in JSON, with those of embedded structs.
func fieldTypes(t reflect.Type) map[string]reflect.Type {
	own, promoted := map[string]reflect.Type{}, map[string]reflect.Type{}
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		embedded := f.Type
		if embedded.Kind() == reflect.Pointer {
			embedded = embedded.Elem()
		}
		switch {
		case name == "" && f.Anonymous && embedded.Kind() == reflect.Struct:
			maps.Copy(promoted, fieldTypes(embedded))
		case name != "-" && f.IsExported():
			own[cmp.Or(name, f.Name)] = f.Type
		}
	}
	maps.Copy(promoted, own)
	return promoted
}
