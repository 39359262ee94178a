package workload

import (
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// dataInjectionKeys are the labels and annotations that ask a controller to add data to a ConfigMap or Secret.
var dataInjectionKeys = []string{
	"kubernetes.io/service-account.name",
	"service.beta.openshift.io/inject-cabundle",
	"config.openshift.io/inject-trusted-cabundle",
}

// IsCopyable reports whether a copy of a ConfigMap's or Secret's manifest could stand in for the original. It could not if
// the manifest has no data of its own, if a controller fills it in, or if the pods are meant to reload it while they run.
func IsCopyable(config bundle.Object) bool {
	for _, key := range dataInjectionKeys {
		if config.Annotation(key) != "" || config.GetLabels()[key] != "" {
			return false
		}
	}
	return config.Annotation(v1alpha1.RestartOnConfigAnnotation) != "false" && hasData(config)
}

func hasData(config bundle.Object) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(dataOf(config))), func(value string) bool { return value != "" })
}

// HasValueFor reports whether a ConfigMap or Secret has a key whose value is not empty.
func HasValueFor(config bundle.Object, key string) bool { return dataOf(config)[key] != "" }
