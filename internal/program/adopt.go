package program

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/workload"
)

const adoptTask = "adopt"

// Adoption is what a release takes over from other tools.
type Adoption struct {
	// Live holds the objects as those tools left them. They are the baseline that a failure goes back to.
	Live bundle.Bundle
	// Records stand for Helm's records of them. They are pruned, so that Helm cannot delete what is no longer its own.
	Records bundle.Bundle
	// Leftovers stand for what Helm's hooks have left under the names of the bundle's.
	Leftovers bundle.Bundle
}

// AsFound marks live workloads with the configuration that their pods run on. Until that changes, no pod needs replacing.
func AsFound(live bundle.Bundle, baseline *Completed) bundle.Bundle {
	configuration := configurationDigests(bundle.Union(baseline.Standing().Written, live))
	marked := []string{"spec", "template", "metadata", "annotations", v1alpha1.ConfigurationAnnotation}
	live = stamped(live, adoptedPath, func(object bundle.Object) string {
		// Pods that Sluice has started say so themselves.
		if _, has, _ := unstructured.NestedString(object.Object, marked...); has {
			return ""
		}
		return string(readBy(object, configuration))
	})
	return stamped(live, marked, func(bundle.Object) string { return "" })
}

// Extend returns the baseline, which may be nil, with the adopted objects in it.
func (a Adoption) Extend(baseline *Completed) *Completed {
	if len(a.Live.Objects) == 0 {
		return baseline
	}
	var extended Completed
	if baseline != nil {
		extended = *baseline
	}
	added, target := a.Live.Without(extended.Bundle), &extended.Program.Objects
	extended.Bundle, extended.Applied = bundle.Union(added, extended.Bundle), bundle.Union(added, extended.Applied)
	// What is wrong with the declared order of the new objects is reported there.
	nodes, _ := graph.Build(added, nil, nil)
	offset := len(target.Present)
	target.Bundle, target.Present = extended.Applied.Digest(), slices.Clone(target.Present)
	for _, node := range nodes {
		for i := range node.Needs {
			node.Needs[i].Node += offset
		}
		target.Present = append(target.Present, Node{Node: node})
	}
	return &extended
}

// Runs reports whether the application was running before Sluice came to it.
func (a Adoption) Runs() bool { return slices.ContainsFunc(a.Live.Objects, workload.LongRunning) }

// Objects returns all that is taken over.
func (a Adoption) Objects() bundle.Bundle { return bundle.Union(a.Leftovers, a.Records, a.Live) }

// takeOver adds the task that makes the adopted objects the application's, and changes nothing else of them.
func (c *compiler) takeOver() {
	objects := c.Adoption.Objects()
	if len(objects.Objects) == 0 {
		return
	}
	task := Task{ID: c.builtIn(adoptTask), Op: Prepare, Restores: c.undoing, Ignore: c.undoing, Target: Target{Bundle: c.objects.Bundle}}
	for _, object := range objects.Objects {
		form := bundle.StandIn(object.Ref(), object.GroupVersionKind().Version)
		task.Target.Present = append(task.Target.Present, Node{Node: graph.Node{Ref: object.Ref()}, Mode: Adopt, Form: form.Unstructured})
	}
	c.add(task)
}
