package workload

import (
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// Selects reports whether the Service sends requests to the workload's pods.
// For many pairs, use an Index.
func Selects(service, workload bundle.Object) bool {
	return len(NewIndex([]bundle.Object{workload}).Behind(service)) > 0
}

// Index finds the workloads behind a Service without trying each of them.
type Index struct {
	labels  []map[string]string
	holders map[podLabel][]int
}

type podLabel struct{ namespace, key, value string }

// NewIndex indexes the workloads among objects.
func NewIndex(objects []bundle.Object) Index {
	index := Index{labels: make([]map[string]string, len(objects)), holders: map[podLabel][]int{}}
	for i, object := range objects {
		index.labels[i] = PodLabels(object)
		for key, value := range index.labels[i] {
			label := podLabel{object.GetNamespace(), key, value}
			index.holders[label] = append(index.holders[label], i)
		}
	}
	return index
}

// Behind returns the positions, in ascending order, of the indexed objects
// whose pods the Service selects.
func (x Index) Behind(service bundle.Object) []int {
	if kindOf(service) != bundle.Service {
		return nil
	}
	selector := field.Get[map[string]any](service.Object, "spec.selector")
	var fewest []int
	for key, value := range selector {
		text, ok := value.(string)
		holders := x.holders[podLabel{service.GetNamespace(), key, text}]
		if !ok || len(holders) == 0 {
			return nil
		}
		if fewest == nil || len(holders) < len(fewest) {
			fewest = holders
		}
	}
	var behind []int
	for _, i := range fewest {
		if matches(selector, x.labels[i]) {
			behind = append(behind, i)
		}
	}
	return behind
}

func matches(selector map[string]any, labels map[string]string) bool {
	for key, want := range selector {
		if got, ok := labels[key]; !ok || got != want {
			return false
		}
	}
	return true
}
