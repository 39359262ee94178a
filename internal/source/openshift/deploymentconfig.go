package openshift

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// hookRetries stands in for OpenShift's Retry, which never gives up. With backoff it lasts about a quarter of an hour.
const hookRetries = 10

// failurePolicies is keyed in lower case, since Templates write them in any.
var failurePolicies = map[string]v1alpha1.FailurePolicy{
	"":       v1alpha1.FailurePolicyAbort,
	"abort":  v1alpha1.FailurePolicyAbort,
	"retry":  v1alpha1.FailurePolicyRetry,
	"ignore": v1alpha1.FailurePolicyIgnore,
}

// deployment turns a DeploymentConfig into a Deployment, and its hooks into steps.
func (c *converter) deployment(object bundle.Object) {
	spec := field.Get[map[string]any](object.Object, "spec")
	if field.Get[map[string]any](spec, "template") == nil {
		c.Problems = append(c.Problems, object.Problem("spec", "it has no pod template", "Give it spec.template."))
		return
	}
	strategy, selector := field.Get[map[string]any](spec, "strategy"), field.Labels(spec, "selector")
	if len(selector) == 0 {
		selector = workload.PodLabels(object)
	}
	// OpenShift gives the pods this label, and Services select by it.
	if _, has := workload.PodLabels(object)["deploymentconfig"]; !has {
		_ = unstructured.SetNestedField(spec, object.GetName(), "template", "metadata", "labels", "deploymentconfig")
	}
	if field.Get[bool](spec, "test") {
		c.warn(object, "spec.test is left out, so its pods keep running")
	}
	for _, key := range []string{"selector", "strategy", "triggers", "test"} {
		delete(spec, key)
	}
	_ = unstructured.SetNestedStringMap(spec, selector, "selector", "matchLabels")

	parameters := "rollingParams"
	switch kind := cmp.Or(field.Get[string](strategy, "type"), "Rolling"); kind {
	case "Recreate":
		parameters, spec["strategy"] = "recreateParams", map[string]any{"type": kind}
	case "Rolling":
		for _, key := range []string{"maxSurge", "maxUnavailable"} {
			if value, has := field.Get[map[string]any](strategy, parameters)[key]; has {
				_ = unstructured.SetNestedField(spec, value, "strategy", "rollingUpdate", key)
			}
		}
	default:
		c.Problems = append(c.Problems, object.Problem("spec.strategy.type", "the strategy "+kind+" needs OpenShift", "Use Rolling or Recreate, and put the rest in spec.steps."))
	}
	if timeout := field.Get[int64](strategy, parameters+".timeoutSeconds"); timeout > field.Get[int64](spec, "minReadySeconds") {
		spec["progressDeadlineSeconds"] = timeout
	}
	object.SetAPIVersion("apps/v1")
	object.SetKind(bundle.Deployment.Kind)
	for _, moment := range []bundle.Moment{bundle.Pre, bundle.Mid, bundle.Post} {
		if hook := field.Get[map[string]any](strategy, parameters+"."+string(moment)); hook != nil {
			c.hook(object, moment, hook, "spec.strategy."+parameters+"."+string(moment))
		}
	}
}

func (c *converter) hook(object bundle.Object, moment bundle.Moment, written map[string]any, path string) {
	var hook struct {
		FailurePolicy v1alpha1.FailurePolicy `json:"failurePolicy"`
		Pod           *struct {
			Command   []string        `json:"command"`
			Container string          `json:"containerName"`
			Env       []corev1.EnvVar `json:"env"`
			Volumes   []string        `json:"volumes"`
		} `json:"execNewPod"`
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, &hook)
	policy, known := failurePolicies[strings.ToLower(string(hook.FailurePolicy))]
	step := v1alpha1.Step{FailurePolicy: policy}
	switch {
	case err != nil || !known:
		c.Problems = append(c.Problems, object.Problem(path, "its "+string(moment)+" hook cannot be read", "Give it a failurePolicy of Abort, Retry or Ignore, and an execNewPod whose command is a list."))
		return
	case hook.Pod == nil:
		c.warn(object, "its %s hook is left out, as it runs no pod", moment)
		return
	case step.FailurePolicy == v1alpha1.FailurePolicyRetry:
		step.Retries = new(int32(hookRetries))
	}
	step.Name = bundle.Suffixed(object.GetName(), string(moment))
	step.Run = &v1alpha1.RunAction{From: object.Ref().String(), Container: hook.Pod.Container, Command: hook.Pod.Command, Env: hook.Pod.Env}
	c.Hooks = append(c.Hooks, bundle.RolloutHook{Moment: moment, Step: step, Volumes: hook.Pod.Volumes})
}
