package source

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/builtin"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// SchemaCheck is the result of CheckSchemas.
type SchemaCheck struct {
	Problems problem.List
	Warnings []string
	// NoSchema lists the objects whose schema only a cluster has, such as custom resources.
	NoSchema []bundle.Ref
}

// CheckSchemas checks objects of built-in kinds against their Go types, and against the API versions that Kubernetes 1.minor serves.
// Its messages name fields, and never quote a value.
func CheckSchemas(objects []bundle.Object, minor int) SchemaCheck {
	var check SchemaCheck
	served := builtin.Served(minor)
	for _, object := range objects {
		if len(check.Problems) >= MaxProblems {
			break
		}
		kind, known := builtin.Lookup(object.GroupVersionKind())
		if problems := checkKind(object, minor, served); len(problems) > 0 {
			check.Problems = append(check.Problems, problems...)
			continue
		}
		if known && kind.Deprecated != 0 && kind.Deprecated <= minor && kind.Removed != 0 {
			check.Warnings = append(check.Warnings, fmt.Sprintf("%s: %s: Kubernetes 1.%d removes %s %s",
				object.OriginOf("apiVersion"), object.Ref(), kind.Removed, object.GetAPIVersion(), kind.Kind))
		}
		if kind.Type == nil {
			check.NoSchema = append(check.NoSchema, object.Ref())
			continue
		}
		d := decoder{object: object}
		d.keepValid(object.Object, kind.Type, "")
		check.Problems = slices.Concat(check.Problems, d.problems, checkImages(object))
	}
	return check
}

// checkImages reports the containers that have no image. A patch with a misspelt container name adds such a container.
func checkImages(object bundle.Object) (problems problem.List) {
	path, hasPods := workload.TemplatePath(object.GroupVersionKind().GroupKind())
	if !hasPods {
		return nil
	}
	for _, list := range []string{"spec.initContainers", "spec.containers"} {
		list = joinPath(strings.Join(path, "."), list)
		for i, container := range field.All[map[string]any](object.Object, list) {
			if container["image"] == nil || container["image"] == "" {
				at := fmt.Sprintf("%s[%d]", list, i)
				problems = append(problems, object.Problem(at+".image", at+" has no image",
					"Set its image. If a patch is meant for an existing container, correct the container's name in the patch."))
			}
		}
	}
	return problems
}

// checkKind reports an apiVersion and kind that no cluster of the minor version can have.
func checkKind(object bundle.Object, minor int, served []schema.GroupVersionKind) problem.List {
	gvk, name := object.GroupVersionKind(), object.GetAPIVersion()+" "+object.GetKind()
	reject := func(field, cause, fix string) problem.List { return problem.List{object.Problem(field, cause, fix)} }
	replacement, replaceable := replacementFor(gvk, served)
	fix := "Remove the object."
	if replaceable {
		fix = "Use apiVersion " + replacement.GroupVersion().String() + ", whose fields may differ."
	}
	const otherVersion = " If your cluster has another version, pass --kube-version."

	kind, known := builtin.Lookup(gvk)
	switch {
	case known && minor < kind.Introduced:
		return reject("apiVersion", fmt.Sprintf("%s needs Kubernetes 1.%d, and is not in 1.%d", name, kind.Introduced, minor), fix+otherVersion)
	case known && !kind.ServedBy(minor):
		return reject("apiVersion", fmt.Sprintf("%s was removed in Kubernetes 1.%d", name, kind.Removed), fix+otherVersion)
	case known && kind.Removed == 0 && builtin.IsAlpha(gvk.Version) && replaceable:
		// The oldest alpha versions have no recorded lifecycle.
		return reject("apiVersion", fmt.Sprintf("Kubernetes 1.%d does not serve %s", minor, name), fix)
	case known:
		return nil
	case gvk.Kind != "Template" && strings.EqualFold(gvk.Kind, "Template") && (gvk.Group == "" || gvk.Group == "template.openshift.io"):
		return reject("kind", "unknown kind "+name, "Did you mean Template?")
	case strings.Contains(gvk.Group, ".") && !builtin.HasGroup(gvk.Group):
		// A CRD may define it. The group of a CRD always has a dot.
		return nil
	case replaceable:
		return reject("apiVersion", fmt.Sprintf("Kubernetes 1.%d has no %s", minor, name), fix)
	case builtin.IsAlpha(gvk.Version):
		// Alpha kinds come and go too quickly for k8s.io/api to keep them all.
		return nil
	}
	names := slicesx.Map(served, func(other schema.GroupVersionKind) string { return other.Kind })
	if nearest := problem.Nearest(gvk.Kind, names); nearest != "" {
		return reject("kind", "unknown kind "+name, "Did you mean "+nearest+"?")
	}
	return reject("kind", "unknown kind "+name, "Check the spelling. A custom resource needs the apiVersion of its CRD.")
}

// replacementFor returns the preferred served version of a kind: in the same group if there is one, and otherwise in any.
func replacementFor(gvk schema.GroupVersionKind, served []schema.GroupVersionKind) (schema.GroupVersionKind, bool) {
	sameKind := slicesx.Filter(served, func(other schema.GroupVersionKind) bool { return other.Kind == gvk.Kind })
	if len(sameKind) == 0 {
		return schema.GroupVersionKind{}, false
	}
	if sameGroup, found := slicesx.Find(sameKind, func(other schema.GroupVersionKind) bool { return other.Group == gvk.Group }); found {
		return sameGroup, true
	}
	return sameKind[0], true
}
