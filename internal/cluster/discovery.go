package cluster

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const (
	// discoveryTTL is how old the discovery result must be before an unknown kind causes it to be fetched again.
	discoveryTTL = 5 * time.Second
	// sharedDiscoveryTTL is how long other applications start from the same result. Discovery is the same for every user,
	// so a thousand Applications need not each fetch it and keep a copy.
	sharedDiscoveryTTL = 2 * time.Second
)

// discoveryKey is the key of the servedKinds in kube.Memoize.
type discoveryKey struct{}

// servedKinds is the result of discovery. Applications share it, so it must not be changed.
type servedKinds struct {
	fetchedAt time.Time
	// served is in the API server's order of preference, and so are the versions in byGroupKind.
	served      []kindInfo
	byGroupKind map[schema.GroupKind][]kindInfo
	// advertised has all that discovery lists: each API version, with no Kind, and the kinds of its resources and subresources.
	advertised []schema.GroupVersionKind
	// failed holds the API groups whose discovery failed.
	failed map[schema.GroupVersion]error
}

func discoverKinds(client discovery.DiscoveryInterface) (servedKinds, error) {
	groups, lists, err := client.ServerGroupsAndResources()
	// One broken aggregated API must not stop a release that does not use it.
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return servedKinds{}, fmt.Errorf("discovering the cluster's API resources: %w", err)
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	kinds := servedKinds{fetchedAt: time.Now(), failed: failed, byGroupKind: map[schema.GroupKind][]kindInfo{}}
	for _, group := range groups {
		for _, version := range group.Versions {
			kinds.add(schema.GroupVersion{Group: group.Name, Version: version.Version}, resources[version.GroupVersion])
		}
	}
	return kinds, nil
}

func (k *servedKinds) add(gv schema.GroupVersion, resources []metav1.APIResource) {
	k.advertised = append(k.advertised, gv.WithKind(""))
	for _, r := range resources {
		k.advertised = append(k.advertised, gv.WithKind(r.Kind))
		if strings.Contains(r.Name, "/") {
			continue // a subresource
		}
		kind := newKindInfo(gv, r)
		kind.hasStatus = slices.ContainsFunc(resources, func(other metav1.APIResource) bool { return other.Name == r.Name+"/status" })
		k.served = append(k.served, kind)
		k.byGroupKind[kind.gvk.GroupKind()] = append(k.byGroupKind[kind.gvk.GroupKind()], kind)
	}
}
