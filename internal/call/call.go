// Package call sends the HTTP requests of http steps, checks and notifications, and an analysis's queries to Prometheus.
//
// A URL may name a Service in the cluster, which the CLI reaches through a port-forward and the controller dials directly.
// In another cluster, which is a target of a pipeline, the controller uses a port-forward too.
// Since tenants choose the URLs, the controller only connects to addresses that its Guard permits.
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

// Input holds everything that is needed to send one request.
type Input struct {
	// Attempt identifies the call.
	Attempt   program.Attempt
	Call      *program.Call
	Variables program.Variables
	Timeout   time.Duration
	// Namespace is the namespace of the call's Secret, and of a Service that the URL names without a namespace.
	Namespace string
	// Bundle is searched for the call's Secret before the cluster is, because the Secret may not be applied yet.
	Bundle bundle.Bundle
	// CallbackTokens holds the tokens of the callback URLs (handles) that the request may contain. They are masked in the result.
	CallbackTokens []string
}

// Caller runs the HTTP calls of one Release or Run in the background, so that a slow server delays no other step.
//
// For example, when an http step begins, the driver calls Start and goes on with other tasks. The response wakes
// the driver, which reads the result with State. Once the step has finished, Retain discards the result.
type Caller struct {
	session *kube.Session
	guard   *Guard

	mu    sync.Mutex
	calls map[program.Attempt]*startedCall
}

type startedCall struct {
	state  plan.CallState
	cancel context.CancelFunc
}

// New returns a Caller that wakes the session's reader whenever a call finishes. The controller passes a guard,
// and dials Services directly. The CLI passes nil, and reaches Services through the API server.
func New(session *kube.Session, guard *Guard) *Caller {
	return &Caller{session: session, guard: guard, calls: map[program.Attempt]*startedCall{}}
}

// Start sends a request in the background. If the context ends first, the call is forgotten, as if it had never started.
func (c *Caller) Start(ctx context.Context, input Input) {
	c.StartFunc(ctx, input.Attempt, func(ctx context.Context) plan.CallState { return c.run(ctx, input) })
}

// StartFunc is like Start, for a call that is more than one request, such as the scrapes of an analysis.
func (c *Caller) StartFunc(ctx context.Context, attempt program.Attempt, run func(context.Context) plan.CallState) {
	ctx, cancel := context.WithCancel(ctx)
	call := &startedCall{cancel: cancel}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls[attempt] = call
	go func() {
		defer cancel()
		state := run(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		call.state = state
		// The attempt may have been started again since this call was cancelled.
		if ctx.Err() != nil && c.calls[attempt] == call {
			delete(c.calls, attempt)
		}
		c.session.Notify()
	}()
}

// State returns the state of a call, and whether the call has started.
func (c *Caller) State(attempt program.Attempt) (plan.CallState, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, started := c.calls[attempt]; started {
		return call.state, true
	}
	return plan.CallState{}, false
}

// Retain cancels and forgets all calls except those of the given attempts.
func (c *Caller) Retain(attempts []program.Attempt) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.calls, func(attempt program.Attempt, call *startedCall) bool {
		unwanted := !slices.Contains(attempts, attempt)
		if unwanted {
			call.cancel()
		}
		return unwanted
	})
}
