package engine

import (
	"context"
	"slices"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/history"
)

// protectRecords makes the Releases and Runs survive a restore without their status, and saves the status of those
// that have been through one. See history.Records.WithRecoveredStatus.
func (rc *reconciler) protectRecords(ctx context.Context, r history.Records) error {
	if rc.patchForbidden {
		return nil
	}
	for _, w := range r.Work() {
		err := rc.protect(ctx, r, w)
		// A user's own role may lack the verb patch, which a deploy does not otherwise need. The controller's role has it.
		if apierrors.IsForbidden(err) && rc.options.ServiceAccount == "" {
			logr.FromContextOrDiscard(ctx).V(1).Info("cannot add the annotations for backups", "error", err.Error())
			rc.patchForbidden = true
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance advances a Release or Run. If that ends it, advance also annotates it with its outcome, as there may be no further pass.
func (rc *reconciler) advance(ctx context.Context, r history.Records, w *history.Work) (ended bool, result Result, err error) {
	if ended, result, err = rc.advancer.advance(ctx, r, w); err != nil || !ended {
		return ended, result, err
	}
	if r, err = rc.store.Read(ctx); err != nil || r.Application == nil {
		return ended, result, err
	}
	return ended, result, rc.protectRecords(ctx, r)
}

func (rc *reconciler) protect(ctx context.Context, r history.Records, w *history.Work) error {
	recovered := slices.Contains(r.Recovered, w.UID)
	if history.HasBackupAnnotations(w) && !recovered {
		return nil
	}
	annotated, err := rc.store.Annotate(ctx, w, r.BackupAnnotations(w))
	if err != nil {
		return err
	}
	if !recovered {
		rc.advancer.keepProgress(w, annotated)
		return nil
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("recovered the status of a restored record", "work", w.String(), "phase", w.Status.Phase)
	_, err = rc.store.SaveStatus(ctx, annotated, history.WithConditions(w.Status, w.Generation, rc.session.Clock.Now()))
	return err
}
