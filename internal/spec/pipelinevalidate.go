package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// Validate checks the targets, the release steps and the settings. The compiler checks the other steps.
func (p Pipeline) Validate() problem.List {
	v := NewValidator(p.Settings())
	if i := slices.IndexFunc(p.Notify, ListsHealthEvent); i >= 0 {
		v.Reject(fmt.Sprintf("spec.notify[%d].events", i), "Degraded, Recovered and Drifted are events of an application, not of a pipeline",
			"List them in spec.application.notify.")
		return v.Problems
	}
	v.Add(p.Settings().Validate(bundle.Bundle{})...)
	if len(p.Targets) == 0 || len(p.Targets) > MaxTargets {
		v.Reject("spec.targets", fmt.Sprintf("there must be from 1 to %d", MaxTargets), "List the clusters and namespaces to release to.")
		return v.Problems
	}
	if !unsetOrOneOf(p.OnFailure, v1alpha1.PipelineRollbackStep, v1alpha1.PipelineRollbackAll, v1alpha1.PipelineHold) {
		v.Reject("spec.onFailure", fmt.Sprintf("%q is not a policy", p.OnFailure), "Use RollbackStep, RollbackAll or Hold.")
	}
	if p.Home == "" {
		v.Reject("spec.home", "is required", "Name the target that holds the pipeline's history and input. Choose the most trusted one.")
	} else {
		p.checkTargetName(v, "spec.home", p.Home)
	}
	for i := range p.Targets {
		p.checkTarget(v, i)
	}
	stepOf := map[string]string{}
	for i, step := range p.StepsOrDefault() {
		if step.Release != nil {
			p.checkReleaseStep(v, fmt.Sprintf("spec.steps[%d]", i), step, stepOf)
		}
	}
	for i, target := range p.Targets {
		if stepOf[target.Name] == "" {
			v.Reject(fmt.Sprintf("spec.targets[%d]", i), "no step releases to the target "+target.Name, "Add it to a release step, or remove it.")
		}
	}
	return v.Problems
}

func (p Pipeline) checkTarget(v *Validator, i int) {
	target, field := p.Targets[i], fmt.Sprintf("spec.targets[%d]", i)
	v.CheckName(field+".name", "target", target.Name)
	if slices.Contains(p.TargetNames()[:i], target.Name) {
		v.Reject(field+".name", "a second target is called "+target.Name, "Give each target its own name.")
	}
	if target.Namespace != "" && len(validation.IsDNS1123Label(target.Namespace)) > 0 {
		v.Reject(field+".namespace", fmt.Sprintf("%q is not a valid namespace name", target.Namespace),
			"Use lower-case letters, digits and dashes.")
	}
	if ref := target.KubeconfigSecretRef; ref != nil && (ref.Name == "" || p.ServiceAccountName == "") {
		v.Reject(field+".kubeconfigSecretRef", "needs a name, and is used only by the controller",
			"Write kubeconfigSecretRef: {name: NAME} and set spec.serviceAccountName, or remove it.")
	}
	_, hasHome := p.Target(p.Home)
	if hasHome && p.ServiceAccountName != "" && target.KubeconfigSecretRef == nil && !p.IsHomeContext(target.Context) {
		missing := NeedsKubeconfigSecret(target.Name, target.Context)
		v.Reject(field+".context", missing.Cause, missing.Fix)
	}
}

// NeedsKubeconfigSecret returns the problem with a target that the controller has no way to reach.
func NeedsKubeconfigSecret(target, context string) problem.Problem {
	return problem.Problem{
		Cause: fmt.Sprintf("the controller needs a kubeconfigSecretRef for the target %s, whose context %.100q is not the home's",
			target, context),
		Fix: "Add kubeconfigSecretRef: {name: NAME}. If the target is in the home's cluster, give it the home's context.",
	}
}

func (p Pipeline) checkTargetName(v *Validator, field, name string) {
	if names := p.TargetNames(); !slices.Contains(names, name) {
		v.Reject(field, UnknownTarget(name, names), "Name one of spec.targets.")
	}
}

// UnknownTarget returns the cause of the problem with a name that is not among the given names of targets.
func UnknownTarget(name string, names []string) string {
	cause := fmt.Sprintf("there is no target %.100q", name)
	if nearest := problem.Nearest(name, names); nearest != "" {
		cause += "; did you mean " + nearest + "?"
	}
	return cause
}

