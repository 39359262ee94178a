package graph

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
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
	resourceQuota      = schema.GroupKind{Kind: "ResourceQuota"}
	roleBinding        = schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	storageClass       = schema.GroupKind{Group: "storage.k8s.io", Kind: "StorageClass"}
	validatingBinding  = schema.GroupKind{Group: admissionGroup, Kind: "ValidatingAdmissionPolicyBinding"}
	validatingWebhooks = schema.GroupKind{Group: admissionGroup, Kind: "ValidatingWebhookConfiguration"}
)

// catalog is a bundle with the indexes that dependency inference needs. Every int is an index into Objects.
// Lookups return a slice of zero or one objects, which can be passed straight to appendEdges.
type catalog struct {
	bundle.Bundle
	refs      []bundle.Ref
	runsPods  []bool
	workloads []int
	byRef     map[bundle.Ref]int
	// byKindAndName is keyed by refs with an empty namespace.
	byKindAndName map[bundle.Ref]int
	byKind        map[schema.GroupKind][]int
	crdByKind     map[schema.GroupKind]int
	pods          workload.Index
}

func newCatalog(b bundle.Bundle) *catalog {
	c := &catalog{
		Bundle:        b,
		refs:          make([]bundle.Ref, len(b.Objects)),
		runsPods:      make([]bool, len(b.Objects)),
		byRef:         make(map[bundle.Ref]int, len(b.Objects)),
		byKindAndName: make(map[bundle.Ref]int, len(b.Objects)),
		byKind:        map[schema.GroupKind][]int{},
		crdByKind:     map[schema.GroupKind]int{},
		pods:          workload.NewIndex(b.Objects),
	}
	for i, object := range b.Objects {
		ref := object.Ref()
		kind := ref.GroupKind()
		c.refs[i] = ref
		c.byRef[ref] = i
		c.byKindAndName[refTo(kind, "", ref.Name)] = i
		c.byKind[kind] = append(c.byKind[kind], i)
		if workload.RunsPods(kind) {
			c.runsPods[i] = true
			c.workloads = append(c.workloads, i)
		}
		if kind == bundle.CRD {
			c.crdByKind[c.kindDefinedBy(i)] = i
		}
	}
	return c
}

func refTo(kind schema.GroupKind, namespace, name string) bundle.Ref {
	return bundle.Ref{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
}

// find returns the object that ref identifies, or nil. When rendering without a cluster, the ref or the object may
// have no namespace. A missing namespace matches any namespace.
func (c *catalog) find(ref bundle.Ref) []int {
	if i, ok := c.byRef[ref]; ok {
		return []int{i}
	}
	if ref.Namespace == "" {
		return lookUp(c.byKindAndName, ref)
	}
	ref.Namespace = ""
	return lookUp(c.byRef, ref)
}

func lookUp[K comparable](index map[K]int, key K) []int {
	if i, ok := index[key]; ok {
		return []int{i}
	}
	return nil
}

func (c *catalog) ofKind(kinds ...schema.GroupKind) []int {
	var objects []int
	for _, kind := range kinds {
		objects = append(objects, c.byKind[kind]...)
	}
	return objects
}

// crdOf returns the CRD that defines the object's kind, or nil if the bundle has none.
func (c *catalog) crdOf(object int) []int {
	return lookUp(c.crdByKind, c.refs[object].GroupKind())
}

// kindDefinedBy returns the kind that a CRD defines.
func (c *catalog) kindDefinedBy(crd int) schema.GroupKind {
	return schema.GroupKind{Group: c.stringAt(crd, "spec.group"), Kind: c.stringAt(crd, "spec.names.kind")}
}

// workloadsBehind returns the long-running workloads that a Service selects. It returns nil if the object is not a Service.
func (c *catalog) workloadsBehind(service int) []int {
	return slicesx.Filter(c.pods.SelectedBy(c.Objects[service]), func(i int) bool { return workload.LongRunning(c.Objects[i]) })
}

func (c *catalog) stringAt(object int, path string) string {
	return field.Get[string](c.Objects[object].Object, path)
}

func (c *catalog) mapsAt(object int, path string) []map[string]any {
	return field.All[map[string]any](c.Objects[object].Object, path)
}
