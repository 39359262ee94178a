package program

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/pkg/readiness"
)

const (
	openShiftWaitAnnotation = "template.alpha.openshift.io/wait-for-ready"
	helmPolicyAnnotation    = "helm.sh/resource-policy"
)

// SkipsWait reports whether a release goes on without the object being ready.
func (s Spec) SkipsWait(object bundle.Object) bool {
	if object.Annotation(v1alpha1.WaitAnnotation) == "false" || object.Annotation(openShiftWaitAnnotation) == "false" {
		return true
	}
	return slices.ContainsFunc(s.SkipWait, func(text string) bool {
		ref := object.Ref()
		ref.Name = cmp.Or(object.GetLabels()[v1alpha1.WorkloadLabel], ref.Name)
		name, err := bundle.ParseName(text)
		return err == nil && name.Matches(ref)
	})
}

// TimeoutOf returns how long the object may take to become ready, or to go.
func (s Spec) TimeoutOf(object bundle.Object) time.Duration {
	if own, err := time.ParseDuration(object.Annotation(v1alpha1.TimeoutAnnotation)); err == nil && own > 0 {
		return own
	}
	return s.timeout()
}

func (s Spec) timeout() time.Duration {
	if s.Timeout != nil {
		return s.Timeout.Duration
	}
	return DefaultTimeout
}

// KeepReason says why an object that has left the application must stay in the
// cluster, or returns "" if it may be deleted.
func KeepReason(live bundle.Object) string {
	prune := live.Annotation(v1alpha1.PruneAnnotation)
	switch {
	case prune == "false":
		return "it is marked " + v1alpha1.PruneAnnotation + `: "false"`
	case live.Annotation(helmPolicyAnnotation) == "keep":
		return "it is marked " + helmPolicyAnnotation + ": keep"
	case prune == "true":
		return ""
	}
	switch live.Ref().GroupKind() {
	case bundle.Claim, bundle.Namespace, bundle.CRD:
		return "it may hold data, and is not marked " + v1alpha1.PruneAnnotation + `: "true"`
	}
	return ""
}

// checkObjects finds annotations that would otherwise be silently without effect.
func checkObjects(b bundle.Bundle) problem.List {
	var problems problem.List
	for _, object := range b.Objects {
		add := func(key, cause, fix string) {
			problems = append(problems, object.Problem("metadata.annotations."+key, key+": "+cause, fix))
		}
		for _, key := range []string{v1alpha1.WaitAnnotation, v1alpha1.PruneAnnotation, v1alpha1.SharedAnnotation, v1alpha1.VersionedKey} {
			if value := object.Annotation(key); value != "" && value != "true" && value != "false" {
				add(key, fmt.Sprintf("%q is neither true nor false", value), `Use "true" or "false".`)
			}
		}
		if value := object.Annotation(v1alpha1.TimeoutAnnotation); value != "" {
			if timeout, err := time.ParseDuration(value); err != nil || timeout <= 0 {
				add(v1alpha1.TimeoutAnnotation, fmt.Sprintf("%q is not a positive duration", value), "Use a duration such as 90s or 10m.")
			}
		}
		for _, key := range []string{readiness.ReadyWhenAnnotation, readiness.FailedWhenAnnotation} {
			if source := object.Annotation(key); source != "" {
				if err := readiness.CheckExpression(source); err != nil {
					add(key, err.Error(), "Write CEL that is true or false of `self`, such as self.status.phase == 'Running'.")
				}
			}
		}
	}
	return problems
}
