package history

import (
	"encoding/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// NextRelease is what a command asks of the one release that it requests. It is stored on the Application as an
// annotation, because another process may create that Release, and perhaps days later.
//
// For example, `sluice deploy --skip-steps` stores {"release":8,"input":"v1-3f9a…","skipSteps":{…}}. If someone edits
// the spec before release 8 is created, the input differs. Once it has been created, the next number does. So the
// request never reaches another release, and nothing has to remove it.
type NextRelease struct {
	Release int32           `json:"release"`
	Input   v1alpha1.Digest `json:"input"`
	// Rollback is set if the request is for a rollback, whose Input is that of the release that it returns to.
	Rollback     bool                    `json:"rollback,omitempty"`
	Revision     string                  `json:"revision,omitempty"`
	Description  string                  `json:"description,omitempty"`
	SkipSteps    *v1alpha1.Justification `json:"skipSteps,omitempty"`
	IgnoreFreeze *v1alpha1.Justification `json:"ignoreFreeze,omitempty"`
	// SkipTargets is only for a pipeline.
	SkipTargets []v1alpha1.SkippedTarget `json:"skipTargets,omitempty"`
}

// For returns the value of the annotation that applies the request to the given release, and to no other.
func (n NextRelease) For(release *v1alpha1.ReleaseSpec) string {
	n.Release, n.Input = release.Number, release.Input
	n.Rollback = release.Reason == v1alpha1.ReasonRollback
	data, _ := json.Marshal(n) // strings and numbers always encode
	return string(data)
}

// nextReleaseOf returns the Application's request, and whether it has one that can be read.
func nextReleaseOf(app *v1alpha1.Application) (n NextRelease, valid bool) {
	err := json.Unmarshal([]byte(app.Annotations[v1alpha1.NextReleaseAnnotation]), &n)
	return n, err == nil
}

// nextReleaseFor returns the Application's request, and whether it was made for the given release.
func nextReleaseFor(app *v1alpha1.Application, release *v1alpha1.ReleaseSpec) (NextRelease, bool) {
	n, valid := nextReleaseOf(app)
	if !valid || n.Release != release.Number || n.Input != release.Input || n.Rollback != (release.Reason == v1alpha1.ReasonRollback) {
		return NextRelease{}, false
	}
	return n, true
}

// WithdrawNextRelease removes the NextRelease annotation from the Application, unless its release has been created. The annotation
// then has no effect, and removing it would only cause an update.
func (r Records) WithdrawNextRelease() {
	if n, valid := nextReleaseOf(r.Application); !valid || n.Release >= r.NextNumber() {
		delete(r.Application.Annotations, v1alpha1.NextReleaseAnnotation)
	}
}

// describeRendered completes the spec of a release that renders the Application's source.
func describeRendered(r Records, release *v1alpha1.ReleaseSpec) {
	annotations := r.Application.Annotations
	revision, description := annotations[v1alpha1.RevisionAnnotation], annotations[v1alpha1.DescriptionAnnotation]
	release.Annotated = v1alpha1.AnnotationDigests{Revision: digestUnlessEmpty(revision), Description: digestUnlessEmpty(description)}

	request, requested := nextReleaseFor(r.Application, release)
	// An annotation that an earlier release has seen describes that release's change, and not this one.
	if !requested {
		used := r.Releases.usedAnnotations()
		if release.Annotated.Revision != used.Revision {
			request.Revision = revision
		}
		if release.Annotated.Description != used.Description {
			request.Description = description
		}
	}
	repeats := release.Reason == v1alpha1.ReasonRetry || release.Reason == v1alpha1.ReasonRedeploy
	earlier := r.Releases.last(func(other *v1alpha1.Release) bool { return other.Spec.Input == release.Input })
	if request.Revision == "" && repeats && earlier != nil {
		request.Revision = earlier.Spec.Revision
	}

	release.Revision = stringsx.Truncate(request.Revision, spec.MaxRevision)
	release.Description = stringsx.Truncate(request.Description, spec.MaxDescription)
	release.IgnoreFreeze, release.SkippedTargets = request.IgnoreFreeze, request.SkipTargets
	if request.SkipSteps != nil {
		release.SkipSteps = &v1alpha1.SkipSteps{Justification: *request.SkipSteps}
	}
}

// describeReapplied completes the spec of a rollback or restart, which applies the objects of an earlier release.
func describeReapplied(r Records, release *v1alpha1.ReleaseSpec, of *v1alpha1.Release) {
	release.Revision, release.Upload = of.Spec.Revision, of.Spec.Upload
	release.Annotated = r.Releases.usedAnnotations()
	if request, _ := nextReleaseFor(r.Application, release); request.Rollback {
		release.SkippedTargets = request.SkipTargets
		release.Description = stringsx.Truncate(request.Description, spec.MaxDescription)
	}
}

// usedAnnotations returns the digests of the revision and description annotations that the newest release has seen.
func (rs Releases) usedAnnotations() v1alpha1.AnnotationDigests {
	if newest := rs.Newest(); newest != nil {
		return newest.Spec.Annotated
	}
	return v1alpha1.AnnotationDigests{}
}

func digestUnlessEmpty(text string) v1alpha1.Digest {
	if text == "" {
		return ""
	}
	return bundle.Sum(text)
}
