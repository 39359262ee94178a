package program

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/workload"
)

// Hook is the template for the Job of a run step or a Helm hook. Each attempt fills in the expressions and adds a suffix
// to the names: the step migrate of the application shop may run the Job shop-migrate-1c9f04e2.
type Hook struct {
	// Job has one container in its pod, unless it is a Helm hook's. Its name lacks the attempt's suffix.
	Job *unstructured.Unstructured `json:"job"`
	// Args, if set, replace the container's arguments. Env is added to its variables. Both may contain expressions.
	Args []string        `json:"args,omitempty"`
	Env  []corev1.EnvVar `json:"env,omitempty"`
	// Copies lists the ConfigMaps and Secrets of which the Job gets its own copies, since running pods still read the old content.
	Copies []bundle.Ref `json:"copies,omitempty"`
	// Named is set for a Helm hook. Its Job gets no suffix, and an earlier task deletes any Job of the same name.
	Named bool `json:"named,omitempty"`
	// KeepAfter lists the results after which the Job is left in the cluster.
	KeepAfter []v1alpha1.StepState `json:"staysIf,omitempty"`
}

// Attempt identifies one try at one task of a Release or Run. The objects that it creates are named after its hash,
// so a driver that resumes the attempt cannot create them a second time.
type Attempt struct {
	Release types.UID `json:"release"`
	Task    string    `json:"task"`
	Number  int32     `json:"number"`
	// Sample counts the samples that a check, or the scrapes that an analysis, has already taken.
	Sample int32 `json:"sample,omitempty"`
}

func (a Attempt) suffixed(ref bundle.Ref) bundle.Ref {
	const length = 8
	ref.Name = bundle.Suffixed(ref.Name, bundle.ShortHash(bundle.Sum(a), length))
	return ref
}

// JobOf returns the Job of an attempt.
func (h *Hook) JobOf(a Attempt) bundle.Ref {
	if h.Named {
		return bundle.RefOf(h.Job)
	}
	return a.suffixed(bundle.RefOf(h.Job))
}

// Target returns the objects of an attempt: the copies, and then the Job.
func (h *Hook) Target(a Attempt) Target {
	var target Target
	job := newNode(h.JobOf(a), Run)
	for i, ref := range h.Copies {
		target.Present = append(target.Present, newNode(a.suffixed(ref), Apply))
		job.Dependencies = append(job.Dependencies, graph.Dependency{Node: i, State: graph.Applied})
	}
	target.Present = append(target.Present, job)
	return target
}

// Removal returns the target that deletes the objects of an attempt: the Job, and then the copies.
func (h *Hook) Removal(a Attempt) Target {
	target := Target{Absent: []graph.Node{{Ref: h.JobOf(a)}}}
	for _, ref := range h.Copies {
		target.Absent = append(target.Absent, graph.Node{Ref: a.suffixed(ref), Dependencies: []graph.Dependency{{State: graph.Ready}}})
	}
	return target
}

// Materialize returns the objects of Target as they are sent to the cluster.
// If an expression fails, it returns the error along with the objects, which must then not be sent.
func (h *Hook) Materialize(b bundle.Bundle, a Attempt, owner Owner, variables Variables) ([]bundle.Object, error) {
	var objects []bundle.Object
	names := map[bundle.Ref]string{}
	for _, ref := range h.Copies {
		original, _ := b.Get(ref)
		names[ref] = a.suffixed(ref).Name
		duplicate := original.Renamed(names[ref])
		// With the original's metadata, other tools would mistake the copy for the original, or block its deletion.
		duplicate.SetLabels(nil)
		duplicate.SetAnnotations(nil)
		duplicate.SetFinalizers(nil)
		objects = append(objects, duplicate)
	}

	var lastErr error
	fill := func(text string) string {
		value, err := render(stepEnv, text, variables, expr.InContainer)
		if err != nil {
			lastErr = err
		}
		return value
	}
	args, env := slices.Clone(h.Args), slices.Clone(h.Env)
	for i := range args {
		args[i] = fill(args[i])
	}
	for i := range env {
		env[i].Value = fill(env[i].Value)
	}
	job := h.jobWith(args, env)
	job.SetName(h.JobOf(a).Name)
	workload.RenameConfiguration(job, names)

	objects = append(objects, job)
	for _, object := range objects {
		prepareForApply(object, Run, nil)
		setOwner(object, owner)
	}
	return objects, lastErr
}

// jobWith returns a copy of the Job with the given arguments and environment variables.
func (h *Hook) jobWith(args []string, env []corev1.EnvVar) bundle.Object {
	if h.Named {
		return bundle.Object{Unstructured: h.Job.DeepCopy()}
	}
	var job batchv1.Job
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(h.Job.Object, &job) // h.Job was converted from a Job
	container := &job.Spec.Template.Spec.Containers[0]
	if len(args) > 0 {
		container.Args = args
	}
	for _, variable := range env {
		// Keep an overridden variable's position, so that later variables can still refer to it as $(NAME).
		if i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }); i >= 0 {
			container.Env[i] = variable
		} else {
			container.Env = append(container.Env, variable)
		}
	}
	return bundle.Object{Unstructured: toUnstructured(&job)}
}

func toUnstructured(job *batchv1.Job) *unstructured.Unstructured {
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(job) // a Job always converts
	delete(object, "status")
	return &unstructured.Unstructured{Object: object}
}
