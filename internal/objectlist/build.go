package objectlist

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// Source is what a List is made from.
type Source struct {
	Application types.NamespacedName
	Program     program.Program
	// Bundles must include those that Digests names.
	Bundles map[v1alpha1.Digest]bundle.Bundle
}

// Digests returns the bundles that hold the objects of a program's List.
func Digests(p program.Program) []v1alpha1.Digest {
	digests := []v1alpha1.Digest{p.Objects.Bundle}
	for _, task := range p.Forward {
		if slices.ContainsFunc(task.Target.Present, func(node program.Node) bool { return writes(task, node) }) {
			digests = append(digests, task.Target.Bundle)
		}
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// WithManifests returns the List with whole manifests. It holds the values of Secrets, so it must never be stored.
func (s Source) WithManifests() List {
	return s.build(appliedFields)
}

// WithOutlines returns the List that a Release carries. It has nothing of a Secret but its name, and nothing that mask would hide.
func (s Source) WithOutlines(mask bundle.Mask) List {
	return s.build(func(object bundle.Object) map[string]any {
		if object.Ref().GroupKind() == bundle.Secret {
			return nil
		}
		return outline(appliedFields(object), mask)
	})
}

// builder holds the state of one call of build.
type builder struct {
	list List
	// describe returns what the List keeps of a manifest, or nil.
	describe    func(bundle.Object) map[string]any
	manifestIDs map[string]ManifestID
	positions   map[bundle.Ref]int
	// objects holds the first version that was seen of each of list.Objects.
	objects []bundle.Object
}

func (s Source) build(describe func(bundle.Object) map[string]any) List {
	b := builder{list: List{Version: formatVersion}, describe: describe, manifestIDs: map[string]ManifestID{}, positions: map[bundle.Ref]int{}}
	materialize := func(target program.Target) []bundle.Object {
		return program.Materialize(s.Bundles[target.Bundle], target, program.Owner{Application: s.Application})
	}
	for _, object := range materialize(s.Program.Objects) {
		b.entry(object, false).Manifest = b.addManifest(object, program.Node{})
	}
	for _, task := range s.Program.Forward {
		target := task.Target
		target.Present = slicesx.Filter(target.Present, func(node program.Node) bool { return writes(task, node) })
		if len(target.Present) == 0 {
			continue
		}
		for _, ref := range target.AbsentRefs() {
			if at, listed := b.positions[ref]; listed {
				b.list.Objects[at].Writes = append(b.list.Objects[at].Writes, Write{Step: task.ID, Deletes: true})
			}
		}
		for i, object := range materialize(target) {
			entry := b.entry(object, true)
			entry.Writes = append(entry.Writes, Write{Step: task.ID, Manifest: b.addManifest(object, target.Present[i])})
		}
	}
	b.list.PruneStep = program.BuiltIn(program.PruneTask, func(id string) bool {
		_, exists := s.Program.Task(id)
		return exists
	})
	// A candidate loses its pods in the handover, and the old versions are deleted right after it.
	if first, found := slicesx.Find(s.Program.Forward, func(task program.Task) bool { return task.Final }); found {
		b.list.PruneStep = first.ID
	}
	b.addBackends()
	return b.list
}

// writes reports whether a task writes an object of its own release. Some tasks only put back what is missing of the baseline.
func writes(task program.Task, node program.Node) bool {
	restoresBaseline := task.Target.BestEffort && (node.Mode == program.Create || node.Mode == program.Resize)
	return task.Applies(node) && !restoresBaseline
}

// entry returns the entry of an object, and adds it if necessary.
func (b *builder) entry(object bundle.Object, temporary bool) *Object {
	ref := object.Ref()
	if _, listed := b.positions[ref]; !listed {
		b.positions[ref] = len(b.objects)
		b.objects = append(b.objects, object)
		b.list.Objects = append(b.list.Objects, Object{
			Ref: ref, Version: object.GroupVersionKind().Version, Temporary: temporary,
			ScaledToZero: workload.LongRunning(object) && workload.Replicas(object) == 0,
			Work:         v1alpha1.Digest(object.Annotation(v1alpha1.WorkAnnotation)),
		})
	}
	return &b.list.Objects[b.positions[ref]]
}

// addManifest records an object as a node writes it. It may modify the object.
func (b *builder) addManifest(object bundle.Object, node program.Node) ManifestID {
	if spec := field.Get[map[string]any](object.Object, "spec"); spec != nil && node.Size != nil {
		spec["replicas"] = int64(node.Size.Replicas)
		if node.Size.AtLeast {
			delete(spec, "replicas")
		}
	}
	if node.Mode == program.Partial && workload.HoldsOldTemplate(object) {
		unstructured.RemoveNestedField(object.Object, "spec", "template")
	}
	encoded := []byte(anyContent)
	// Sluice does not run a Job again, and leaves a PVC that someone has expanded.
	kind := object.Ref().GroupKind()
	if kind != bundle.Job && kind != bundle.PVC && node.Mode != program.Create && node.Mode != program.Stop {
		described := b.describe(object)
		if described == nil {
			return 0
		}
		encoded, _ = json.Marshal(described) // it came from JSON
	}
	if b.manifestIDs[string(encoded)] == 0 {
		b.list.Manifests = append(b.list.Manifests, encoded)
		b.manifestIDs[string(encoded)] = ManifestID(len(b.list.Manifests))
	}
	return b.manifestIDs[string(encoded)]
}

func (b *builder) addBackends() {
	index := workload.NewIndex(b.objects)
	for i, object := range b.objects {
		backends := slicesx.Filter(workload.RouteBackends(object), func(service bundle.Ref) bool {
			_, listed := b.positions[service]
			return listed
		})
		selected := SelectedWorkloads(index, b.objects, object)
		// A candidate's Service also matches the final labels of the user's Deployment, which it only gets if the release completes.
		temporary := slicesx.Filter(selected, func(ref bundle.Ref) bool { return b.list.Objects[b.positions[ref]].Temporary })
		if b.list.Objects[i].Temporary && len(temporary) > 0 {
			selected = temporary
		}
		b.list.Objects[i].Backends = slices.Concat(backends, selected)
	}
}

// SelectedWorkloads returns the long-running workloads that a Service has endpoints for. index must be that of objects.
func SelectedWorkloads(index workload.Index, objects []bundle.Object, service bundle.Object) []bundle.Ref {
	if field.Get[string](service.Object, "spec.type") == "ExternalName" {
		return nil
	}
	var selected []bundle.Ref
	for _, i := range index.SelectedBy(service) {
		if workload.LongRunning(objects[i]) {
			selected = append(selected, objects[i].Ref())
		}
	}
	return selected
}

// OfStatus returns the List of a Release or Run that carries none, as far as its status shows it.
// complete is false if the status had no room for some objects, or was lost in a backup.
func OfStatus(status v1alpha1.ReleaseStatus) (l List, complete bool) {
	complete = status.Phase != v1alpha1.PhaseComplete || len(status.Objects) > 0
	entries := map[bundle.Ref]Object{}
	for _, step := range status.Steps {
		if step.Undo || (step.Action != string(program.Converge) && step.Action != string(program.Handover)) {
			continue
		}
		objects := plan.ObjectsOf(status.Objects, step.Name)
		complete = complete && len(objects) >= int(step.Total)
		for _, object := range objects {
			entry := entries[plan.RefOf(object)]
			entry.Ref, entry.Temporary = plan.RefOf(object), object.Removal
			if !object.Removal {
				entry.Writes = append(entry.Writes, Write{Step: step.Name})
			}
			entries[entry.Ref] = entry
		}
	}
	// No step writes a pinned version that stays as it is.
	for _, split := range status.Traffic {
		for _, share := range slicesx.Filter(split.Versions, func(share v1alpha1.Share) bool { return share.Pinned }) {
			for _, name := range share.Deployments {
				ref := bundle.Ref{Group: bundle.Deployment.Group, Kind: bundle.Deployment.Kind, Namespace: split.Namespace, Name: name}
				entries[ref] = Object{Ref: ref, Writes: entries[ref].Writes}
			}
		}
	}
	hasStep := func(name string) bool {
		return slices.ContainsFunc(status.Steps, func(step v1alpha1.StepStatus) bool { return step.Name == name })
	}
	objects := slices.SortedFunc(maps.Values(entries), func(a, b Object) int { return a.Compare(b.Ref) })
	return List{Version: formatVersion, Objects: objects, PruneStep: program.BuiltIn(program.PruneTask, hasStep), FromStatus: true}, complete
}
