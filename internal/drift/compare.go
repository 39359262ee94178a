package drift

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload/field"
)

// change is one field that has drifted. manager is empty if nobody manages the field, as after a removal.
type change struct{ path, manager string }

// comparison walks a manifest and a live object together. The manifest may be an outline, in which nil is an unknown value.
type comparison struct {
	// tracked is false if the object's managedFields do not mention Sluice, so that only values can be compared.
	tracked bool
	changes []change
	// uncertain is set if an unknown value was met, and the object is not tracked.
	uncertain bool
	// ignores, if set, selects the changes whose fields the comparison sets to nil in the manifest.
	ignores func(path string) bool
}

// record adds a change. erase sets its field or list item to nil in the manifest.
func (c *comparison) record(path, manager string, erase func()) {
	c.changes = append(c.changes, change{path, manager})
	if c.ignores != nil && c.ignores(path) {
		erase()
	}
}

func (c *comparison) compareMaps(path string, want, live map[string]any, m managers) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		c.compare(path+"."+key, want[key], live[key], m, fieldpath.PathElement{FieldName: &key}, func() { want[key] = nil })
	}
}

// compare compares one field or list item. parent holds the managers of the map or list that it is in.
func (c *comparison) compare(path string, want, live any, parent managers, element fieldpath.PathElement, erase func()) {
	inner, manager := parent.within(element), parent.otherManagerOf(element)
	wantMap, isMap := want.(map[string]any)
	wantList, isList := want.([]any)
	liveMap, _ := live.(map[string]any)
	liveList, _ := live.([]any)
	switch managed := has(parent.sluice, element); {
	// A map whose keys have all been removed has no managers inside, just as one that is replaced as a whole.
	case isMap && (!inner.none() || (len(liveMap) == 0 && live != nil) || (!managed && manager == "")):
		if live == nil && !managed && !isEmpty(want) && !hasOwnKeys(path) {
			c.record(path, "", erase)
			return
		}
		c.compareMaps(path, wantMap, liveMap, inner)
	case isList && inner.itemKey() != nil:
		c.compareItems(path, wantList, liveList, inner, inner.itemKey())
	case isList && !managed && manager == "" && haveNames(wantList):
		c.compareItems(path, wantList, liveList, inner, byName)
	case !managed && !isFilledIn(path, want, manager):
		hasOtherKeys := isMap && isSelector(path) && len(wantMap) != len(liveMap)
		if !c.matches(path, want, live) || hasOtherKeys {
			c.record(path, manager, erase)
		}
	}
}

// compareItems compares a list whose items have keys, such as containers. Items that only the live list has are ignored.
func (c *comparison) compareItems(path string, want, live []any, m managers, keyFields value.FieldList) {
	for i, item := range want {
		key, known := keyOf(item, keyFields)
		if !known {
			continue
		}
		hasKey := func(item any) bool {
			other, _ := keyOf(item, key)
			return other.Equals(key)
		}
		element := fieldpath.PathElement{Key: &key}
		itemPath := path + itemName(key)
		erase := func() { want[i] = nil }
		if liveItem, exists := slicesx.Find(live, hasKey); exists {
			c.compare(itemPath, item, liveItem, m, element, erase)
		} else if !has(m.sluice, element) {
			c.record(itemPath, m.managerOfAddedItem(), erase)
		}
	}
}

// itemName returns the part of a path that names a list item by its key, such as [app] or [80/TCP].
func itemName(key value.FieldList) string {
	names := slicesx.Map(key, func(f value.Field) string { return fmt.Sprint(f.Value.Unstructured()) })
	return "[" + strings.Join(names, "/") + "]"
}

// byName is the key that is assumed for a list of which managedFields say nothing.
var byName = value.FieldList{{Name: "name"}}

// haveNames reports whether each item has a name of its own.
func haveNames(items []any) bool {
	names := field.All[string](map[string]any{"items": items}, "items.name")
	return len(items) > 0 && sets.New(names...).Len() == len(items)
}

// keyOf returns an item's values for the fields of another item's key, and whether all of them are known.
func keyOf(item any, like value.FieldList) (key value.FieldList, known bool) {
	fields, _ := item.(map[string]any)
	for _, f := range like {
		content, set := fields[f.Name]
		if !set && f.Name == "protocol" {
			content = string(corev1.ProtocolTCP)
		}
		if content == nil {
			return nil, false
		}
		key = append(key, value.Field{Name: f.Name, Value: value.NewValueInterface(content)})
	}
	return key, true
}

// matches reports whether a live value has everything that the wanted one sets. It may have more, such as defaults.
func (c *comparison) matches(path string, want, live any) bool {
	switch want := want.(type) {
	case nil:
		c.uncertain = c.uncertain || !c.tracked
		return !c.tracked
	case map[string]any:
		fields, _ := live.(map[string]any)
		return !slices.ContainsFunc(slices.Collect(maps.Keys(want)), func(key string) bool {
			return !c.matches(path+"."+key, want[key], fields[key])
		})
	case []any:
		items, _ := live.([]any)
		for i := range min(len(want), len(items)) {
			if !c.matches(path, want[i], items[i]) {
				return false
			}
		}
		return len(want) == len(items)
	}
	// The API server drops most empty values.
	if live == nil {
		return isEmpty(want)
	}
	return value.Equals(value.NewValueInterface(want), value.NewValueInterface(live)) || sameQuantity(path, want, live) || isPodHash(want)
}

func isEmpty(content any) bool {
	if fields, isMap := content.(map[string]any); isMap {
		return !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(inner any) bool { return !isEmpty(inner) })
	}
	items, isList := content.([]any)
	return (isList && len(items) == 0) || content == "" || content == false || content == int64(0)
}

var quantityPath = regexp.MustCompile(`^\.spec\.(.*\.)?(requests|limits|hard|capacity|overhead|sizeLimit|divisor|averageValue)(\.|$)`)

// sameQuantity reports whether two values are one quantity, such as 0.5 and 500m, in a field that holds quantities.
func sameQuantity(path string, a, b any) bool {
	first, firstErr := resource.ParseQuantity(fmt.Sprint(a))
	second, secondErr := resource.ParseQuantity(fmt.Sprint(b))
	return cmp.Or(firstErr, secondErr) == nil && first.Cmp(second) == 0 && quantityPath.MatchString(path)
}

// isPodHash reports whether a value is a placeholder that Sluice replaces when it applies the object.
func isPodHash(want any) bool {
	text, _ := want.(string)
	return strings.HasPrefix(text, bundle.PodHashPlaceholder)
}

// isFilledIn reports whether a field is one that a manifest leaves for a controller: a caBundle, or an empty string.
func isFilledIn(path string, want any, manager string) bool {
	return (strings.HasSuffix(path, ".caBundle") || want == "") && !strings.HasPrefix(manager, "kubectl")
}

// isSelector reports whether a further key in a map changes its meaning.
func isSelector(path string) bool {
	return strings.HasSuffix(path, ".selector") || strings.HasSuffix(path, ".nodeSelector")
}

// hasOwnKeys reports whether a map's keys are chosen by users, so that it is clearer to name the keys than the map.
func hasOwnKeys(path string) bool {
	return path == ".data" || strings.HasSuffix(path, ".labels") || strings.HasSuffix(path, ".annotations")
}