// checkReleaseStep checks one release step. stepOf records which step has released to each target so far.
func (p Pipeline) checkReleaseStep(v *Validator, field string, step v1alpha1.PipelineStep, stepOf map[string]string) {
	action := step.Release
	if step.Gate != nil || step.Wait != nil || step.HTTP != nil || step.Check != nil {
		v.Reject(field, "step "+step.Name+" has several actions", "Put each action in its own step.")
	}
	if step.When != "" || step.FailurePolicy != "" || step.Retries != nil || step.Background {
		v.Reject(field, "a release step cannot have when, failurePolicy, retries or background",
			"Remove them. To let some targets fail, set maxFailures.")
	}
	if UnreachableTimeout(step) <= 0 {
		v.Reject(field+".timeout", "must be greater than zero", "Use a duration such as 10m.")
	}
	field += ".release"
	switch {
	case action.Lockstep && (action.MaxParallel != nil || action.MaxFailures != 0):
		v.Reject(field, "lockstep releases to all targets at once, and tolerates no failure", "Remove maxParallel and maxFailures.")
	case action.MaxFailures < 0 || (action.MaxParallel != nil && *action.MaxParallel < 1):
		v.Reject(field, "maxParallel must be 1 or more, and maxFailures 0 or more", "Correct the number.")
	}
	for i, name := range action.Targets {
		p.checkTargetName(v, fmt.Sprintf("%s.targets[%d]", field, i), name)
	}
	_, err := labels.Parse(action.Selector)
	switch {
	case err != nil:
		v.RejectError(field+".selector", err, "Write a label selector, such as env=prod.")
	case action.Selector != "" && len(p.TargetsOf(&v1alpha1.ReleaseAction{Selector: action.Selector})) == 0:
		v.Reject(field+".selector", action.Selector+" matches no target", "Correct the selector, or the labels of the targets.")
	case action.Selector == "" && len(action.Targets) == 0:
		v.Reject(field, "names no target", "Set targets or selector.")
	}
	for _, name := range p.TargetsOf(action) {
		if first := stepOf[name]; first != "" && len(p.Steps) > 0 {
			v.Reject(field, fmt.Sprintf("the target %s is also in the step %s", name, first), "Release to each target in exactly one step.")
		}
		stepOf[name] = cmp.Or(stepOf[name], step.Name, field)
	}
}

// ValidateLockstep checks that the targets of each lockstep step can advance together. specs holds the spec of each target, by name.
func (p Pipeline) ValidateLockstep(specs map[string]v1alpha1.ApplicationSpec) problem.List {
	v := NewValidator(p.Settings())
	for i, step := range p.Steps {
		if step.Release == nil || !step.Release.Lockstep {
			continue
		}
		field, names := fmt.Sprintf("spec.steps[%d].release.lockstep", i), p.TargetsOf(step.Release)
		for _, name := range names {
			first, own := specs[names[0]], specs[name]
			isLockstepHook := func(step v1alpha1.Step) bool { return step.Name == LockstepHook }
			firstSteps, ownSteps := describeSteps(first), describeSteps(own)
			if firstSteps != ownSteps {
				v.Reject(field, fmt.Sprintf("%s has the steps [%s], and %s has [%s]", names[0], firstSteps, name, ownSteps),
					"Give the targets the same steps, or release to them in separate steps. Their hooks may differ.")
			}
			if own.Promotion == v1alpha1.PromotionManual {
				v.Reject(field, name+" has promotion: Manual, but in lockstep the pipeline promotes", "Use gates among the steps instead.")
			}
			if len(slicesx.Filter(Spec{ApplicationSpec: own}.StepsAndHooks(), isLockstepHook)) > 1 {
				v.Reject(field, name+" has a step or hook called "+LockstepHook+", and the pipeline needs that name", "Rename it.")
			}
		}
	}
	return v.Problems
}

// describeSteps lists the steps by what lockstep needs to be equal: their names, their actions, their weights and their stages.
func describeSteps(s v1alpha1.ApplicationSpec) string {
	return strings.Join(slicesx.Map(s.Steps, func(step v1alpha1.Step) string {
		action := strings.Join(actionsOf(step), ", ")
		if step.Traffic != nil && step.Traffic.Weight != nil {
			action += fmt.Sprintf(" %d%%", *step.Traffic.Weight)
		}
		if IsStage(step) {
			action += " " + step.Apply.Updated.String()
		}
		return step.Name + " (" + action + ")"
	}), ", ")
}
