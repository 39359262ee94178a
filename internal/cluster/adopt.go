package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// manifestWriters are the field managers that write whole manifests. Their fields become Sluice's, so that one which
// leaves the files really goes. Those of kubectl's one-off commands do not: dropping restartedAt would replace every pod.
var manifestWriters = []string{
	"helm", "kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "kubectl-replace",
	"before-first-apply", "helm-controller", "kustomize-controller", "argocd-controller",
}

// podMarks are Sluice's annotations on a pod template.
var podMarks = []string{v1alpha1.ConfigurationAnnotation, v1alpha1.RestartAnnotation}

func wroteManifest(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && slices.Contains(manifestWriters, strings.TrimSuffix(entry.Manager, ".exe"))
}

func (c *Cluster) adoptable(live *unstructured.Unstructured) bool {
	return !c.owns(live) && c.otherOwner(live) == "" && metav1.GetControllerOf(live) == nil
}

// Found is what the cluster has under an object's name.
type Found struct {
	Exists, Owned bool
	// Form is set if the object is the application's or can be adopted. It holds what people and their tools have written of it.
	Form bundle.Object
}

// Survey looks for the objects, whoever owns them. Wanted says whose forms are needed.
func (c *Cluster) Survey(ctx context.Context, objects []bundle.Object, wanted func(owned bool) bool) ([]Found, error) {
	places, err := c.locate(ctx, objects)
	if err != nil {
		return nil, err
	}
	found := make([]Found, len(objects))
	looking := limited()
	for i, want := range objects {
		looking.Go(func() error {
			live, err := c.find(ctx, places[i])
			// Validation reports a missing right, along with all else.
			if live == nil || apierrors.IsForbidden(err) {
				return ignore(err, apierrors.IsForbidden)
			}
			found[i].Exists, found[i].Owned = true, c.owns(live)
			if wanted(found[i].Owned) && (c.owns(live) || (c.adoptable(live) && (want.Ref().GroupKind() != bundle.Namespace || !c.borrows(want, live)))) {
				found[i].Form = c.formOf(ctx, places[i], want, live)
			}
			return nil
		})
	}
	return found, looking.Wait()
}

func ignore(err error, harmless func(error) bool) error {
	if harmless(err) {
		return nil
	}
	return err
}

// formOf returns a live object as a manifest. Where its pods are those that the files ask for, it says so in the files' words.
func (c *Cluster) formOf(ctx context.Context, p place, want bundle.Object, live *unstructured.Unstructured) bundle.Object {
	form := bundle.Object{Unstructured: writtenFields(live, func(entry metav1.ManagedFieldsEntry) bool {
		known := func(entry metav1.ManagedFieldsEntry) bool {
			return wroteManifest(entry) || entry.Manager == c.managerOf(live)
		}
		return known(entry) || (entry.Subresource == "" && strings.HasPrefix(entry.Manager, "kubectl")) || !slices.ContainsFunc(live.GetManagedFields(), known)
	})}
	if !workload.RunsPods(p.ref.GroupKind()) || !c.samePods(ctx, p, want, live) {
		return form
	}
	if kind := p.ref.GroupKind(); kind == bundle.Job || kind == bundle.Pod || kind == bundle.CronJob {
		copyField(want.Unstructured, form.Unstructured, "spec")
		return form
	}
	marks := field.Labels(form.Object, "spec.template.metadata.annotations")
	copyField(want.Unstructured, form.Unstructured, "spec", "template")
	for _, key := range podMarks {
		if marks[key] != "" {
			_ = unstructured.SetNestedField(form.Object, marks[key], "spec", "template", "metadata", "annotations", key)
		}
	}
	copyField(want.Unstructured, form.Unstructured, "spec", "selector")
	return form
}

// samePods has the API server fill in the defaults of the wanted pods, and compares them with the live ones.
func (c *Cluster) samePods(ctx context.Context, p place, want bundle.Object, live *unstructured.Unstructured) bool {
	trial := want.Renamed("").Unstructured
	trial.SetGenerateName("sluice-")
	defaulted, err := c.client(p).Create(ctx, trial, metav1.CreateOptions{DryRun: dryRun})
	if err != nil {
		return false
	}
	wanted, _ := workload.PodTemplate(bundle.Object{Unstructured: defaulted})
	running, _ := workload.PodTemplate(bundle.Object{Unstructured: live})
	// Labels and annotations that others have added stay as they are.
	written, _ := workload.PodTemplate(want)
	for _, pair := range [][2]map[string]string{{written.Labels, running.Labels}, {written.Annotations, running.Annotations}} {
		for key, value := range pair[0] {
			if pair[1][key] != value {
				return false
			}
		}
	}
	return equality.Semantic.DeepEqual(wanted.Spec, running.Spec)
}

