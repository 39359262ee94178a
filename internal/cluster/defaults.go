package cluster

import (
	"maps"
	"reflect"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"sluice.dev/sluice/internal/slicesx"
)

// An apply leaves most defaults in place, because no manager owns them. But it replaces an atomic value, such as a route's rules,
// as a whole, and the API server then fills in the defaults again. This file does that for localApplier.

// fillSchemaDefaults gives a custom resource the defaults of its CRD. As in the API server, null counts as absent.
func fillSchemaDefaults(content any, s *spec.Schema) {
	if s == nil {
		return
	}
	switch content := content.(type) {
	case []any:
		if s.Items == nil {
			return
		}
		for _, item := range content {
			fillSchemaDefaults(item, s.Items.Schema)
		}
	case map[string]any:
		for name, property := range s.Properties {
			if content[name] == nil && !property.Nullable {
				delete(content, name)
				if property.Default != nil {
					content[name] = withIntegers(runtime.DeepCopyJSONValue(property.Default))
				}
			}
			fillSchemaDefaults(content[name], &property)
		}
		if s.AdditionalProperties != nil {
			for _, value := range content {
				fillSchemaDefaults(value, s.AdditionalProperties.Schema)
			}
		}
	}
}

// withIntegers converts whole numbers to int64, as they are in live objects. It modifies maps and lists.
func withIntegers(content any) any {
	switch typed := content.(type) {
	case float64:
		if typed == float64(int64(typed)) {
			return int64(typed)
		}
	case []any:
		return slicesx.Map(typed, withIntegers)
	case map[string]any:
		for name, value := range typed {
			typed[name] = withIntegers(value)
		}
	}
	return content
}

// atomicDefaults holds the defaults inside the atomic values of built-in kinds, by the name of the field that has the value.
// They are in the API server's code, and most are not in its OpenAPI schemas.
var atomicDefaults = map[string]map[string]any{
	"fieldRef":             {"apiVersion": "v1"},
	"onPodConditions":      {"status": "True"},
	"ports":                {"protocol": "TCP"},
	"roleRef":              {"apiGroup": rbacv1.GroupName},
	"serviceAccountToken":  {"expirationSeconds": int64(3600)},
	"volumeClaimTemplates": {"apiVersion": "v1", "kind": "PersistentVolumeClaim"},
}

// serverFilled names the fields that manifests often set to null, "" or 0, and to which the API server then gives a value.
var serverFilled = []string{
	"clusterIP", "dnsPolicy", "externalTrafficPolicy", "healthCheckNodePort", "imagePullPolicy", "nodePort", "podManagementPolicy",
	"protocol", "replicas", "restartPolicy", "revisionHistoryLimit", "schedulerName", "sessionAffinity", "storageClassName", "targetPort",
	"terminationGracePeriodSeconds", "type", "volumeName",
}

// normalizeBuiltIn gives two versions of an object the form in which the API server would store them. For example, it
// writes a quantity of 0.5 as 500m, and drops `hostNetwork: false`. t is the kind's Go type, and may be nil.
func normalizeBuiltIn(t reflect.Type, before, after liveObject) {
	keepServerFilled(after.Object, before.Object)
	fillAtomicDefaults("", before.Object)
	fillAtomicDefaults("", after.Object)
	if t == nil {
		return
	}
	var normalized []map[string]any
	for _, object := range []liveObject{before, after} {
		typed := reflect.New(t).Interface()
		// If the cluster has fields that the Go type lacks, converting would hide a change to them.
		if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed, true) != nil {
			return
		}
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // A built-in type always converts.
		normalized = append(normalized, fields)
	}
	before.Object, after.Object = normalized[0], normalized[1]
}

// keepServerFilled copies the live value of each serverFilled field that the manifest leaves blank.
func keepServerFilled(after, before any) {
	switch after := after.(type) {
	case []any:
		items, _ := before.([]any)
		for i := range min(len(after), len(items)) {
			keepServerFilled(after[i], items[i])
		}
	case map[string]any:
		fields, _ := before.(map[string]any)
		for name, value := range after {
			if slices.Contains(userDefinedMaps, name) {
				continue
			}
			blank := value == nil || value == "" || (value == int64(0) && name == "nodePort")
			if blank && fields[name] != nil && slices.Contains(serverFilled, name) {
				after[name] = fields[name]
			}
			keepServerFilled(value, fields[name])
		}
	}
}

// userDefinedMaps names the fields whose keys are not the names of Kubernetes' fields.
var userDefinedMaps = []string{"annotations", "data", "labels", "managedFields", "openAPIV3Schema"}

// fillAtomicDefaults fills in the defaults within the value of the field with the given name.
func fillAtomicDefaults(name string, content any) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			fillAtomicDefaults(name, item)
		}
	case map[string]any:
		fillAbsent(content, atomicDefaults[name])
		switch {
		case name == "subjects" && (content["kind"] == rbacv1.UserKind || content["kind"] == rbacv1.GroupKind):
			fillAbsent(content, atomicDefaults["roleRef"])
		case (name == "rules" || name == "resourceRules" || name == "excludeResourceRules") && content["operations"] != nil:
			fillAbsent(content, map[string]any{"scope": "*"})
		case name == "volumeClaimTemplates":
			pvcSpec, _ := content["spec"].(map[string]any)
			fillAbsent(pvcSpec, map[string]any{"volumeMode": "Filesystem"})
			delete(content, "status")
		}
		for _, inner := range slices.Collect(maps.Keys(content)) {
			if !slices.Contains(userDefinedMaps, inner) {
				fillAtomicDefaults(inner, content[inner])
			}
		}
	}
}

func fillAbsent(fields, defaults map[string]any) {
	for name, value := range defaults {
		if fields != nil && (fields[name] == nil || fields[name] == "") {
			fields[name] = value
		}
	}
}
