package ops

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// A handle is a gate's callback URL. A system without cluster credentials, such as a CI job, approves the gate by posting to it.

const (
	// maxHandleSignals limits how many Signals one callback URL can make the cluster store.
	maxHandleSignals = 100
	// defaultSignalID is shared by all requests without an ID, so that a repeated request still counts once.
	defaultSignalID = "anonymous"
)

// The reasons that a callback URL accepts no more Signals.
var (
	ErrWorkEnded      = errors.New("its release has ended")
	ErrGateEnded      = errors.New("its gate has ended")
	ErrTooManySignals = errors.New("its gate has had too many signals")
)

// Handle returns the full name and the callback URL of a gate. If number is not 0, that release must be in progress.
func Handle(ctx context.Context, e *engine.Engine, gateName string, number int32) (name, url string, err error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return "", "", err
	}
	g, err := findGate(r, gateName, Which{Release: number})
	if err != nil {
		return "", "", err
	}
	if g.Handle == "" {
		return "", "", problem.New(g.String()+" has no handle (callback URL)", "Set handle: true on the gate, and deploy again.")
	}
	p, err := e.Store.Content.Program(ctx, g.work.Program)
	return g.Name, p.Facts.Handles.Of(g.Name), err
}

// ParseHandleBody parses the body of a request to a callback URL. An empty body is an approval.
// The format is that of OpenStack Heat's wait conditions.
func ParseHandleBody(data []byte) (Vote, error) {
	var body struct {
		Status, Reason string
		ID, Data       json.RawMessage
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	// Otherwise a misspelled "status" key would count as an approval.
	decoder.DisallowUnknownFields()
	text := bytes.TrimSpace(data)
	isObject := bytes.HasPrefix(text, []byte("{")) && utf8.Valid(text) && json.Valid(text)
	if len(text) > 0 && (!isObject || decoder.Decode(&body) != nil) {
		return Vote{}, errors.New(`the body must be empty, or JSON with no more than "status", "id", "reason" and "data"`)
	}
	vote := Vote{ID: cmp.Or(textOf(body.ID), defaultSignalID), Reason: body.Reason, Data: map[string]string{}}
	switch strings.ToUpper(body.Status) {
	case "", "SUCCESS":
		vote.Status = v1alpha1.SignalSuccess
	case "FAILURE":
		vote.Status = v1alpha1.SignalFailure
	default:
		return Vote{}, errors.New("the status must be SUCCESS or FAILURE")
	}
	if len(vote.ID) > spec.MaxSignalID {
		return Vote{}, fmt.Errorf("the id has more than %d bytes", spec.MaxSignalID)
	}
	// Data that is not a JSON object is stored under the key "value".
	var fields map[string]json.RawMessage
	if json.Unmarshal(body.Data, &fields) != nil && textOf(body.Data) != "" {
		fields = map[string]json.RawMessage{"value": body.Data}
	}
	for key, raw := range fields {
		vote.Data[key] = textOf(raw)
	}
	return vote, vote.checkSize()
}

// textOf returns the text of a JSON string, "" for null, and any other value as JSON.
func textOf(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// SignalByHandle creates a Signal for the gate whose callback URL has the given fingerprint, and returns the reply to the caller.
func SignalByHandle(ctx context.Context, e *engine.Engine, uid types.UID, fingerprint v1alpha1.Digest, v Vote) (string, error) {
	r, err := e.Store.Read(ctx)
	if err != nil {
		return "", err
	}
	w := r.WorkByUID(uid)
	if w == nil || w.Status.Phase.Ended() {
		return "", ErrWorkEnded
	}
	g, found := slicesx.Find(gatesOf(w), func(g gate) bool { return g.Handle == fingerprint })
	if !found || g.step.FinishedAt != nil || g.timedOut(e.Session.Clock.Now()) {
		return "", ErrGateEnded
	}
	user, err := e.Session.Identity(ctx)
	if err != nil {
		return "", err
	}
	signals, err := e.Store.Signals.List(ctx, w)
	if err != nil {
		return "", err
	}
	spec := g.signalFor(v, user.Username, nil)
	note := fmt.Sprintf("%s has %s from %s", g, v.Status, plan.SenderOf(spec))
	duplicate, err := g.admit(spec, signals)
	if err != nil {
		return "", err
	}
	if duplicate != nil {
		return note + " already, which counts once", nil
	}
	return note, createSignal(ctx, e, w, spec)
}
