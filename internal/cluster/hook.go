package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/pkg/readiness"
)

// hookContainer is the container whose log tells a hook's story: its own, or an init container that has failed.
type hookContainer struct {
	pod *corev1.Pod
	corev1.ContainerStatus
}

func (h hookContainer) culprit() readiness.Culprit {
	return readiness.Culprit{Namespace: h.pod.Namespace, Pod: h.pod.Name, Container: h.Name}
}

// containerOf returns false if the object is no hook, or nothing of it has started.
func containerOf(job *unstructured.Unstructured, pods []*corev1.Pod) (hookContainer, bool) {
	name := annotation(job, v1alpha1.HookAnnotation)
	if name == "" {
		return hookContainer{}, false
	}
	// A chart's Job may try again, and its last try tells most.
	newestFirst := func(a, b *corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) }
	for _, pod := range slices.SortedStableFunc(slices.Values(pods), newestFirst) {
		for _, status := range pod.Status.ContainerStatuses {
			if status.Name == name && (status.State.Running != nil || status.State.Terminated != nil) {
				return hookContainer{pod, status}, true
			}
		}
		for _, status := range pod.Status.InitContainerStatuses {
			sidecar := slices.ContainsFunc(pod.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == status.Name && c.RestartPolicy != nil })
			if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 && !sidecar {
				return hookContainer{pod, status}, true
			}
		}
	}
	return hookContainer{}, false
}

// judgeHook goes by the hook's container, since an injected sidecar keeps the Job from ever completing.
func judgeHook(o *plan.Object, job *unstructured.Unstructured, pods []*corev1.Pod) {
	container, started := containerOf(job, pods)
	// A container that is told to stop may exit 0 with its work half done.
	if !started || container.pod.DeletionTimestamp != nil || disrupted(container.pod) {
		return
	}
	ended := container.State.Terminated
	switch {
	case !workload.HasOneChance(bundle.Object{Unstructured: job}):
		if o.Job.Finished && ended != nil {
			o.Job.ExitCode = new(ended.ExitCode)
		}
		return
	case ended == nil && o.Verdict.State == readiness.Progressing:
		o.Verdict = readiness.Verdict{State: readiness.Progressing, Reason: "Running", Message: "running"}
		return
	case ended == nil:
		return
	case ended.ExitCode == 0:
		o.Verdict = readiness.Verdict{State: readiness.Ready, Reason: "Completed"}
	default:
		o.Verdict = readiness.Verdict{State: readiness.Failed, Reason: ended.Reason, Message: fmt.Sprintf("container %s failed with exit code %d", container.Name, ended.ExitCode)}
		if ended.Reason != "Error" {
			o.Verdict.Message += " (" + strings.TrimSuffix(ended.Reason+": "+ended.Message, ": ") + ")"
		}
	}
	o.Job.Finished, o.Job.ExitCode = true, new(ended.ExitCode)
}

func disrupted(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue
	})
}

// lastWords returns the end of the log of a hook that is about to be removed, once its stream has had time to finish.
func (c *Cluster) lastWords(ctx context.Context, job *unstructured.Unstructured, mask bundle.Mask) (string, error) {
	if annotation(job, v1alpha1.HookAnnotation) == "" {
		return "", nil
	}
	family, err := c.familyOf(ctx, job)
	container, started := containerOf(job, family.Pods)
	if !started {
		return "", err
	}
	if container.State.Terminated != nil {
		c.drain(ctx, container.pod.UID)
	}
	return c.logOf(ctx, job, container.culprit(), mask, new(1)), nil
}

// TryHook returns what the cluster would have against one of a hook's objects at any time:
// that it is invalid, a missing right, or that it is somebody else's and will not be adopted.
func (c *Cluster) TryHook(ctx context.Context, object bundle.Object, adopted bool, mask bundle.Mask) (problem.List, error) {
	places, err := c.locate(ctx, []bundle.Object{object})
	if err != nil {
		return nil, err
	}
	if places[0].watch == nil {
		return problem.List{c.unknownKind(object)}, nil
	}
	live, err := c.find(ctx, places[0])
	if live != nil && !c.owns(live) && !adopted && !c.joins(object, live) && !c.borrows(object, live) {
		return problem.List{object.Problem("", c.whose(live), c.wayToOwn(live))}, nil
	}
	if err == nil {
		err = c.tryCreate(ctx, places[0], object, live != nil)
	}
	status, refused := statusOf(err)
	switch {
	case !refused || overloaded(status):
		return nil, err
	case !apierrors.IsInvalid(err) && !againstSchema(status) && !missingRight.MatchString(status.Message):
		return nil, nil
	}
	var problems problem.List
	for _, o := range objections(object.Ref(), status) {
		problems = append(problems, problem.Problem{
			Origin: object.Origin, Cause: "the cluster refuses its " + object.GetKind() + ": " + mask.Hide(o.cause), Fix: "Correct the step, or ask a cluster administrator for the right.",
		})
	}
	return problems, nil
}
