package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

const (
	rbacGroup      = "rbac.authorization.k8s.io"
	admissionGroup = "admissionregistration.k8s.io"
)

var (
	apiService         = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	clusterRoleBinding = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
	limitRange         = schema.GroupKind{Kind: "LimitRange"}
	mutatingBinding    = schema.GroupKind{Group: admissionGroup, Kind: "MutatingAdmissionPolicyBinding"}
	mutatingWebhooks   = schema.GroupKind{Group: admissionGroup, Kind: "MutatingWebhookConfiguration"}
	persistentVolume   = schema.GroupKind{Kind: "PersistentVolume"}
	resourceQuota      = schema.GroupKind{Kind: "ResourceQuota"}
	roleBinding        = schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	storageClass       = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	validatingBinding  = schema.GroupKind{Group: admissionGroup, Kind: "ValidatingAdmissionPolicyBinding"}
	validatingWebhooks = schema.GroupKind{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}
)

// catalog indexes a bundle. Throughout the package, an object is its position in the bundle.
type catalog struct {
	bundle.Bundle
	refs      []bundle.Ref
	runsPods  []bool
	workloads []int
	byRef     map[bundle.Ref]int
	// inAnyNamespace is keyed by refs without their namespace.
	inAnyNamespace map[bundle.Ref]int
	byKind         map[schema.GroupKind][]int
	definitions    map[schema.GroupKind]int
	pods           workload.Index
}

func newCatalog(b bundle.Bundle) *catalog {
	c := &catalog{
		Bundle:         b,
		refs:           make([]bundle.Ref, len(b.Objects)),
		runsPods:       make([]bool, len(b.Objects)),
		byRef:          make(map[bundle.Ref]int, len(b.Objects)),
		inAnyNamespace: make(map[bundle.Ref]int, len(b.Objects)),
		byKind:         map[schema.GroupKind][]int{},
		definitions:    map[schema.GroupKind]int{},
		pods:           workload.NewIndex(b.Objects),
	}
	for i, object := range b.Objects {
		ref := object.Ref()
		kind := ref.GroupKind()
		c.refs[i], c.byRef[ref] = ref, i
		c.inAnyNamespace[refTo(kind, "", ref.Name)] = i
		c.byKind[kind] = append(c.byKind[kind], i)
		if workload.RunsPods(kind) {
			c.runsPods[i] = true
			c.workloads = append(c.workloads, i)
		}
		if kind == bundle.CRD {
			c.definitions[c.definedBy(i)] = i
		}
	}
	return c
}

func refTo(kind schema.GroupKind, namespace, name string) bundle.Ref {
	return bundle.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// find returns the object that ref names, or nothing. When rendering without a
// cluster either side may lack its namespace, which then matches any.
func (c *catalog) find(ref bundle.Ref) []int {
	i, ok := c.byRef[ref]
	switch {
	case ok:
	case ref.Namespace == "":
		i, ok = c.inAnyNamespace[ref]
	default:
		i, ok = c.byRef[refTo(ref.GroupKind(), "", ref.Name)]
	}
	if !ok {
		return nil
	}
	return []int{i}
}

func (c *catalog) ofKind(kinds ...schema.GroupKind) []int {
	var objects []int
	for _, kind := range kinds {
		objects = append(objects, c.byKind[kind]...)
	}
	return objects
}

// definition returns the bundled CRD of the object's kind, or nothing.
func (c *catalog) definition(object int) []int {
	if crd, ok := c.definitions[c.refs[object].GroupKind()]; ok {
		return []int{crd}
	}
	return nil
}

// definedBy returns the kind that a CRD defines.
func (c *catalog) definedBy(crd int) schema.GroupKind {
	return schema.GroupKind{Group: c.text(crd, "spec.group"), Kind: c.text(crd, "spec.names.kind")}
}

// behind returns the long-running workloads that a Service selects, and nothing for other kinds.
func (c *catalog) behind(service int) []int {
	return slices.DeleteFunc(c.pods.Behind(c.Objects[service]), func(i int) bool {
		return !workload.LongRunning(c.Objects[i])
	})
}

func (c *catalog) text(object int, path string) string {
	return field.Get[string](c.Objects[object].Object, path)
}

func (c *catalog) maps(object int, path string) []map[string]any {
	return field.All[map[string]any](c.Objects[object].Object, path)
}
