// Package call makes the requests of http steps, checks and notifications.
// Those of steps run in the background, so that a slow one holds up nothing else.
package call

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// Order is all that one call needs.
type Order struct {
	Attempt   program.Attempt
	Call      *program.Call
	Variables program.Variables
	Timeout   time.Duration
	// Namespace is where a Secret or a Service is that is named without one.
	Namespace string
	// Bundle's Secret is used before the cluster's, which may not be there yet.
	Bundle bundle.Bundle
	// Tokens are those of the handles that it may send.
	Tokens []string
}

// Caller holds the calls of one Release or Run.
type Caller struct {
	session *kube.Session
	guard   *Guard

	mu    sync.Mutex
	calls map[program.Attempt]*underWay
}

type underWay struct {
	state  plan.CallState
	cancel context.CancelFunc
}

// New returns a Caller that wakes the session's reader at each answer.
// With a guard it calls from where it is, as a controller does; with none, it reaches Services through the API server.
func New(session *kube.Session, guard *Guard) *Caller {
	return &Caller{session: session, guard: guard, calls: map[program.Attempt]*underWay{}}
}

// Begin starts a call. If the context ends first, it is as if the call had never begun.
func (c *Caller) Begin(ctx context.Context, order Order) {
	ctx, cancel := context.WithCancel(ctx)
	call := &underWay{cancel: cancel}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[order.Attempt] = call
	go func() {
		defer cancel()
		state := c.perform(ctx, order)
		c.mu.Lock()
		defer c.mu.Unlock()
		call.state = state
		// The attempt may have been begun again since this call was broken off.
		if ctx.Err() != nil && c.calls[order.Attempt] == call {
			delete(c.calls, order.Attempt)
		}
		c.session.Notify()
	}()
}

// State says how far a call is, if it has begun.
func (c *Caller) State(attempt program.Attempt) (plan.CallState, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, begun := c.calls[attempt]; begun {
		return call.state, true
	}
	return plan.CallState{}, false
}

// Retain breaks off and forgets all calls but the given ones.
func (c *Caller) Retain(attempts []program.Attempt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.calls, func(attempt program.Attempt, call *underWay) bool {
		unwanted := !slices.Contains(attempts, attempt)
		if unwanted {
			call.cancel()
		}
		return unwanted
	})
}
