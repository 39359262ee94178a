package report

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// ReadOnlyLimits describes what a user who may only read could not find out while a release was prepared.
//
// For example, the role view cannot read secret/db. If Released has it and the manifests do too, nothing is known about a change.
// If only the manifests have it, the release creates it.
type ReadOnlyLimits struct {
	// Released holds a stub for each object that the application's Releases list.
	Released bundle.Bundle
	// DeniedLookups lists the chart's lookups that found nothing because they were forbidden.
	DeniedLookups []bundle.Ref
	// Generated is set if a Template's generated parameters got new values, since the stored ones could not be read.
	Generated bool
	// Decrypted is set if the input or a live release has values from SOPS. The live objects may have ones that no mask knows.
	Decrypted bool
	// HistoryHidden is set if no Release was read. Any object that Sluice has applied may then have such values.
	HistoryHidden bool
	// RenderedAgain is set if the input is that of the current release. A deploy would use the stored objects, and only repair drift.
	RenderedAgain bool
	// PinsOmitted is set if the release was compiled without its pins.
	PinsOmitted bool
}

// Apply takes the changes that were found by comparing with live objects. It returns those that can be trusted, and says what is left.
func (l ReadOnlyLimits) Apply(found []Change) ([]Change, []Omission) {
	var changes []Change
	omitted := map[Check][]bundle.Ref{CheckLookup: l.DeniedLookups}
	for _, change := range found {
		if l.PinsOmitted && change.Verb == Update {
			change = withLiveReplicas(change)
		}
		if check := l.omittedCheck(change); check != "" {
			omitted[check] = append(omitted[check], change.Ref)
			continue
		}
		if change.Unreadable {
			change = l.fromReleased(change)
		} else if change.Verb == Update && hashDependsOnHiddenSecret(change, found) {
			change = l.withUncertainHash(change)
		}
		if change.Verb == Update && l.mayHaveDecryptedValues(change.Before) {
			change.Before = change.Before.DeepCopy()
			hideReplacedStrings("", change.Before.Object, sets.New(field.Strings(change.After.Object)...))
			hideReplacedNumbers(change.Before.Object, change.After.Object)
		}
		changes = append(changes, change)
	}
	for i, change := range changes {
		changes[i].Follows = slices.DeleteFunc(slices.Clone(change.Follows), func(ref bundle.Ref) bool {
			return !slices.ContainsFunc(changes, func(other Change) bool { return other.Ref == ref && other.Verb != Unchanged })
		})
	}

	return changes, l.omissions(omitted)
}

// omissions describes what has not been checked. omitted holds the objects that each check would have covered.
func (l ReadOnlyLimits) omissions(omitted map[Check][]bundle.Ref) []Omission {
	omissions := []Omission{
		{Check: CheckDryRun, Message: "validation, admission and permissions, because a dry run needs permission to write"},
	}
	for _, o := range []Omission{
		{Check: CheckObjects, Message: "objects that you may not read"},
		{Check: CheckLookup, Message: "what depends on a lookup that you may not make, which found nothing"},
		{Check: CheckGenerated, Message: "what depends on random or generated values, whose stored copies you may not read"},
		{Check: CheckPins, Message: "pinned releases and the objects that route to them, because you may not read stored releases"},
	} {
		o.Objects = omitted[o.Check]
		if len(o.Objects) > 0 || (o.Check == CheckGenerated && l.Generated) || (o.Check == CheckPins && l.PinsOmitted) {
			omissions = append(omissions, o)
		}
	}
	return omissions
}

func (l ReadOnlyLimits) mayHaveDecryptedValues(live *unstructured.Unstructured) bool {
	return l.Decrypted || (l.HistoryHidden && live.GetAnnotations()[v1alpha1.DigestAnnotation] != "")
}

// omittedCheck returns the check without which a change cannot be trusted, or "" if it can be trusted.
func (l ReadOnlyLimits) omittedCheck(change Change) Check {
	switch released := l.Released.Has(change.Ref); {
	case change.Unreadable && change.After != nil && released:
		return CheckObjects
	case change.Verb == Unchanged:
		return ""
	case l.PinsOmitted && dependsOnPins(change):
		return CheckPins
	case l.RenderedAgain && (change.Verb != Create || !released) && !isDrift(change):
		return CheckGenerated
	}
	return ""
}

// fromReleased says what happens to an unreadable object that only the manifests have, or only the Releases.
func (l ReadOnlyLimits) fromReleased(change Change) Change {
	if change.After != nil {
		change.Note = "you may not read it, so it may exist already"
		return change
	}
	if reason := spec.KeepReason(bundle.Stub(change.Ref, "")); reason != "" {
		change.Verb, change.Note = Keep, reason
		return change
	}
	change.Note = "you may not read it, so it may be annotated to be kept"
	return change
}

// isDrift reports whether an object differs from the very manifest that was applied to it.
func isDrift(change Change) bool {
	digest := func(object *unstructured.Unstructured) string {
		return object.GetAnnotations()[v1alpha1.DigestAnnotation]
	}
	return change.Verb == Update && digest(change.Before) == digest(change.After)
}

