package source

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

var (
	dataKey = regexp.MustCompile(`^[-._a-zA-Z0-9]+$`)

	rendererKinds = map[schema.GroupKind]fault{
		{Group: "kustomize.config.k8s.io", Kind: "Kustomization"}: kustomization,
		{Group: "kustomize.config.k8s.io", Kind: "Component"}:     kustomization,
		{Kind: "Kustomization"}:                                   kustomization,
	}
)

// checker reports what can be seen to be wrong with an object without a cluster.
// Labels and data are checked here because the API server's errors would quote them.
type checker struct {
	*reader
	object bundle.Object
}

func (c checker) refuse(path, cause, fix string) {
	if c.stopped {
		return
	}
	name := ""
	if c.object.GetKind() != "" && c.object.GetName() != "" {
		name = printable(strings.ToLower(c.object.GetKind()) + "/" + c.object.GetName())
	}
	c.report(problem.Origin{File: c.object.Origin.File, Line: c.object.Locate(path)}, name, cause, fix)
}

func (c checker) get(path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(c.object.Object, strings.Split(path, ".")...)
	return value
}

func (c checker) checkManifest() {
	kind := c.object.GroupVersionKind().GroupKind()
	if renderer, ok := rendererKinds[kind]; ok {
		c.refuse("kind", renderer.cause, renderer.fix)
		return
	}
	if !c.checkType() || IsTemplate(c.object) {
		return
	}
	// A hook is made anew each time, so one name does for all.
	if prefix := strings.TrimRight(c.object.GetGenerateName(), "-."); c.object.IsHook() && c.get("metadata.name") == nil && prefix != "" {
		c.object.SetName(prefix)
		c.object.SetGenerateName("")
	}
	if c.get("metadata.name") == nil && c.object.GetGenerateName() != "" {
		c.refuse("metadata.generateName", "the object has generateName but needs a name, by which later releases can find it",
			"Replace metadata.generateName with metadata.name.")
	} else {
		c.checkIdentifier("metadata.name", "Give the object a name under metadata.")
	}
	if namespace := c.get("metadata.namespace"); namespace != nil && namespace != "" {
		c.checkIdentifier("metadata.namespace", "")
	}
	c.checkLabels("metadata")
	if path, ok := workload.TemplatePath(kind); ok {
		c.checkTemplate(strings.Join(path, "."))
	}
	switch kind {
	case bundle.ConfigMap:
		c.checkData("data")
		c.checkBase64("binaryData", "data")
	case bundle.Secret:
		c.checkData("stringData")
		c.checkBase64("data", "stringData")
	}
}

// checkType reports false if the document does not even try to be an object.
func (c checker) checkType() bool {
	if c.get("apiVersion") == nil && c.get("kind") == nil {
		c.refuse("", "this is not a Kubernetes object: apiVersion and kind are missing", "Add them, or move this out of the input.")
		return false
	}
	c.checkIdentifier("apiVersion", "Add it, as in apiVersion: apps/v1.")
	c.checkIdentifier("kind", "Add it, as in kind: Deployment.")
	if version := c.object.GetAPIVersion(); strings.Count(version, "/") > 1 || strings.HasSuffix(version, "/") {
		c.refuse("apiVersion", "apiVersion is not of the form group/version", "Write it as in apps/v1, or v1 for the core group.")
	}
	return true
}

func (c checker) checkIdentifier(path, fixIfMissing string) {
	value := c.get(path)
	text, ok := value.(string)
	switch {
	case value == nil || value == "":
		c.refuse(path, path+" is missing", fixIfMissing)
	case !ok:
		c.refuseNonString(path, path, value)
	case strings.Contains(text, "{{"):
		c.refuseTemplate(path)
	case printable(text) != text:
		c.refuse(path, path+" holds an invisible character or a line break", "Remove it.")
	}
}

func (c checker) refuseNonString(path, name string, value any) {
	fix := quoteFix
	switch value.(type) {
	case map[string]any, []any:
		fix = "Put the value in quotes, or begin it with | to keep several lines as text."
	}
	c.refuse(path, fmt.Sprintf("%s must be a string but is %s", name, describe(value)), fix)
}

// refuseTemplate is for the fields where braces cannot be meant. Elsewhere, as in alerting rules, they often are.
func (c checker) refuseTemplate(path string) {
	c.refuse(path, unrendered.cause, "If it is part of a chart, name the chart with --chart.")
}

func (c checker) checkTemplate(path string) {
	if path != "" {
		c.checkLabels(path + ".metadata")
	}
	for _, list := range []string{join(path, "spec.initContainers"), join(path, "spec.containers")} {
		for i, container := range field.All[map[string]any](c.object.Object, list) {
			if strings.Contains(field.Get[string](container, "image"), "{{") {
				c.refuseTemplate(fmt.Sprintf("%s[%d].image", list, i))
			}
		}
	}
}

func (c checker) checkLabels(metadata string) {
	c.eachString(metadata+".annotations", nil, func(_, _, _ string) {})
	c.eachString(metadata+".labels", nil, func(path, _, value string) {
		if strings.Contains(value, "{{") {
			c.refuseTemplate(path)
		}
	})
}

func (c checker) checkData(path string) {
	c.eachString(path, dataKey, func(_, _, _ string) {})
}

func (c checker) checkBase64(path, plainField string) {
	c.eachString(path, dataKey, func(entryPath, name, value string) {
		if _, err := base64.StdEncoding.DecodeString(value); err != nil {
			c.refuse(entryPath, name+" is not valid base64", "Encode the value with base64, or move it to "+plainField+".")
		}
	})
}

// eachString checks that path holds a map of strings, and visits them. A key
// that does not match keys, if given, is not quoted: a slip can make a key of a value.
func (c checker) eachString(path string, keys *regexp.Regexp, visit func(entryPath, name, value string)) {
	value := c.get(path)
	entries, ok := value.(map[string]any)
	if !ok && value != nil {
		c.refuse(path, fmt.Sprintf("%s must be a map but is %s", path, describe(value)),
			"Write each entry as key: value, with a space after the colon.")
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		entryPath, name := fmt.Sprintf("%s[%q]", path, key), path+"["+quoteKey(key)+"]"
		text, ok := entries[key].(string)
		switch {
		case keys != nil && !keys.MatchString(key):
			c.refuse(entryPath, "a key of "+path+" is not valid", "Use only letters, digits, '-', '_' and '.' in a key.")
		case !ok:
			c.refuseNonString(entryPath, name, entries[key])
		default:
			visit(entryPath, name, text)
		}
	}
}

func (c checker) checkSize() {
	if data, err := json.Marshal(c.object.Object); err == nil && len(data) > MaxObjectBytes {
		c.refuse("", fmt.Sprintf("the object takes %d bytes as JSON, over the API server's limit of %d MiB", len(data), MaxObjectBytes>>20),
			"Split it, or keep large data in a volume or an image.")
	}
}
