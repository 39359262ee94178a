package graph

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// maxPairs limits the edges created when every object of one set depends on every object of another. Above the limit,
// the dependencies are routed through one intermediate object, which keeps the size of the graph linear.
const maxPairs = 10_000

// prerequisiteEdges returns the edges to what each object cannot work without. The most certain edges come first,
// because if two edges form a cycle, the later one is dropped.
func prerequisiteEdges(c *catalog, extensions []extension) []edge {
	return slices.Concat(namespaceAndCRDEdges(c), referenceEdges(c), rbacEdges(c), quotaEdges(c),
		apiServiceEdges(c), backendEdges(extensions), workloadCRDEdges(c))
}

// preferredEdges returns optional edges, which let an HPA find its target and let webhooks check the objects that they match.
func preferredEdges(c *catalog, extensions []extension, g *dag) []edge {
	edges := slices.Concat(autoscalerEdges(c), webhookEdges(c, extensions, g))
	for i := range edges {
		edges[i].preferred = true
	}
	return edges
}

// namespaceAndCRDEdges makes each object depend on its Namespace and its CRD, without which the API server rejects it.
func namespaceAndCRDEdges(c *catalog) []edge {
	var edges []edge
	for i, ref := range c.refs {
		if ref.GroupKind() != bundle.Namespace {
			edges = appendEdges(edges, i, c.find(refTo(bundle.Namespace, "", ref.Namespace)), Ready)
		}
		edges = appendEdges(edges, i, c.crdOf(i), Ready)
	}
	return edges
}

// referenceEdges makes each object depend on the objects that its fields refer to by name.
func referenceEdges(c *catalog) []edge {
	var edges []edge
	for _, i := range c.workloads {
		for _, ref := range workload.References(c.Objects[i]) {
			until := Ready
			if ref.GroupKind() == bundle.PVC || ref.Kind == "ResourceClaim" {
				// Waiting for Ready could deadlock: a PVC or ResourceClaim may stay unbound until a pod uses it.
				until = Applied
			}
			edges = appendEdges(edges, i, c.find(ref), until)
		}
	}
	for _, i := range c.ofKind(bundle.Secret) {
		if c.stringAt(i, "type") == "kubernetes.io/service-account-token" {
			account := c.Objects[i].Annotation("kubernetes.io/service-account.name")
			edges = appendEdges(edges, i, c.find(refTo(bundle.ServiceAccount, c.refs[i].Namespace, account)), Ready)
		}
	}
	for _, i := range c.ofKind(bundle.PVC) {
		edges = appendEdges(edges, i, c.find(refTo(storageClass, "", c.stringAt(i, "spec.storageClassName"))), Applied)
		edges = appendEdges(edges, i, c.find(refTo(bundle.PersistentVolume, "", c.stringAt(i, "spec.volumeName"))), Applied)
	}
	for _, i := range c.ofKind(validatingBinding, mutatingBinding) {
		policy := schema.GroupKind{Group: admissionGroup, Kind: strings.TrimSuffix(c.refs[i].Kind, "Binding")}
		edges = appendEdges(edges, i, c.find(refTo(policy, "", c.stringAt(i, "spec.policyName"))), Ready)
	}
	return edges
}

// quotaEdges makes each workload depend on the LimitRanges and ResourceQuotas of its namespace,
// because those are only enforced when a pod is created.
func quotaEdges(c *catalog) []edge {
	limits := map[string][]int{}
	for _, i := range c.ofKind(limitRange, resourceQuota) {
		limits[c.refs[i].Namespace] = append(limits[c.refs[i].Namespace], i)
	}
	var edges []edge
	for _, i := range c.workloads {
		edges = appendEdges(edges, i, limits[c.refs[i].Namespace], Ready)
	}
	return edges
}

// workloadCRDEdges makes every workload depend on every CRD, because any workload may be an operator that crashes without its CRDs.
func workloadCRDEdges(c *catalog) []edge {
	var edges []edge
	crds := c.ofKind(bundle.CRD)
	if len(crds)*len(c.workloads) > maxPairs {
		edges = appendEdges(edges, crds[0], crds[1:], Settled)
		crds = crds[:1]
	}
	for _, i := range c.workloads {
		edges = appendEdges(edges, i, crds, Settled)
	}
	return edges
}

// apiServiceEdges makes each object of an aggregated API depend on the APIService that serves its apiVersion.
func apiServiceEdges(c *catalog) []edge {
	serving := map[string][]int{}
	for _, i := range c.ofKind(apiService) {
		if c.stringAt(i, "spec.service.name") != "" {
			version := c.stringAt(i, "spec.group") + "/" + c.stringAt(i, "spec.version")
			serving[version] = append(serving[version], i)
		}
	}
	var edges []edge
	for i, object := range c.Objects {
		edges = appendEdges(edges, i, serving[object.GetAPIVersion()], Ready)
	}
	return edges
}

// autoscalerEdges makes each HPA wait until the workload that it scales exists.
func autoscalerEdges(c *catalog) []edge {
	var edges []edge
	for _, i := range c.ofKind(bundle.HPA) {
		edges = appendEdges(edges, i, c.find(bundle.ScaleTarget(c.Objects[i])), Applied)
	}
	return edges
}
