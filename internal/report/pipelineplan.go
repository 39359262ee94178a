package report

import (
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// OwnNamespace stands for each target's own namespace, in the changes of a group whose targets have different ones.
const OwnNamespace = "$NAMESPACE"

// PipelinePlan is what a deploy of a pipeline would do, as `sluice diff` shows it.
type PipelinePlan struct {
	Pipeline  string         `json:"pipeline"`
	Namespace string         `json:"namespace"`
	Steps     []PipelineStep `json:"steps"`
	// Groups holds each target once, with the others that have the same changes.
	Groups []TargetGroup `json:"groups"`
	// RemovedTargets names the targets that earlier releases had. A deploy leaves them as they are.
	RemovedTargets []string `json:"removedTargets,omitempty"`
}

// PipelineStep is a step that a deploy of a pipeline would run.
type PipelineStep struct {
	Name string `json:"name"`
	// Type is release, gate, wait, http or check.
	Type        string   `json:"type"`
	Targets     []string `json:"targets,omitempty"`
	Lockstep    bool     `json:"lockstep,omitempty"`
	MaxParallel int      `json:"maxParallel,omitempty"`
}

// PipelineSteps returns the user's steps in a pipeline's program.
func PipelineSteps(p program.Program) []PipelineStep {
	steps := []PipelineStep{}
	for _, task := range p.Forward {
		if !isUserStep(p, task) || task.Op.OnlyMonitors() {
			continue
		}
		step := PipelineStep{Name: task.ID, Type: stepType(p, task)}
		if task.Release != nil {
			wave := task.Release.Waves[0]
			step.Targets, step.Lockstep, step.MaxParallel = wave.Targets, len(wave.Barriers) > 0, wave.MaxParallel
		}
		steps = append(steps, step)
	}
	return steps
}

// TargetGroup is the changes that some targets have in common. Its fields after Namespace are as in Plan.
type TargetGroup struct {
	Targets []PlannedTarget `json:"targets"`
	// Namespace is the namespace of all those targets, or else OwnNamespace.
	Namespace  string          `json:"namespace"`
	Steps      []PlannedStep   `json:"steps"`
	Changes    []PlannedChange `json:"changes"`
	NotChecked []Omission      `json:"notChecked,omitempty"`
}

// PlannedTarget is what differs between the targets of a group. Release and Unchanged are as in Plan.
type PlannedTarget struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Release   int32  `json:"release"`
	Unchanged int    `json:"unchanged"`
}

// Releases reports whether a deploy would create a release in the group's targets.
func (g TargetGroup) Releases() bool { return g.Targets[0].Release != 0 }

// HasChanges reports whether any target would get a release, or differs from its manifests.
func (p PipelinePlan) HasChanges() bool {
	return slices.ContainsFunc(p.Groups, func(g TargetGroup) bool { return g.Releases() || len(g.Changes) > 0 })
}

// Add puts a target into the group that has its changes, or into a new one. Only one copy of each group's diffs is kept, and no object.
func (p *PipelinePlan) Add(name string, plan Plan) {
	added := TargetGroup{
		Targets:   []PlannedTarget{{Name: name, Namespace: plan.Namespace, Release: plan.Release, Unchanged: plan.Unchanged}},
		Namespace: plan.Namespace, Steps: []PlannedStep{}, Changes: slices.Clone(plan.Changes), NotChecked: plan.NotChecked,
	}
	for i := range added.Changes {
		added.Changes[i].Before, added.Changes[i].After = nil, nil
	}
	if plan.HasChanges() {
		for _, step := range plan.Steps {
			added.Steps = append(added.Steps, withWeight(step, plan.Release))
		}
	}
	for i, group := range p.Groups {
		if merged, same := mergeGroups(group, added); same {
			p.Groups[i] = merged
			return
		}
	}
	p.Groups = append(p.Groups, added)
}

// withWeight replaces a step's splits, because each target has its own numbers for the releases in them.
func withWeight(step PlannedStep, release int32) PlannedStep {
	for _, split := range step.Traffic {
		if share, found := slicesx.Find(split.Versions, func(s v1alpha1.Share) bool { return s.Release == release }); found {
			step.Weight = new(share.Requested)
		}
	}
	step.Traffic = nil
	return step
}

