package bundle

import (
	"slices"
	"strings"
)

// Helm's annotations on a hook.
const (
	HookAnnotation       = "helm.sh/hook"
	HookWeightAnnotation = "helm.sh/hook-weight"
	HookPolicyAnnotation = "helm.sh/hook-delete-policy"
)

// IsHook reports whether Helm takes the object for a hook.
func (o Object) IsHook() bool { return o.Annotation(HookAnnotation) != "" }

// Lists reports whether an annotation that is a list with commas holds the word, in any letter case.
func (o Object) Lists(annotation, word string) bool {
	return slices.ContainsFunc(strings.Split(o.Annotation(annotation), ","), func(item string) bool {
		return strings.EqualFold(strings.TrimSpace(item), word)
	})
}
