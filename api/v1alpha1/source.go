package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Source is where the application's objects come from.
//
// +kubebuilder:validation:XValidation:rule="!has(self.path) && !has(self.valuesFiles)",message="only sluice deploy can read path and valuesFiles: run it on this file, or use what `sluice render --application` prints"
// +kubebuilder:validation:XValidation:rule="has(self.path) || has(self.inline) || has(self.upload) || has(self.chart)",message="set one of inline, chart and upload"
// +kubebuilder:validation:XValidation:rule="!has(self.inline) || !has(self.upload)",message="set only one of inline and upload"
type Source struct {
	// Path is a file, folder, kustomization, chart or Template, relative to the file that holds this Application.
	// +optional
	Path string `json:"path,omitempty"`

	// Inline holds manifests or a Template as text.
	// +optional
	Inline string `json:"inline,omitempty"`

	// Chart is a Helm chart in a repository or registry.
	// +optional
	Chart *Chart `json:"chart,omitempty"`

	// Upload names the files, values and parameters that sluice deploy stored in Secrets.
	// +optional
	Upload Digest `json:"upload,omitempty"`

	// ValuesFrom holds a chart's values in the cluster. Later entries win, and all other values win over these.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	// +optional
	ValuesFrom []ValuesSource `json:"valuesFrom,omitempty"`

	// ValuesFiles are files of values, relative to the file that holds this Application. Later ones win.
	// +listType=atomic
	// +optional
	ValuesFiles []string `json:"valuesFiles,omitempty"`

	// Values win over valuesFrom and valuesFiles.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Values *runtime.RawExtension `json:"values,omitempty"`

	// Parameters are those of an OpenShift Template.
	// +optional
	Parameters map[string]string `json:"parameters,omitempty"`

	// Images replaces images. A key is an image's name without its tag, or a container's name.
	// +optional
	Images map[string]string `json:"images,omitempty"`

	// ResolveImages pins each image's tag to its digest when a Release is made.
	// +optional
	ResolveImages bool `json:"resolveImages,omitempty"`
}

// Chart names a Helm chart.
type Chart struct {
	// Repo is the URL of an HTTP repository, or of a folder of an OCI registry, as in oci://HOST/charts.
	// +kubebuilder:validation:MinLength=1
	Repo string `json:"repo"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Version is a version or a range, such as 1.4.x. The default is the newest that is no pre-release.
	// +optional
	Version string `json:"version,omitempty"`
	// SecretRef names a Secret with username and password, or .dockerconfigjson; and, for TLS, ca.crt, tls.crt and tls.key.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// PlainHTTP reaches an OCI registry without TLS.
	// +optional
	PlainHTTP bool `json:"plainHTTP,omitempty"`
}

// ValuesSource is a file of values in a Secret or a ConfigMap of the Application's namespace.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretKeyRef) != has(self.configMapKeyRef)",message="set exactly one of secretKeyRef and configMapKeyRef"
type ValuesSource struct {
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
}

// KeyRef names one key of a Secret or ConfigMap.
type KeyRef struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
	// Key is values.yaml unless set.
	// +optional
	Key string `json:"key,omitempty"`
	// Optional lets the object or the key be missing.
	// +optional
	Optional bool `json:"optional,omitempty"`
}
