package call

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
)

func TestACallThatIsBrokenOffLeavesItsSuccessorAlone(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(server.Close)
	session := kube.NewSession(t.Context(), nil)
	caller := New(session, nil)
	order := Order{Attempt: program.Attempt{Task: "ping"}, Call: &program.Call{Method: http.MethodGet, URL: server.URL}, Timeout: time.Minute}

	first, breakOff := context.WithCancel(t.Context())
	caller.Begin(first, order)
	caller.Begin(t.Context(), order)
	breakOff()
	<-session.Changed()
	if state, begun := caller.State(order.Attempt); !begun || state.Done {
		t.Errorf("the second call is %+v, and begun is %t", state, begun)
	}
}

func TestASecretGivesHeadersAndHidesTheirTokens(t *testing.T) {
	object := bundle.StandIn(bundle.Ref{Kind: "Secret", Namespace: "shop", Name: "login"}, "v1")
	object.Object["stringData"] = map[string]any{"Authorization": "Bearer hunter22\n"}
	order := Order{Call: &program.Call{Secret: "login"}, Namespace: "shop", Bundle: bundle.Bundle{}.With([]bundle.Object{object})}
	got, err := New(nil, nil).secretOf(t.Context(), order)
	if err != nil || got.headers["Authorization"] != "Bearer hunter22" || got.mask.Hide("hunter22") != bundle.Masked {
		t.Errorf("got %+v, %v", got, err)
	}
}
