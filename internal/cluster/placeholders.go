package cluster

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

var clusterRole = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}

// caHolders are the paths of the maps into which a certificate's issuer writes a caBundle.
var caHolders = map[schema.GroupKind]string{
	{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}:   "webhooks.clientConfig",
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}: "webhooks.clientConfig",
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:                           "spec",
	bundle.CRD: "spec.conversion.webhook.clientConfig",
}

// dropPlaceholders removes the fields that manifests leave blank for a controller
// to fill in. Applying the blank again would take away rights, or break a webhook.
func dropPlaceholders(object *unstructured.Unstructured) {
	kind := object.GroupVersionKind().GroupKind()
	if kind == clusterRole && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules")
	}
	path, ok := caHolders[kind]
	if !ok {
		return
	}
	for _, holder := range field.All[map[string]any](object.Object, path) {
		// Kubebuilder's blank is a newline, in base64.
		if ca := holder["caBundle"]; ca == "" || ca == "Cg==" {
			delete(holder, "caBundle")
		}
	}
}
