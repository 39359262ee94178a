// Package image replaces the images of containers, and pins their tags to digests.
package image

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Container is a container of an object. Writing to it changes the object.
type Container map[string]any

// Name returns the container's name.
func (c Container) Name() string { return c.text("name") }

// Image returns the container's image.
func (c Container) Image() string { return c.text("image") }

func (c Container) text(key string) string {
	text, _ := c[key].(string)
	return text
}

// Containers returns an object's containers. It goes by the shape, so that it finds those of custom resources too.
func Containers(object bundle.Object) []Container {
	if object.Ref().GroupKind() == bundle.CRD {
		return nil
	}
	return containersIn(object.Object["spec"], false)
}

func containersIn(value any, listed bool) []Container {
	var found []Container
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, containersIn(item, listed)...)
		}
	case map[string]any:
		if listed {
			return []Container{value}
		}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			_, isList := value[key].([]any)
			found = append(found, containersIn(value[key], isList && (key == "containers" || key == "initContainers"))...)
		}
	}
	return found
}

// Untagged returns an image's name without its tag and digest.
func Untagged(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

// Match returns the key of images that names a container: by its own name, or else by its image's.
func Match(images map[string]string, c Container) (string, bool) {
	for _, key := range []string{c.Name(), Untagged(c.Image())} {
		if _, has := images[key]; has {
			return key, true
		}
	}
	// nginx is docker.io/library/nginx.
	own, err := name.NewRepository(Untagged(c.Image()))
	if err != nil {
		return "", false
	}
	for _, key := range slices.Sorted(maps.Keys(images)) {
		if other, err := name.NewRepository(key); err == nil && other.Name() == own.Name() {
			return key, true
		}
	}
	return "", false
}

// Replace gives the objects other images, in place. A name that matches nothing is a problem.
func Replace(objects []bundle.Object, images map[string]string) problem.List {
	used := map[string]bool{}
	var names []string
	for _, object := range objects {
		for _, c := range Containers(object) {
			names = append(names, c.Name(), Untagged(c.Image()))
			// Where two keys name one container, neither is a mistake.
			for key, ref := range images {
				_, matches := Match(map[string]string{key: ref}, c)
				used[key] = used[key] || matches
			}
			if key, matched := Match(images, c); matched {
				c["image"] = images[key]
			}
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	var problems problem.List
	for _, key := range slices.Sorted(maps.Keys(images)) {
		fix := fmt.Sprintf("Name a container, or an image without its tag: one of %v.", names[:min(len(names), 20)])
		if nearest := problem.Nearest(key, names); nearest != "" {
			fix = "Did you mean " + nearest + "?"
		}
		if _, err := name.ParseReference(images[key]); err != nil {
			problems = append(problems, problem.Problem{Cause: fmt.Sprintf("--image %s: %q is not an image", key, images[key]), Fix: "Write it in full, as in HOST/shop/api:1.4."})
		} else if !used[key] {
			problems = append(problems, problem.Problem{Cause: "--image " + key + ": no container has that name or that image", Fix: fix})
		}
	}
	return problems
}

// Cached returns the images that a node which has them does not pull again, although their tag may have moved.
func Cached(objects []bundle.Object) []string {
	var images []string
	for _, object := range objects {
		for _, c := range Containers(object) {
			image, policy := c.Image(), c.text("imagePullPolicy")
			latest := image == Untagged(image) || strings.HasSuffix(image, ":latest")
			if image != "" && !strings.Contains(image, "@") && policy != "Always" && (policy != "" || !latest) {
				images = append(images, image)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(images)))
}
