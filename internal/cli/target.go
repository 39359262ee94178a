package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// recordTimeout is how long a command for one target waits for the pipeline's record, if it can do without.
const recordTimeout = 3 * time.Second

// selectedTarget is the target that --target or --from names.
type selectedTarget struct {
	pipeline *selectedPipeline
	// address has the identity of the cluster, if it is from the record.
	address v1alpha1.TargetAddress
	// from is the release that --from takes the input of, or nil.
	from *pipeline.Current
}

// selectTarget finds a target in the pipeline's file, or else in its record, which also has the targets that have been removed.
// With preferRecord, the file is only used if the record cannot be read or lacks the target.
func (env *environment) selectTarget(ctx context.Context, p *selectedPipeline, name string, preferRecord bool) (*selectedTarget, error) {
	known := p.targetNames()
	if slices.Contains(known, name) {
		target := &selectedTarget{pipeline: p, address: p.file.address(name)}
		if !preferRecord {
			return target, nil
		}
		if recorded, found := env.recordIfReadable(ctx, p).Releases.AddressOf(name); found {
			target.address = recorded
		}
		return target, nil
	}
	home, err := env.pipelineEngine(p, engine.Options{})
	if err != nil {
		return nil, err
	}
	r, err := ops.Existing(ctx, home)
	if err != nil && (p.file == nil || !problem.Is(err)) {
		return nil, err
	}
	if r.Pipeline != nil {
		addresses := slices.Concat(pipeline.Addresses(r), pipeline.Removed(r))
		if address, found := slicesx.Find(addresses, func(a v1alpha1.TargetAddress) bool { return a.Name == name }); found {
			return &selectedTarget{pipeline: p, address: address}, checkNotRenamed(address, pipeline.Addresses(r))
		}
		known = append(known, spec.Pipeline{PipelineSpec: r.Pipeline.Spec}.TargetNames()...)
	}
	return nil, ops.CheckTargetNames("--target", []string{name}, known).Err()
}

// checkNotRenamed refuses the old name of a target. `delete --target` with that name would delete an Application that is in use.
func checkNotRenamed(address v1alpha1.TargetAddress, current []v1alpha1.TargetAddress) error {
	same, found := slicesx.Find(current, func(other v1alpha1.TargetAddress) bool {
		bothKnown := other.Cluster.Server != "" && address.Cluster.Server != ""
		return other.Namespace == address.Namespace && bothKnown && pipeline.SameCluster(other.Cluster, address.Cluster)
	})
	if !found || slices.Contains(current, address) {
		return nil
	}
	return problem.New("the target "+address.Name+" is now called "+same.Name, "Pass --target "+same.Name+".")
}

// recordIfReadable returns the pipeline's records, or none if its home is down or the user may not read them. It tries only once.
func (env *environment) recordIfReadable(ctx context.Context, p *selectedPipeline) history.Records {
	if p.record != nil {
		return *p.record
	}
	p.record = &history.Records{}
	home, err := env.homeEngine(p, engine.Options{})
	if err != nil {
		return *p.record
	}
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	if r, err := home.Store.Read(ctx); err == nil {
		p.record = &r
	}
	return *p.record
}

// engine returns the engine of the target's Application. If the pipeline's record can be read, it refuses a context that now
// leads to a different cluster.
func (t *selectedTarget) engine(ctx context.Context, env *environment, options engine.Options) (*engine.Engine, error) {
	address := t.address
	if file := t.pipeline.file; file != nil && address == file.address(address.Name) {
		if err := file.checkContexts(env, address.Name).Err(); err != nil {
			return nil, err
		}
		// Naming another context is how a user moves a target.
		last, _ := env.recordIfReadable(ctx, t.pipeline).Releases.AddressOf(address.Name)
		if last.Context == address.Context || last.Context == "" || file.followsCurrentContext(address.Name) {
			address.Cluster = last.Cluster
		}
	}
	connection, err := env.connectTarget(ctx, address)
	if err := cmp.Or(err, checkNamespace(address.Namespace)); err != nil {
		return nil, err
	}
	env.host = connection.Host
	e, _, err := pipeline.NewClusters(t.pipeline.name, env.pipelineConfig(options)).Open(env.watchCtx, address)
	env.addressed = e
	return e, err
}

// capture gives the input of a target the form in which its pipeline releases it, with its charts and image digests in the upload.
// The same files are then the same input, whether the pipeline or --target deploys them. It ignores the input of an application.
func (in *input) capture(ctx context.Context, env *environment, e *engine.Engine) error {
	if in.target == nil || in.Reuse || len(in.Problems) > 0 {
		return nil
	}
	upload, err := in.Overrides.Apply(in.Upload)
	if err != nil {
		return err
	}
	// A chart's secretRef names a Secret of the home target. Without the home, it is looked for in the target.
	charts := e
	hasSecret := func(entry spec.SourceEntry) bool { return entry.Chart != nil && entry.Chart.SecretRef != nil }
	if p := in.target.pipeline; slices.ContainsFunc(in.Spec.SourceEntries(), hasSecret) && env.recordIfReadable(ctx, p).Pipeline != nil {
		if charts, err = env.homeEngine(p, engine.Options{}); err != nil {
			return err
		}
	}
	own, err := pipeline.CaptureTarget(ctx, e, charts, bundle.TargetInput{Spec: in.Spec.ApplicationSpec, Upload: upload})
	if err != nil {
		return err
	}
	in.Spec.ApplicationSpec, in.Upload, in.Overrides = own.Spec, own.Upload, render.Overrides{}
	return nil
}
