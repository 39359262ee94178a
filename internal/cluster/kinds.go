package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload/field"
)

// kindInfo describes one version of one kind.
type kindInfo struct {
	gvk        schema.GroupVersionKind
	resource   schema.GroupVersionResource
	namespaced bool
	// watchable is true if the resource supports both list and watch.
	watchable bool
	// hasStatus is true if the kind is known to have a status. Discovery only shows
	// the status subresource, and a CRD may define a status field without it.
	hasStatus bool
	// aliases are the names that kubectl accepts for the kind. The first is the kind in lower case.
	aliases []string
}

// standIn returns an object of the kind that has only a name and, if the kind is namespaced, a namespace.
func (k kindInfo) standIn(namespace, name string) bundle.Object {
	if !k.namespaced {
		namespace = ""
	}
	return bundle.Stub(bundle.Ref{Group: k.gvk.Group, Kind: k.gvk.Kind, Namespace: namespace, Name: name}, k.gvk.Version)
}

// crdRef returns the CRD that defines the kind, if the kind is a custom resource.
func (k kindInfo) crdRef() bundle.Ref {
	return bundle.Ref{Group: bundle.CRD.Group, Kind: bundle.CRD.Kind, Name: k.resource.GroupResource().String()}
}

// kindCache knows the kinds that the cluster serves, and the kinds that the application's own CRDs will add.
//
// It does not use client-go's restmapper, which cannot map a kind before its CRD is applied, drops the errors
// of API groups whose discovery failed, and does not tell a resource's verbs or subresources.
type kindCache struct {
	servedKinds
	connection *kube.Connection
	// fromCRDs holds the kinds that were read from CRDs, which may not be applied yet.
	fromCRDs map[schema.GroupVersionKind]kindInfo
	// definitions holds what is known about the readiness of kinds, where that is not shared with other applications.
	definitions map[schema.GroupVersionKind]localDefinition
	// unresolved holds the versions that the last call of Resolve has reported as unknown.
	unresolved map[schema.GroupVersionKind]bool
}

func newKindCache(connection *kube.Connection) *kindCache {
	return &kindCache{connection: connection, fromCRDs: map[schema.GroupVersionKind]kindInfo{}}
}

// refresh fetches discovery, unless the last result is recent.
func (k *kindCache) refresh() error {
	if time.Since(k.fetchedAt) < discoveryTTL {
		return nil
	}
	served, err := kube.Memoize(k.connection, discoveryKey{}, sharedDiscoveryTTL, func() (servedKinds, error) {
		return discoverKinds(k.connection.Discovery)
	})
	if err != nil {
		return err
	}
	k.servedKinds = served
	return nil
}

// addCRD adds the kinds that a CRD defines. It takes what it can from a malformed CRD, and the dry run reports the rest.
func (k *kindCache) addCRD(crd map[string]any) {
	resource := metav1.APIResource{
		Kind:       field.Get[string](crd, "spec.names.kind"),
		Name:       field.Get[string](crd, "spec.names.plural"),
		ShortNames: field.All[string](crd, "spec.names.shortNames"),
		Namespaced: field.Get[string](crd, "spec.scope") != "Cluster",
	}
	for _, version := range field.All[map[string]any](crd, "spec.versions") {
		if version["served"] != true {
			continue
		}
		gv := schema.GroupVersion{Group: field.Get[string](crd, "spec.group"), Version: field.Get[string](version, "name")}
		kind := newKindInfo(gv, resource)
		kind.hasStatus = field.Get[any](version, "subresources.status") != nil ||
			field.Get[any](version, "schema.openAPIV3Schema.properties.status") != nil
		k.fromCRDs[kind.gvk] = kind
	}
}

func newKindInfo(gv schema.GroupVersion, r metav1.APIResource) kindInfo {
	return kindInfo{
		gvk:        gv.WithKind(r.Kind),
		resource:   gv.WithResource(r.Name),
		namespaced: r.Namespaced,
		watchable:  slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch"),
		aliases:    append([]string{strings.ToLower(r.Kind), r.Name}, r.ShortNames...),
	}
}

