package spec

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// SourceEntry is one of an application's sources, whether the spec has source or sources.
type SourceEntry struct {
	// NamedSource has no Name if it is spec.source.
	v1alpha1.NamedSource
	// Field is spec.source, or an item such as spec.sources[1].
	Field string
}

// ReleaseNameIn returns what the source's chart sees as .Release.Name in the given application.
func (e SourceEntry) ReleaseNameIn(application string) string {
	if e.Name == "" {
		return application
	}
	return cmp.Or(e.ReleaseName, application+"-"+e.Name)
}

// SourceEntries returns the items of spec.sources or, if there are none, spec.source.
func (s Spec) SourceEntries() []SourceEntry {
	if len(s.Sources) == 0 {
		return []SourceEntry{{NamedSource: v1alpha1.NamedSource{Source: s.Source}, Field: "spec.source"}}
	}
	entries := make([]SourceEntry, len(s.Sources))
	for i, source := range s.Sources {
		entries[i] = SourceEntry{NamedSource: source, Field: fmt.Sprintf("spec.sources[%d]", i)}
	}
	return entries
}

// ValuesFrom returns the valuesFrom of all sources.
func (s Spec) ValuesFrom() (all []v1alpha1.ValuesSource) {
	for _, entry := range s.SourceEntries() {
		all = append(all, entry.ValuesFrom...)
	}
	return all
}

// HasRemoteChart reports whether any source is a chart in a repository.
func (s Spec) HasRemoteChart() bool {
	return slices.ContainsFunc(s.SourceEntries(), func(entry SourceEntry) bool { return entry.Chart != nil })
}

// ResolvesImages reports whether any source has its image tags resolved to digests.
func (s Spec) ResolvesImages() bool {
	return s.Source.ResolveImages || slices.ContainsFunc(s.Sources, func(source v1alpha1.NamedSource) bool { return source.ResolveImages })
}

// SourceAt returns the source that has the given index among the SourceEntries of a spec.
func SourceAt(s *v1alpha1.ApplicationSpec, i int) *v1alpha1.Source {
	if len(s.Sources) == 0 {
		return &s.Source
	}
	return &s.Sources[i].Source
}

// WithoutContent returns the spec without the files, values, parameters and patches, which an upload holds instead. They may be
// secret, and anyone with the view role can read an Application.
func (s Spec) WithoutContent() Spec {
	strip := func(from v1alpha1.Source) v1alpha1.Source {
		return v1alpha1.Source{Chart: from.Chart, ValuesFrom: from.ValuesFrom, Images: from.Images, ResolveImages: from.ResolveImages}
	}
	s.Patches = nil
	s.Source = strip(s.Source)
	s.Sources = slices.Clone(s.Sources)
	for i := range s.Sources {
		s.Sources[i].Source = strip(s.Sources[i].Source)
	}
	return s
}

// ValidateSources checks the names and the number of sources and patches. They cannot be rendered if there are problems.
func (s Spec) ValidateSources() problem.List {
	v := NewValidator(s)
	if len(s.Sources) > MaxSources {
		v.Reject("spec.sources", fmt.Sprintf("there are more than %d", MaxSources), "Split the application, or combine some of the sources.")
	}
	if len(s.Patches) > MaxPatches {
		v.Reject("spec.patches", fmt.Sprintf("there are more than %d", MaxPatches), "Combine some. One patch may have several documents.")
	}
	if len(s.Sources) > 0 && hasContent(s.Source) {
		v.Reject("spec.source", "the Application has both source and sources",
			"Make it an item of sources. To keep the names of a chart's objects, set that item's releaseName to the application's name.")
	}
	for i, source := range s.Sources {
		field := fmt.Sprintf("spec.sources[%d].name", i)
		if len(source.Name) > MaxApplicationName || len(validation.IsDNS1123Label(source.Name)) > 0 {
			v.Reject(field, fmt.Sprintf("%.100q is not a valid name", source.Name),
				fmt.Sprintf("Give each source a name of at most %d lower-case letters, digits and dashes.", MaxApplicationName))
		} else if slices.ContainsFunc(s.Sources[:i], func(other v1alpha1.NamedSource) bool { return other.Name == source.Name }) {
			v.Reject(field, "a second source is called "+source.Name, "Give each source its own name.")
		}
	}
	return v.Problems
}

// hasContent reports whether a source sets any of the fields that spec.source must not have beside spec.sources.
func hasContent(s v1alpha1.Source) bool {
	return s.Path != "" || s.Inline != "" || s.Chart != nil || s.Values != nil ||
		len(s.ValuesFrom) > 0 || len(s.ValuesFiles) > 0 || len(s.Parameters) > 0
}
