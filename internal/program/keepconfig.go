package program

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

var keptDigestsPath = []string{"metadata", "annotations", workload.KeptDigestsAnnotation}

// KeepConfigDigests lets each workload keep its pods unless a key that they read changes. See workload.KeptDigests.
// running holds the bundles that the pods may have been started from, newest first.
func KeepConfigDigests(b bundle.Bundle, running ...bundle.Bundle) bundle.Bundle {
	return withWorkloadField(b, keptDigestsPath, func(object bundle.Object) string {
		return keptDigestsFor(configured{object, b}, running).String()
	})
}

// configured is a workload, with the bundle that holds its ConfigMaps and Secrets.
type configured struct {
	workload bundle.Object
	bundle   bundle.Bundle
}

func (c configured) digests() []v1alpha1.Digest {
	return workload.ConfigDigests(c.workload, workload.ContentIn(c.bundle))
}

func (c configured) counted(config bundle.Ref) v1alpha1.Digest {
	return workload.KeptDigestsOf(c.workload).Counted(config, workload.ContentIn(c.bundle)(config))
}

// countingAs returns the KeptDigests that make each of the workload's ConfigMaps and Secrets count as the digest that counted returns
// for it.
func (c configured) countingAs(counted func(bundle.Ref) v1alpha1.Digest) workload.KeptDigests {
	kept := workload.KeptDigests{}
	for _, ref := range workload.ConfigReferences(c.workload) {
		digest := workload.KeptDigest{Content: workload.ContentIn(c.bundle)(ref), CountsAs: counted(ref)}
		if digest.Content != digest.CountsAs {
			kept[ref.String()] = digest
		}
	}
	return kept
}

func keptDigestsFor(now configured, running []bundle.Bundle) workload.KeptDigests {
	template, valid := workload.PodTemplate(now.workload)
	if !valid {
		return nil
	}
	for _, b := range running {
		object, existed := b.Get(now.workload.Ref())
		if !existed {
			continue
		}
		if old, _ := workload.PodTemplate(object); bundle.Sum(old) != bundle.Sum(template) {
			continue
		}
		before := configured{object, b}
		if !needsNewPods(template.Spec, before, now) {
			return now.countingAs(before.counted)
		}
		// The content is back to what the kept digests were computed from, but pods that started in the meantime have read other
		// content. A new digest replaces them.
		if slices.Equal(before.digests(), now.digests()) {
			return now.countingAs(func(ref bundle.Ref) v1alpha1.Digest { return bundle.Sum(before.counted(ref)) })
		}
	}
	// The pods are replaced anyway. The bundle of a rollback keeps its own digests, and so gets the same version as before.
	return now.countingAs(now.counted)
}

// needsNewPods reports whether a change to the configuration of an unchanged pod template must replace the pods.
func needsNewPods(pod corev1.PodSpec, before, now configured) bool {
	if !restartsOnConfig(now.workload) {
		return false
	}
	return slices.ContainsFunc(workload.ConfigReferences(now.workload), func(ref bundle.Ref) bool {
		old, existed := before.bundle.Get(ref)
		config, exists := now.bundle.Get(ref)
		switch {
		case exists && !restartsOnConfig(config):
			return false
		case exists && existed:
			return !maps.Equal(workload.DataReadBy(pod, old), workload.DataReadBy(pod, config))
		case existed:
			return restartsOnConfig(old)
		}
		return exists
	})
}

func restartsOnConfig(object bundle.Object) bool {
	return object.Annotation(v1alpha1.RestartOnConfigAnnotation) != "false"
}

// withoutKeptDigests returns a workload as the user wrote it.
func withoutKeptDigests(object bundle.Object) bundle.Object {
	return withField(object, keptDigestsPath, "")
}
