package drift

import (
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// imageChanges finds the images that someone else has changed, which needs neither a manifest nor an outline. managedFields alone
// do not tell a changed field from an added one. But if Sluice has applied a container, then it has applied its image too.
func imageChanges(live bundle.Object) []change {
	templatePath, isWorkload := workload.TemplatePath(live.Ref().GroupKind())
	if !isWorkload {
		return nil
	}
	var changes []change
	for _, list := range []string{"initContainers", "containers"} {
		containers, path := managersOf(live.Unstructured), ""
		for _, name := range append(templatePath, "spec", list) {
			containers = containers.within(fieldpath.PathElement{FieldName: &name})
			path += "." + name
		}
		for _, name := range field.All[string](live.Object, path[1:]+".name") {
			container := containers.within(fieldpath.PathElement{Key: fieldpath.KeyByFields("name", name)})
			image := fieldpath.PathElement{FieldName: new("image")}
			if container.sluice != nil && !has(container.sluice, image) {
				changes = append(changes, change{path + "[" + name + "].image", container.otherManagerOf(image)})
			}
		}
	}
	return changes
}
