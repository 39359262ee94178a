package program

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/workload"
)

// deadlineSlack lets a driver be the one to say that a hook timed out, with its log. The Job's own deadline is for when there is none.
const deadlineSlack = 10 * time.Second

// Hook is the Job of a run step, less what differs from attempt to attempt.
type Hook struct {
	// Job's pod has one container. Its name lacks the suffix of the attempt.
	Job *unstructured.Unstructured `json:"job"`
	// Args, if there are any, replace the container's, and Env is added to its own. Both may hold expressions.
	Args []string        `json:"args,omitempty"`
	Env  []corev1.EnvVar `json:"env,omitempty"`
	// Copies are the ConfigMaps and Secrets of the bundle that the Job gets copies of, since running pods still read the old ones.
	Copies []bundle.Ref `json:"copies,omitempty"`
	// Named marks the Job of a Helm hook. It is sent as it is, and an earlier task has removed any other of its name.
	Named bool `json:"named,omitempty"`
	// StaysIf lists the results after which the Job is left in the cluster.
	StaysIf []v1alpha1.StepState `json:"staysIf,omitempty"`
}

func (c *compiler) run(s step) {
	task := s.task(Job)
	task.Timeout = cmp.Or(task.Timeout, c.Spec.timeout())
	task.Scope, task.Target.Bundle, task.Origin = Scope{}, c.objects.Bundle, c.Spec.origin(s.field)
	from, template, ok := c.podOf(s)
	if ok {
		c.checkRun(s, &template.Spec.Containers[0], task.Scope)
		task.Hook = &Hook{Job: c.job(s, from, template, task.Timeout), Args: s.Run.Args, Env: s.Run.Env}
		c.prepare(s, from, task.Hook)
	}
	c.add(task)
}

func (c *compiler) podOf(s step) (from bundle.Object, template corev1.PodTemplateSpec, ok bool) {
	run := s.Run
	switch {
	case run.From == "" && run.Image == "":
		c.refuse(s.field+".run", "it has neither from nor image", "Name a workload to inherit from, as in from: deployment/api, or an image.")
		return from, template, false
	case run.From == "" && run.Container != "":
		c.refuse(s.field+".run.container", "it has no effect without from", "Remove it, or name the workload that has this container.")
		return from, template, false
	case run.From == "":
		template.Spec.Containers = []corev1.Container{{Name: "hook"}}
	default:
		found, err := c.Bundle.Find(run.From)
		if err == nil && len(found) > 1 {
			err = fmt.Errorf("%s names %d objects", run.From, len(found))
		}
		if err == nil {
			from = found[0]
			template, err = workload.HookTemplate(from, run.Container, c.services())
		}
		if err != nil {
			c.refuse(s.field+".run.from", err.Error(), "Name one of the application's workloads, as kind/name.")
			return from, template, false
		}
	}
	if s.volumes != nil {
		keepVolumes(&template.Spec, *s.volumes)
	}
	container := &template.Spec.Containers[0]
	container.Image = cmp.Or(run.Image, container.Image)
	// As with an image's own, arguments belong to the command that they were written for.
	if len(run.Command) > 0 {
		container.Command, container.Args = run.Command, nil
	}
	return from, template, true
}

// services includes the old ones, which still select pods while a pre hook runs.
func (c *compiler) services() []bundle.Object {
	return slices.DeleteFunc(slices.Concat(c.Bundle.Objects, c.Inventory.Objects), func(o bundle.Object) bool { return o.Ref().GroupKind() != bundle.Service })
}

var (
	shells      = []string{"sh", "bash", "ash", "dash", "ksh", "zsh"}
	scriptFlags = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
)

