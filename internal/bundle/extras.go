package bundle

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// Extras are what a source gives besides its objects.
type Extras struct {
	// Hooks are the objects that Helm's annotations make hooks of. Two may have one name.
	Hooks List `json:"hooks,omitempty"`
	// Chart is the name and version of the chart, if there is one.
	Chart string `json:"chart,omitempty"`
	// Upgrade says that they were rendered for an upgrade, and not for an install.
	Upgrade bool `json:"upgrade,omitempty"`
	// Remains names what these hooks, and those of earlier releases, may have left in the cluster.
	Remains []Ref `json:"remains,omitempty"`
	// Rollouts are the hooks of DeploymentConfigs.
	Rollouts []RolloutHook `json:"rollouts,omitempty"`
	// Generated holds the values of a Template's parameters that have a generator.
	Generated map[string]string `json:"generated,omitempty"`
	// Notes are for whoever has deployed.
	Notes string `json:"notes,omitempty"`
}

// Moment is a point in the replacement of a workload's pods.
type Moment string

// The values of Moment.
const (
	Pre  Moment = "pre"
	Mid  Moment = "mid"
	Post Moment = "post"
)

// RolloutHook is a run step that is taken when the pods of one workload are replaced.
type RolloutHook struct {
	Moment Moment        `json:"moment"`
	Step   v1alpha1.Step `json:"step"`
	// Volumes are those of the workload that its pod gets.
	Volumes []string `json:"volumes,omitempty"`
}

// With returns the bundle with other objects, and the same extras.
func (b Bundle) With(objects []Object) Bundle {
	other, _ := New(objects)
	other.Extras = b.Extras
	return other
}

// Footprint returns all that the bundle may have in the cluster: its objects, and what hooks leave behind.
func (b Bundle) Footprint() Bundle {
	objects := slices.Clone(b.Objects)
	for _, ref := range b.Remains {
		objects = append(objects, StandIn(ref, ""))
	}
	return Bundle{}.With(objects)
}
