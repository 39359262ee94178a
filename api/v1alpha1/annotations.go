package v1alpha1

// Finalizer keeps a controller-managed Application from disappearing until its objects have been deleted.
const Finalizer = "sluice.dev/remove-objects"

// Request annotations go on an Application. Setting one to a value that it did not have before, such as a
// timestamp, asks Sluice to do something once.
const (
	// RetryAnnotation requests a new release of the same input.
	RetryAnnotation = "sluice.dev/retry"
	// RollbackAnnotation requests a rollback to release N. Its value is N, a slash and any new string.
	RollbackAnnotation = "sluice.dev/rollback"
	// RestartAnnotation requests new pods for the current release. Sluice also sets this annotation on pod
	// templates, where a changed value makes Kubernetes replace the pods.
	RestartAnnotation = "sluice.dev/restart"
	// RestartOnlyAnnotation limits a restart to some workloads. Its value is the value of RestartAnnotation, a
	// space, and a comma-separated list of workloads.
	RestartOnlyAnnotation = "sluice.dev/restart-only"
	// RedeployAnnotation requests that the source be fetched and rendered again, and released with new pods.
	RedeployAnnotation = "sluice.dev/redeploy"
	// RepairAnnotation requests that objects which differ from their manifests be reapplied. It creates a Run if any do.
	RepairAnnotation = "sluice.dev/repair"
	// EjectAnnotation makes a deletion leave the application's objects running. It counts only if it has the same
	// value as DeleteAnnotation.
	EjectAnnotation = "sluice.dev/eject"
	// UntilAnnotation sets spec.targetStep of the next Release, but does not itself request a release. Its value is
	// the step's name, a slash and any new string.
	UntilAnnotation = "sluice.dev/until"
	// SkipHooksAnnotation makes a deletion skip the delete hooks. It counts only if it has the same value as
	// DeleteAnnotation.
	SkipHooksAnnotation = "sluice.dev/skip-delete-hooks"
	// DeleteAnnotation requests that the application's objects be deleted, and then the Application.
	DeleteAnnotation = "sluice.dev/delete"
	// RequestedByAnnotation names the user who made the last request. The name is not verified.
	RequestedByAnnotation = "sluice.dev/requested-by"
)

// PooledVerdictsAnnotation is how a pipeline tells the Release of a lockstep target what the evidence of all targets
// together says about its analysis steps. Its value is JSON.
const PooledVerdictsAnnotation = "sluice.dev/pooled-verdicts"

// HealthNotifiedAnnotation is where the controller records, on an Application, which changes of health and drift it has sent
// notifications for. Its format is internal.
const HealthNotifiedAnnotation = "sluice.dev/health-notified"

// Annotations on an Application that describe its next release. None of them requests a release.
const (
	// RevisionAnnotation holds the version of the source, such as a Git commit. It goes to the first release that is
	// created after its value has changed.
	RevisionAnnotation = "sluice.dev/revision"
	// DescriptionAnnotation says what a change is for. It goes to the first release that is created after its value has changed.
	DescriptionAnnotation = "sluice.dev/description"
	// NextReleaseAnnotation holds what a deploy or a rollback has asked of one release, such as its revision or that it skips
	// steps. It names that release's number and input, and has no effect on any other. Its format is internal.
	NextReleaseAnnotation = "sluice.dev/next-release"
	// PipelineAnnotation, on the Application of a pipeline's target, holds the name of that target.
	PipelineAnnotation = "sluice.dev/pipeline-target"
	// PipelineHomeAnnotation, on the same Application, says where that pipeline is: NAMESPACE, or NAMESPACE/CONTEXT.
	PipelineHomeAnnotation = "sluice.dev/pipeline-home"
	// CancelledAnnotation names a change that `sluice abort` has cancelled while a freeze window blocked it. Its format is internal.
	CancelledAnnotation = "sluice.dev/cancelled"
)

// Annotations that Sluice puts on Releases and Runs, so that they survive being restored from a backup without their status.
const (
	// OriginAnnotation holds the namespace and the UID of the Application that the Release or Run was created for.
	OriginAnnotation = "sluice.dev/origin"
	// OutcomeAnnotation holds a summary of the final status of a Release or Run that has ended, as JSON.
	OutcomeAnnotation = "sluice.dev/outcome"
)

