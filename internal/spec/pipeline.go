package spec

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

const (
	// DefaultReleaseStep is the name of the one step of a pipeline that has no spec.steps.
	DefaultReleaseStep = "release"
	// LockstepHook is the name of a hook that does nothing. It ends the pre hooks of each target of a lockstep step, so that
	// a target without hooks of its own also has a point at which to wait for the others.
	LockstepHook = "lockstep"
)

// Pipeline is a Pipeline's spec, with methods that apply its defaults.
type Pipeline struct {
	v1alpha1.PipelineSpec
	// Locate returns the file and line of a field such as spec.targets[1]. It is nil for a spec that was read from the cluster.
	Locate func(field string) problem.Origin
}

// Settings returns what a pipeline has in common with an application, as an Application's spec. Its source is a digest of
// all that the pipeline releases, and changes whenever the input, the targets or the steps do.
func (p Pipeline) Settings() Spec {
	input := v1alpha1.PipelineSpec{Application: p.Application, Targets: p.Targets, Steps: p.Steps, OnFailure: p.OnFailure}
	if p.Application == nil {
		input.Upload = p.Upload
	}
	return Spec{Locate: p.Locate, ApplicationSpec: v1alpha1.ApplicationSpec{
		Source:             v1alpha1.Source{Upload: bundle.Sum(input)},
		ServiceAccountName: p.ServiceAccountName, Windows: p.Windows, Notify: p.Notify, RevisionHistoryLimit: p.RevisionHistoryLimit,
	}}
}

// TargetNames returns the names of the targets, in order.
func (p Pipeline) TargetNames() []string {
	return slicesx.Map(p.Targets, func(target v1alpha1.Target) string { return target.Name })
}

// Target returns the target of the given name.
func (p Pipeline) Target(name string) (v1alpha1.Target, bool) {
	return slicesx.Find(p.Targets, func(target v1alpha1.Target) bool { return target.Name == name })
}

// StepsOrDefault returns the steps. The default is one that releases to each target in turn.
func (p Pipeline) StepsOrDefault() []v1alpha1.PipelineStep {
	if len(p.Steps) > 0 {
		return p.Steps
	}
	return []v1alpha1.PipelineStep{{Name: DefaultReleaseStep, Release: &v1alpha1.ReleaseAction{Targets: p.TargetNames()}}}
}

// TargetsOf returns the names of the targets of a release step, in the order in which they start.
func (p Pipeline) TargetsOf(action *v1alpha1.ReleaseAction) []string {
	names := slices.Clone(action.Targets)
	if selector, err := labels.Parse(action.Selector); err == nil && action.Selector != "" {
		for _, target := range p.Targets {
			if selector.Matches(labels.Set(target.Labels)) && !slices.Contains(names, target.Name) {
				names = append(names, target.Name)
			}
		}
	}
	return names
}

// ForTarget returns a target's merged spec as its Application gets it. It adds the LockstepHook where that is needed.
func (p Pipeline) ForTarget(name string, merged v1alpha1.ApplicationSpec) v1alpha1.ApplicationSpec {
	hook := v1alpha1.Step{Name: LockstepHook, Wait: &v1alpha1.WaitAction{For: &metav1.Duration{}}}
	// A spec that was read from another target may have the hook already.
	merged.Hooks.Pre = slices.DeleteFunc(slices.Clone(merged.Hooks.Pre), func(step v1alpha1.Step) bool {
		return equality.Semantic.DeepEqual(step, hook)
	})
	for _, step := range p.Steps {
		if step.Release != nil && step.Release.Lockstep && slices.Contains(p.TargetsOf(step.Release), name) {
			merged.Hooks.Pre = append(merged.Hooks.Pre, hook)
		}
	}
	return merged
}

// UnreachableTimeout returns how long a target of a release step may be unreachable.
func UnreachableTimeout(step v1alpha1.PipelineStep) time.Duration {
	return durationOr(step.Timeout, DefaultTimeout)
}

// IsHomeContext reports whether a context means the controller's own cluster: it is empty, or the home target's.
func (p Pipeline) IsHomeContext(context string) bool {
	home, _ := p.Target(p.Home)
	return context == "" || context == home.Context
}
