package program

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/pkg/readiness"
)

// The defaults of an Application.
const (
	DefaultTimeout      = 10 * time.Minute
	DefaultPatience     = 30 * time.Second
	DefaultHistoryLimit = 10
)

const maxReadinessRules = 100 // as in the CRD

// Spec is an Application's spec, and where it was written.
type Spec struct {
	v1alpha1.ApplicationSpec
	// Locate returns the place of a field such as spec.timeout. It may be nil.
	Locate func(field string) problem.Origin
}

func (s Spec) origin(field string) problem.Origin {
	if s.Locate == nil {
		return problem.Origin{}
	}
	return s.Locate(field)
}

// InputDigest returns the digest of all that makes a new Release when it changes.
// How a release is ordered, waited for and remembered is no part of it.
func InputDigest(source v1alpha1.Digest, spec v1alpha1.ApplicationSpec) v1alpha1.Digest {
	s := Spec{ApplicationSpec: spec}
	return bundle.Sum(struct {
		Source  v1alpha1.Digest           `json:"source"`
		Hooks   v1alpha1.Hooks            `json:"hooks,omitzero"`
		Steps   v1alpha1.Steps            `json:"steps,omitempty"`
		Flows   map[string]v1alpha1.Steps `json:"flows,omitempty"`
		Traffic traffic.Options           `json:"traffic,omitzero"`
	}{source, withoutEmptyLists(s.Hooks), s.Steps, s.reach(s.lists()...), s.options()})
}

// withoutEmptyLists makes `pre: []` the same as no hooks, as a trip through the API server does.
func withoutEmptyLists(hooks v1alpha1.Hooks) v1alpha1.Hooks {
	if len(slices.Concat(hooks.Pre, hooks.Mid, hooks.Post, hooks.Failure, hooks.Delete)) == 0 {
		return v1alpha1.Hooks{}
	}
	return hooks
}

// PatienceOrDefault returns how long a failure that may heal is given.
func (s Spec) PatienceOrDefault() time.Duration {
	if s.Patience == nil {
		return DefaultPatience
	}
	return s.Patience.Duration
}

// HistoryLimit returns how many Releases are kept.
func (s Spec) HistoryLimit() int {
	if s.RevisionHistoryLimit == nil {
		return DefaultHistoryLimit
	}
	return int(*s.RevisionHistoryLimit)
}

// Evaluator returns the judge of readiness, with the spec's own rules. It leaves
// out those that do not compile: they keep a new release from being made, and
// must not keep the one under way from ending.
func (s Spec) Evaluator() (*readiness.Evaluator, error) {
	var rules []readiness.Rule
	for _, rule := range s.Readiness {
		if _, err := readiness.New(readiness.Rule(rule)); err == nil {
			rules = append(rules, readiness.Rule(rule))
		}
	}
	return readiness.New(rules...)
}

func (s Spec) problem(field, cause, fix string) problem.Problem {
	return problem.Problem{Origin: s.origin(field), Cause: field + ": " + cause, Fix: fix}
}

func (s Spec) check(b bundle.Bundle) problem.List {
	var problems problem.List
	add := func(field, cause, fix string) { problems = append(problems, s.problem(field, cause, fix)) }
	if !slices.Contains([]v1alpha1.OnFailure{"", v1alpha1.OnFailureRollback, v1alpha1.OnFailureHold}, s.OnFailure) {
		add("spec.onFailure", fmt.Sprintf("%q is not a policy", s.OnFailure), "Use Rollback or Hold.")
	}
	if !slices.Contains([]v1alpha1.Promotion{"", v1alpha1.PromotionAutomatic, v1alpha1.PromotionManual}, s.Promotion) {
		add("spec.promotion", fmt.Sprintf("%q is not a way to promote", s.Promotion), "Use Automatic or Manual.")
	}
	if s.Promotion == v1alpha1.PromotionManual && len(s.Steps) == 0 {
		add("spec.promotion", "there are no steps to promote through", "Add spec.steps, or remove it.")
	}
	if s.Timeout != nil && s.Timeout.Duration <= 0 {
		add("spec.timeout", "it must be more than zero", "Use a duration such as 10m.")
	}
	if s.PatienceOrDefault() < 0 {
		add("spec.patience", "it is negative", "Use a duration such as 30s.")
	}
	if s.HistoryLimit() < 0 {
		add("spec.revisionHistoryLimit", "it is negative", "Use 0 or more.")
	}
	for i, name := range s.SkipWait {
		if _, err := b.Find(name); err != nil {
			add(fmt.Sprintf("spec.skipWait[%d]", i), err.Error(), "Name one of the application's objects, in skipWait or --skip-wait, as kind/name.")
		}
	}
	if len(s.Readiness) > maxReadinessRules {
		add("spec.readiness", fmt.Sprintf("it has more than %d rules", maxReadinessRules), "Annotate single objects with "+readiness.ReadyWhenAnnotation+" instead.")
	}
	if s.ServiceAccountName != "" && len(validation.IsDNS1123Subdomain(s.ServiceAccountName)) > 0 {
		add("spec.serviceAccountName", fmt.Sprintf("%q is not the name of an account", s.ServiceAccountName), "Name a ServiceAccount of the application's namespace.")
	}
	seen := map[string]bool{}
	for i, rule := range s.Readiness {
		field, kind := fmt.Sprintf("spec.readiness[%d]", i), strings.ToLower(rule.Kind+"."+rule.Group)
		if _, err := readiness.New(readiness.Rule(rule)); err != nil {
			add(field, err.Error(), "A rule has a kind, and ready or failed: CEL that is true or false of `self`.")
		} else if seen[kind] {
			add(field, "a second rule for "+rule.Kind, "Join the two.")
		}
		seen[kind] = true
	}
	return append(problems, s.checkOperations()...)
}
