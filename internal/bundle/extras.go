package bundle

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// Extras is everything that rendering produces besides the objects to apply.
type Extras struct {
	// Hooks are the objects that have the helm.sh/hook annotation. Unlike a bundle's Objects, two hooks may have the same name.
	Hooks List `json:"hooks,omitempty"`
	// Chart is the name and version of the chart, if there is one.
	Chart string `json:"chart,omitempty"`
	// Upgrade is true if the chart or the hooks were rendered for an upgrade (Helm's .Release.IsUpgrade), and false for an install.
	Upgrade bool `json:"upgrade,omitempty"`
	// HelmRevisions is the number of revisions that Helm made before the application was adopted. A chart's .Release.Revision
	// continues from there: if it is 5, release 2 is revision 7.
	HelmRevisions int `json:"helmRevisions,omitempty"`
	// Sources says how each item of spec.sources was rendered, by name. For the hooks of that source, it overrides Upgrade.
	Sources map[string]Lifecycle `json:"sources,omitempty"`
	// Secrets holds the values that were decrypted with SOPS. They are masked like the values of Secrets.
	Secrets []string `json:"secrets,omitempty"`
	// HookLeftovers lists the objects that the Helm hooks of this release and of earlier releases may have left in the cluster.
	// Deleting the application deletes them too.
	HookLeftovers []Ref `json:"remains,omitempty"`
	// RolloutHooks are the lifecycle hooks of OpenShift DeploymentConfigs.
	RolloutHooks []RolloutHook `json:"rollouts,omitempty"`
	// Generated holds the random values of an OpenShift Template's `generate: expression` parameters, by parameter name.
	Generated map[string]string `json:"generated,omitempty"`
	// Notes is text to show the user after a deploy, such as a chart's NOTES.txt.
	Notes string `json:"notes,omitempty"`
}

// Lifecycle says what one source's chart sees in .Release. Each source has its own, because a chart that is added to a running
// application is installed while the others are upgraded.
type Lifecycle struct {
	Upgrade bool `json:"upgrade,omitempty"`
	// RevisionOffset is added to the release's number to give .Release.Revision. It is -4 for a chart that release 5 installs.
	RevisionOffset int `json:"revisionOffset,omitempty"`
}

// LifecycleOf returns how a source was rendered. The empty name means spec.source.
func (e Extras) LifecycleOf(source string) Lifecycle {
	if lifecycle, known := e.Sources[source]; known {
		return lifecycle
	}
	return Lifecycle{Upgrade: e.Upgrade, RevisionOffset: e.HelmRevisions}
}

// HookPhase says when a RolloutHook runs: before the workload's pods are replaced (Pre), after the old pods have stopped
// and before the new ones start (Mid), or after the new pods are ready (Post).
type HookPhase string

// The values of HookPhase.
const (
	Pre  HookPhase = "pre"
	Mid  HookPhase = "mid"
	Post HookPhase = "post"
)

// RolloutHook is a `run` step that is executed whenever the pods of one workload are replaced.
// It is converted from a pre, mid or post lifecycle hook of a DeploymentConfig.
type RolloutHook struct {
	Phase HookPhase     `json:"moment"`
	Step  v1alpha1.Step `json:"step"`
	// Volumes names the workload's volumes that the hook's pod mounts too.
	Volumes []string `json:"volumes,omitempty"`
}

// WithObjects returns a bundle that has the given objects instead of those of b, and the same extras.
func (b Bundle) WithObjects(objects []Object) Bundle {
	other, _ := New(objects)
	other.Extras = b.Extras
	return other
}

// Footprint returns everything that the bundle may have created in the cluster: its objects, and a stub for each
// object that a Helm hook may have left behind.
func (b Bundle) Footprint() Bundle {
	objects := slices.Clone(b.Objects)
	for _, ref := range b.HookLeftovers {
		objects = append(objects, Stub(ref, ""))
	}
	return Bundle{}.WithObjects(objects)
}
