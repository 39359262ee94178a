package spec

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/pkg/readiness"
)

// Validator checks the parts of a spec, and collects the problems and warnings. Each problem names its field, as in
// "sluice.yaml:4: spec.timeout: must be greater than zero". The compiler adds the problems that only it can find.
type Validator struct {
	Problems problem.List
	Warnings []string

	spec Spec
}

// NewValidator returns a Validator that has checked nothing yet.
func NewValidator(s Spec) *Validator { return &Validator{spec: s} }

// Add records problems, except for duplicates: a flow is checked once for each step that calls it.
func (v *Validator) Add(problems ...problem.Problem) {
	for _, p := range problems {
		if !slices.Contains(v.Problems, p) {
			v.Problems = append(v.Problems, p)
		}
	}
}

// Reject records a problem with a field.
func (v *Validator) Reject(field, cause, fix string) {
	v.Add(problem.Problem{Origin: v.spec.Origin(field), Cause: field + ": " + cause, Fix: fix})
}

// RejectError records an error as a problem with a field, and keeps the error's problem.Code.
func (v *Validator) RejectError(field string, err error, fix string) {
	v.Add(problem.Problem{Origin: v.spec.Origin(field), Cause: field + ": " + err.Error(), Fix: fix, Code: problem.CodeOf(err)})
}

// Validate checks the spec's settings, other than steps and traffic, and the annotations on the application's objects.
func (s Spec) Validate(b bundle.Bundle) problem.List {
	v := NewValidator(s)
	v.checkPolicies()
	for i, name := range s.SkipWait {
		if _, err := b.Find(name); err != nil {
			const fix = "Name one of the application's objects, in skipWait or --skip-wait, as kind/name."
			v.RejectError(fmt.Sprintf("spec.skipWait[%d]", i), err, fix)
		}
	}
	if name := s.ServiceAccountName; name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		v.Reject("spec.serviceAccountName", fmt.Sprintf("%q is not a valid ServiceAccount name", name),
			"Name a ServiceAccount in the application's namespace.")
	}
	v.checkReadinessRules()
	v.checkDrift()
	if len(s.Windows) > MaxWindows || len(s.Notify) > MaxNotifications {
		v.Reject("spec", fmt.Sprintf("may have at most %d windows and %d notify entries", MaxWindows, MaxNotifications), "Remove some.")
	}
	for i, window := range s.Windows {
		if _, _, err := parseWindow(window); err != nil {
			const fix = `Write it as in {cron: "0 16 * * FRI", duration: 64h, timeZone: Europe/Berlin}.`
			v.RejectError(fmt.Sprintf("spec.windows[%d]", i), err, fix)
		}
	}
	for i, notification := range s.Notify {
		v.checkNotification(fmt.Sprintf("spec.notify[%d]", i), notification)
	}
	for _, object := range b.Objects {
		v.Problems = append(v.Problems, checkAnnotations(object)...)
		v.Problems = append(v.Problems, checkReplicas(object)...)
	}
	return v.Problems
}

// checkReplicas reports a workload's replica count that is not an integer. A dry run would not always find it,
// because Sluice leaves the count out of a request when the manifest has none, or an HPA or a canary controls it.
func checkReplicas(object bundle.Object) problem.List {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "replicas")
	_, isInteger := value.(int64)
	if number, isFloat := value.(float64); isFloat {
		isInteger = number == math.Trunc(number)
	}
	if value == nil || isInteger || !workload.RunsPods(object.Ref().GroupKind()) {
		return nil
	}
	p := object.Problem("spec.replicas", "spec.replicas is not an integer", "Write a whole number without quotes, such as 3.")
	p.Code = problem.WrongType
	return problem.List{p}
}

// unsetOrOneOf reports whether an optional enum field has a valid value.
func unsetOrOneOf[T ~string](value T, valid ...T) bool {
	return value == "" || slices.Contains(valid, value)
}

func (v *Validator) checkPolicies() {
	s := v.spec
	if !unsetOrOneOf(s.OnFailure, v1alpha1.OnFailureRollback, v1alpha1.OnFailureHold) {
		v.Reject("spec.onFailure", fmt.Sprintf("%q is not a policy", s.OnFailure), "Use Rollback or Hold.")
	}
	if !unsetOrOneOf(s.Promotion, v1alpha1.PromotionAutomatic, v1alpha1.PromotionManual) {
		v.Reject("spec.promotion", fmt.Sprintf("%q is not a promotion mode", s.Promotion), "Use Automatic or Manual.")
	}
	if s.Promotion == v1alpha1.PromotionManual && len(s.Steps) == 0 {
		v.Reject("spec.promotion", "there are no steps to promote through", "Add spec.steps, or remove promotion.")
	}
	if s.TimeoutOrDefault() <= 0 {
		v.Reject("spec.timeout", "must be greater than zero", "Use a duration such as 10m.")
	}
	if s.PatienceOrDefault() < 0 {
		v.Reject("spec.patience", "must not be negative", "Use a duration such as 30s.")
	}
	if s.HistoryLimit() < 0 {
		v.Reject("spec.revisionHistoryLimit", "must not be negative", "Use 0 or more.")
	}
}

func checkRuleCost(rule v1alpha1.ReadinessRule) error {
	return cmp.Or(readiness.CheckExpression(cmp.Or(rule.Ready, "true")), readiness.CheckExpression(cmp.Or(rule.Failed, "false")))
}

func (v *Validator) checkReadinessRules() {
	if len(v.spec.Readiness) > MaxReadinessRules {
		v.Reject("spec.readiness", fmt.Sprintf("has more than %d rules", MaxReadinessRules),
			"Annotate single objects with "+readiness.ReadyWhenAnnotation+" instead.")
	}
	seen := map[string]bool{}
	for i, rule := range v.spec.Readiness {
		field := fmt.Sprintf("spec.readiness[%d]", i)
		kind := strings.ToLower(rule.Kind + "." + rule.Group)
		if _, err := readiness.New(readiness.Rule(rule)); err != nil {
			v.RejectError(field, err, "A rule needs a kind, and a boolean CEL expression over `self` in ready or failed.")
		} else if err := checkRuleCost(rule); err != nil {
			v.RejectError(field, err, expr.CostFix)
		} else if seen[kind] {
			v.Reject(field, "a second rule for "+rule.Kind, "Merge the two rules.")
		}
		seen[kind] = true
	}
}
