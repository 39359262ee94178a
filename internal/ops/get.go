package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
)

// Stored is one release of an application, with the objects that it rendered.
type Stored struct {
	Records history.Records
	Release *v1alpha1.Release
	Bundle  bundle.Bundle
}

// Get returns a release. If number is 0, that is the current release or, if none has completed, the newest.
func Get(ctx context.Context, e *engine.Engine, number int32) (Stored, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return Stored{}, err
	}
	number = cmp.Or(number, r.CurrentNumber(), r.NextNumber()-1)
	if number == 0 {
		return Stored{}, problem.New("application "+e.Key.Name+" has no release yet", SeeStatus(e.Key))
	}
	s := Stored{Records: r, Release: r.Releases.Get(number)}
	if s.Release == nil {
		return s, notInHistory(e.Key, number)
	}
	s.Bundle, err = e.Store.Content.Bundle(ctx, s.Release.Spec.Bundle)
	return s, s.explainLost(err)
}

// Upload returns the files and values that the release was rendered from.
func (s Stored) Upload(ctx context.Context, e *engine.Engine) (bundle.Upload, error) {
	rendered := s.Records.Releases.RenderedBy(s.Release).Spec
	digest := rendered.Upload
	// Every version of Sluice that records the upload also records a summary, so this release had no values.
	if digest == "" && rendered.Summary != nil && rendered.Rollback == nil && rendered.Restart == nil {
		return bundle.Upload{}, nil
	}
	if digest == "" {
		// An earlier version of Sluice did not record the upload. The Application still has it, if its input is the same.
		app := s.Records.Application
		input, err := e.Sources.InputDigest(ctx, app)
		if err != nil {
			return bundle.Upload{}, s.explainLost(err)
		}
		if input != rendered.Input {
			cause := fmt.Sprintf("the values of release %d are not known: an earlier version of Sluice rendered it, and did not keep them",
				s.Release.Spec.Number)
			return bundle.Upload{}, problem.New(cause, "`sluice get manifest` shows the objects that they produced.")
		}
		if digest, err = e.Sources.UploadDigest(ctx, app.Spec); err != nil {
			return bundle.Upload{}, err
		}
	}
	upload, err := e.Store.Content.Upload(ctx, digest)
	return upload, s.explainLost(err)
}

func (s Stored) explainLost(err error) error {
	if !errors.Is(err, problem.ErrContentLost) {
		return err
	}
	return problem.New(fmt.Sprintf("release %d: %v", s.Release.Spec.Number, err),
		"Restore its Secrets from a backup, or name another release.")
}

func notInHistory(app types.NamespacedName, number int32) error {
	return problem.New(fmt.Sprintf("release %d is not in the history", number),
		fmt.Sprintf("`%s` lists the releases that are kept.", Command(app, "history")))
}