// exactVersion returns one version of a kind, if the cluster serves it or one of the application's CRDs defines it.
func (k *kindCache) exactVersion(gvk schema.GroupVersionKind) (kindInfo, bool, error) {
	if kind, ok := k.lookup(gvk); ok {
		return kind, true, nil
	}
	if err := k.refresh(); err != nil {
		return kindInfo{}, false, err
	}
	if kind, ok := k.lookup(gvk); ok {
		return kind, true, nil
	}
	for gv, err := range k.failed {
		if gv.Group == gvk.Group {
			return kindInfo{}, false, fmt.Errorf("the cluster's API %s does not answer: %w", gv, err)
		}
	}
	return kindInfo{}, false, nil
}

func (k *kindCache) lookup(gvk schema.GroupVersionKind) (kindInfo, bool) {
	for _, kind := range k.byGroupKind[gvk.GroupKind()] {
		if kind.gvk == gvk {
			return kind, true
		}
	}
	kind, ok := k.fromCRDs[gvk]
	return kind, ok
}

// anyVersion is like exactVersion, but falls back to the preferred version. That is needed for an
// object that is named without a version, or was applied in a version that the cluster has since dropped.
func (k *kindCache) anyVersion(gvk schema.GroupVersionKind) (kindInfo, bool, error) {
	if gvk.Version != "" || len(k.byGroupKind[gvk.GroupKind()]) == 0 {
		if kind, ok, err := k.exactVersion(gvk); ok || err != nil {
			return kind, ok, err
		}
	}
	if versions := k.byGroupKind[gvk.GroupKind()]; len(versions) > 0 {
		return versions[0], true, nil
	}
	var last kindInfo
	for defined, kind := range k.fromCRDs {
		if defined.GroupKind() == gvk.GroupKind() && defined.Version > last.gvk.Version {
			last = kind
		}
	}
	return last, last.gvk.Version != "", nil
}

// byAlias returns the kind that kubectl would take a name such as "deploy" or "deployments" for.
// The group may be empty. If there is no such kind, the error is a problem.List.
func (k *kindCache) byAlias(alias, group string) (kindInfo, error) {
	if err := k.refresh(); err != nil {
		return kindInfo{}, err
	}
	var known []string
	for _, kind := range slices.AppendSeq(slices.Clone(k.served), maps.Values(k.fromCRDs)) {
		if slices.Contains(kind.aliases, strings.ToLower(alias)) && (group == "" || strings.EqualFold(group, kind.gvk.Group)) {
			return kind, nil
		}
		known = append(known, kind.aliases[0])
	}
	fix := "`kubectl api-resources` lists the kinds that it has."
	if nearest := problem.Nearest(alias, known); nearest != "" && group == "" {
		fix = fmt.Sprintf("Did you mean %s?", nearest)
	}
	return kindInfo{}, problem.New(fmt.Sprintf("the cluster has no kind %q", schema.GroupKind{Group: group, Kind: alias}), fix)
}

// unknownKindProblem describes an object whose kind the cluster does not have, and suggests what may have been meant.
func (k *kindCache) unknownKindProblem(object bundle.Object) problem.Problem {
	gvk := object.GroupVersionKind()
	cause := fmt.Sprintf("unknown kind: the cluster has no %s in %s", gvk.Kind, object.GetAPIVersion())
	var sameGroup []string
	for _, served := range k.served {
		if served.gvk.Kind == gvk.Kind {
			fix := fmt.Sprintf("It has one in %s: use that apiVersion, or install the kind's CRD.", served.gvk.GroupVersion())
			return object.Problem("apiVersion", cause, fix)
		}
		if served.gvk.Group == gvk.Group {
			sameGroup = append(sameGroup, served.gvk.Kind)
		}
	}
	if nearest := problem.Nearest(gvk.Kind, sameGroup); nearest != "" {
		return object.Problem("kind", cause, fmt.Sprintf("Did you mean %s?", nearest))
	}
	return object.Problem("kind", cause, "Check the spelling; or install its CRD, or add the CRD to these files.")
}
