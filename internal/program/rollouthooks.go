package program

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// rolloutHooks adds the hooks that DeploymentConfigs have for a moment, where their pods are replaced.
func (c *compiler) rolloutHooks(moment bundle.Moment) {
	for _, object := range c.inOrder() {
		for _, hook := range c.rolloutHooksOf(object, moment) {
			s := step{Step: hook.Step, field: object.Ref().String() + " hook " + string(moment), volumes: &hook.Volumes}
			s.id = c.claim(s.Name)
			c.step(s)
			c.stage(s.id, true)
		}
	}
}

func (c *compiler) rolloutHooksOf(object bundle.Object, moment bundle.Moment) []bundle.RolloutHook {
	return slices.DeleteFunc(slices.Clone(c.Bundle.Rollouts), func(hook bundle.RolloutHook) bool {
		return c.Rollback != nil || hook.Moment != moment || hook.Step.Run.From != object.Ref().String() || !c.replacesPods(object)
	})
}

// inOrder returns the objects, each after what it needs: a database's hooks come before those of its users.
func (c *compiler) inOrder() []bundle.Object {
	objects := make([]bundle.Object, len(c.objects.Present))
	for i, node := range c.objects.Present {
		objects[i], _ = c.Bundle.Get(node.Ref)
	}
	return objects
}

// replacesPods reports whether the release gives a workload its first pods, or new ones.
func (c *compiler) replacesPods(object bundle.Object) bool {
	before, _ := c.baseline.Get(object.Ref())
	old, _ := workload.PodTemplate(before)
	template, _ := workload.PodTemplate(object)
	return bundle.Sum(old) != bundle.Sum(template) || slices.ContainsFunc(workload.Configuration(object), c.reconfigures)
}

func keepVolumes(pod *corev1.PodSpec, names []string) {
	pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return !slices.Contains(names, v.Name) })
	main := &pod.Containers[0]
	main.VolumeMounts = slices.DeleteFunc(main.VolumeMounts, func(m corev1.VolumeMount) bool { return !slices.Contains(names, m.Name) })
	// OpenShift runs the one container.
	pod.InitContainers = nil
}
