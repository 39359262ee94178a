package cluster

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

var clusterRole = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}

// caBundleParents holds, for each kind, the path of the maps into which a tool such as cert-manager injects a caBundle.
var caBundleParents = map[schema.GroupKind]string{
	{Group: "admissionregistration.k8s.io", Kind: "MutatingWebhookConfiguration"}:   "webhooks.clientConfig",
	{Group: "admissionregistration.k8s.io", Kind: "ValidatingWebhookConfiguration"}: "webhooks.clientConfig",
	{Group: "apiregistration.k8s.io", Kind: "APIService"}:                           "spec",
	bundle.CRD: "spec.conversion.webhook.clientConfig",
}

// dropPlaceholders removes the fields that manifests leave blank for a controller
// to fill in. Applying the blank again would remove the aggregated permissions, or break a webhook.
func dropPlaceholders(object *unstructured.Unstructured) {
	kind := kindOf(object)
	if kind == clusterRole && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules")
	}
	path, ok := caBundleParents[kind]
	if !ok {
		return
	}
	for _, parent := range field.All[map[string]any](object.Object, path) {
		// Kubebuilder's placeholder is a base64-encoded newline.
		if ca := parent["caBundle"]; ca == "" || ca == "Cg==" {
			delete(parent, "caBundle")
		}
	}
}

// dropFilledBlanks removes any other field that the manifest leaves blank, and any caBundle, once a controller has filled it in.
// An example is a Secret with an empty key, into which an operator writes a password.
func dropFilledBlanks(object, live *unstructured.Unstructured) {
	if !slices.ContainsFunc(managersOf(live), isForeignManager) {
		return
	}
	wroteManifest := manifestManagersOf(live)
	isController := func(entry metav1.ManagedFieldsEntry) bool {
		return isForeignManager(entry) && !isKubectl(entry) && !wroteManifest(entry)
	}
	overwrittenFields(object, live, isController).Iterate(func(path fieldpath.Path) {
		parent, _ := valueAt(object.Object, path[:len(path)-1])
		fields, _ := parent.(map[string]any)
		if name := path[len(path)-1].FieldName; name != nil && (*name == "caBundle" || isBlank(fields[*name])) {
			delete(fields, *name)
		}
	})
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.TrimSpace(value) == ""
	case []any:
		return len(value) == 0
	}
	return value == nil
}
