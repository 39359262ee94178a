// Package v1alpha1 defines the custom resources in which Sluice keeps its state.
//
// A user describes what to run in an [Application]. Sluice records each attempt to release it as a [Release],
// and work outside a release, such as a flow, as a [Run]. A [Signal] approves or rejects a gate of either.
// A [Pipeline] releases one application to several clusters, and records each attempt as a [PipelineRelease].
// To use these types with a Kubernetes client, register them with [AddToScheme].
//
// The comments on the types and fields become the descriptions in the CRDs, the JSON Schema of sluice.yaml and
// docs/api.md. Since `kubectl explain` shows each description alone, each must explain its own terms and name
// its default.
//
// +kubebuilder:object:generate=true
// +groupName=sluice.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds of this API group.
const (
	ApplicationKind     = "Application"
	ReleaseKind         = "Release"
	RunKind             = "Run"
	SignalKind          = "Signal"
	PipelineKind        = "Pipeline"
	PipelineReleaseKind = "PipelineRelease"
)

var (
	// GroupVersion is the API group and version of these resources.
	GroupVersion = schema.GroupVersion{Group: "sluice.dev", Version: "v1alpha1"}

	// SchemeBuilder holds the functions that register this package's types with a scheme.
	SchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)

	// AddToScheme registers every resource of this package, and its list type, with a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Application{}, &ApplicationList{},
		&Release{}, &ReleaseList{},
		&Run{}, &RunList{},
		&Signal{}, &SignalList{},
		&Pipeline{}, &PipelineList{},
		&PipelineRelease{}, &PipelineReleaseList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
