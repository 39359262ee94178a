package report

// Plan is what a deploy would do.
type Plan struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	// Release is the number of the Release that would be made, or 0 if the input is that of the newest.
	Release int32 `json:"release"`
	// Changes are in the order in which they would be made.
	Changes   []PlannedChange `json:"changes"`
	Unchanged int             `json:"unchanged"`
}

// PlannedChange is a change with its diff.
type PlannedChange struct {
	Change
	Diff string `json:"diff,omitempty"`
}
