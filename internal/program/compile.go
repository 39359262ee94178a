package program

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/problem"
)

// The tasks of a release, as status and history name them.
const (
	applyTask   = "apply"
	pruneTask   = "prune"
	restoreTask = "restore"
	cleanUpTask = "clean-up"
)

// Input is all that a release is compiled from.
type Input struct {
	Spec   Spec
	Bundle bundle.Bundle
	// Baseline is the last release that completed, or nil.
	Baseline *Completed
	// Inventory holds every object that an earlier release may have left in the cluster.
	Inventory bundle.Bundle
	// Rollback is the earlier release whose bundle Bundle is, or nil.
	Rollback *Completed
}

// Completed is a release that completed.
type Completed struct {
	Bundle  bundle.Bundle
	Program Program
}

// Compile turns a bundle into the tasks that release it and those that undo
// them. Even with problems the program is whole, so that later checks can add theirs.
func Compile(in Input) (Program, problem.List) {
	target, problems := forward(in)
	inventory := bundle.Union(in.Inventory, in.Bundle)
	p := Program{
		Version: Version,
		Hold:    in.Spec.OnFailure == v1alpha1.OnFailureHold,
		Forward: []Task{
			{ID: applyTask, Op: Converge, Target: target},
			tidy(pruneTask, applyTask, target, in.Bundle, inventory, in.Spec),
		},
	}
	if in.Baseline != nil {
		restore := again(in.Baseline.Program.Objects())
		restore.Restore = true
		p.Undo = []Task{
			{ID: restoreTask, Op: Converge, Target: restore},
			tidy(cleanUpTask, restoreTask, restore, in.Baseline.Bundle, inventory, in.Spec),
		}
	}
	return p, problems
}

func forward(in Input) (Target, problem.List) {
	if in.Rollback != nil {
		return again(in.Rollback.Program.Objects()), nil
	}
	var baseline bundle.Bundle
	if in.Baseline != nil {
		baseline = in.Baseline.Bundle
	}
	order, problems := graph.Build(in.Bundle, in.Spec.DependsOn, func(key string) problem.Origin {
		return in.Spec.origin("spec.dependsOn." + key)
	})
	target := Target{Bundle: in.Bundle.Digest(), Present: make([]Node, len(order))}
	for i, node := range order {
		object, _ := in.Bundle.Get(node.Ref)
		target.Present[i] = Node{Node: node, Mode: mode(object, baseline)}
	}
	return target, slices.Concat(problems, in.Spec.check(in.Bundle), checkObjects(in.Bundle))
}

func mode(object bundle.Object, baseline bundle.Bundle) Mode {
	before, existed := baseline.Get(object.Ref())
	switch object.Ref().GroupKind() {
	case bundle.Job:
		if existed && work(before) == work(object) {
			return Ran
		}
		return Run
	case bundle.Claim:
		// It may have been expanded since, by hand or by a release that failed.
		if existed && bundle.Sum(before.Object) == bundle.Sum(object.Object) {
			return Create
		}
	}
	return Apply
}

// again returns the target of a completed release, for reaching it a second time.
// It keeps the order that was stored, since today's spec may name other objects.
func again(target Target) Target {
	target.Present = slices.Clone(target.Present)
	for i, node := range target.Present {
		switch node.Ref.GroupKind() {
		case bundle.Job:
			target.Present[i].Mode = Ran
		case bundle.Claim, bundle.CRD:
			target.Present[i].Mode = Create
		}
	}
	return target
}

// tidy removes what the bundle does not hold, and gives its Jobs the time to
// live that was held back until their result was recorded.
func tidy(id, after string, reached Target, b, inventory bundle.Bundle, spec Spec) Task {
	target := Target{Bundle: reached.Bundle, Absent: graph.Removal(inventory.Without(b), spec.DependsOn)}
	for _, node := range reached.Present {
		if object, _ := b.Get(node.Ref); node.Mode == Run && expires(object) {
			target.Present = append(target.Present, Node{Node: graph.Node{Ref: node.Ref}, Mode: Ran})
		}
	}
	return Task{ID: id, Op: Converge, After: []string{after}, Optional: true, Target: target}
}

// Objects returns the target that holds every object of the program's bundle.
func (p Program) Objects() Target {
	task, _ := p.Task(applyTask)
	return task.Target
}

// Repair returns the program that puts back whatever has drifted from a completed release.
func Repair(completed Program) Program {
	target := again(completed.Objects())
	for i, node := range completed.Objects().Present {
		if node.Ref.GroupKind() == bundle.CRD {
			target.Present[i].Mode = node.Mode
		}
	}
	return single("repair", target)
}

// Removal returns the program that removes an application.
func Removal(inventory bundle.Bundle, spec Spec) Program {
	return single("delete", Target{Absent: graph.Removal(inventory, spec.DependsOn)})
}

// Wait returns the program that waits for objects, and changes none.
func Wait(b bundle.Bundle) Program {
	target := Target{Bundle: b.Digest()}
	for _, object := range b.Objects {
		target.Present = append(target.Present, Node{Node: graph.Node{Ref: object.Ref()}, Mode: Await})
	}
	return single("wait", target)
}

func single(id string, target Target) Program {
	return Program{Version: Version, Forward: []Task{{ID: id, Op: Converge, Target: target}}}
}
