package cli

import (
	"context"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/report"
)

// flushTimeout is how long a command that is done waits for its notifications.
const flushTimeout = 10 * time.Second

// troubles gathers the notifications that failed, for when the live tree is out of the way.
type troubles struct {
	mu       sync.Mutex
	warnings []string
}

func (*troubles) Saved(*v1alpha1.Application, report.Release, []report.Notice) {}

func (t *troubles) Trouble(_ *v1alpha1.Application, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.warnings = append(t.warnings, err.Error())
}

func (t *troubles) await(ctx context.Context, env *environment, e *engine.Engine) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	if !e.Flush(ctx) {
		view.For(env.Err).Warning("a webhook of spec.notify has not answered, and may not have been told all")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, warning := range t.warnings {
		view.For(env.Err).Warning(warning)
	}
}
