package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Traffic says how requests are divided between versions.
type Traffic struct {
	// Router divides them. The default is Auto, which chooses for each Service by the routes that name it.
	// +optional
	Router Router `json:"router,omitempty"`

	// Drain is how long a pod goes on serving after it was told to stop, and how
	// long a change of routes is given to arrive. The default is 5s, for versions only.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 5s"
	// +optional
	Drain *metav1.Duration `json:"drain,omitempty"`

	// Pins keep earlier releases serving.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=14
	// +optional
	Pins []Pin `json:"pins,omitempty"`
}

// Router is a way to divide requests.
//
// +kubebuilder:validation:Enum=Auto;Service;GatewayAPI;Istio
type Router string

// The values of Router.
const (
	RouterAuto Router = "Auto"
	// RouterService divides connections by the ratio of ready pods.
	RouterService    Router = "Service"
	RouterGatewayAPI Router = "GatewayAPI"
	RouterIstio      Router = "Istio"
)

// Pin keeps the versions of one release running and reachable.
type Pin struct {
	// +kubebuilder:validation:Minimum=1
	Release int32 `json:"release"`
	// Weight is its percentage of all requests.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// Headers sends it the requests that have all of these values.
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
}

// TrafficAction sends a share of requests to the new version.
type TrafficAction struct {
	// Weight is its percentage of all requests. 100 is all that is not pinned.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Weight *int32 `json:"weight,omitempty"`
	// Replicas is its number of pods, or a percentage of its full size. The default follows the weight.
	// +optional
	Replicas *intstr.IntOrString `json:"replicas,omitempty"`
	// Headers sends it the requests that have all of these values, whatever the weight.
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
}

// CheckAction judges a Prometheus query again and again.
type CheckAction struct {
	// Prometheus is the server's URL.
	Prometheus string `json:"prometheus"`
	// Query must give one number.
	Query string `json:"query"`
	// +optional
	Min *float64 `json:"min,omitempty"`
	// +optional
	Max *float64 `json:"max,omitempty"`
	// For is the time that good samples must cover. The default is one sample.
	// +optional
	For *metav1.Duration `json:"for,omitempty"`
	// Every is the time between samples. The default is a tenth of for, within 1s and 30s; with no for, it is 10s.
	// +optional
	Every *metav1.Duration `json:"every,omitempty"`
	// Failures is how many bad samples are tolerated.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Failures int32 `json:"failures,omitempty"`
	// SecretRef names a Secret whose keys are headers.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
}

// Sample is one result of a check's query.
type Sample struct {
	At   metav1.MicroTime `json:"at"`
	Good bool             `json:"good"`
	// Message is the value, or why there is none.
	Message string `json:"message"`
}

// Split is how the requests to one Service are divided.
type Split struct {
	Service   string `json:"service"`
	Namespace string `json:"namespace"`
	Router    Router `json:"router"`
	// +listType=atomic
	Versions []Share `json:"versions"`
}

// Share is one version's part of a Split.
type Share struct {
	Release int32 `json:"release"`
	// Weight is its percentage of the requests. Under the Service router, that is its share of the pods.
	Weight int32 `json:"weight"`
	// Requested is the weight that was asked for.
	Requested int32 `json:"requested"`
	// Version is the value of its pods' version label. A workload in place has none.
	// +optional
	Version string `json:"version,omitempty"`
	// Headers lists the sets of headers that lead to it.
	// +listType=atomic
	// +optional
	Headers []map[string]string `json:"headers,omitempty"`
	// +optional
	Pinned bool `json:"pinned,omitempty"`
	// +listType=atomic
	Deployments []string `json:"deployments"`
}
