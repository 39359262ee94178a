package report

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// Comparison is what differs between two releases, as `sluice diff --from --to` shows it.
type Comparison struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	From        int32  `json:"from,omitempty"`
	To          int32  `json:"to,omitempty"`
	// Changes has the objects, then the Helm hooks, and then the hooks and steps of the spec, which have the kind Step.
	Changes []PlannedChange `json:"changes"`
}

// The kinds of the changes that DiffSteps returns.
const (
	stepKind  = "Step"
	orderKind = "Order"
)

// DiffHelmHooks returns the changes to the Helm hooks of two bundles, with all Secret values masked in the diffs.
func DiffHelmHooks(before, after bundle.Bundle) []PlannedChange {
	mask := bundle.MaskOf(before, after)
	var changes []PlannedChange
	add := func(verb Verb, hook bundle.Object, before, after *unstructured.Unstructured) {
		change := Change{Ref: hook.Ref(), Verb: verb, Note: "Helm hook", Before: before, After: after}
		changes = append(changes, PlannedChange{Change: change, Diff: change.Diff(mask)})
	}
	unmatched := slices.Clone(before.Hooks)
	for _, hook := range after.Hooks {
		sameName := func(old bundle.Object) bool { return old.Ref() == hook.Ref() }
		// Hooks for different events may share a name.
		at := slices.IndexFunc(unmatched, func(old bundle.Object) bool {
			return sameName(old) && old.Annotation(bundle.HookAnnotation) == hook.Annotation(bundle.HookAnnotation)
		})
		if at < 0 && len(slicesx.Filter(after.Hooks, sameName)) == 1 {
			at = slices.IndexFunc(unmatched, sameName)
		}
		if at < 0 {
			add(Create, hook, nil, hook.Unstructured)
			continue
		}
		if old := unmatched[at]; bundle.Sum(old.Object) != bundle.Sum(hook.Object) {
			add(Update, hook, old.Unstructured, hook.Unstructured)
		}
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	for _, old := range unmatched {
		add(Delete, old, old.Unstructured, nil)
	}
	return changes
}

// stepSummary is what a step does, without anything that differs between releases of the same step.
type stepSummary struct {
	name string

	Action        string              `json:"action"`
	OnFailure     bool                `json:"failureHook,omitempty"`
	When          []string            `json:"when,omitempty"`
	Background    bool                `json:"background,omitempty"`
	Timeout       string              `json:"timeout,omitempty"`
	Retries       int32               `json:"retries,omitempty"`
	IgnoreFailure bool                `json:"ignoreFailure,omitempty"`
	For           string              `json:"for,omitempty"`
	Objects       []string            `json:"objects,omitempty"`
	Run           *v1alpha1.RunAction `json:"run,omitempty"`
	Gate          *gateSummary        `json:"gate,omitempty"`
	Request       *program.Call       `json:"request,omitempty"`
	Sampling      *samplingSummary    `json:"samples,omitempty"`
	Traffic       *trafficSummary     `json:"traffic,omitempty"`
}

type gateSummary struct {
	Count     int32    `json:"count"`
	Approvers []string `json:"approvers,omitempty"`
	Handle    bool     `json:"handle,omitempty"`
}

type samplingSummary struct {
	Every    string `json:"every"`
	Needed   int32  `json:"needed"`
	Failures int32  `json:"failures,omitempty"`
}

type trafficSummary struct {
	Weight  int32               `json:"weight"`
	Headers []map[string]string `json:"headers,omitempty"`
}

// DiffSteps returns the changes to the hooks and steps that two releases were compiled with, other than Helm hooks.
// inBoth reports whether both releases have an object: an object that is added or removed is no change to the step that applies it.
func DiffSteps(before, after program.Program, inBoth func(bundle.Ref) bool, mask bundle.Mask) []PlannedChange {
	olds, news := summarizeSteps(before, inBoth), summarizeSteps(after, inBoth)
	var changes []PlannedChange
	add := func(verb Verb, kind, name, diff string) {
		changes = append(changes, PlannedChange{Change: Change{Ref: bundle.Ref{Kind: kind, Name: name}, Verb: verb}, Diff: diff})
	}
	named := func(name string) func(stepSummary) bool { return func(s stepSummary) bool { return s.name == name } }
	var oldOrder, newOrder []string
	for _, step := range news {
		old, existed := slicesx.Find(olds, named(step.name))
		if !existed && isDefaultApply(step.name) {
			continue
		}
		if !existed {
			add(Create, stepKind, step.name, diffYAML(nil, asFields(step), mask))
			continue
		}
		newOrder = append(newOrder, step.name)
		// A release with no canary, such as the first, does not record the weight that was asked for.
		if old.Traffic == nil || step.Traffic == nil {
			old.Traffic, step.Traffic = nil, nil
		}
		if diff := diffYAML(asFields(old), asFields(step), mask); diff != "" {
			add(Update, stepKind, step.name, diff)
		}
	}
	for _, old := range olds {
		if slices.ContainsFunc(news, named(old.name)) {
			oldOrder = append(oldOrder, old.name)
		} else if !isDefaultApply(old.name) {
			add(Delete, stepKind, old.name, "")
		}
	}
	if !slices.Equal(oldOrder, newOrder) {
		order := func(names []string) map[string]any { return asFields(map[string][]string{"steps": names}) }
		add(Update, orderKind, "steps", diffYAML(order(oldOrder), order(newOrder), mask))
	}
	return changes
}

// asFields converts a value to JSON fields. It is only given types that always encode.
func asFields[T any](value T) (fields map[string]any) {
	text, _ := yaml.Marshal(value)
	_ = yaml.Unmarshal(text, &fields)
	return fields
}

func summarizeSteps(p program.Program, inBoth func(bundle.Ref) bool) []stepSummary {
	var steps []stepSummary
	for i, task := range slices.Concat(p.Forward, p.Undo) {
		onFailure := i >= len(p.Forward)
		isStep := isUserStep(p, task)
		if onFailure {
			isStep = !task.RestoresBaseline && task.Op != program.Converge && !task.Op.OnlyMonitors()
		}
		if isHelmHook := task.Op == program.Prepare || (task.Hook != nil && task.Hook.Named); isStep && !isHelmHook {
			step := summarizeStep(p, task, inBoth)
			step.OnFailure = onFailure
			steps = append(steps, step)
		}
	}
	return steps
}

func summarizeStep(p program.Program, task program.Task, inBoth func(bundle.Ref) bool) stepSummary {
	step := stepSummary{
		name: task.ID, Action: stepType(p, task), Background: task.Background, Retries: task.Retries, IgnoreFailure: task.Ignore,
		When: task.UserConditions(),
	}
	if task.Timeout > 0 {
		step.Timeout = task.Timeout.String()
	}
	if task.Op == program.Wait && task.For > 0 {
		step.For = task.For.String()
	}
	switch refs := task.Target.PresentRefs(); {
	case task.Op == program.Wait:
		step.Objects = slicesx.Map(refs, bundle.Ref.String)
	case step.Action == applyStep && !isDefaultApply(task.ID):
		step.Objects = slices.Sorted(slices.Values(slicesx.Map(slicesx.Filter(refs, inBoth), bundle.Ref.String)))
	}
	if task.Hook != nil {
		step.Run = summarizeHook(task.Hook)
	}
	if gate := task.Gate; gate != nil {
		step.Gate = &gateSummary{Count: gate.Count, Approvers: gate.Approvers, Handle: gate.Handle != ""}
	}
	if task.Call != nil {
		step.Request = new(*task.Call)
		step.Request.Keep, step.Request.KeepAll = nil, false
	}
	if s := task.Sampling; s != nil {
		step.Sampling = &samplingSummary{Every: s.Every.String(), Needed: s.Good, Failures: s.Tolerated}
	}
	for _, split := range task.Traffic {
		versions := slicesx.Filter(split.Versions, func(share v1alpha1.Share) bool { return !share.Pinned })
		candidate, found := slicesx.Find(versions, func(share v1alpha1.Share) bool { return share.Release == p.Facts.Number })
		if found && len(versions) > 1 {
			step.Traffic = &trafficSummary{Weight: candidate.Requested, Headers: candidate.Headers}
		}
	}
	return step
}

// summarizeHook returns the fields that a run step can set. The rest of its pod is a copy of a workload's.
func summarizeHook(hook *program.Hook) *v1alpha1.RunAction {
	template, _ := workload.PodTemplate(bundle.Object{Unstructured: hook.Job})
	run := &v1alpha1.RunAction{Args: hook.Args, Env: hook.Env, ServiceAccountName: template.Spec.ServiceAccountName}
	var container corev1.Container
	if len(template.Spec.Containers) > 0 {
		container = template.Spec.Containers[0]
	}
	run.Container, run.Image, run.Command = container.Name, container.Image, container.Command
	run.SecurityContext = container.SecurityContext
	if container.Resources.Size() > 0 {
		run.Resources = &container.Resources
	}
	return run
}
