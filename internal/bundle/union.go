package bundle

import "slices"

// Union returns the objects of all the bundles. Where several hold one object, the last wins.
func Union(bundles ...Bundle) Bundle {
	var objects []Object
	for _, b := range slices.Backward(bundles) {
		objects = append(objects, b.Objects...)
	}
	union, _ := New(objects)
	return union
}

// Without returns the objects that other does not hold.
func (b Bundle) Without(other Bundle) Bundle {
	rest, _ := New(slices.DeleteFunc(slices.Clone(b.Objects), func(o Object) bool { return other.Has(o.Ref()) }))
	return rest
}
