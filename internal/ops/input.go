package ops

import (
	"context"
	"fmt"
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source/helm"
)

// Input is what a user deploys.
type Input struct {
	// Labels and Annotations go on the Application.
	Labels, Annotations map[string]string
	// Spec's source holds only what may stand in the cluster: chart, valuesFrom, images and resolveImages.
	Spec program.Spec
	// Upload holds the local files. Values and Parameters are stored along with them.
	Upload     bundle.Upload
	Values     helm.Overrides
	Parameters map[string]string
	// Problems were found in reading it. They are reported along with what the cluster finds.
	Problems problem.List

	// Reuse keeps the stored files, unless the input has a source of its own, and lays its values over the stored ones.
	Reuse bool
	// Retry releases the input even if a rollback has left it.
	Retry           bool
	CreateNamespace bool
	// Until names the step after which the release is held.
	Until string
}

// HasSource reports whether the input names something to render.
func (in Input) HasSource() bool {
	return len(in.Upload.Objects)+len(in.Upload.Chart.Files) > 0 || in.Spec.Source.Chart != nil
}

// wanted returns the Application as the input would leave it. The store remembers its upload.
func wanted(ctx context.Context, e *engine.Engine, existing *v1alpha1.Application, in Input) (*v1alpha1.Application, error) {
	var err error
	if in.Reuse {
		if in, err = reused(ctx, e, existing, in); err != nil {
			return nil, err
		}
	}
	if in.Upload, err = render.Override(in.Upload, in.Values, in.Parameters); err != nil {
		return nil, err
	}
	app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: e.Key.Name, Namespace: e.Key.Namespace}}
	if existing != nil {
		app = existing.DeepCopy()
	}
	// Pins are often set by a command, and a file that says nothing of them must not undo that.
	if in.Spec.Traffic.Pins == nil {
		in.Spec.Traffic.Pins = app.Spec.Traffic.Pins
	}
	app.Spec = in.Spec.ApplicationSpec
	app.Spec.Source.Upload = e.RememberUpload(in.Upload)
	for key, value := range in.Labels {
		metav1.SetMetaDataLabel(&app.ObjectMeta, key, value)
	}
	for key, value := range in.Annotations {
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, key, value)
	}
	// A request that nobody has acted on is older than this input.
	maps.DeleteFunc(app.Annotations, func(key, _ string) bool {
		return key == v1alpha1.RollbackAnnotation || key == v1alpha1.DeleteAnnotation || key == v1alpha1.SkipHooksAnnotation
	})
	return app, nil
}

// reused lays an input over the stored application or, when one is adopted, over Helm's values.
func reused(ctx context.Context, e *engine.Engine, existing *v1alpha1.Application, in Input) (Input, error) {
	if existing == nil {
		release, err := e.Cluster.HelmRelease(ctx, e.Key)
		switch {
		case err != nil:
			return in, err
		case release.Revision == 0:
			return in, problem.New(fmt.Sprintf("--reuse: namespace %s has no application and no Helm release called %s", e.Key.Namespace, e.Key.Name), "Check the name and -n, or leave out --reuse.")
		case !in.Spec.Adopt || !in.HasSource():
			return in, problem.New("--reuse: "+e.Key.Name+" is a Helm release, whose record has its values but not the whole of its chart", "Pass --adopt, and name the chart with --chart.")
		}
		in.Upload.Values = release.Values
		return in, nil
	}
	digest, err := e.UploadOf(ctx, existing.Spec.Source)
	if err != nil {
		return in, err
	}
	stored, err := e.Store.Upload(ctx, digest)
	if err != nil {
		return in, err
	}
	if len(in.Upload.Objects)+len(in.Upload.Chart.Files) > 0 || (in.Spec.Source.Chart != nil && existing.Spec.Source.Chart == nil) {
		stored.Objects, stored.Chart = in.Upload.Objects, in.Upload.Chart
	}
	in.Upload = stored
	return in, nil
}