func (c *compiler) checkRun(s step, container *corev1.Container, scope Scope) {
	if strings.Contains(s.Run.Image+strings.Join(s.Run.Command, " "), expr.Opening) {
		c.refuse(s.field+".run", "expressions are not read in image or command", "Use them in args or env.")
	}
	words := slices.Concat(container.Command, s.Run.Args)
	for i, arg := range s.Run.Args {
		field, before := fmt.Sprintf(".run.args[%d]", i), words[:len(container.Command)+i]
		script := len(before) > 0 && scriptFlags.MatchString(before[len(before)-1]) &&
			slices.ContainsFunc(before, func(word string) bool { return slices.Contains(shells, path.Base(word)) })
		if c.template(s, field, arg, scope) && script {
			c.refuse(s.field+field, "a shell would run as code what others have written", `Put it in env, and write "$NAME" in the script.`)
		}
	}
	for i, variable := range s.Run.Env {
		c.template(s, fmt.Sprintf(".run.env[%d].value", i), variable.Value, scope)
	}
}

func (c *compiler) job(s step, from bundle.Object, template corev1.PodTemplateSpec, timeout time.Duration) *unstructured.Unstructured {
	// Kubernetes must never start a second pod: only the step's own policy may repeat it.
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job := batchv1.Job{
		TypeMeta: metav1.TypeMeta{APIVersion: batchv1.SchemeGroupVersion.String(), Kind: bundle.Job.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Name: c.Facts.Application + "-" + strings.ToLower(strings.NewReplacer("/", "-", "_", "-").Replace(s.id)), Namespace: c.Facts.Namespace,
			Annotations: map[string]string{v1alpha1.HookAnnotation: template.Spec.Containers[0].Name},
		},
		Spec: batchv1.JobSpec{BackoffLimit: new(int32(0)), ActiveDeadlineSeconds: new(int64((timeout + deadlineSlack).Seconds())), Template: template},
	}
	if from.Unstructured != nil {
		job.Namespace = from.GetNamespace()
	}
	return untyped(&job)
}

func untyped(job *batchv1.Job) *unstructured.Unstructured {
	object, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(job) // a Job always converts
	delete(object, "status")
	return &unstructured.Unstructured{Object: object}
}

// prepare adds the task that applies what a hook needs, and leaves alone what the running pods of its workload read.
func (c *compiler) prepare(s step, from bundle.Object, hook *Hook) {
	if c.cannotApply != "" && !c.undoing {
		return
	}
	job, wanted, held := hook.with(hook.Args, hook.Env), refs{}, refs{}
	for _, ref := range workload.References(job) {
		wanted[ref] = true
	}
	for _, ref := range workload.Configuration(job) {
		if c.reconfigures(ref) && (!c.applied[ref] || c.undoing) {
			hook.Copies, held[ref] = append(hook.Copies, ref), true
		}
	}
	if from.Unstructured != nil && !c.undoing {
		wanted[from.Ref()] = true
	}
	wanted = c.objects.withNeeds(wanted)
	if from.Unstructured != nil {
		delete(wanted, from.Ref())
	}
	// After a failure the baseline stays as it is, and no new pods start.
	maps.DeleteFunc(wanted, func(ref bundle.Ref, _ bool) bool {
		if c.undoing {
			return c.baseline.Has(ref) || workload.RunsPods(ref.GroupKind())
		}
		return c.applied[ref]
	})
	target := c.objects.only(func(ref bundle.Ref) bool { return wanted[ref] })
	for i := range target.Present {
		node := &target.Present[i]
		object, _ := c.Bundle.Get(node.Ref)
		switch {
		case !held[node.Ref] && !slices.ContainsFunc(workload.Configuration(object), func(ref bundle.Ref) bool { return held[ref] }):
		case node.Mode == Apply:
			node.Mode = Create
		case node.Mode == Run:
			// It has one run, which must not be spent on the old configuration.
			node.Mode = Ran
		}
	}
	if len(target.Present) > 0 {
		needs := s.task(Converge)
		needs.ID, needs.Timeout, needs.Retries = s.id+"/needs", 0, 0
		c.converge(s, needs, target)
	}
}
