package pipeline

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/spec"
)

// This file supports `sluice deploy --target`, which needs neither the home cluster nor the pipeline's records.

// CaptureTarget captures the input of one target as a release of its pipeline would. charts is the engine in whose namespace the
// secretRef of a chart is looked up.
func CaptureTarget(ctx context.Context, target, charts *engine.Engine, own bundle.TargetInput) (_ bundle.TargetInput, err error) {
	own.Spec = *own.Spec.DeepCopy()
	if err := (&Builder{home: charts}).fetchCharts(ctx, &own, map[v1alpha1.Digest]bundle.Chart{}); err != nil {
		return own, err
	}
	if !(spec.Spec{ApplicationSpec: own.Spec}).ResolvesImages() {
		own.Upload.ImageDigests = nil
		return own, nil
	}
	app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: target.Key.Name, Namespace: target.Key.Namespace}, Spec: own.Spec}
	target.Sources.SetUpload(&app.Spec, own.Upload)
	own.Upload.ImageDigests, err = target.Builder.ResolveImages(ctx, app)
	return own, err
}
