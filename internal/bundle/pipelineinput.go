package bundle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// pipelineInputVersion is the newest format version of stored pipeline inputs, and the one that this binary writes.
const pipelineInputVersion = 1

// PipelineInput holds what a pipeline releases to each target, by the target's name. It is stored once, so a target gets the
// same files, charts and image digests even if the pipeline only reaches it days later.
type PipelineInput map[string]TargetInput

// TargetInput is what one target's Application is deployed from.
type TargetInput struct {
	// Spec has no patches, and its sources have only valuesFrom, images and resolveImages. The rest is in Upload.
	Spec   v1alpha1.ApplicationSpec `json:"spec"`
	Upload Upload                   `json:"upload"`
}

// Digest returns the digest of the content. It does not depend on which files that came from.
func (p PipelineInput) Digest() v1alpha1.Digest {
	sums := map[string][]v1alpha1.Digest{}
	for name, target := range p {
		sums[name] = []v1alpha1.Digest{Sum(target.Spec), target.Upload.Digest()}
	}
	return Sum(sums)
}

// storedPipelineInput is the JSON form of a PipelineInput. Targets mostly differ in their values alone, so it holds each set of
// manifests or chart only once.
type storedPipelineInput struct {
	Version int                        `json:"version"`
	Files   map[v1alpha1.Digest]Upload `json:"files"`
	Targets map[string]storedTarget    `json:"targets"`
}

type storedTarget struct {
	TargetInput
	// Files has the key in storedPipelineInput.Files of each source, by its name. The empty name means spec.source.
	Files map[string]v1alpha1.Digest `json:"files"`
}

// MarshalJSON returns the stored form of the input.
func (p PipelineInput) MarshalJSON() ([]byte, error) {
	stored := storedPipelineInput{Version: pipelineInputVersion, Files: map[v1alpha1.Digest]Upload{}, Targets: map[string]storedTarget{}}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		target := storedTarget{TargetInput: p[name], Files: map[string]v1alpha1.Digest{}}
		for _, source := range target.Upload.SourceNames() {
			one := target.Upload.Source(source)
			files := Upload{Objects: one.Objects, Chart: one.Chart}
			target.Files[source] = files.Digest()
			stored.Files[target.Files[source]] = files
			one.Objects, one.Chart = nil, Chart{}
			target.Upload = target.Upload.WithSource(source, one)
		}
		stored.Targets[name] = target
	}
	return json.Marshal(stored)
}

// DecodePipelineInput reads a stored input, by the rules of Decode.
func DecodePipelineInput(data []byte) (PipelineInput, error) {
	var stored storedPipelineInput
	if err := decodeVersioned(data, pipelineInputVersion, &stored); err != nil {
		return nil, fmt.Errorf("cannot read the pipeline's input: %w", err)
	}
	input := PipelineInput{}
	for name, target := range stored.Targets {
		for source, key := range target.Files {
			files, found := stored.Files[key]
			if !found {
				return nil, fmt.Errorf("cannot read the pipeline's input: the files of the target %s are missing", name)
			}
			one := target.Upload.Source(source)
			one.Objects, one.Chart = files.Objects, files.Chart
			target.Upload = target.Upload.WithSource(source, one)
		}
		input[name] = target.TargetInput
	}
	return input, nil
}
