package traffic

import (
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
)

// Versions names the Deployments behind the same Services: those of the stable version, and those that Start takes requests from.
type Versions struct {
	Stable []bundle.Ref `json:"stable"`
	Others []bundle.Ref `json:"others"`
}

// VersionsIn returns the Versions whose other Deployments are in a bundle.
func (i Isolation) VersionsIn(b bundle.Bundle) []Versions {
	var all []Versions
	for _, versions := range i.Versions {
		if versions.Others = slicesx.Filter(versions.Others, b.Has); len(versions.Others) > 0 {
			all = append(all, versions)
		}
	}
	return all
}

// versionsOf returns the Versions of the stable splits that could be down while another version serves.
func (i Isolation) versionsOf(splits []Split) []Versions {
	// Only Deployments have a size. A stable version that the user has given no pods is not down.
	lacksPods := func(ref bundle.Ref) bool { return i.Start.Sizes[ref].Replicas == 0 }
	var all []Versions
	for _, split := range splits {
		stable := split.primary().workloadRefs()
		others := slicesx.Filter(i.Canaries, func(object bundle.Object) bool { return isDeployment(object) && split.selects(object) })
		if len(stable) > 0 && len(others) > 0 && !slices.ContainsFunc(stable, lacksPods) {
			all = append(all, Versions{Stable: stable, Others: slicesx.Map(others, bundle.Object.Ref)})
		}
	}
	return all
}