// adopt marks an object as the application's, and takes over the fields of whoever wrote its manifest.
func (c *Cluster) adopt(ctx context.Context, p place) error {
	live, err := c.get(ctx, p)
	switch {
	case err != nil:
		return err
	case live == nil:
		return apierrors.NewBadRequest("it was deleted while it was being adopted")
	case c.coOwns(live):
		return nil
	case !c.owns(live) && !c.adoptable(live):
		return apierrors.NewBadRequest(c.whose(live))
	}
	if err := handOver(live, wroteManifest, kube.FieldManager); err != nil {
		return err
	}
	_ = unstructured.SetNestedField(live.Object, c.owner.Application.Name, "metadata", "labels", v1alpha1.ApplicationLabel)
	_ = unstructured.SetNestedField(live.Object, c.owner.Application.String(), "metadata", "annotations", v1alpha1.OwnerAnnotation)
	written, err := c.client(p).Update(ctx, live, metav1.UpdateOptions{FieldManager: patchManager})
	if err == nil {
		c.noteWrite(p, written)
	}
	return err
}

// Eject takes the application's marks off its objects, and hands their fields to kubectl. It is safe to repeat.
func (c *Cluster) Eject(ctx context.Context, objects []bundle.Object) error {
	places, err := c.locate(ctx, objects)
	if err != nil {
		return err
	}
	ejecting := limited()
	for i, object := range objects {
		ejecting.Go(func() error {
			if err := retryOnConflict(func() error { return c.eject(ctx, places[i], object) }); err != nil {
				return fmt.Errorf("ejecting %s: %w", object.Ref(), err)
			}
			return nil
		})
	}
	return ejecting.Wait()
}

func (c *Cluster) eject(ctx context.Context, p place, written bundle.Object) error {
	if p.watch == nil {
		return nil
	}
	live, err := c.get(ctx, p)
	if err != nil || live == nil || !c.owns(live) {
		return err
	}
	manager := c.managerOf(live)
	// The marks on a pod template stay, and become nobody's: removing one would replace the pods.
	if err := handOver(live, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == manager }, "kubectl", podMarks...); err != nil {
		return err
	}
	// What runs on still needs it when the last of the others has gone.
	if c.otherOwner(live) != "" {
		_ = unstructured.SetNestedField(live.Object, "false", "metadata", "annotations", v1alpha1.PruneAnnotation)
	}
	marks := []string{c.coOwnerKey()}
	if !c.coOwns(live) {
		unstructured.RemoveNestedField(live.Object, "metadata", "labels", v1alpha1.ApplicationLabel)
		marks = []string{
			v1alpha1.OwnerAnnotation, v1alpha1.DigestAnnotation, v1alpha1.AutoscalerAnnotation, v1alpha1.WorkAnnotation,
			v1alpha1.ReleaseAnnotation, v1alpha1.AdoptedConfigurationAnnotation, v1alpha1.ChartCRDAnnotation,
		}
		noteLastApplied(live, written)
	}
	for _, key := range marks {
		unstructured.RemoveNestedField(live.Object, "metadata", "annotations", key)
	}
	_, err = c.client(p).Update(ctx, live, metav1.UpdateOptions{FieldManager: "kubectl-last-applied"})
	return ignore(err, apierrors.IsNotFound)
}

// noteLastApplied writes the annotation from which a client-side kubectl apply learns which fields have left the files.
func noteLastApplied(live *unstructured.Unstructured, written bundle.Object) {
	// The annotations of an object may have 256 KiB in all.
	const room = 128 << 10
	manifest := written.DeepCopy()
	unstructured.RemoveNestedField(manifest.Object, "metadata", "annotations", v1alpha1.AdoptedConfigurationAnnotation)
	for _, key := range podMarks {
		unstructured.RemoveNestedField(manifest.Object, "spec", "template", "metadata", "annotations", key)
	}
	// An empty map would make kubectl remove the whole of it, marks included.
	if rest, has, _ := unstructured.NestedMap(manifest.Object, "spec", "template", "metadata", "annotations"); has && len(rest) == 0 {
		unstructured.RemoveNestedField(manifest.Object, "spec", "template", "metadata", "annotations")
	}
	if text, err := manifest.MarshalJSON(); err == nil && len(text) < room && written.Ref().GroupKind() != bundle.Secret {
		_ = unstructured.SetNestedField(live.Object, string(text), "metadata", "annotations", lastApplied)
	}
}
