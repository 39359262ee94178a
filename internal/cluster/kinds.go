package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"sluice.dev/sluice/internal/bundle"
)

// rediscoverAfter is how old discovery must be for an unknown kind to be looked up again.
const rediscoverAfter = 5 * time.Second

// kind is what the cluster says of one version of one kind.
type kind struct {
	gvk        schema.GroupVersionKind
	resource   schema.GroupVersionResource
	namespaced bool
	listable   bool
	// hasStatus is false if unknown: a CRD may have a status without the subresource.
	hasStatus bool
	// aliases are the names that kubectl takes for it.
	aliases []string
}

// kinds is the cluster's discovery, and the kinds that bundled CRDs will add to it.
type kinds struct {
	client discovery.DiscoveryInterface
	readAt time.Time
	// served is in the server's order of preference.
	served  []kind
	byKind  map[schema.GroupKind][]kind
	failed  map[schema.GroupVersion]error
	bundled map[schema.GroupVersionKind]kind
}

func newKinds(client discovery.DiscoveryInterface) *kinds {
	return &kinds{client: client, bundled: map[schema.GroupVersionKind]kind{}}
}

func (k *kinds) read() error {
	if time.Since(k.readAt) < rediscoverAfter {
		return nil
	}
	groups, lists, err := k.client.ServerGroupsAndResources()
	// One broken aggregated API must not stop a release that does not use it.
	var partial *discovery.ErrGroupDiscoveryFailed
	k.failed = nil
	if errors.As(err, &partial) {
		k.failed = partial.Groups
	} else if err != nil {
		return fmt.Errorf("asking the cluster for its kinds: %w", err)
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	k.readAt, k.served, k.byKind = time.Now(), nil, map[schema.GroupKind][]kind{}
	for _, group := range groups {
		for _, version := range group.Versions {
			k.add(schema.GroupVersion{Group: group.Name, Version: version.Version}, resources[version.GroupVersion])
		}
	}
	return nil
}

func (k *kinds) add(gv schema.GroupVersion, resources []metav1.APIResource) {
	for _, r := range resources {
		if strings.Contains(r.Name, "/") {
			continue
		}
		served := kind{
			gvk: gv.WithKind(r.Kind), resource: gv.WithResource(r.Name), namespaced: r.Namespaced,
			listable:  slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch"),
			hasStatus: slices.ContainsFunc(resources, func(other metav1.APIResource) bool { return other.Name == r.Name+"/status" }),
			aliases:   append([]string{strings.ToLower(r.Kind), r.Name}, r.ShortNames...),
		}
		k.served = append(k.served, served)
		k.byKind[served.gvk.GroupKind()] = append(k.byKind[served.gvk.GroupKind()], served)
	}
}

// exact returns one version of a kind, if the cluster has it or a bundled CRD will give it.
func (k *kinds) exact(gvk schema.GroupVersionKind) (kind, bool, error) {
	if found, ok := k.known(gvk); ok {
		return found, true, nil
	}
	if err := k.read(); err != nil {
		return kind{}, false, err
	}
	found, ok := k.known(gvk)
	for gv, err := range k.failed {
		if !ok && gv.Group == gvk.Group {
			return kind{}, false, fmt.Errorf("the cluster's API %s does not answer: %w", gv, err)
		}
	}
	return found, ok, nil
}

func (k *kinds) known(gvk schema.GroupVersionKind) (kind, bool) {
	for _, served := range k.byKind[gvk.GroupKind()] {
		if served.gvk == gvk {
			return served, true
		}
	}
	found, ok := k.bundled[gvk]
	return found, ok
}

// anyVersion falls back on the preferred version, for objects that are named
// without one, or were applied in one that the cluster has since dropped.
func (k *kinds) anyVersion(gvk schema.GroupVersionKind) (kind, bool, error) {
	if gvk.Version != "" || len(k.byKind[gvk.GroupKind()]) == 0 {
		if found, ok, err := k.exact(gvk); ok || err != nil {
			return found, ok, err
		}
	}
	if served := k.byKind[gvk.GroupKind()]; len(served) > 0 {
		return served[0], true, nil
	}
	var found kind
	for other, bundled := range k.bundled {
		if other.GroupKind() == gvk.GroupKind() && other.Version > found.gvk.Version {
			found = bundled
		}
	}
	return found, found.gvk.Version != "", nil
}

// definition is the part of a CRD that says what it defines.
type definition struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind       string   `json:"kind"`
			Plural     string   `json:"plural"`
			ShortNames []string `json:"shortNames"`
		} `json:"names"`
		Versions []struct {
			Name         string `json:"name"`
			Served       bool   `json:"served"`
			Subresources struct {
				Status *struct{} `json:"status"`
			} `json:"subresources"`
			Schema struct {
				Root struct {
					Properties struct {
						Status *struct{} `json:"status"`
					} `json:"properties"`
				} `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func definedBy(crd *unstructured.Unstructured) []kind {
	var d definition
	// Of a malformed CRD this reads what it can; the dry run reports the rest.
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(crd.Object, &d)
	var defined []kind
	for _, version := range d.Spec.Versions {
		if gv := (schema.GroupVersion{Group: d.Spec.Group, Version: version.Name}); version.Served {
			defined = append(defined, kind{
				gvk: gv.WithKind(d.Spec.Names.Kind), resource: gv.WithResource(d.Spec.Names.Plural), namespaced: d.Spec.Scope != "Cluster",
				hasStatus: version.Subresources.Status != nil || version.Schema.Root.Properties.Status != nil,
				aliases:   append([]string{strings.ToLower(d.Spec.Names.Kind), d.Spec.Names.Plural}, d.Spec.Names.ShortNames...),
			})
		}
	}
	return defined
}

// Expect makes known the kinds that the CRDs among the objects define, before the cluster has them, and which objects are shared.
func (c *Cluster) Expect(objects []bundle.Object) {
	for _, object := range objects {
		if shareable(object.Unstructured) {
			c.shared[object.Ref()] = true
		}
		if object.Ref().GroupKind() == bundle.CRD {
			for _, defined := range definedBy(object.Unstructured) {
				c.kinds.bundled[defined.gvk] = defined
			}
		}
	}
}
