// Package release builds new Releases and Runs against a real cluster. It resolves and renders the source, finds objects
// to adopt, has package draft compile the program, validates the result with dry runs, and stores it.
package release

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

// problemsCachedFor is how long a failed validation is reused. Its cause, such as a missing permission, may be fixed meanwhile.
const problemsCachedFor = 30 * time.Second

// Builder creates the Releases and Runs of one application. It is not safe for concurrent use.
//
// `sluice deploy` calls Decide and Prepare to validate the input before it saves the Application. The reconciler then
// calls Decide and Create for the saved Application. Prepare caches its last result, so the source is rendered only once.
type Builder struct {
	env   liveEnvironment
	store *store.Store
	// handleURL is the controller's own base URL for gate callbacks. It is empty in the CLI.
	handleURL string

	cached    *Prepared
	cachedKey v1alpha1.Digest
	cachedAt  time.Time
}

// NewBuilder returns the Builder of one application. It sends no request.
func NewBuilder(s *store.Store, sources *Sources, executions execution.Factory, handleURL string) *Builder {
	env := liveEnvironment{
		Content: s.Content, app: executions.Application, cluster: executions.Cluster, sources: sources, executions: executions,
	}
	return &Builder{env: env, store: s, handleURL: handleURL}
}

// Decide reads the Application's input, and returns the intent that history.Decide finds for it.
func (b *Builder) Decide(ctx context.Context, r history.Records) (history.Intent, error) {
	input, err := b.env.sources.InputDigest(ctx, r.Application)
	if err != nil {
		return decideWithoutInput(r, lostAsProblem(err))
	}
	intent, err := history.Decide(r, input)
	return intent, history.BlameRequest(r, intent, err)
}

// decideWithoutInput returns inputErr, unless the input is invalid and a rollback is requested.
// A rollback does not need the source, and is needed most when something is broken.
func decideWithoutInput(r history.Records, inputErr error) (history.Intent, error) {
	newest := r.Releases.Newest()
	if !problem.Is(inputErr) || newest == nil {
		return history.Intent{}, inputErr
	}
	intent, _ := history.Decide(r, newest.Spec.Input)
	if intent.Kind != history.Rollback {
		return history.Intent{}, inputErr
	}
	return intent, nil
}

func lostAsProblem(err error) error {
	if errors.Is(err, problem.ErrContentLost) {
		return problem.New(err.Error(), "Deploy from your files again.")
	}
	return err
}

// Prepared is a draft that has been validated against the cluster.
type Prepared struct {
	draft.Draft
	// Desired holds the objects as they will be sent to the API server.
	Desired []bundle.Object
	// Changes says what the dry runs would have changed.
	Changes []report.Change
	// NotChecked says what a user subject may only read could not check.
	NotChecked []report.Omission
}

// Options holds what only `sluice deploy` and `sluice diff` know about a request.
type Options struct {
	// Locate returns the place of a field of the spec in the user's files.
	Locate func(field string) problem.Origin
	// NewNamespace is set if the application's namespace does not exist yet.
	NewNamespace bool
}

// Prepare drafts and validates an intent, and changes nothing in the cluster. If the input is invalid, the error is a
// problem.List with everything that is wrong, and the result holds as much as could be worked out.
func (b *Builder) Prepare(ctx context.Context, r history.Records, intent history.Intent, options Options) (*Prepared, error) {
	key := bundle.Sum([]v1alpha1.Digest{
		bundle.Sum(intent), bundle.Sum(r.Application.Spec), bundle.Sum(r.Inventory()), bundle.Sum(r.Runs.NextNumber()),
	})
	// A repair finds drift through its dry runs, so it can never use an earlier result.
	usable := b.cachedKey == key && intent.Kind != history.Repair
	if usable && (len(b.cached.Problems) == 0 || time.Since(b.cachedAt) <= problemsCachedFor) {
		return b.cached, b.cached.Problems.Err()
	}
	request := draft.Request{Intent: intent, Records: r, Locate: options.Locate, Handles: b.newHandles(r.Application)}
	prepared, err := b.prepare(ctx, request, options.NewNamespace)
	if intent.Release != nil {
		err = lostAsProblem(err)
	}
	// Problems are cached too. Otherwise a chart that does not render would be fetched again at every reconcile.
	if problems, invalid := errors.AsType[problem.List](err); invalid {
		prepared = &Prepared{Draft: draft.Draft{Problems: problems}}
	} else if err != nil {
		return nil, err
	}
	b.cached = prepared
	b.cachedKey = key
	b.cachedAt = time.Now()
	return prepared, prepared.Problems.Err()
}

// CreateRelease prepares an intent, stores its bundles and program, and creates its Release.
func (b *Builder) CreateRelease(ctx context.Context, r history.Records, intent history.Intent) error {
	prepared, err := b.Prepare(ctx, r, intent, Options{})
	if err != nil {
		return history.BlameRequest(r, intent, err)
	}
	if err := CheckHandleURL(prepared.Program); err != nil {
		return history.BlameRequest(r, intent, err)
	}
	spec, err := prepared.ReleaseSpec(r, intent)
	if err != nil {
		return err
	}
	if spec.Program, err = b.storeContent(ctx, prepared, r.Application); err != nil {
		return err
	}
	if spec.Objects, err = b.objectList(ctx, prepared); err != nil {
		return err
	}
	if spec.Rollback == nil && spec.Restart == nil {
		if spec.Upload, err = b.storeUpload(ctx, r.Application); err != nil {
			return err
		}
	}
	spec.Summary = Summarize(prepared.Replaced, prepared.Bundles[0])
	return b.store.CreateRelease(ctx, r.Application, spec)
}

// storeContent stores a draft's bundles and program, and returns the program's digest.
func (b *Builder) storeContent(ctx context.Context, prepared *Prepared, app *v1alpha1.Application) (v1alpha1.Digest, error) {
	if upload := app.Spec.Source.Upload; upload != "" {
		// A first deploy stores the upload before the Application exists, so storing it again sets its owner.
		// If it is lost, this is a rollback or a restart, which does not need it.
		if err := b.store.Content.PutUpload(ctx, upload, app); err != nil && !errors.Is(err, problem.ErrContentLost) {
			return "", err
		}
	}
	for _, objects := range prepared.Bundles {
		if err := b.store.Content.PutBundle(ctx, objects, app); err != nil {
			return "", err
		}
	}
	return b.store.Content.PutProgram(ctx, prepared.Program, app)
}

// newHandles returns a new secret key for the callback URLs of gates, with the controller's base URL.
func (b *Builder) newHandles(app *v1alpha1.Application) program.Handles {
	return program.Handles{URL: cmp.Or(b.handleURL, app.Status.HandleURL), Key: rand.Text()}
}

// CheckHandleURL returns a problem.List if a program has a callback URL that no controller would serve.
func CheckHandleURL(p program.Program) error {
	if handles := p.Facts.Handles; handles.Key != "" && handles.URL == "" {
		return problem.New("a gate has a handle (a callback URL), but no controller has set status.handleURL on this Application yet",
			"Let the controller release the application once. `sluice install` starts a controller.")
	}
	return nil
}
