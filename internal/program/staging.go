package program

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// Staging says how a node differs from its object's manifest while some pods must stay as they are.
//
// For example, a release changes statefulset/db and configmap/config, and has the step `apply: {updated: 1}`. The node of db
// then has the mode Partial, with Pods 1, and with config as Held. So one pod gets the new template, in which a copy stands in for
// config. The other two keep the old template, and the original keeps its old data.
type Staging struct {
	// Version identifies the new pods. It becomes an annotation, so that the object does not match its final manifest.
	Version string `json:"version,omitempty"`
	StageSize
	// MaxUnavailable is that of a DaemonSet's own update strategy.
	MaxUnavailable *intstr.IntOrString `json:"maxUnavailable,omitempty"`
	// Held lists the ConfigMaps and Secrets that the pods read, and whose originals keep their old data for now.
	// The pods read a copy in place of each one that the bundle has a copy of.
	Held []bundle.Ref `json:"held,omitempty"`
	// CandidateOf is set for the Deployment that runs the updated pods of another one.
	CandidateOf *bundle.Ref `json:"candidateOf,omitempty"`
	// Until lists the later tasks that write the same workload. The node is left alone once one of them has started.
	Until []string `json:"until,omitempty"`
	// Unstages is set for a node that reverts all updated pods. It does nothing unless one of the tasks in Until has run.
	Unstages bool `json:"unstages,omitempty"`
}

// StageSize says how many pods are updated. It is the larger of a count and a percentage, so that a stage does not revert pods of an
// earlier stage that is written in the other unit.
type StageSize struct {
	Pods    int32 `json:"pods,omitempty"`
	Percent int32 `json:"percent,omitempty"`
}

// Of returns how many pods are updated in a workload of the given size. A percentage is rounded up.
func (s StageSize) Of(total int32) int32 {
	return min(total, max(s.Pods, int32((int64(total)*int64(s.Percent)+99)/100)))
}

// Workload returns the workload that a node is about, as the user wrote it.
func (n Node) Workload() bundle.Ref {
	if n.Staging != nil && n.Staging.CandidateOf != nil {
		return *n.Staging.CandidateOf
	}
	return n.Ref
}

// HasUpdatedPods reports whether a node stands for the updated pods of a stage.
func (n Node) HasUpdatedPods() bool { return n.Mode == Partial || n.Workload() != n.Ref }

// isProvisional reports whether a later task must still apply the node's workload as the user wrote it.
func (n Node) isProvisional() bool {
	return n.Staging != nil && (n.Mode != Apply || len(n.Staging.Held) > 0)
}

const stagedHashLength = 8

// stagedCopy returns the copy of a ConfigMap or Secret that updated pods read. It is named after its data, which never changes.
func stagedCopy(config bundle.Object) bundle.Object {
	hash := bundle.ShortHash(bundle.Sum([]string{v1alpha1.StagedKey, string(bundle.ContentDigest(config))}), stagedHashLength)
	duplicate := config.Renamed(bundle.Suffixed(config.GetName(), hash))
	// With the original's metadata, other tools would mistake the copy for the original, or block its deletion.
	duplicate.SetLabels(map[string]string{v1alpha1.StagedKey: hash})
	duplicate.SetAnnotations(nil)
	duplicate.SetFinalizers(nil)
	return duplicate
}

// stagedCandidate returns the Deployment that runs the updated pods of a Deployment.
func stagedCandidate(original bundle.Object, version string) bundle.Object {
	candidate := original.Renamed(bundle.Suffixed(original.GetName(), version))
	for _, path := range [][]string{{"metadata", "labels"}, {"spec", "selector", "matchLabels"}, {"spec", "template", "metadata", "labels"}} {
		labels, _, _ := unstructured.NestedNullCoercingStringMap(candidate.Object, path...)
		withVersion := map[string]string{}
		maps.Copy(withVersion, labels)
		withVersion[v1alpha1.StagedKey] = version
		_ = unstructured.SetNestedStringMap(candidate.Object, withVersion, path...) // the API server reports a parent that is not a map
	}
	return candidate
}

// stageManifest changes a workload's manifest as its node asks. It returns the digests that count for the pods' configuration.
func stageManifest(
	object bundle.Object, node Node, b bundle.Bundle, configuration map[bundle.Ref]v1alpha1.Digest,
) map[bundle.Ref]v1alpha1.Digest {
	configuration = maps.Clone(configuration)
	names := map[bundle.Ref]string{}
	for _, ref := range node.Staging.Held {
		config, _ := b.Get(ref)
		if duplicate := stagedCopy(config); b.Has(duplicate.Ref()) {
			names[ref] = duplicate.GetName()
		} else {
			configuration[ref] = outdatedDigest
		}
	}
	workload.RenameConfiguration(object, names)
	if node.Staging.Version != "" {
		setField(object, node.Staging.Version, "metadata", "annotations", v1alpha1.StagedKey)
	}
	if node.Mode != Partial {
		return configuration
	}
	// A new replica count waits for the rest of the pods. The driver works out the partition from the live count.
	unstructured.RemoveNestedField(object.Object, "spec", "replicas")
	unstructured.RemoveNestedField(object.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	if object.Ref().GroupKind() == bundle.DaemonSet {
		// OnDelete ignores a DaemonSet's rollingUpdate. Without one, the live block would first have to be removed by a patch.
		rollingUpdate := field.Get[map[string]any](object.Object, "spec.updateStrategy.rollingUpdate")
		if len(rollingUpdate) == 0 {
			rollingUpdate = map[string]any{"maxUnavailable": int64(1)}
		}
		strategy := map[string]any{"type": string(appsv1.OnDeleteDaemonSetStrategyType), "rollingUpdate": rollingUpdate}
		_ = unstructured.SetNestedField(object.Object, strategy, "spec", "updateStrategy") // the API server reports a spec that is not a map
	}
	return configuration
}

// resolveStaging fills in Staging.Until, once all tasks have been added.
func resolveStaging(forward []Task) {
	for i := range forward {
		for j, node := range forward[i].Target.Present {
			if node.Staging == nil {
				continue
			}
			staging := *node.Staging
			writesIt := func(other Node) bool {
				return other.Workload() == node.Workload() && (other.Mode == Apply || other.Mode == Partial)
			}
			for _, later := range forward[i+1:] {
				if later.Op == Converge && slices.ContainsFunc(later.Target.Present, writesIt) {
					staging.Until = append(staging.Until, later.ID)
				}
			}
			forward[i].Target.Present[j].Staging = &staging
		}
	}
}
