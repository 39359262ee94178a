package engine

import (
	"context"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/store"
)

// proveAgainAfter is how soon a policy that was not in force is tried again: a new one takes a moment.
const proveAgainAfter = 2 * time.Second

// proof is what was last found of the admission policy, when there were so many Signals.
type proof struct {
	store.Proof
	at      time.Time
	signals int
}

// hear adds the work's Signals to what is observed. For gates that name approvers, each new Signal has the policy proved anew.
func (e *Engine) hear(ctx context.Context, w *store.Work, last *proof, observed *plan.Observed) error {
	signals, err := e.Store.Signals(ctx, w)
	if err != nil {
		return err
	}
	guarded := func(name string) bool {
		return slices.ContainsFunc(w.Gates, func(g v1alpha1.Gate) bool { return g.Name == name && len(g.Approvers) > 0 })
	}
	now := e.session.Clock.Now()
	switch {
	case !slices.ContainsFunc(w.Gates, func(g v1alpha1.Gate) bool { return len(g.Approvers) > 0 }):
		last.InForce = true
	case last.at.IsZero() || last.signals != len(signals) || (!last.InForce && now.Sub(last.at) >= proveAgainAfter):
		found, err := e.Store.ProvePolicy(ctx, w)
		if err != nil {
			return err
		}
		*last = proof{Proof: found, at: now, signals: len(signals)}
	}
	observed.SignalsVerified = last.InForce
	observed.Signals = slices.DeleteFunc(signals, func(s *v1alpha1.Signal) bool { return guarded(s.Spec.Gate) && last.Predates(s) })
	return nil
}
