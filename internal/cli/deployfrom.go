package cli

import (
	"context"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/spec"
)

// readFrom reads the current release of the target that --from names. in is the input of --target, as the flags alone define it.
func (o *inputOptions) readFrom(ctx context.Context, env *environment, in *input) error {
	name, p := string(o.fromTarget), in.target.pipeline
	in.add(ops.CheckTargetNames("--from", []string{name}, p.targetNames())...)
	if name == env.target {
		in.add(problem.Problem{Cause: "--from and --target name the same target", Fix: "To release its input again, use `sluice redeploy`."})
	}
	if o.replacesSource || o.reuse || o.chart != (chartOptions{}) {
		in.add(problem.Problem{
			Cause: "--from takes the files from " + name + ", so manifests, -k, --chart, --repo, --version and --reuse do not apply",
			Fix:   "Remove those flags.",
		})
	}
	if len(in.Problems) > 0 {
		return in.Problems.Err()
	}
	e, err := (&selectedTarget{pipeline: p, address: p.file.address(name)}).engine(ctx, env, engine.Options{})
	if err != nil {
		return err
	}
	current, err := pipeline.ReadCurrent(ctx, e, name)
	in.target.from = &current
	return err
}

// takeOver gives the input the files of another target's release. It returns the input's own spec, changed to use those files.
func (in *input) takeOver(from pipeline.Current, file *pipelineFile, own spec.Spec) spec.Spec {
	theirs, problems := pipeline.TargetSpec(file.spec(), slices.Index(file.spec().TargetNames(), from.Target))
	in.add(problems...)
	own, in.Upload, problems = from.GiveTo(own, theirs)
	in.addFatal(problems.Err())
	return own
}

// revision returns the revision that a deploy to this target records, unless a flag or Git gives one.
func (t *selectedTarget) revision() string {
	if t.from != nil {
		return t.from.Revision
	}
	return t.pipeline.file.pipeline.Annotations[v1alpha1.RevisionAnnotation]
}

// untestedImagesWarning names the images of a deploy with --from that the other target does not run. target may be nil.
func untestedImagesWarning(target *selectedTarget, preview *ops.Preview) string {
	if target == nil || target.from == nil {
		return ""
	}
	images := target.from.UntestedImages(preview.Bundles[0])
	if len(images) == 0 {
		return ""
	}
	return preview.Mask.Redact(fmt.Sprintf("%s does not run %s; --from takes over --image, but not the values of a chart, such as image.tag",
		target.from.Target, pipeline.ListNames(images)))
}