// Annotations that users put on the objects in their manifests.
const (
	// WaitAnnotation, set to "false", lets a release continue without waiting for the object to become ready.
	WaitAnnotation = "sluice.dev/wait"
	// TimeoutAnnotation overrides the Application's spec.timeout for one object.
	TimeoutAnnotation = "sluice.dev/timeout"
	// PruneAnnotation, set to "true" or "false", says whether Sluice may delete the object. By default it may delete
	// anything but a PVC, a PersistentVolume, a volume snapshot, a Namespace or a CRD.
	PruneAnnotation = "sluice.dev/prune"
	// SharedAnnotation, set to "true", lets several Applications own the object. The object is deleted with its last
	// owner.
	SharedAnnotation = "sluice.dev/shared"
	// RestartOnConfigAnnotation, set to "false" on a ConfigMap or Secret, means that a change to its data replaces no
	// pods. On a workload, it means that no change to a ConfigMap or Secret replaces that workload's pods.
	RestartOnConfigAnnotation = "sluice.dev/restart-on-config"
)

// Labels and annotations that Sluice puts on the objects that it applies.
const (
	// ApplicationLabel holds the name of the Application that an object belongs to.
	ApplicationLabel = "sluice.dev/application"
	// WorkloadLabel, on a versioned Deployment such as web-HASH and on its pods, holds the Deployment's name in the
	// manifests, such as web.
	WorkloadLabel = "sluice.dev/workload"
	// VersionLabel, on a versioned Deployment and on its pods, holds the hash that identifies the version.
	VersionLabel = "sluice.dev/version"
	// VersionedKey is a label on the pods of every versioned Deployment. It is also an annotation that users set to
	// "false" to give a Deployment an ordinary rolling update instead of versions.
	VersionedKey = "sluice.dev/versioned"
	// PrimaryLabel is "true" on the pods of every version that is not pinned. It lets a Service leave out the pinned
	// versions, and still follow its Deployment through a restart or a rolling update.
	PrimaryLabel = "sluice.dev/primary"
	// PausedKey is a label on a Deployment that Sluice has paused for a canary. Applying its manifest again resumes it.
	// An annotation would be copied to the ReplicaSets, and `kubectl rollout undo` would bring it back.
	// If the pause has interrupted a rolling update, the pod template has this key as an annotation.
	PausedKey = "sluice.dev/paused"
	// StagedKey is an annotation on a workload of which only some pods are updated. It is also a label on the objects that exist
	// only meanwhile: the copies of ConfigMaps and Secrets, and a Deployment's candidate with its pods.
	StagedKey = "sluice.dev/staged"
	// StageStateAnnotation, on a DaemonSet of which only some pods are updated, says which those are. Its format is internal.
	StageStateAnnotation = "sluice.dev/stage-state"
	// OwnerAnnotation holds the namespace/name of the Application that owns the object.
	OwnerAnnotation = "sluice.dev/owner"
	// CoOwnerPrefix starts the annotation that each additional owner puts on a shared object. The value holds that
	// owner's namespace/name and the digest of what it applied.
	CoOwnerPrefix = "owner.sluice.dev/"
	// ChartCRDAnnotation identifies a CRD from a chart's crds directory. If another tool has already installed such
	// a CRD, Sluice leaves it unchanged.
	ChartCRDAnnotation = "sluice.dev/chart-crd"
	// AdoptedConfigurationAnnotation, on an adopted workload, holds the hash of its configuration at adoption. While
	// the configuration still has that hash, Sluice leaves ConfigurationAnnotation off the pod template, because
	// adding it would restart the pods.
	AdoptedConfigurationAnnotation = "sluice.dev/adopted-configuration"
	// DigestAnnotation holds the digest of the object as Sluice last applied it.
	DigestAnnotation = "sluice.dev/digest"
	// ConfigurationAnnotation, on a pod template, holds a hash of the ConfigMaps and Secrets that the pods read, so
	// that a change to them replaces the pods.
	ConfigurationAnnotation = "sluice.dev/configuration"
	// AutoscalerAnnotation, on a workload, names the autoscaler in the same application that sets its replica count.
	AutoscalerAnnotation = "sluice.dev/autoscaler"
	// CopyOfAnnotation, on a canary Ingress or on the copy of a policy or ReferenceGrant, names the object that Sluice
	// made it from.
	CopyOfAnnotation = "sluice.dev/copy-of"
	// WorkAnnotation, on a Job, holds a hash of the work that the Job does. The Job runs again when the hash
	// changes.
	WorkAnnotation = "sluice.dev/work"
	// ReleaseAnnotation, on a Job, holds the UID of the Release that started the Job.
	ReleaseAnnotation = "sluice.dev/release"
	// WithheldTTLAnnotation, on a Job, holds the ttlSecondsAfterFinished that the Job gets once its result is recorded.
	WithheldTTLAnnotation = "sluice.dev/withheld-ttl"
	// HookAnnotation, on the Job of a run step, names the container whose exit ends the step.
	HookAnnotation = "sluice.dev/hook"
	// StoppedAnnotation, on a workload that was scaled to zero for the mid hooks, holds its previous replica count.
	StoppedAnnotation = "sluice.dev/stopped"
)
