package graph

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// maxPairs is the most edges spent on making each of one set wait for each of
// another. Past it they go through one go-between, to keep the graph linear.
const maxPairs = 10_000

// prerequisiteEdges returns the edges to what an object cannot work without,
// surest first, since of two that make a cycle the later is dropped.
func prerequisiteEdges(c *catalog, servers []server) []edge {
	return slices.Concat(existenceEdges(c), referenceEdges(c), accessEdges(c), limitEdges(c),
		aggregatedEdges(c), backendEdges(servers), operatorEdges(c))
}

// preferredEdges returns the edges that only make a release smoother or stricter.
func preferredEdges(c *catalog, servers []server, g *dag) []edge {
	edges := slices.Concat(autoscalerEdges(c), webhookEdges(c, servers, g))
	for i := range edges {
		edges[i].preferred = true
	}
	return edges
}

// existenceEdges lead to what the API server needs in order to accept an object at all.
func existenceEdges(c *catalog) []edge {
	var edges []edge
	for i, ref := range c.refs {
		if ref.GroupKind() != bundle.Namespace {
			edges = link(edges, i, c.find(refTo(bundle.Namespace, "", ref.Namespace)), Ready)
		}
		edges = link(edges, i, c.definition(i), Ready)
	}
	return edges
}

// referenceEdges lead to what an object names in its fields.
func referenceEdges(c *catalog) []edge {
	var edges []edge
	for _, i := range c.workloads {
		for _, ref := range workload.References(c.Objects[i]) {
			until := Ready
			if ref.GroupKind() == bundle.Claim || ref.Kind == "ResourceClaim" {
				// A claim may not be bound until a pod uses it.
				until = Applied
			}
			edges = link(edges, i, c.find(ref), until)
		}
	}
	for _, i := range c.ofKind(bundle.Secret) {
		if c.text(i, "type") == "kubernetes.io/service-account-token" {
			account := c.Objects[i].Annotation("kubernetes.io/service-account.name")
			edges = link(edges, i, c.find(refTo(bundle.Account, c.refs[i].Namespace, account)), Ready)
		}
	}
	for _, i := range c.ofKind(bundle.Claim) {
		edges = link(edges, i, c.find(refTo(storageClass, "", c.text(i, "spec.storageClassName"))), Applied)
		edges = link(edges, i, c.find(refTo(persistentVolume, "", c.text(i, "spec.volumeName"))), Applied)
	}
	for _, i := range c.ofKind(validatingBinding, mutatingBinding) {
		policy := schema.GroupKind{Group: admissionGroup, Kind: strings.TrimSuffix(c.refs[i].Kind, "Binding")}
		edges = link(edges, i, c.find(refTo(policy, "", c.text(i, "spec.policyName"))), Ready)
	}
	return edges
}

// limitEdges make pods wait for the defaults and quotas that apply only when they are created.
func limitEdges(c *catalog) []edge {
	limits := map[string][]int{}
	for _, i := range c.ofKind(limitRange, resourceQuota) {
		limits[c.refs[i].Namespace] = append(limits[c.refs[i].Namespace], i)
	}
	var edges []edge
	for _, i := range c.workloads {
		edges = link(edges, i, limits[c.refs[i].Namespace], Ready)
	}
	return edges
}

// operatorEdges make every workload wait for the CRDs, as any may be an operator that exits without them.
func operatorEdges(c *catalog) []edge {
	var edges []edge
	crds := c.ofKind(bundle.CRD)
	if len(crds)*len(c.workloads) > maxPairs {
		edges = link(edges, crds[0], crds[1:], Settled)
		crds = crds[:1]
	}
	for _, i := range c.workloads {
		edges = link(edges, i, crds, Settled)
	}
	return edges
}

// aggregatedEdges lead from objects to the APIService that serves their version.
func aggregatedEdges(c *catalog) []edge {
	serving := map[string][]int{}
	for _, i := range c.ofKind(apiService) {
		if c.text(i, "spec.service.name") != "" {
			version := c.text(i, "spec.group") + "/" + c.text(i, "spec.version")
			serving[version] = append(serving[version], i)
		}
	}
	var edges []edge
	for i, object := range c.Objects {
		edges = link(edges, i, serving[object.GetAPIVersion()], Ready)
	}
	return edges
}

func autoscalerEdges(c *catalog) []edge {
	var edges []edge
	for _, i := range c.ofKind(bundle.Autoscaler) {
		edges = link(edges, i, c.find(bundle.ScaleTarget(c.Objects[i])), Applied)
	}
	return edges
}
