package workload

import (
	"encoding/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// StageState is what a staged DaemonSet's StageStateAnnotation holds. Unlike a StatefulSet, a DaemonSet does not report its current and
// updated revisions in its status, so Sluice records them in this annotation.
type StageState struct {
	// Revision is the controller-revision-hash of the updated pods. It is empty until the first of them exists.
	Revision string `json:"revision,omitempty"`
	// Abandoned lists the revisions that superseded releases have staged.
	Abandoned []string `json:"abandoned,omitempty"`
	// OldTemplate is only set while the DaemonSet has the new template.
	OldTemplate json.RawMessage `json:"oldTemplate,omitempty"`
}

// StageStateOf returns the state of a live DaemonSet.
func StageStateOf(live bundle.Object) StageState {
	var state StageState
	_ = json.Unmarshal([]byte(live.Annotation(v1alpha1.StageStateAnnotation)), &state) // Without the annotation, the state is empty.
	return state
}

// String returns the value of the annotation.
func (s StageState) String() string {
	text, _ := json.Marshal(s) // The template came from JSON.
	return string(text)
}

// UpdatedRevision returns the controller-revision-hash of the updated pods of a live StatefulSet, or of a staged DaemonSet.
func UpdatedRevision(live bundle.Object) string {
	if kindOf(live) == bundle.DaemonSet {
		return StageStateOf(live).Revision
	}
	return field.Get[string](live.Object, "status.updateRevision")
}

// HoldsOldTemplate reports whether a DaemonSet is staged, and so has the template of its old pods and not that of its manifest.
func HoldsOldTemplate(o bundle.Object) bool {
	return kindOf(o) == bundle.DaemonSet && o.Annotation(v1alpha1.StagedKey) != ""
}
