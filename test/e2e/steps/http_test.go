package steps

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

func TestBadHTTPResponsesFollowFailurePolicy(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	const token = "s3cr3t-t0ken-value"
	elsewhere, closed := serve(s, ok), httptest.NewServer(http.HandlerFunc(ok))
	closed.Close()
	listener := serve(s, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/slow":
			<-r.Context().Done()
		case "/broken":
			http.Error(w, "you sent "+r.Header.Get("X-Token"), http.StatusInternalServerError)
		case "/away":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case "/moved":
			http.Redirect(w, r, "/echo", http.StatusTemporaryRedirect)
		case "/echo":
			_, _ = fmt.Fprintf(w, `{"id": "42", "token": %q}`, r.Header.Get("X-Token"))
		case "/huge":
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 1<<16))
			}
		}
	})
	call := func(name, url, more string) string {
		return fmt.Sprintf("- {name: %s, http: {url: %q, secretRef: {name: login}}, %s}\n", name, url, more)
	}
	write(s, "steps:\n"+
		call("slow", listener.URL+"/slow", "failurePolicy: Ignore, timeout: 1s")+
		call("away", listener.URL+"/away", "failurePolicy: Ignore")+
		call("huge", listener.URL+"/huge", "failurePolicy: Ignore")+
		call("refused", closed.URL, "failurePolicy: Ignore")+
		call("moved", listener.URL+"/moved", "")+
		call("next", listener.URL+"/next/${{ steps.moved.data.id }}/${{ steps.moved.data.token }}", "")+
		call("broken", listener.URL+"/broken", "failurePolicy: Retry, retries: 1"),
		"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {X-Token: "+token+"}}")
	s.Sluice("deploy").Exits(1).Omits(token).
		Says("slow Ignored: timed out after 1s", "away Ignored: status 307", "huge Ignored: status 200, but the response is larger than 1 MiB",
			"connection refused", "moved Succeeded", "broken: status 500")

	harness.Equal(s, "requests to the other host", len(elsewhere.requestsTo("/")), 0)
	harness.Equal(s, "requests with data from an earlier response", len(listener.requestsTo("/next/42/")), 1)
	broken := listener.requestsTo("/broken")
	harness.Equal(s, "attempts", len(broken), 2)
	harness.Equal(s, "the secret header", broken[0].Header.Get("X-Token"), token)
	s.TryKubectl("get", "releases,applications,events", "-o", "yaml").Exits(0).Omits(token)
}

func TestSlowBackgroundCallDoesNotBlockOtherSteps(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	listener := serve(s, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	const spec = "steps: [{name: slow, http: {url: %q, method: POST}, background: true, timeout: 1h}, {name: all, apply: {}}]"
	writeConfigOnly(s, fmt.Sprintf(spec, listener.URL), "one")
	first := s.Start("deploy")
	s.Eventually("the call has started and the next step is done", func() bool {
		return len(listener.requestsTo("/")) == 1 && liveMessage(s) == "one"
	})

	first.Signal(os.Interrupt).Exits(130)
	second := s.Start("resume", "shop")
	s.Eventually("the next driver has called again", func() bool { return len(listener.requestsTo("/")) == 2 })
	calls := listener.requestsTo("/")
	if key := calls[0].Header.Get("Idempotency-Key"); key == "" || key != calls[1].Header.Get("Idempotency-Key") {
		t.Errorf("the calls have the headers %v and %v, want one Idempotency-Key", calls[0].Header, calls[1].Header)
	}
	s.Sluice("abort", "shop").Exits(0)
	second.Wait().Exits(1).Says("slow Aborted\n")
	s.Sluice("status", "shop").Exits(0).Says("slow  Aborted").Omits("stopped")
}

func TestClusterServiceIsReachedThroughPortForward(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	deployer := s.As("ci", "deployer")
	write(s, strings.ReplaceAll(`hooks:
  post:
  - {name: short, http: {url: "http://web/", expect: "body.contains('hello')"}}
  - {name: long, http: {url: "http://web.NS.svc:80/", expect: "status == 200"}}
  - {name: refusing, http: {url: "http://refusing.NS/"}, failurePolicy: Ignore}
  - {name: wrong, http: {url: "http://web.NS/", expect: "body.contains('goodbye')"}, failurePolicy: Ignore}`, "NS", s.Namespace),
		harness.Workload{Name: "web", Container: "env: [{name: MESSAGE, value: hello}],"}.Deployment(), harness.Service("web"),
		"{apiVersion: v1, kind: Service, metadata: {name: refusing}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 9}]}}")
	s.Sluice(withFlags(deployer, "deploy")...).Exits(0).Says("short Succeeded", "long Succeeded", "refusing Ignored: no response", "is false")
	wantPhase(s, v1alpha1.PhaseComplete)
}