// dependsOnPins reports whether an object belongs to a pinned release, or has other content while there are pins.
func dependsOnPins(change Change) bool {
	if change.Before == nil {
		return false
	}
	live := bundle.Object{Unstructured: change.Before}
	if change.Verb == Delete || change.Verb == Keep {
		return live.GetLabels()[v1alpha1.VersionLabel] != ""
	}
	if live.GetLabels()[v1alpha1.VersionLabel] != "" && workload.LongRunning(live) {
		return equality.Semantic.DeepEqual(withoutBookkeeping(change.Before), withoutBookkeeping(change.After))
	}
	return slices.Contains([]string{bundle.Service.Kind, "PodDisruptionBudget", "DestinationRule"}, change.Kind) ||
		len(workload.RouteBackends(live)) > 0
}

// withLiveReplicas leaves the replica count out of the update of a versioned workload, which may share its replicas with a pin.
func withLiveReplicas(change Change) Change {
	replicas, scalable, _ := unstructured.NestedInt64(change.Before.Object, "spec", "replicas")
	if scalable && change.Before.GetLabels()[v1alpha1.VersionLabel] != "" {
		change.After = change.After.DeepCopy()
		_ = unstructured.SetNestedField(change.After.Object, replicas, "spec", "replicas") // A workload's spec is a map.
	}
	return change
}

// hashDependsOnHiddenSecret reports whether a workload reads a Secret that could not be compared, and no ConfigMap that changes.
func hashDependsOnHiddenSecret(change Change, all []Change) bool {
	readsHiddenSecret := false
	for _, ref := range workload.ConfigReferences(bundle.Object{Unstructured: change.After}) {
		for _, config := range all {
			if config.Ref == ref && !config.Unreadable && config.Verb != Unchanged {
				return false
			}
			readsHiddenSecret = readsHiddenSecret || (config.Ref == ref && config.Unreadable)
		}
	}
	return readsHiddenSecret
}

var configurationHashPath = []string{"spec", "template", "metadata", "annotations", v1alpha1.ConfigurationAnnotation}

// withUncertainHash corrects the update of a workload for which Sluice's hash of its configuration may be wrong.
func (l ReadOnlyLimits) withUncertainHash(change Change) Change {
	onlyHashesDiffer := equality.Semantic.DeepEqual(withoutHashes(change.Before), withoutHashes(change.After))
	// With invented passwords, the Secrets are not those that a deploy would render.
	invented := len(l.DeniedLookups) > 0 || l.Generated
	switch hash, hasHash, _ := unstructured.NestedString(change.Before.Object, configurationHashPath...); {
	case invented && onlyHashesDiffer:
		change.Verb = Unchanged
	case invented && hasHash:
		change.After = change.After.DeepCopy()
		_ = unstructured.SetNestedField(change.After.Object, hash, configurationHashPath...) // A workload's fields are maps.
	case onlyHashesDiffer:
		change.Note = "only if a key that its pods read has changed in a Secret"
	}
	return change
}

func withoutHashes(object *unstructured.Unstructured) map[string]any {
	content := withoutBookkeeping(object).Object
	unstructured.RemoveNestedField(content, configurationHashPath...)
	unstructured.RemoveNestedField(content, "metadata", "labels", v1alpha1.VersionLabel)
	unstructured.RemoveNestedField(content, "spec", "template", "metadata", "labels", v1alpha1.VersionLabel)
	return content
}

const hiddenOldValue = bundle.Masked + " (old value)"

// hideReplacedNumbers masks each number of a live object that changes, if it has enough digits to be masked as a secret.
func hideReplacedNumbers(before, after any) any {
	const smallestSecret = 1000
	switch typed := before.(type) {
	case int64:
		if typed >= smallestSecret && after != before {
			return hiddenOldValue
		}
	case []any:
		items, _ := after.([]any)
		items = slices.Concat(items, make([]any, len(typed)))
		for i, item := range typed {
			typed[i] = hideReplacedNumbers(item, items[i])
		}
	case map[string]any:
		fields, _ := after.(map[string]any)
		for key, item := range typed {
			typed[key] = hideReplacedNumbers(item, fields[key])
		}
	}
	return before
}

// hideReplacedStrings masks each string of a live object that the new version no longer has, except for names and images.
func hideReplacedStrings(parent string, content any, kept sets.Set[string]) any {
	switch typed := content.(type) {
	case string:
		if !kept.Has(typed) {
			return hiddenOldValue
		}
	case []any:
		for i, item := range typed {
			typed[i] = hideReplacedStrings(parent, item, kept)
		}
	case map[string]any:
		for key, item := range typed {
			_, isText := item.(string)
			// In a ConfigMap's data, name and image are keys like any other.
			isPublic := strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") || (parent != "data" && (key == "name" || key == "image"))
			if !isText || !isPublic {
				typed[key] = hideReplacedStrings(key, item, kept)
			}
		}
	}
	return content
}
