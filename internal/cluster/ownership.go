package cluster

import (
	"context"
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload/field"
)

// owner is an application, in its role as an owner of objects. Its methods decide what it may do with a live object.
//
// The first owner of an object sets the application label and the owner annotation, and uses the field manager
// "sluice". A shared object can have co-owners as well. Each co-owner has its own annotation, with the value
// "NAMESPACE/NAME DIGEST", and its own field manager, so that the API server keeps the owners' fields apart.
//
// An owner with an empty name owns every object.
type owner struct {
	types.NamespacedName
	// coOwnerAnnotation and coOwnerManager are what the application uses on objects that it co-owns.
	coOwnerAnnotation string
	coOwnerManager    string
	// stillOwns may be nil. An object that names another application can then never be adopted.
	stillOwns StillOwns
}

// StillOwns reports whether the application that an object names as its owner still exists and still has that object.
// It must return true if it cannot tell.
type StillOwns func(ctx context.Context, application types.NamespacedName, ref bundle.Ref) bool

func newOwner(application types.NamespacedName, stillOwns StillOwns) owner {
	id := bundle.ShortHash(bundle.Sum(application.String()), 16)
	return owner{application, v1alpha1.CoOwnerPrefix + id, kube.FieldManager + "-" + id, stillOwns}
}

func (o owner) namespaceRef() bundle.Ref {
	return bundle.Ref{Kind: bundle.Namespace.Kind, Name: o.Namespace}
}

// owns reports whether the application is the object's first owner or one of its co-owners.
func (o owner) owns(live liveObject) bool {
	return o.Name == "" || annotation(live, v1alpha1.OwnerAnnotation) == o.String() || o.coOwns(live)
}

func (o owner) coOwns(live liveObject) bool {
	return annotation(live, o.coOwnerAnnotation) != ""
}

// hasApplied reports whether want is what the application last applied to the object, going by its digest.
func (o owner) hasApplied(want bundle.Object, live liveObject) bool {
	_, digest, coOwned := strings.Cut(annotation(live, o.coOwnerAnnotation), " ")
	if !coOwned {
		digest = annotation(live, v1alpha1.DigestAnnotation)
	}
	return digest == want.Annotation(v1alpha1.DigestAnnotation)
}

// otherOwner returns the name of another application that owns the object, or "". Of several, it always picks the same.
func (o owner) otherOwner(live liveObject) string {
	other := ""
	for key, value := range field.StringMap(live.Object, "metadata.annotations") {
		name, _, _ := strings.Cut(value, " ")
		if (key == v1alpha1.OwnerAnnotation || strings.HasPrefix(key, v1alpha1.CoOwnerPrefix)) && name != o.String() {
			other = max(other, name)
		}
	}
	return other
}

// isOwnedOnlyByOthers reports whether the object belongs to other applications, but not to this one.
func (o owner) isOwnedOnlyByOthers(live liveObject) bool {
	return !o.owns(live) && o.otherOwner(live) != ""
}

func isAlwaysShareable(kind schema.GroupKind) bool {
	return kind == bundle.Namespace || kind == bundle.CRD
}

func isShareable(object *unstructured.Unstructured) bool {
	return isAlwaysShareable(kindOf(object)) || annotation(object, v1alpha1.SharedAnnotation) == "true"
}

// canCoOwn reports whether the application may become a co-owner. Both the manifest and the live object must allow sharing.
func (o owner) canCoOwn(want bundle.Object, live liveObject) bool {
	return o.isOwnedOnlyByOthers(live) && isShareable(live) && isShareable(want.Unstructured) && !o.canBorrow(want, live)
}

// canBorrow reports whether the application can use an existing object unchanged, without owning it. Helm treats
// the CRDs in a chart's crds/ directory this way, and many manifests include a Namespace that was created beforehand.
func (o owner) canBorrow(want bundle.Object, live liveObject) bool {
	switch want.Ref().GroupKind() {
	case bundle.CRD:
		return want.Annotation(v1alpha1.ChartCRDAnnotation) != ""
	case bundle.Namespace:
		// If another application may prune the namespace, this application must co-own it to keep it.
		mayBePruned := o.otherOwner(live) != "" && annotation(live, v1alpha1.PruneAnnotation) == "true"
		return !mayBePruned &&
			containsAll(live.GetLabels(), withoutSluiceKeys(want.GetLabels())) &&
			containsAll(live.GetAnnotations(), withoutSluiceKeys(want.GetAnnotations()))
	}
	return false
}

// canUse reports whether the application may have a live object in its release, without adopting it.
func (o owner) canUse(want bundle.Object, live liveObject) bool {
	return o.owns(live) || o.canCoOwn(want, live) || o.canBorrow(want, live)
}

// withoutSluiceKeys deletes Sluice's own labels or annotations from a map, and returns the map.
func withoutSluiceKeys(entries map[string]string) map[string]string {
	maps.DeleteFunc(entries, func(key, _ string) bool { return strings.HasPrefix(key, v1alpha1.GroupVersion.Group+"/") })
	return entries
}

