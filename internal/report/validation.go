package report

import (
	"slices"

	"sluice.dev/sluice/internal/bundle"
)

// Validation is the result of a `sluice validate` that found no problem.
type Validation struct {
	// KubeVersion is the Kubernetes version that the objects were checked against.
	KubeVersion string `json:"kubeVersion"`
	// Objects is the number of objects, including Helm hooks.
	Objects int `json:"objects"`
	// Targets is the number of targets, if the input is a pipeline. Objects then counts those of all targets.
	Targets    int        `json:"targets,omitempty"`
	NotChecked []Omission `json:"notChecked,omitempty"`
}

// Add adds the result of one target. Of the omissions of one kind it keeps the first, with the objects of all, each named once.
func (v *Validation) Add(target Validation) {
	v.Objects += target.Objects
	for _, omission := range target.NotChecked {
		i := slices.IndexFunc(v.NotChecked, func(known Omission) bool { return known.Check == omission.Check })
		if i < 0 {
			i = len(v.NotChecked)
			v.NotChecked = append(v.NotChecked, Omission{Check: omission.Check, Message: omission.Message})
		}
		for _, ref := range omission.Objects {
			// Each target has its own namespace.
			ref.Namespace = ""
			if !slices.Contains(v.NotChecked[i].Objects, ref) {
				v.NotChecked[i].Objects = append(v.NotChecked[i].Objects, ref)
			}
		}
	}
}

// Omission is a check that `sluice validate` or `sluice diff` could not make.
type Omission struct {
	Check   Check  `json:"check"`
	Message string `json:"message"`
	// Objects lists the objects that the check would have covered, unless it concerns the whole application.
	Objects []bundle.Ref `json:"objects,omitempty"`
}

// Check says which check was omitted.
type Check string

// The values of Check.
const (
	// CheckSchema is for objects whose schema only a cluster has.
	CheckSchema Check = "Schema"
	// CheckValuesFrom is for Helm values that are in the cluster.
	CheckValuesFrom Check = "ValuesFrom"
	// CheckPins is for pinned releases, which are stored in Secrets.
	CheckPins Check = "Pins"
	// CheckDryRun is for the API server's validation and admission.
	CheckDryRun Check = "DryRun"
	// CheckObjects is for live objects that the user may not read, such as Secrets.
	CheckObjects Check = "Objects"
	// CheckLookup is for a chart's calls of lookup that were forbidden.
	CheckLookup Check = "Lookup"
	// CheckGenerated is for values that differ each time the source is rendered.
	CheckGenerated Check = "Generated"
	// CheckHistory is for the Application and its Releases.
	CheckHistory Check = "History"
)
