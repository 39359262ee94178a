package openshift

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

const triggersAnnotation = "image.openshift.io/triggers"

// supplyImages finds an image for each container that an ImageStream would have supplied.
func (c *converter) supplyImages(object bundle.Object) {
	if !workload.RunsPods(object.Ref().GroupKind()) {
		return
	}
	tags := triggersOf(object)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", triggersAnnotation)
	for _, container := range image.Containers(object) {
		written, tag := strings.TrimSpace(container.Image()), tags[container.Name()]
		registry, _, qualified := strings.Cut(written, "/")
		internal := strings.Contains(registry, ".svc")
		_, given := image.Match(c.images, container)
		// A trigger overwrites whatever is there, so a name without a registry is only a placeholder.
		if given || (written != "" && !internal && (tag == "" || (qualified && strings.Contains(registry, ".")))) {
			continue
		}
		container["image"] = cmp.Or(tag, written)
		if _, given := image.Match(c.images, container); given {
			continue
		}
		if imported := c.imported(tag); imported != "" {
			container["image"] = imported
			continue
		}
		name := cmp.Or(image.Untagged(tag), container.Name())
		c.Problems = append(c.Problems, object.Problem("", fmt.Sprintf("container %s needs --image %s=IMAGE: only an OpenShift build or image stream would supply %s", container.Name(), name, cmp.Or(tag, "its image")),
			"Pass that, or set it in spec.source.images."))
	}
}

// triggersOf returns, by container, the image stream tag that sets its image.
func triggersOf(object bundle.Object) map[string]string {
	tags := map[string]string{}
	for _, trigger := range field.All[map[string]any](object.Object, "spec.triggers.imageChangeParams") {
		for _, container := range field.All[string](trigger, "containerNames") {
			tags[container] = field.Get[string](trigger, "from.name")
		}
	}
	var annotated []struct {
		From      struct{ Name string }
		FieldPath string
	}
	_ = json.Unmarshal([]byte(object.Annotation(triggersAnnotation)), &annotated) // OpenShift too passes over one that it cannot read
	pod, _ := workload.PodTemplate(object)
	for _, trigger := range annotated {
		path := strings.NewReplacer(" ", "", "'", `"`).Replace(trigger.FieldPath)
		for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
			position := fmt.Sprintf(".containers[%d]", i)
			if i >= len(pod.Spec.Containers) {
				position = fmt.Sprintf(".initContainers[%d]", i-len(pod.Spec.Containers))
			}
			if strings.Contains(path, position) || strings.Contains(path, `=="`+container.Name+`"`) {
				tags[container.Name] = trigger.From.Name
			}
		}
	}
	return tags
}

// imported returns the image that one of the Template's own image streams takes a tag from, if one does.
func (c *converter) imported(streamTag string) string {
	name, tag, _ := strings.Cut(streamTag, ":")
	tag = cmp.Or(tag, "latest")
	for _, stream := range c.written {
		if stream.Ref().GroupKind() != imageStream || stream.GetName() != name {
			continue
		}
		for _, entry := range field.All[map[string]any](stream.Object, "spec.tags") {
			if entry["name"] == tag && field.Get[string](entry, "from.kind") == "DockerImage" {
				return field.Get[string](entry, "from.name")
			}
		}
		if repository := field.Get[string](stream.Object, "spec.dockerImageRepository"); repository != "" {
			return repository + ":" + tag
		}
	}
	return ""
}
