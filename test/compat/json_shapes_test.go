package compat

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// describeOutput records the JSON that -o json prints, and the bodies of notifications. It finds the Go types by searching the
// source code: every command passes its output to a function named show.
func describeOutput(t *testing.T, all facts) {
	// Apart from these, each file of package cli is named after its command.
	shared := map[string]string{
		"exit": "(any error)", "follow": "(following a release)", "listpipelines": "list --pipelines", "output": "render",
	}
	commands := parsePackage(t, "internal/cli")
	commands.eachCall(func(file, function string, args []ast.Expr) {
		if function != "show" {
			return
		}
		subject := cmp.Or(shared[file], file) + " $"
		for _, key := range commands.keys(args[1]) {
			all.add(subject, always, key)
		}
		describeShape(all, subject, commands.TypeOf(args[1]))
	})
	reports := parsePackage(t, "internal/report")
	reports.eachCall(func(file, function string, args []ast.Expr) {
		if file == "notification" && function == "json.Marshal" {
			describeShape(all, "(notification) $", reports.TypeOf(args[0]))
		}
	})
}

// describeFormats records every field of the stored formats, including the fields that no fixture uses.
func describeFormats(t *testing.T, all facts) {
	bundles := parsePackage(t, "internal/bundle").Scope()
	for subject, declared := range map[string]types.Object{
		"program": importPackage(t, "internal/program").Scope().Lookup("Program"),
		"upload":  bundles.Lookup("Upload"), "bundle": bundles.Lookup("storedBundle"), "object": bundles.Lookup("storedObject"),
		"pipeline-input": bundles.Lookup("storedPipelineInput"),
	} {
		if declared == nil {
			t.Fatalf("the Go type of a stored %s has been renamed: update its name in this test", subject)
		}
		describeShape(all, subject, declared.Type())
	}
}

// describeShape describes the JSON that encoding/json makes of a type.
func describeShape(all facts, subject string, t types.Type, enclosing ...types.Type) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && (describedElsewhere(named) || slices.Contains(enclosing, t)) {
		all.add(subject, typed, "as "+types.TypeString(named, (*types.Package).Name))
		return
	}
	enclosing = append(slices.Clip(enclosing), t)
	switch shape := t.Underlying().(type) {
	case *types.Struct:
		all.add(subject, typed, "object")
		describeFields(all, subject, shape, enclosing)
	case *types.Map:
		all.add(subject, typed, "object")
		describeShape(all, subject+".*", shape.Elem(), enclosing...)
	case *types.Slice:
		if types.Identical(shape.Elem(), types.Typ[types.Byte]) {
			all.add(subject, typed, "base64")
			return
		}
		all.add(subject, typed, "array")
		describeShape(all, subject+"[]", shape.Elem(), enclosing...)
	case *types.Basic:
		all.add(subject, typed, scalarName(shape))
	default:
		all.add(subject, typed, "anything")
	}
}

func describeFields(all facts, subject string, shape *types.Struct, enclosing []types.Type) {
	for i := range shape.NumFields() {
		field := shape.Field(i)
		name, options, _ := strings.Cut(reflect.StructTag(shape.Tag(i)).Get("json"), ",")
		switch {
		case name == "" && field.Embedded():
			describeShape(all, subject, field.Type(), enclosing...)
		case name != "-" && field.Exported():
			name = cmp.Or(name, field.Name())
			if !strings.Contains(options, "omit") {
				all.add(subject, always, name)
			}
			if slices.Contains(strings.Split(options, ","), "string") {
				all.add(subject+"."+name, typed, "string")
			} else {
				describeShape(all, subject+"."+name, field.Type(), enclosing...)
			}
		}
	}
}

// describedElsewhere reports whether to record only a type's name and not its fields. That applies to types with their own JSON
// encoding, to other projects' structs, and to API resources.
func describedElsewhere(t *types.Named) bool {
	methods := types.NewMethodSet(types.NewPointer(t))
	for _, name := range []string{"MarshalJSON", "MarshalText", "DeepCopyObject"} {
		if methods.Lookup(nil, name) != nil {
			return true
		}
	}
	_, isStruct := t.Underlying().(*types.Struct)
	return isStruct && !strings.HasPrefix(t.Obj().Pkg().Path(), module)
}

func scalarName(t *types.Basic) string {
	switch {
	case t.Info()&types.IsInteger != 0:
		return "integer"
	case t.Info()&types.IsFloat != 0:
		return "number"
	}
	return t.Name()
}
