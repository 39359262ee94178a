package ops

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/spec"
)

// Input is what a user deploys: the files and flags of `sluice deploy`, after they have been read.
type Input struct {
	// Labels and Annotations are set on the Application.
	Labels, Annotations map[string]string
	// Spec has no patches, and its sources have only the fields that are safe to store in the Application: chart, valuesFrom,
	// images and resolveImages.
	Spec spec.Spec
	// Upload holds the local files and the patches. It is stored in a Secret, together with the Overrides.
	Upload    bundle.Upload
	Overrides render.Overrides
	// Problems were found while reading the files. They are reported together with those that the cluster finds.
	Problems problem.List

	// Reuse starts from the stored files and values. A source in the input replaces the files, and its values override the stored ones.
	Reuse bool
	DeployFlags
}

// HasSource reports whether the input names something to render.
func (in Input) HasSource() bool { return in.Upload.HasFiles() || in.Spec.HasRemoteChart() }

// desiredApplication returns the Application as the input would leave it. Its upload is cached, but not stored yet.
func desiredApplication(
	ctx context.Context, e *engine.Engine, existing *v1alpha1.Application, in Input,
) (_ *v1alpha1.Application, err error) {
	if in.Reuse {
		if in.Upload, err = reusedUpload(ctx, e, existing, in); err != nil {
			return nil, err
		}
	}
	if in.Upload, err = in.Overrides.Apply(in.Upload); err != nil {
		return nil, err
	}
	app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: e.Key.Name, Namespace: e.Key.Namespace}}
	if existing != nil {
		app = existing.DeepCopy()
	}
	// Pins are often set with `sluice traffic`, and a file that does not mention pins must not remove them.
	if in.Spec.Traffic.Pins == nil {
		in.Spec.Traffic.Pins = app.Spec.Traffic.Pins
	}
	app.Spec = in.Spec.ApplicationSpec
	e.Sources.SetUpload(&app.Spec, in.Upload)
	for key, value := range in.Labels {
		metav1.SetMetaDataLabel(&app.ObjectMeta, key, value)
	}
	for key, value := range in.Annotations {
		annotate(app, key, value)
	}
	// This input is newer than any rollback or deletion that is still pending, so it cancels them.
	for _, key := range []string{v1alpha1.RollbackAnnotation, v1alpha1.DeleteAnnotation, v1alpha1.SkipHooksAnnotation} {
		delete(app.Annotations, key)
	}
	// It also replaces the request of a pipeline, which would otherwise mistake this release for the one that it requested.
	if history.IsPipelineToken(app.Annotations[v1alpha1.RetryAnnotation]) {
		delete(app.Annotations, v1alpha1.RetryAnnotation)
	}
	return app, nil
}

// reusedUpload returns the upload that --reuse starts from: the stored one, or the values of the Helm release being adopted.
func reusedUpload(ctx context.Context, e *engine.Engine, existing *v1alpha1.Application, in Input) (bundle.Upload, error) {
	if existing == nil {
		return uploadWithHelmValues(ctx, e, in)
	}
	digest, err := e.Sources.UploadDigest(ctx, existing.Spec)
	if err != nil {
		return bundle.Upload{}, err
	}
	stored, err := e.Store.Content.Upload(ctx, digest)
	if in.Upload.HasFiles() || (in.Spec.Source.Chart != nil && existing.Spec.Source.Chart == nil) {
		stored.Objects, stored.Chart = in.Upload.Objects, in.Upload.Chart
	}
	return stored, err
}

// uploadWithHelmValues gives each source the values of the Helm release that it adopts. At least one must have such a release.
func uploadWithHelmValues(ctx context.Context, e *engine.Engine, in Input) (bundle.Upload, error) {
	var names []string
	adoptsRelease := false
	for _, entry := range in.Spec.SourceEntries() {
		name := entry.ReleaseNameIn(e.Key.Name)
		names = append(names, name)
		release, err := e.Cluster.Reader.HelmRelease(ctx, types.NamespacedName{Namespace: e.Key.Namespace, Name: name})
		switch {
		case err != nil:
			return bundle.Upload{}, err
		case release.Revision == 0:
			continue
		case !in.Spec.Adopt || !in.HasSource():
			return bundle.Upload{}, problem.New("--reuse: "+name+" is a Helm release, and Helm stores its values but not its whole chart",
				"Pass --adopt, and name the chart with --chart.")
		}
		source := in.Upload.Source(entry.Name)
		source.Values = release.Values
		in.Upload = in.Upload.WithSource(entry.Name, source)
		adoptsRelease = true
	}
	if !adoptsRelease {
		cause := fmt.Sprintf("--reuse: namespace %s has no application and no Helm release called %s",
			e.Key.Namespace, strings.Join(names, " or "))
		return bundle.Upload{}, problem.New(cause, "Check the name and -n, or leave out --reuse.")
	}
	return in.Upload, nil
}