// Sort puts the targets of each group, and the groups, in the order in which the steps reach them.
func (p *PipelinePlan) Sort() {
	var order []string
	for _, step := range p.Steps {
		order = append(order, step.Targets...)
	}
	compare := func(a, b PlannedTarget) int { return slices.Index(order, a.Name) - slices.Index(order, b.Name) }
	for _, group := range p.Groups {
		slices.SortFunc(group.Targets, compare)
	}
	slices.SortFunc(p.Groups, func(a, b TargetGroup) int { return compare(a.Targets[0], b.Targets[0]) })
}

// mergeGroups returns one group for the targets of two, if their changes are the same apart from their namespaces.
func mergeGroups(a, b TargetGroup) (TargetGroup, bool) {
	if a.Releases() != b.Releases() || len(a.Changes) != len(b.Changes) {
		return a, false
	}
	namespace := a.Namespace
	if b.Namespace != namespace {
		namespace = OwnNamespace
	}
	merged := a.outline(namespace)
	if bundle.Sum(merged) != bundle.Sum(b.outline(namespace)) {
		return a, false
	}
	for i := range merged.Changes {
		diff, same := mergeDiffs(a.Changes[i].Diff, b.Changes[i].Diff, a.Namespace, b.Namespace)
		if !same {
			return a, false
		}
		merged.Changes[i].Diff = diff
	}
	merged.Targets = slices.Concat(a.Targets, b.Targets)
	return merged, true
}

// outline returns a copy of a group without its targets and diffs, in which its namespace has the given name.
func (g TargetGroup) outline(namespace string) TargetGroup {
	move := func(ref bundle.Ref) bundle.Ref {
		if ref.Namespace == g.Namespace {
			ref.Namespace = namespace
		}
		return ref
	}
	outline := TargetGroup{Namespace: namespace, Steps: g.Steps, Changes: []PlannedChange{}}
	for _, change := range g.Changes {
		change.Ref, change.Follows, change.Diff = move(change.Ref), slicesx.Map(change.Follows, move), ""
		outline.Changes = append(outline.Changes, change)
	}
	for _, omission := range g.NotChecked {
		omission.Objects = slicesx.Map(omission.Objects, move)
		outline.NotChecked = append(outline.NotChecked, omission)
	}
	return outline
}

// mergeDiffs returns a diff that is true of two targets, if they add and remove the same lines in the same fields. Where each has
// its own namespace, the result has OwnNamespace. Where a line of context has different values, such as a clusterIP, it has none.
func mergeDiffs(a, b, namespaceA, namespaceB string) (string, bool) {
	if a == b {
		return a, true
	}
	lines, others := strings.Split(a, "\n"), strings.Split(b, "\n")
	if len(lines) != len(others) {
		return "", false
	}
	for i, line := range lines {
		merged, same := mergeLines(line, others[i], namespaceA, namespaceB)
		key, _, _ := strings.Cut(line, ": ")
		switch {
		case same:
			lines[i] = merged
		case strings.HasPrefix(line, "@") && strings.HasPrefix(others[i], "@"):
			lines[i] = "@@ … @@"
		case strings.HasPrefix(others[i], key+": ") && mayDiffer(key):
			lines[i] = key + ": …"
		default:
			return "", false
		}
	}
	return strings.Join(lines, "\n"), true
}

// mayDiffer reports whether the value of a line says nothing about the change. key is the line up to its colon, with its marker.
func mayDiffer(key string) bool {
	// These hashes cover the whole configuration or pod template, so any override changes them.
	if strings.HasSuffix(key, " "+v1alpha1.ConfigurationAnnotation) || strings.HasSuffix(key, " "+v1alpha1.VersionLabel) {
		return true
	}
	// A name tells which item of a list is changed.
	return strings.HasPrefix(key, " ") && !strings.HasSuffix(key, " name")
}

// wordOrCharacter splits a line so that a namespace's name is one part.
var wordOrCharacter = regexp.MustCompile(`\$?\w[\w-]*|.`)

func mergeLines(a, b, namespaceA, namespaceB string) (string, bool) {
	if a == b {
		return a, true
	}
	parts, others := wordOrCharacter.FindAllString(a, -1), wordOrCharacter.FindAllString(b, -1)
	if len(parts) != len(others) {
		return "", false
	}
	for i, part := range parts {
		if part == others[i] {
			continue
		}
		if part != namespaceA || others[i] != namespaceB {
			return "", false
		}
		parts[i] = OwnNamespace
	}
	return strings.Join(parts, ""), true
}
