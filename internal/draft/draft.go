// Package draft turns an intent into everything that its Release or Run needs: the objects, the compiled program and the
// inventory. It does no I/O of its own and asks an Environment for what it needs, so that the simulator in package plan
// runs this same code against its model of a cluster.
package draft

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// Request says what to draft.
type Request struct {
	Intent history.Intent
	// Records must have an Application. It is the one that is asked for, which may not have been saved yet.
	Records history.Records
	// Locate returns the place of a field of the spec in the user's files, for error messages. It may be nil.
	Locate func(field string) problem.Origin
	// Handles is what the callback URLs of gates are made from.
	Handles program.Handles
	// ContentHidden means that stored content only seems to be lost, because the user may not read it.
	ContentHidden bool
}

// Environment is what Compile needs from the stored content and from the cluster.
type Environment interface {
	// Bundle and Program return stored content. The error wraps problem.ErrContentLost if the content is gone.
	Bundle(context.Context, v1alpha1.Digest) (bundle.Bundle, error)
	Program(context.Context, v1alpha1.Digest) (program.Program, error)
	// Inventory returns those of the bundles that are still stored.
	Inventory(context.Context, []v1alpha1.Digest) ([]bundle.Bundle, error)
	// Render renders the Application's source. previous is the bundle of the newest release, which holds generated values.
	Render(ctx context.Context, r Request, previous bundle.Bundle) (Rendered, error)
	// FindAdoption looks for live objects that the release must take over.
	FindAdoption(ctx context.Context, r Request, objects Rendered, baseline *program.Completed) (Adoption, error)
	// LiveObjects returns the manifests of the objects that the application owns in the cluster, oldest first. It needs no stored
	// content. It looks for the given objects, and for all others in their namespaces and in the application's.
	// An object that is being deleted has its deletionTimestamp.
	LiveObjects(context.Context, bundle.Bundle) ([]bundle.Object, error)
	// Replicas returns spec.replicas of a live workload, and whether the workload exists.
	Replicas(context.Context, bundle.Ref) (int32, bool, error)
	// DestinationRules returns the DestinationRules in a namespace that the application does not own, oldest first.
	DestinationRules(ctx context.Context, namespace string) ([]bundle.Object, error)
	// HasForeignHPA reports whether an HPA that does not belong to the application scales a workload.
	HasForeignHPA(context.Context, bundle.Ref) bool
	// ForeignKeys returns the keys of a live ConfigMap's or Secret's data that someone other than Sluice has set.
	ForeignKeys(context.Context, bundle.Ref) ([]string, error)
}

// Rendered holds the objects that a release should apply.
type Rendered struct {
	Bundle bundle.Bundle
	// Chart is the digest of the chart that was fetched from a repository, if one was.
	Chart v1alpha1.Digest
	// LeftRunning is set if the application has workloads in the cluster, but no stored release that describes them.
	LeftRunning bool
	Warnings    []string
	// Problems do not stop the compilation, so that the user sees them together with the compiler's own.
	Problems problem.List
}

// Adoption holds the live objects that a release takes over from Helm, kubectl or an earlier Application.
type Adoption struct {
	program.Adoption
	// New is set if it includes an object that no earlier release has started to adopt.
	New      bool
	Warnings []string
}

// Draft is a compiled release, pin change or repair. Nothing of it has been written to the cluster.
//
// For example, the draft of a canary of deployment/web has three Bundles: the user's objects, all objects that exist
// at some point of the canary, such as the Deployment "web-HASH", and the final objects, with their version labels.
type Draft struct {
	Program program.Program
	// Applied holds the objects as Program leaves them in the cluster.
	Applied bundle.Bundle
	// Steps names the steps of the input. They can differ from Program's, which for an unchanged input only repairs drift.
	Steps []string
	// Skippable lists the tasks of Program that a hotfix may skip.
	Skippable []string
	// Replaced holds the objects that the release starts from, as the user wrote them.
	Replaced bundle.Bundle
	// Bundles must be stored along with Program. The first holds the objects as the user wrote them.
	Bundles []bundle.Bundle
	// Inventory names the bundles whose objects may exist once Program has started, oldest first.
	Inventory []v1alpha1.Digest
	Adoption  Adoption
	// Baseline holds the objects that a failure restores. It is nil if there is nothing to roll back to.
	Baseline *bundle.Bundle
	// Snapshot holds the baseline's objects that were read from the cluster, because they were adopted or their release is lost.
	Snapshot bundle.Bundle
	// Chart is the digest of the chart that was fetched from a repository, if one was.
	Chart v1alpha1.Digest
	// Mask hides the values of all Secrets that are involved.
	Mask     bundle.Mask
	Warnings []string
	// Problems lists what is wrong with the input. A draft that has problems must not be released.
	Problems problem.List
}

// ReleaseSpec returns the spec of the Release for the intent that was drafted. Package release adds the fields that need stored
// content: the digests of the program and the upload, the list of objects, and the summary.
func (d *Draft) ReleaseSpec(r history.Records, intent history.Intent) (v1alpha1.ReleaseSpec, error) {
	app, written := r.Application, d.Bundles[0]
	spec := *intent.Release
	spec.Reason = d.Program.Facts.Reason
	spec.Bundle, spec.Inventory = written.Digest(), d.Inventory
	spec.Chart, spec.ChartName = d.Chart, written.Chart
	spec.Steps, spec.Gates = d.Steps, d.Program.Gates()
	spec.Skippable = d.Skippable
	if request := spec.SkipSteps; request != nil {
		spec.SkipSteps = &v1alpha1.SkipSteps{Justification: request.Justification, Steps: d.Skippable}
	}
	spec.Pins = app.Spec.Traffic.Pins
	spec.DeleteHooks = program.HasDeleteHooks(written)
	if applied := d.Program.Objects.Bundle; applied != spec.Bundle {
		spec.Applied = applied
	}
	if content := program.Content(written); content != spec.Bundle {
		spec.Content = content
	}
	if len(d.Snapshot.Objects) > 0 {
		spec.Adopted = d.Snapshot.Digest()
	}
	if d.Baseline == nil {
		spec.Baseline = 0
	}
	targetStep, err := history.InitialTargetStep(r, intent, d.Program)
	if err != nil {
		unknownStep := problem.New(v1alpha1.UntilAnnotation+": "+err.Error(), "Name one of the steps, or remove the annotation.")
		return spec, history.BlameAnnotation(app, v1alpha1.UntilAnnotation, unknownStep)
	}
	spec.TargetStep = targetStep
	return spec, nil
}

// PinChangeSpec returns the spec of the Run for the pin change that was drafted. Package release adds the digest of the program
// and the list of objects.
func (d *Draft) PinChangeSpec(r history.Records) v1alpha1.RunSpec {
	app := r.Application
	return v1alpha1.RunSpec{
		Application: app.Name, Number: r.Runs.NextNumber(), RequestedBy: app.Annotations[v1alpha1.RequestedByAnnotation],
		Release: r.Releases.Current().Spec.Number, Bundle: d.Program.Objects.Bundle,
		Repin: &v1alpha1.Repin{Pins: app.Spec.Traffic.Pins, Inventory: d.Inventory},
	}
}
