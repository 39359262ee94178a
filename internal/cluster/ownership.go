package cluster

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload/field"
)

// An object's first owner has the label, the owner annotation and Sluice's field manager. Each further owner of a
// shared object has an annotation and a field manager of its own, so that the API server keeps their fields apart.

const helmReleaseAnnotation, helmNamespaceAnnotation = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"

func (c *Cluster) coOwnerKey() string { return v1alpha1.CoOwnerPrefix + c.coOwnerID }

func (c *Cluster) coOwns(live *unstructured.Unstructured) bool {
	return annotation(live, c.coOwnerKey()) != ""
}

func (c *Cluster) owns(live *unstructured.Unstructured) bool {
	return c.owner.Application.Name == "" || annotation(live, v1alpha1.OwnerAnnotation) == c.owner.Application.String() || c.coOwns(live)
}

// digestOf returns the digest of the form that this application last applied.
func (c *Cluster) digestOf(live *unstructured.Unstructured) string {
	if _, digest, shared := strings.Cut(annotation(live, c.coOwnerKey()), " "); shared {
		return digest
	}
	return annotation(live, v1alpha1.DigestAnnotation)
}

// otherOwner returns one of the other applications that have the object, or "".
func (c *Cluster) otherOwner(live *unstructured.Unstructured) string {
	other := ""
	for key, value := range field.Labels(live.Object, "metadata.annotations") {
		owner, _, _ := strings.Cut(value, " ")
		if (key == v1alpha1.OwnerAnnotation || strings.HasPrefix(key, v1alpha1.CoOwnerPrefix)) && owner != c.owner.Application.String() {
			other = max(other, owner)
		}
	}
	return other
}

func shareable(object *unstructured.Unstructured) bool {
	kind := bundle.RefOf(object).GroupKind()
	return kind == bundle.Namespace || kind == bundle.CRD || annotation(object, v1alpha1.SharedAnnotation) == "true"
}

// joins reports whether the application may become one more owner. Both sides must be willing.
func (c *Cluster) joins(want bundle.Object, live *unstructured.Unstructured) bool {
	return !c.owns(live) && c.otherOwner(live) != "" && shareable(live) && shareable(want.Unstructured) && !c.borrows(want, live)
}

// borrows reports whether somebody else's object is used as it is. Helm does so with the CRDs in crds/,
// and many manifests bring a Namespace that was made beforehand.
func (c *Cluster) borrows(want bundle.Object, live *unstructured.Unstructured) bool {
	within := func(wanted, actual map[string]string) bool {
		for key, value := range wanted {
			if actual[key] != value && !strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") {
				return false
			}
		}
		return true
	}
	switch want.Ref().GroupKind() {
	case bundle.CRD:
		return want.Annotation(v1alpha1.ChartCRDAnnotation) != ""
	case bundle.Namespace:
		// One that its owner may delete must be held on to.
		mayGo := c.otherOwner(live) != "" && annotation(live, v1alpha1.PruneAnnotation) == "true"
		return !mayGo && within(want.GetLabels(), live.GetLabels()) && within(want.GetAnnotations(), live.GetAnnotations())
	}
	return false
}

// signed returns the options with which an object is applied over live, and gives it the marks of a further owner if it is one.
func (c *Cluster) signed(object, live *unstructured.Unstructured) metav1.ApplyOptions {
	if live != nil && (c.coOwns(live) || (!c.owns(live) && c.otherOwner(live) != "")) {
		annotations := object.GetAnnotations()
		annotations[c.coOwnerKey()] = c.owner.Application.String() + " " + annotations[v1alpha1.DigestAnnotation]
		delete(annotations, v1alpha1.OwnerAnnotation)
		delete(annotations, v1alpha1.DigestAnnotation)
		object.SetAnnotations(annotations)
		unstructured.RemoveNestedField(object.Object, "metadata", "labels", v1alpha1.ApplicationLabel)
		return metav1.ApplyOptions{FieldManager: c.coOwnerManager(), Force: true}
	}
	return metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true}
}

func (c *Cluster) coOwnerManager() string { return kube.FieldManager + "-" + c.coOwnerID }

// managerOf returns the field manager under which the application has written an object of its own.
func (c *Cluster) managerOf(live *unstructured.Unstructured) string {
	if c.coOwns(live) {
		return c.coOwnerManager()
	}
	return kube.FieldManager
}

// withdraw leaves an object to its other owners, and takes with it the fields that only this application set.
func (c *Cluster) withdraw(ctx context.Context, p place, live *unstructured.Unstructured) error {
	nothing := bundle.StandIn(p.ref, p.gvk.Version).Unstructured
	// Of two owners that leave at once, the second must find that it is the last.
	nothing.SetResourceVersion(live.GetResourceVersion())
	written, err := c.client(p).Apply(ctx, p.ref.Name, nothing, metav1.ApplyOptions{FieldManager: c.managerOf(live), Force: true})
	if err == nil {
		c.noteWrite(p, written)
	}
	return err
}

// whose says who an object belongs to, as far as it tells.
func (c *Cluster) whose(live *unstructured.Unstructured) string {
	const exists = "it already exists and belongs to "
	if owner := c.otherOwner(live); owner != "" {
		return exists + "the Sluice application " + owner
	}
	if release := annotation(live, helmReleaseAnnotation); release != "" {
		return exists + "the Helm release " + release
	}
	if owner := metav1.GetControllerOf(live); owner != nil {
		return exists + bundle.Ref{Kind: owner.Kind, Name: owner.Name}.String()
	}
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource == "" {
			return exists + "someone else: it was written by " + entry.Manager
		}
	}
	return exists + "someone else"
}

// wayToOwn says what to do about an object that is somebody else's.
func (c *Cluster) wayToOwn(live *unstructured.Unstructured) string {
	switch {
	case c.otherOwner(live) != "":
		return "Rename yours, or leave it out; or mark it " + v1alpha1.SharedAnnotation + `: "true" in both applications.`
	case c.adoptable(live) && annotation(live, helmReleaseAnnotation) != "":
		return "Pass --adopt to take it over as it runs, and --reuse to keep Helm's values."
	case c.adoptable(live):
		return "Pass --adopt to take it over as it runs; or rename yours, or leave it out."
	}
	return "Rename yours, leave it out, or delete the one in the cluster if nothing needs it."
}
