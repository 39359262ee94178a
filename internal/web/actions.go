package web

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

const maxBody = 64 << 10

// The request bodies of the actions.
type (
	signalBody struct {
		Binding
		Run    int32             `json:"run,omitempty" jsonschema:"The number of the Run, if the gate belongs to a Run"`
		Gate   string            `json:"gate,omitempty"`
		Reason string            `json:"reason,omitempty"`
		Data   map[string]string `json:"data,omitempty"`
	}
	promoteBody struct {
		Binding
		To   string `json:"to,omitempty" jsonschema:"The step to pause after, ahead or behind. If neither to nor full is set, the next step"`
		Full bool   `json:"full,omitempty"`
	}
	abortBody struct {
		Binding
		Run    int32  `json:"run,omitempty" jsonschema:"The number of a Run to stop instead of the release"`
		Reason string `json:"reason,omitempty"`
	}
	rollbackBody struct {
		Binding
		To     int32  `json:"to,omitempty"`
		Reason string `json:"reason,omitempty"`
	}
	restartBody struct {
		Binding
		Workloads []string `json:"workloads,omitempty"`
	}
	redeployBody struct {
		Binding
		Retry bool `json:"retry,omitempty" jsonschema:"Release the input even though it was rolled back before"`
	}
	runBody struct {
		Binding
		Flow string `json:"flow"`
	}
	repairBody struct{ Binding }
	pinBody    struct {
		Binding
		Pins  []v1alpha1.Pin `json:"pins,omitempty"`
		Unpin []int32        `json:"unpin,omitempty"`
	}
)

func (b signalBody) run() int32 { return b.Run }
func (b abortBody) run() int32  { return b.Run }

// receipt confirms that a request has been recorded. Carrying it out may take much longer.
type receipt struct {
	Message  string   `json:"message"`
	Warnings []string `json:"warnings,omitempty"`
	Next     string   `json:"next,omitempty" jsonschema:"What the request still needs in order to take effect"`
}

func (s *Server) actionEndpoints() []endpoint {
	return []endpoint{
		actionEndpoint(s, "approve", "Approves a gate, in the user's name", sendSignal(v1alpha1.SignalSuccess)),
		actionEndpoint(s, "reject", "Rejects a gate, which fails the release", sendSignal(v1alpha1.SignalFailure)),
		actionEndpoint(s, "promote", "Moves a paused release forward or back to a step", promote),
		actionEndpoint(s, "abort", "Aborts and rolls back the release in progress, or stops a Run", abort),
		actionEndpoint(s, "rollback", "Rolls back to an earlier release that completed", rollback),
		actionEndpoint(s, "restart", "Replaces the pods of the current release", restart),
		actionEndpoint(s, "redeploy", "Fetches and renders the last deployed source again, and releases it", redeploy),
		actionEndpoint(s, "run", "Runs a flow against the current release", runFlow),
		actionEndpoint(s, "pin", "Adds or removes pins, which keep earlier releases serving traffic", changePins),
		actionEndpoint(s, "repair", "Applies the objects of the current release again, to undo drift", repair),
	}
}

// actionFunc records one kind of request, whose JSON body has type B.
type actionFunc[B any] func(context.Context, *engine.Engine, B) (receipt, error)

// sendSignal returns the action that approves or rejects a gate. Either is recorded as a Signal resource.
func sendSignal(status v1alpha1.SignalStatus) actionFunc[signalBody] {
	return func(ctx context.Context, e *engine.Engine, b signalBody) (receipt, error) {
		vote := ops.Vote{Gate: b.Gate, Run: b.Run, Status: status, Reason: b.Reason, Data: b.Data}
		if b.Run == 0 {
			vote.Release = b.Release
		}
		r, err := ops.Signal(ctx, e, vote)
		return receipt{Message: r.Note, Warnings: strings.FieldsFunc(r.Warning, func(r rune) bool { return r == '\n' })}, err
	}
}

func promote(ctx context.Context, e *engine.Engine, b promoteBody) (receipt, error) {
	if b.Full && b.To != "" {
		return receipt{}, problem.New("to and full cannot be used together", "Send only one of them.")
	}
	_, err := ops.Promote(ctx, e, ops.Promotion{To: b.To, Full: b.Full, Release: b.Release})
	if b.To == "" {
		return receipt{Message: fmt.Sprintf("release %d is continuing", b.Release)}, err
	}
	return receipt{Message: fmt.Sprintf("release %d is going to %s", b.Release, b.To)}, err
}

