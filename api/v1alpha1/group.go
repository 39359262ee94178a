// Package v1alpha1 holds the custom resources in which Sluice keeps all its state.
//
// +kubebuilder:object:generate=true
// +groupName=sluice.dev
package v1alpha1

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupVersion is the API group and version of these resources.
var GroupVersion = schema.GroupVersion{Group: "sluice.dev", Version: "v1alpha1"}

// The kinds of this group.
const (
	ApplicationKind = "Application"
	ReleaseKind     = "Release"
	RunKind         = "Run"
	SignalKind      = "Signal"
)

// Finalizer keeps an Application that the controller drives until its objects are removed.
const Finalizer = "sluice.dev/remove-objects"

// Requests are annotations on an Application whose value is any new string.
const (
	// RetryAnnotation asks for a new Release of the same input.
	RetryAnnotation = "sluice.dev/retry"
	// RollbackAnnotation, as N/string, asks for a new Release of the bundle of release N.
	RollbackAnnotation = "sluice.dev/rollback"
	// RestartAnnotation asks for new pods from the running bundle. On a pod template, it is the token that brings them about.
	RestartAnnotation = "sluice.dev/restart"
	// RestartOnlyAnnotation, as the value of RestartAnnotation, a space, and workloads with commas between, limits that restart.
	RestartOnlyAnnotation = "sluice.dev/restart-only"
	// RedeployAnnotation asks for the source to be fetched and rendered afresh, and released with new pods.
	RedeployAnnotation = "sluice.dev/redeploy"
	// RepairAnnotation asks that what has drifted be put back. It makes no Release.
	RepairAnnotation = "sluice.dev/repair"
	// EjectAnnotation, with the value of DeleteAnnotation, asks that the objects be left running.
	EjectAnnotation = "sluice.dev/eject"
	// UntilAnnotation, as STEP/string, is the targetStep of the next Release. It asks for none.
	UntilAnnotation = "sluice.dev/until"
	// SkipHooksAnnotation, with the value of DeleteAnnotation, asks that the delete hooks be left out.
	SkipHooksAnnotation = "sluice.dev/skip-delete-hooks"
	// DeleteAnnotation asks that the application's objects be removed, and then the Application.
	DeleteAnnotation = "sluice.dev/delete"
	// RequestedByAnnotation names who last asked for something. Nothing verifies it.
	RequestedByAnnotation = "sluice.dev/requested-by"
)

// Annotations that users put on their objects.
const (
	// WaitAnnotation, as "false", lets a release go on without the object being ready.
	WaitAnnotation = "sluice.dev/wait"
	// TimeoutAnnotation replaces spec.timeout for one object.
	TimeoutAnnotation = "sluice.dev/timeout"
	// PruneAnnotation, as "true" or "false", says whether Sluice may delete the object.
	PruneAnnotation = "sluice.dev/prune"
	// SharedAnnotation, as "true", lets several Applications have the object. It goes with the last.
	SharedAnnotation = "sluice.dev/shared"
)

// Marks that Sluice puts on what it writes.
const (
	// ApplicationLabel holds the name of the Application.
	ApplicationLabel = "sluice.dev/application"
	// WorkloadLabel, on a version's Deployment and pods, is the name that it was written with. VersionLabel is its hash.
	WorkloadLabel = "sluice.dev/workload"
	VersionLabel  = "sluice.dev/version"
	// VersionedKey is a label on the pods of all versions. As an annotation, "false" keeps a Deployment in place.
	VersionedKey = "sluice.dev/versioned"
	// OwnerAnnotation holds the namespace/name of the Application.
	OwnerAnnotation = "sluice.dev/owner"
	// CoOwnerPrefix begins the annotation that each further owner of a shared object has: its namespace/name and its digest.
	CoOwnerPrefix = "owner.sluice.dev/"
	// ChartCRDAnnotation marks a CRD from a chart's crds folder. One that somebody else has installed is left as it is.
	ChartCRDAnnotation = "sluice.dev/chart-crd"
	// AdoptedConfigurationAnnotation, on a workload, is the ConfigurationAnnotation that its adopted pods do without.
	AdoptedConfigurationAnnotation = "sluice.dev/adopted-configuration"
	// DigestAnnotation tells which form of an object was last applied.
	DigestAnnotation = "sluice.dev/digest"
	// ConfigurationAnnotation, on a pod template, changes with the ConfigMaps and Secrets that the pods read.
	ConfigurationAnnotation = "sluice.dev/configuration"
	// AutoscalerAnnotation, on a workload, names the autoscaler of the same bundle that sets its replica count.
	AutoscalerAnnotation = "sluice.dev/autoscaler"
	// WorkAnnotation, on a Job, changes with whatever would make it a different run.
	WorkAnnotation = "sluice.dev/work"
	// ReleaseAnnotation, on a Job, holds the UID of the Release that started it.
	ReleaseAnnotation = "sluice.dev/release"
	// HookAnnotation, on the Job of a run step, names the container whose end is the step's.
	HookAnnotation = "sluice.dev/hook"
	// StoppedAnnotation, on a workload that was stopped for mid hooks, holds the replica count that it had.
	StoppedAnnotation = "sluice.dev/stopped"
)
