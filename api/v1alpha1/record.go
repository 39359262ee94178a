package v1alpha1

// ReleaseSummary says what a release runs and what it changes, for users who may not read the Secrets that hold its objects.
// Objects have the names that the user gave them, even if a canary runs them under others.
type ReleaseSummary struct {
	// Images lists the images of up to 100 containers, including init containers.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Images []ContainerImage `json:"images,omitempty"`

	// ImagesOmitted is the number of containers that images has no room for.
	// +optional
	ImagesOmitted int32 `json:"imagesOmitted,omitempty"`

	// Changes lists up to 100 objects whose manifests differ from those of the last release that completed or, in a
	// rollback, of the release that was running.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Changes []ObjectChange `json:"changes,omitempty"`

	// ChangesOmitted is the number of objects that changes has no room for.
	// +optional
	ChangesOmitted int32 `json:"changesOmitted,omitempty"`

	// Decrypted is true if the release has values that were decrypted with SOPS. A diff by a user who may not read
	// Secrets cannot know those values, and so hides all old text.
	// +optional
	Decrypted bool `json:"decrypted,omitempty"`
}

// ContainerImage is the image of one container of a workload.
type ContainerImage struct {
	// Workload names the workload, as in deployment/web.
	// +kubebuilder:validation:MaxLength=512
	Workload string `json:"workload"`

	// Container is the name of the container.
	// +kubebuilder:validation:MaxLength=512
	Container string `json:"container"`

	// Image is the image as the manifest names it.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image"`
}

// ObjectChange is what a release does to one object.
type ObjectChange struct {
	// Kind is the object's kind.
	// +kubebuilder:validation:MaxLength=512
	Kind string `json:"kind"`

	// Namespace is the object's namespace. It is absent for a cluster-scoped object.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Name is the object's name.
	// +kubebuilder:validation:MaxLength=512
	Name string `json:"name"`

	// Action is Create, Update, Delete, or Keep (the object leaves the application, but stays in the cluster).
	// +kubebuilder:validation:MaxLength=63
	Action ChangeAction `json:"action"`
}

// ChangeAction says what a release does to an object.
type ChangeAction string

// The values of ChangeAction.
const (
	ChangeCreate ChangeAction = "Create"
	ChangeUpdate ChangeAction = "Update"
	ChangeDelete ChangeAction = "Delete"
	ChangeKeep   ChangeAction = "Keep"
)

// AnnotationDigests holds digests of the annotations that describe a release.
type AnnotationDigests struct {
	// Revision is the digest of the annotation sluice.dev/revision. It is absent if the annotation is.
	// +optional
	Revision Digest `json:"revision,omitempty"`

	// Description is the digest of the annotation sluice.dev/description. It is absent if the annotation is.
	// +optional
	Description Digest `json:"description,omitempty"`
}

// Justification records who aborted a release, skipped its steps or ignored a freeze window, and why.
type Justification struct {
	// By names the user. The name is not verified.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	By string `json:"by,omitempty"`

	// Reason is the reason that the user gave.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`
}

// SkipSteps is the request that makes a release a hotfix.
type SkipSteps struct {
	Justification `json:",inline"`

	// Steps lists the tasks to skip. A name that is not in the Release's spec.skippable has no effect.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	Steps []string `json:"steps,omitempty"`
}

// PendingRelease describes a release that has been requested, but cannot be created yet.
type PendingRelease struct {
	// Reason says why the release will be created, as in a Release's spec.
	// +optional
	Reason Reason `json:"reason,omitempty"`

	// RequestedBy names the user who requested the release. The name is not verified.
	// +optional
	RequestedBy string `json:"requestedBy,omitempty"`

	// Revision is the revision that the release will have.
	// +optional
	Revision string `json:"revision,omitempty"`

	// Description is the description that the release will have.
	// +optional
	Description string `json:"description,omitempty"`

	// SkipSteps is set if the release will be a hotfix.
	// +optional
	SkipSteps *Justification `json:"skipSteps,omitempty"`
}