func abort(ctx context.Context, e *engine.Engine, b abortBody) (receipt, error) {
	which := ops.Which{Release: b.Release}
	if b.Run != 0 {
		which = ops.Which{Run: b.Run}
	}
	_, err := ops.Abort(ctx, e, which, b.Reason)
	return receipt{Message: "the abort was requested"}, err
}

func rollback(ctx context.Context, e *engine.Engine, b rollbackBody) (receipt, error) {
	_, _, err := ops.Rollback(ctx, e, b.To, b.Reason)
	return receipt{Message: "the rollback was requested"}, err
}

func restart(ctx context.Context, e *engine.Engine, b restartBody) (receipt, error) {
	return releaseReceipt(ops.Restart(ctx, e, b.Workloads))
}

func redeploy(ctx context.Context, e *engine.Engine, b redeployBody) (receipt, error) {
	return releaseReceipt(ops.Redeploy(ctx, e, false, b.Retry))
}

func runFlow(ctx context.Context, e *engine.Engine, b runBody) (receipt, error) {
	_, err := ops.Run(ctx, e, b.Flow)
	return receipt{Message: "the flow " + b.Flow + " has started"}, err
}

func changePins(ctx context.Context, e *engine.Engine, b pinBody) (receipt, error) {
	if len(b.Pins)+len(b.Unpin) == 0 {
		return receipt{}, problem.New("the request names no pin", "Send pins, unpin or both.")
	}
	_, warnings, err := ops.ChangePins(ctx, e, b.Pins, b.Unpin)
	return receipt{Message: "the pins are changing", Warnings: warnings}, err
}

func repair(ctx context.Context, e *engine.Engine, _ repairBody) (receipt, error) {
	_, warnings, err := ops.Repair(ctx, e)
	return receipt{Message: "the repair was requested", Warnings: warnings}, err
}

// releaseReceipt converts the result of an operation that requests a new release.
func releaseReceipt(p *ops.Preview, _ engine.Goal, err error) (receipt, error) {
	if err != nil {
		return receipt{}, err
	}
	message := fmt.Sprintf("release %d was requested", p.Intent.Release.Number)
	return receipt{Message: message, Warnings: slicesx.Map(p.Warnings, p.Mask.Redact)}, nil
}

// actionBody is the body of any action.
type actionBody interface {
	binding() Binding
	// run returns the number of the Run that the action is for, or 0.
	run() int32
}

func actionEndpoint[B actionBody](s *Server, name, summary string, record actionFunc[B]) endpoint {
	return endpoint{
		method: http.MethodPost, path: applicationPath + "/" + name, summary: summary,
		body: reflect.TypeFor[B](), response: reflect.TypeFor[receipt](),
		handler: jsonHandler(func(r *http.Request) (receipt, error) { return serveAction(s, r, name, record) }),
	}
}

// serveAction checks that a request is bound to the present state, records it, and starts a driver to carry it out.
func serveAction[B actionBody](s *Server, r *http.Request, name string, record actionFunc[B]) (receipt, error) {
	var body B
	decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBody))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return receipt{}, invalidBody(err.Error())
	}
	bound := body.binding()
	if bound.Release < 1 {
		return receipt{}, invalidBody(`"release" is required`)
	}
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	if err != nil {
		return receipt{}, err
	}
	var live report.Application
	if name == "repair" && bound.State != "" {
		if live, err = e.Status.Application(r.Context(), records); err != nil {
			return receipt{}, err
		}
	}
	check := func(records history.Records) error {
		return bound.check(situation{records, live.Drift}, name, body.run())
	}
	if err := check(records); err != nil {
		return receipt{}, err
	}
	done, err := record(ops.WithPrecondition(r.Context(), check), e, body)
	if err != nil || !e.Driver.Manages(records.Application) {
		return done, err
	}
	if !e.CanDrive(r.Context()) {
		done.Warnings = append(done.Warnings, "You lack permission to run releases. "+
			"If no other sluice process is running this one, ask a deployer to open its page or resume it.")
		return done, nil
	}
	s.drivers.startForRequest(e.Key)
	done.Next = "Keep sluice ui running until the work has ended or waits again. If you stop it sooner, run `" +
		ops.Command(e.Key, "resume") + "`."
	return done, nil
}

func invalidBody(cause string) error {
	return httpError{
		http.StatusBadRequest, "invalid request body: " + cause,
		`Send JSON of at most 64 KiB, with "release" and the fields that ` + apiRoot + "/openapi.json lists.",
	}
}
