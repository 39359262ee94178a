package drift

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"sluice.dev/sluice/internal/workload"
)

// managers says who manages the fields of one map or list in a live object. It stands in for the object's schema too:
// managedFields show which lists have keys, and which values are only ever replaced as a whole.
type managers struct {
	// sluice is nil if Sluice manages nothing here.
	sluice *fieldpath.Set
	others []manager
}

type manager struct {
	name   string
	fields *fieldpath.Set
}

func managersOf(live *unstructured.Unstructured) (m managers) {
	for _, entry := range live.GetManagedFields() {
		fields := fieldpath.NewSet()
		if entry.FieldsV1 == nil || fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
			continue
		}
		switch {
		case !workload.IsSluiceManager(entry.Manager):
			m.others = append(m.others, manager{entry.Manager, fields})
		case m.sluice == nil:
			m.sluice = fields
		default:
			m.sluice = m.sluice.Union(fields)
		}
	}
	return m
}

// within returns the managers of what is inside a field or list item.
func (m managers) within(element fieldpath.PathElement) (inner managers) {
	if m.sluice != nil {
		inner.sluice, _ = m.sluice.Children.Get(element)
	}
	for _, other := range m.others {
		if fields, ok := other.fields.Children.Get(element); ok {
			inner.others = append(inner.others, manager{other.name, fields})
		}
	}
	return inner
}

// withoutSluice returns the managers as if a manager without a name had set Sluice's fields.
func (m managers) withoutSluice() managers {
	if m.sluice == nil {
		return m
	}
	return managers{others: append([]manager{{fields: m.sluice}}, m.others...)}
}

func (m managers) none() bool { return m.sluice == nil && len(m.others) == 0 }

func has(fields *fieldpath.Set, element fieldpath.PathElement) bool {
	if fields == nil {
		return false
	}
	_, hasChildren := fields.Children.Get(element)
	return hasChildren || fields.Members.Has(element)
}

// otherManagerOf returns the name of someone else who manages a field or list item, or "".
func (m managers) otherManagerOf(element fieldpath.PathElement) string {
	for _, other := range slices.Backward(m.others) {
		if has(other.fields, element) {
			return other.name
		}
	}
	return ""
}

// itemKey returns the key of any item of a list, which shows the fields that identify its items. It is nil if there are none.
func (m managers) itemKey() value.FieldList {
	for _, each := range m.withoutSluice().others {
		// The elements are collected first, because the iterators of these sets do not support stopping early.
		for _, element := range slices.AppendSeq(slices.Collect(each.fields.Members.All()), each.fields.Children.All()) {
			if element.Key != nil {
				return *element.Key
			}
		}
	}
	return nil
}

// managerOfAddedItem returns the name of someone else who has added an item to a list, or "".
func (m managers) managerOfAddedItem() string {
	isAdded := func(item fieldpath.PathElement) bool { return !has(m.sluice, item) }
	for _, other := range slices.Backward(m.others) {
		if slices.ContainsFunc(slices.Collect(other.fields.Members.All()), isAdded) {
			return other.name
		}
	}
	return ""
}
