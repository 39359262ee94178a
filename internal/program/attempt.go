package program

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/workload"
)

// Attempt is one try at one task of one Release or Run. What it creates is named after it, so that it cannot be created twice.
type Attempt struct {
	Release types.UID `json:"release"`
	Task    string    `json:"task"`
	Number  int32     `json:"number"`
	// Sample counts the requests that a check has made before.
	Sample int32 `json:"sample,omitempty"`
}

func (a Attempt) suffixed(ref bundle.Ref) bundle.Ref {
	const length = 8
	ref.Name = bundle.Suffixed(ref.Name, bundle.Short(bundle.Sum(a), length))
	return ref
}

// JobOf names the Job of one attempt.
func (h *Hook) JobOf(a Attempt) bundle.Ref {
	if h.Named {
		return bundle.RefOf(h.Job)
	}
	return a.suffixed(bundle.RefOf(h.Job))
}

// Target returns the objects of one attempt: the copies, and then the Job.
func (h *Hook) Target(a Attempt) Target {
	var target Target
	job := Node{Node: graph.Node{Ref: h.JobOf(a)}, Mode: Run}
	for i, ref := range h.Copies {
		target.Present = append(target.Present, Node{Node: graph.Node{Ref: a.suffixed(ref)}})
		job.Needs = append(job.Needs, graph.Need{Node: i, Until: graph.Applied})
	}
	target.Present = append(target.Present, job)
	return target
}

// Removal returns the target that clears up after an attempt: the Job, and then the copies.
func (h *Hook) Removal(a Attempt) Target {
	target := Target{Absent: []graph.Node{{Ref: h.JobOf(a)}}}
	for _, ref := range h.Copies {
		target.Absent = append(target.Absent, graph.Node{Ref: a.suffixed(ref), Needs: []graph.Need{{Until: graph.Ready}}})
	}
	return target
}

// Materialize returns the objects of Target as they are sent to the cluster.
// If an expression fails they are still returned, with the error, and must not be sent.
func (h *Hook) Materialize(b bundle.Bundle, a Attempt, owner Owner, variables Variables) ([]bundle.Object, error) {
	var objects []bundle.Object
	names := map[bundle.Ref]string{}
	for _, ref := range h.Copies {
		original, _ := b.Get(ref)
		names[ref] = a.suffixed(ref).Name
		duplicate := original.Renamed(names[ref])
		// Its labels and annotations would make others take it for the original, and might keep it from being removed.
		duplicate.SetLabels(nil)
		duplicate.SetAnnotations(nil)
		duplicate.SetFinalizers(nil)
		objects = append(objects, duplicate)
	}

	var failure error
	fill := func(text *string) {
		value, err := render(*text, variables, expr.InContainer)
		*text = value
		if err != nil {
			failure = err
		}
	}
	args, env := slices.Clone(h.Args), slices.Clone(h.Env)
	for i := range args {
		fill(&args[i])
	}
	for i := range env {
		fill(&env[i].Value)
	}
	job := h.with(args, env)
	job.SetName(h.JobOf(a).Name)
	workload.RenameConfiguration(job, names)

	objects = append(objects, job)
	for _, object := range objects {
		adapt(object, Run, nil)
		mark(object, owner)
	}
	return objects, failure
}

// with returns a copy of the Job that has the given arguments and variables.
func (h *Hook) with(args []string, env []corev1.EnvVar) bundle.Object {
	if h.Named {
		return bundle.Object{Unstructured: h.Job.DeepCopy()}
	}
	var job batchv1.Job
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(h.Job.Object, &job) // it was made from one
	container := &job.Spec.Template.Spec.Containers[0]
	if len(args) > 0 {
		container.Args = args
	}
	for _, variable := range env {
		// In its old place, an inherited variable that refers to it still can.
		if i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }); i >= 0 {
			container.Env[i] = variable
		} else {
			container.Env = append(container.Env, variable)
		}
	}
	return bundle.Object{Unstructured: untyped(&job)}
}
