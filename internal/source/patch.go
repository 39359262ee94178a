package source

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// ParsePatch reads the text of an item of spec.patches. file names that text in problems, and at is the place of the item.
func ParsePatch(written v1alpha1.Patch, at problem.Origin, file string, data []byte) (bundle.Patch, problem.List) {
	r := reader{mode: patchMode}
	r.countAndRead(file, data)
	patch := bundle.Patch{Target: written.Target, Options: written.Options, Origin: at}
	patch.Documents = slices.DeleteFunc(r.values, func(document json.RawMessage) bool { return string(document) == "null" })
	if len(r.problems) > 0 {
		return patch, r.problems
	}
	isNotMap := func(document json.RawMessage) bool { return document[0] != '{' }
	switch {
	case len(patch.Documents) == 0:
		r.report(fileOrigin(file), "the patch is empty", "Write the patch, or remove its item from spec.patches.")
	case isJSONPatch(patch) && patch.Target == nil:
		r.report(at, "a JSON Patch needs a target", "Add a target, such as {kind: Deployment, name: web}.")
	case !isJSONPatch(patch) && slices.ContainsFunc(patch.Documents, isNotMap):
		r.report(fileOrigin(file), "this is not a patch", "Write parts of objects, or one list of JSON Patch operations.")
	case !isJSONPatch(patch) && slices.ContainsFunc(patch.Documents, isOperation):
		r.report(fileOrigin(file), "this is an operation of a JSON Patch, which must be in a list",
			"Write it as in [{op: add, path: /spec/replicas, value: 2}], or begin it with a dash.")
	case !isJSONPatch(patch) && written.Path != "":
		_, patch.Locate, _ = ReadMapFile(file, data)
	}
	return patch, r.problems
}

func isOperation(document json.RawMessage) bool {
	fields := decodePatch(document).Object
	return fields["op"] != nil && fields["path"] != nil && fields["kind"] == nil
}

func isJSONPatch(patch bundle.Patch) bool {
	return len(patch.Documents) == 1 && patch.Documents[0][0] == '['
}

// ApplyPatch returns the objects after a patch, by kustomize's rules. It does not modify them. An object without a namespace counts as
// being in the given one. If there are problems, the objects are returned as they were.
//
// Kustomize's own patch transformer is not used, because it accepts a target that matches nothing, and refuses two hooks of one name.
func ApplyPatch(objects []bundle.Object, patch bundle.Patch, namespace string) ([]bundle.Object, problem.List) {
	result := slices.Clone(objects)
	for _, document := range patch.Documents {
		selector, err := newPatchSelector(patch, document)
		if err != nil {
			return objects, problem.List{{Origin: patch.Origin, Cause: err.Error(), Fix: "Write a target such as {kind: Deployment, name: web}."}}
		}
		matches := func(object bundle.Object) bool { return selector.matches(object, namespace) }
		if !slices.ContainsFunc(result, matches) {
			return objects, problem.List{selector.noMatch(patch, result)}
		}
		var kept []bundle.Object
		for _, object := range result {
			if matches(object) {
				var problems problem.List
				if object, problems = patchObject(object, patch, document); len(problems) > 0 {
					return objects, problems
				}
			}
			if object.Unstructured != nil {
				kept = append(kept, object)
			}
		}
		result = kept
	}
	return result, nil
}

// patchObject returns a patched copy of an object. The copy has no content if the patch deletes the object.
func patchObject(object bundle.Object, patch bundle.Patch, document json.RawMessage) (bundle.Object, problem.List) {
	content, err := runPatchFilter(object, patch, document)
	if err != nil {
		return object, problem.List{{
			Origin: patch.Origin, Object: object.Ref().String(), Cause: "the patch cannot be applied: " + redactKustomizeError(err),
			Fix: "Correct the patch, or narrow its target. `sluice render` without the patch shows the object.",
		}}
	}
	if content == nil {
		return bundle.Object{}, nil
	}
	if fields := changedFields("", object.Object, content); len(fields) > 0 {
		object.Edits = append(slices.Clip(object.Edits), bundle.Edit{Patch: patch, Fields: fields})
	}
	object.Unstructured = &unstructured.Unstructured{Object: content}
	return object, slicesx.Map(NormalizeAndValidate(object), func(p problem.Problem) problem.Problem {
		p.Origin, p.Cause = patch.Origin, "after this patch, "+p.Cause
		return p
	})
}

// changedFields returns the paths of the outermost fields and list items that differ between two values.
func changedFields(path string, before, after any) (paths []string) {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	oldFields, wasMap := before.(map[string]any)
	oldItems, wasList := before.([]any)
	fields, isMap := after.(map[string]any)
	items, isList := after.([]any)
	switch {
	case wasMap && isMap:
		for key := range sets.KeySet(oldFields).Union(sets.KeySet(fields)) {
			paths = append(paths, changedFields(joinPath(path, key), oldFields[key], fields[key])...)
		}
	case wasList && isList:
		for i, item := range items {
			// A merge may reorder a list.
			old, _ := slicesx.Find(oldItems, func(old any) bool { return reflect.DeepEqual(identityOf(old), identityOf(item)) })
			paths = append(paths, changedFields(fmt.Sprintf("%s[%d]", path, i), old, item)...)
		}
	default:
		return []string{path}
	}
	return paths
}

// identityOf returns the name of a list item, or the whole item if it has none.
func identityOf(item any) any {
	if fields, _ := item.(map[string]any); fields["name"] != nil {
		return fields["name"]
	}
	return item
}

func runPatchFilter(object bundle.Object, patch bundle.Patch, document json.RawMessage) (content map[string]any, err error) {
	node, err := toNode(object.Object)
	if err != nil {
		return nil, err
	}
	var filter kio.Filter = patchjson6902.Filter{Patch: string(document)}
	if !isJSONPatch(patch) {
		merge, err := toNode(withIdentityOf(object, patch.Options, document))
		if err != nil {
			return nil, err
		}
		filter = patchstrategicmerge.Filter{Patch: merge}
	}
	nodes, err := filter.Filter([]*kyaml.RNode{node})
	if err != nil || len(nodes) == 0 || nodes[0].IsNilOrEmpty() {
		return nil, err
	}
	data, err := nodes[0].MarshalJSON()
	if err != nil {
		return nil, err
	}
	return content, kjson.UnmarshalCaseSensitivePreserveInts(data, &content)
}

// toNode goes through YAML in block style, because kustomize lets a patched value keep the quotes of the value that it replaces.
func toNode(content map[string]any) (*kyaml.RNode, error) {
	text, err := yaml.Marshal(content)
	if err != nil {
		return nil, err
	}
	return kyaml.Parse(string(text))
}

// withIdentityOf returns a strategic merge patch with the identity of its target, so that one patch can apply to many objects.
func withIdentityOf(object bundle.Object, options v1alpha1.PatchOptions, document json.RawMessage) map[string]any {
	merge := decodePatch(document)
	merge.SetAPIVersion(object.GetAPIVersion())
	merge.SetNamespace(object.GetNamespace())
	if !options.AllowKindChange || merge.GetKind() == "" {
		merge.SetKind(object.GetKind())
	}
	if !options.AllowNameChange || merge.GetName() == "" {
		merge.SetName(object.GetName())
	}
	return merge.Object
}

func decodePatch(document json.RawMessage) *unstructured.Unstructured {
	var merge unstructured.Unstructured
	_ = kjson.UnmarshalCaseSensitivePreserveInts(document, &merge.Object) // ParsePatch has checked that it is a map.
	return &merge
}
