package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
)

const maxBody = 64 << 10

// Binding ties an action to what the caller was looking at.
type Binding struct {
	Release int32     `json:"release" jsonschema:"The number of the newest release. If it no longer is, nothing is done"`
	UID     types.UID `json:"uid,omitempty" jsonschema:"That release's UID, for an application that may have been deleted and made again"`
}

func (b Binding) binding() Binding { return b }

// The bodies of the actions.
type (
	signalBody struct {
		Binding
		Run    int32             `json:"run,omitempty" jsonschema:"The number of the Run, if the gate is one of its"`
		Gate   string            `json:"gate,omitempty"`
		Reason string            `json:"reason,omitempty"`
		Data   map[string]string `json:"data,omitempty"`
	}
	promoteBody struct {
		Binding
		To   string `json:"to,omitempty" jsonschema:"The step to hold it after, forward or back. With neither this nor full, it is the next"`
		Full bool   `json:"full,omitempty"`
	}
	abortBody struct {
		Binding
		Run int32 `json:"run,omitempty" jsonschema:"A Run to stop, in place of the release"`
	}
	rollbackBody struct {
		Binding
		To int32 `json:"to,omitempty"`
	}
	restartBody struct {
		Binding
		Workloads []string `json:"workloads,omitempty"`
	}
	redeployBody struct {
		Binding
		Retry bool `json:"retry,omitempty" jsonschema:"Release the input even though a rollback went away from it"`
	}
	runBody struct {
		Binding
		Flow string `json:"flow"`
	}
	pinBody struct {
		Binding
		Pins  []v1alpha1.Pin `json:"pins,omitempty"`
		Unpin []int32        `json:"unpin,omitempty"`
	}
)

// receipt says that a request is recorded. It may take long to come about.
type receipt struct {
	Message  string   `json:"message"`
	Warnings []string `json:"warnings,omitempty"`
}

func (s *Server) actionEndpoints() []endpoint {
	signal := func(status v1alpha1.SignalStatus) func(context.Context, *engine.Engine, signalBody) (receipt, error) {
		return func(ctx context.Context, e *engine.Engine, b signalBody) (receipt, error) {
			vote := ops.Vote{Gate: b.Gate, Run: b.Run, Status: status, Reason: b.Reason, Data: b.Data}
			if b.Run == 0 {
				vote.Release = b.Release
			}
			r, err := ops.Signal(ctx, e, vote)
			return receipt{r.Note, strings.FieldsFunc(r.Warning, func(r rune) bool { return r == '\n' })}, err
		}
	}
	return []endpoint{
		action(s, "approve", "Approves a gate, in the user's name", signal(v1alpha1.SignalSuccess)),
		action(s, "reject", "Rejects a gate, which rolls the release back", signal(v1alpha1.SignalFailure)),
		action(s, "promote", "Moves a held release on, or back", func(ctx context.Context, e *engine.Engine, b promoteBody) (receipt, error) {
			if b.Full && b.To != "" {
				return receipt{}, problem.New("to and full contradict each other", "Send one of them.")
			}
			_, err := ops.Promote(ctx, e, ops.Promotion{To: b.To, Full: b.Full, Release: b.Release})
			return receipt{Message: fmt.Sprintf("release %d is going to %s", b.Release, cmp.Or(b.To, "its next stop"))}, err
		}),
		action(s, "abort", "Undoes the release under way, or stops a Run", func(ctx context.Context, e *engine.Engine, b abortBody) (receipt, error) {
			which := ops.Which{Release: b.Release}
			if b.Run != 0 {
				which = ops.Which{Run: b.Run}
			}
			_, err := ops.Abort(ctx, e, which)
			return receipt{Message: "the abort is recorded"}, err
		}),
		action(s, "rollback", "Goes back to a release that once completed", func(ctx context.Context, e *engine.Engine, b rollbackBody) (receipt, error) {
			_, _, err := ops.Rollback(ctx, e, b.To)
			return receipt{Message: "the rollback is recorded"}, err
		}),
		action(s, "restart", "Replaces the pods, from the release that runs", func(ctx context.Context, e *engine.Engine, b restartBody) (receipt, error) {
			return asked(ops.Restart(ctx, e, b.Workloads))
		}),
		action(s, "redeploy", "Fetches and renders the source afresh, and releases it", func(ctx context.Context, e *engine.Engine, b redeployBody) (receipt, error) {
			return asked(ops.Redeploy(ctx, e, false, b.Retry))
		}),
		action(s, "run", "Runs a flow against the current release", func(ctx context.Context, e *engine.Engine, b runBody) (receipt, error) {
			_, err := ops.Run(ctx, e, b.Flow)
			return receipt{Message: "the flow " + b.Flow + " has begun"}, err
		}),
		action(s, "pin", "Keeps earlier releases serving, or stops that", func(ctx context.Context, e *engine.Engine, b pinBody) (receipt, error) {
			if len(b.Pins)+len(b.Unpin) == 0 {
				return receipt{}, problem.New("no pin is named", "Send pins, unpin or both.")
			}
			_, warnings, err := ops.Repin(ctx, e, b.Pins, b.Unpin)
			return receipt{"the pins are changing", warnings}, err
		}),
	}
}

func asked(p *ops.Preview, _ engine.Goal, err error) (receipt, error) {
	if err != nil {
		return receipt{}, err
	}
	r := receipt{Message: fmt.Sprintf("release %d is asked for", p.Due.Number)}
	for _, warning := range p.Warnings {
		r.Warnings = append(r.Warnings, p.Mask.Hide(warning))
	}
	return r, nil
}

func action[B interface{ binding() Binding }](s *Server, name, summary string, do func(context.Context, *engine.Engine, B) (receipt, error)) endpoint {
	return endpoint{
		method: http.MethodPost, path: applicationPath + "/" + name, summary: summary, body: reflect.TypeFor[B](), answer: reflect.TypeFor[receipt](),
		handler: answering(func(r *http.Request) (receipt, error) {
			var body B
			decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBody))
			decoder.DisallowUnknownFields()
			err := decoder.Decode(&body)
			if err == nil && body.binding().Release < 1 {
				err = errors.New(`it lacks "release"`)
			}
			if err != nil {
				return receipt{}, refusal{http.StatusBadRequest, failure{
					Error: "the body cannot be used: " + err.Error(), Next: `Send JSON of at most 64 KiB, with "release" and the fields that ` + apiRoot + "/openapi.json lists.",
				}}
			}
			e := s.engineFor(r)
			records, err := existing(r, e)
			if err != nil {
				return receipt{}, err
			}
			if b, newest := body.binding(), records.History.Newest(); newest == nil || newest.Spec.Number != b.Release || (b.UID != "" && b.UID != newest.UID) {
				return receipt{}, refusal{http.StatusConflict, failure{Error: fmt.Sprintf("release %d is not the newest, so nothing was done", b.Release), Next: "Look at the newest one first."}}
			}
			done, err := do(r.Context(), e, body)
			switch {
			case err != nil || !e.Drives(records.Application):
			case e.MayDrive(r.Context()):
				_ = s.drivers.start(e.Key, true) // what an earlier driver met is no answer to this request
			default:
				done.Warnings = append(done.Warnings, "You may not drive releases. If nothing else drives this one, somebody who may deploy has to open its page or resume it.")
			}
			return done, err
		}),
	}
}