// hasNoOwner reports whether the object names no owner at all: neither an application nor a controller.
func (o owner) hasNoOwner(live liveObject) bool {
	return !o.owns(live) && o.otherOwner(live) == "" && metav1.GetControllerOf(live) == nil
}

// canAdopt reports whether the object has no owner, or only an application that no longer has it. An object that was
// kept, such as a PVC, still names its application, so that the same application can use it again without --adopt.
func (o owner) canAdopt(ctx context.Context, live liveObject) bool {
	namespace, name, named := strings.Cut(o.otherOwner(live), "/")
	// A shareable object gets a further owner instead.
	if !named || o.owns(live) || isShareable(live) || metav1.GetControllerOf(live) != nil || o.stillOwns == nil {
		return o.hasNoOwner(live)
	}
	return !o.stillOwns(ctx, types.NamespacedName{Namespace: namespace, Name: name}, bundle.RefOf(live))
}

// setOwnership returns the field manager for applying an object over live. If the application is or becomes
// a co-owner, it also replaces the first owner's label and annotations on the object with the co-owner annotation.
func (o owner) setOwnership(object *unstructured.Unstructured, live liveObject) (manager string) {
	if live == nil || (!o.coOwns(live) && !o.isOwnedOnlyByOthers(live)) {
		return kube.FieldManager
	}
	setAnnotation(object, o.coOwnerAnnotation, o.String()+" "+annotation(object, v1alpha1.DigestAnnotation))
	removeAnnotations(object, v1alpha1.OwnerAnnotation, v1alpha1.DigestAnnotation)
	unstructured.RemoveNestedField(object.Object, "metadata", "labels", v1alpha1.ApplicationLabel)
	return o.coOwnerManager
}

// managerOf returns the field manager under which the application has written an object that it owns.
func (o owner) managerOf(live liveObject) string {
	if o.coOwns(live) {
		return o.coOwnerManager
	}
	return kube.FieldManager
}

// sharedNote tells the user which other application shares the object. It returns "" if none does.
func (o owner) sharedNote(live liveObject) string {
	if other := o.otherOwner(live); other != "" && isShareable(live) {
		return "it is shared with the application " + other
	}
	return ""
}

// Replaced reports whether an unwanted object is replaced by another version of itself. Such an object is never kept.
type Replaced func(bundle.Ref) bool

// keepReason says why an object must not be deleted, or returns "".
func (o owner) keepReason(live liveObject, replaced Replaced) string {
	if bundle.RefOf(live) == o.namespaceRef() {
		return "it holds the Application itself"
	}
	if reason := spec.KeepReason(bundle.Object{Unstructured: live}); reason != "" && !replaced(bundle.RefOf(live)) {
		return reason
	}
	return ""
}

// wasLeftBehind reports whether the object names an application that has been deleted, or no longer has the object.
func (o owner) wasLeftBehind(ctx context.Context, live liveObject) bool {
	return o.otherOwner(live) != "" && o.canAdopt(ctx, live)
}

// conflictCause tells the user who owns an object that the application may not write, as far as the object shows.
func (o owner) conflictCause(ctx context.Context, live liveObject) string {
	const prefix = "it already exists and belongs to "
	if o.wasLeftBehind(ctx, live) {
		return "it already exists: it was left behind by the Sluice application " + o.otherOwner(live)
	}
	if other := o.otherOwner(live); other != "" {
		return prefix + "the Sluice application " + other
	}
	if release := annotation(live, helmReleaseAnnotation); release != "" {
		return prefix + "the Helm release " + release
	}
	if controller := metav1.GetControllerOf(live); controller != nil {
		return prefix + bundle.Ref{Kind: controller.Kind, Name: controller.Name}.String()
	}
	for _, entry := range live.GetManagedFields() {
		if entry.Subresource == "" {
			return prefix + "someone else: it was written by " + entry.Manager
		}
	}
	return prefix + "someone else"
}

// conflictProblem reports that an object's name is taken by a live object that the application may not write.
func (o owner) conflictProblem(ctx context.Context, want bundle.Object, live liveObject) problem.List {
	fix := "Rename yours, leave it out, or delete the one in the cluster if nothing needs it."
	switch {
	case o.wasLeftBehind(ctx, live):
		fix = "Pass --adopt to take it over as it is; or rename yours, or leave it out."
	case o.otherOwner(live) != "":
		fix = "Rename yours, or leave it out; or annotate it with " + v1alpha1.SharedAnnotation + `: "true" in both applications. ` +
			"If the other application is deleted or no longer has the object, pass --adopt. To update that application, use its name."
	case o.hasNoOwner(live) && annotation(live, helmReleaseAnnotation) != "":
		fix = "Pass --adopt to take it over while it keeps running, and --reuse to keep Helm's values."
	case o.hasNoOwner(live):
		fix = "Pass --adopt to take it over while it keeps running; or rename yours, or leave it out."
	}
	return problem.List{want.Problem("", o.conflictCause(ctx, live), fix)}
}
