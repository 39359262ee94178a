package workload

import (
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// RenameConfiguration makes the workload read other ConfigMaps and Secrets in place of some. It changes the object.
func RenameConfiguration(o bundle.Object, names map[bundle.Ref]string) {
	rename := func(root map[string]any, fields []nameField) {
		for _, f := range fields {
			dot := strings.LastIndexByte(f.path, '.')
			for _, holder := range field.All[map[string]any](root, f.path[:dot]) {
				old, _ := holder[f.path[dot+1:]].(string)
				if name, ok := names[refTo(f.kind, o.GetNamespace(), old)]; ok {
					holder[f.path[dot+1:]] = name
				}
			}
		}
	}
	spec := podSpec(o)
	rename(spec, volumeConfiguration)
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range field.All[map[string]any](spec, list) {
			rename(container, containerConfiguration)
		}
	}
}
