package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// IgnoresDriftOf returns a function that reports whether spec.drift.ignore covers a field of an object, such as .spec.replicas.
// A rule that is not valid covers nothing.
func (s Spec) IgnoresDriftOf(object bundle.Object) func(path string) bool {
	var ignored []*regexp.Regexp
	for _, rule := range s.Drift.Ignore {
		if selected, err := selects(rule.Target, object); selected && err == nil {
			for _, path := range rule.Paths {
				ignored = append(ignored, pathPattern(path, object.Ref().GroupKind()))
			}
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(ignored, func(pattern *regexp.Regexp) bool { return pattern.MatchString(path) })
	}
}

// These match a path that ends in a key which users choose. Such a key can contain dots, and has no fields below it.
var (
	metadataKeyPath = regexp.MustCompile(`\.(labels|annotations|matchLabels|nodeSelector)\..`)
	dataKeyPath     = regexp.MustCompile(`^\.(data|binaryData)\..`)
)

// pathPattern matches a field and all fields below it. So .spec matches .spec.replicas, but .data.app does not match .data.app.conf.
func pathPattern(path string, kind schema.GroupKind) *regexp.Regexp {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(path, "")), `\[\*\]`, `\[[^\]]*\]`)
	if metadataKeyPath.MatchString(path) || ((kind == bundle.ConfigMap || kind == bundle.Secret) && dataKeyPath.MatchString(path)) {
		return regexp.MustCompile(pattern + "$")
	}
	return regexp.MustCompile(pattern + `($|[.\[])`)
}

// selects reports whether a target matches an object. It returns an error for any field that is not valid, whatever the object.
func selects(target v1alpha1.PatchTarget, object bundle.Object) (bool, error) {
	gvk := object.GroupVersionKind()
	selected := true
	for _, field := range []struct{ pattern, value string }{
		{target.Group, gvk.Group},
		{target.Version, gvk.Version},
		{target.Kind, gvk.Kind},
		{target.Name, object.GetName()},
		{target.Namespace, object.GetNamespace()},
	} {
		matches, err := regexp.MatchString("^(?:"+cmp.Or(field.pattern, ".*")+")$", field.value)
		if err != nil {
			return false, fmt.Errorf("%q is not a regular expression", field.pattern)
		}
		selected = selected && matches
	}
	byLabel, labelErr := labels.Parse(target.LabelSelector)
	byAnnotation, annotationErr := labels.Parse(target.AnnotationSelector)
	if err := cmp.Or(labelErr, annotationErr); err != nil {
		return false, err
	}
	return selected && byLabel.Matches(labels.Set(object.GetLabels())) && byAnnotation.Matches(labels.Set(object.GetAnnotations())), nil
}

const needsControllerFix = "Set spec.serviceAccountName to hand the application to the controller, or remove this setting."

// ValidateDrift checks spec.drift alone. Changing it starts no release, so nothing else would check it.
func (s Spec) ValidateDrift() problem.List {
	v := NewValidator(s)
	v.checkDrift()
	return v.Problems
}

func (v *Validator) checkDrift() {
	policy := v.spec.Drift
	switch {
	case !unsetOrOneOf(policy.Mode, v1alpha1.DriftWarn, v1alpha1.DriftRepair, v1alpha1.DriftIgnore):
		v.Reject("spec.drift.mode", fmt.Sprintf("%q is not a mode", policy.Mode), "Use Warn, Repair or Ignore.")
	case policy.Mode == v1alpha1.DriftRepair && v.spec.ServiceAccountName == "":
		v.Reject("spec.drift.mode", "Repair needs the controller, because nothing else runs between releases", needsControllerFix)
	}
	if len(policy.Ignore) > MaxDriftRules {
		v.Reject("spec.drift.ignore", fmt.Sprintf("may have at most %d rules", MaxDriftRules), "Give one rule several paths.")
		return
	}
	for i, rule := range policy.Ignore {
		field := fmt.Sprintf("spec.drift.ignore[%d]", i)
		if _, err := selects(rule.Target, bundle.Stub(bundle.Ref{}, "")); err != nil {
			v.RejectError(field+".target", err, "Write it as in {kind: Deployment, name: web}.")
		}
		if len(rule.Paths) == 0 || len(rule.Paths) > MaxDriftPaths {
			v.Reject(field+".paths", fmt.Sprintf("there must be from 1 to %d", MaxDriftPaths), pathFix)
		}
		for j, path := range rule.Paths {
			v.checkDriftPath(fmt.Sprintf("%s.paths[%d]", field, j), path)
		}
	}
}

const pathFix = "Write fields as `sluice status` prints them, such as .spec.replicas or .spec.template.spec.containers[app].image."

var (
	// A key can start with a dot, as in .data..dockerconfigjson.
	fieldPath = regexp.MustCompile(`^(\.\.?[^.\[\]*]+(\[([^\[\]*]+|\*)\])*)+$`)
	// Kubernetes identifies the items of these lists by name.
	itemByPosition = regexp.MustCompile(`\.(containers|initContainers|env|volumes)\[\d+\]`)
)

// checkDriftPath rejects the paths that could never match a field.
func (v *Validator) checkDriftPath(field, path string) {
	switch {
	case !fieldPath.MatchString(path):
		v.Reject(field, fmt.Sprintf("%q is not the path of a field", path), pathFix+" A path includes all fields below it.")
	case itemByPosition.MatchString(path):
		v.Reject(field, fmt.Sprintf("%q names a list item by its position", path), "Use the item's name, as in containers[app], or [*].")
	case path == ".stringData" || strings.HasPrefix(path, ".stringData."):
		v.Reject(field, "a Secret in the cluster has no stringData", "Write .data instead.")
	}
}
