package store

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
)

// OwnedBy returns the ownerReferences that make the garbage collector delete an object with its Application.
//
// It returns none for an Application that the controller manages. Otherwise a foreground deletion would remove the
// Releases and Secrets before the controller had read from them which objects to delete. Deleting a Pipeline with
// kubectl deletes nothing in its targets, so its records always have their owner.
func OwnedBy(app *v1alpha1.Application) []metav1.OwnerReference {
	if app == nil || (app.Spec.ServiceAccountName != "" && app.Kind != v1alpha1.PipelineKind) {
		return nil
	}
	// blockOwnerDeletion is not set, because some clusters require an extra permission for it.
	owner := ownerReference(cmp.Or(app.Kind, v1alpha1.ApplicationKind), app)
	owner.Controller = new(true)
	return []metav1.OwnerReference{owner}
}

func ownerReference(kind string, owner metav1.Object) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind, Name: owner.GetName(), UID: owner.GetUID()}
}

// hasStaleOwner reports whether an object belongs to a deleted Application of the same name, and awaits garbage collection.
func hasStaleOwner(object metav1.Object, app *v1alpha1.Application) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && (app == nil || owner.UID != app.UID)
}
