package chaos

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

var all = os.Getenv("SLUICE_CHAOS") == "all"

// ending is what the gate is told, and what must come of that.
type ending struct {
	vote string

	phase v1alpha1.Phase
	// serving is the release that is left, and hooks the number of Jobs on the way.
	serving, hooks int32
	message        string
	// code is how a command that follows the release exits.
	code int
}

var endings = []ending{
	{vote: "approve", phase: v1alpha1.PhaseComplete, serving: 2, hooks: 2, message: "two"},
	{vote: "reject", phase: v1alpha1.PhaseRolledBack, serving: 1, hooks: 2, message: "one", code: 1},
}

const spec = `traffic: {drain: 0s}
hooks:
  pre: [{name: migrate, when: "!release.first", run: {from: deployment/web, args: [migrate]}}]
  post: [{name: announce, when: "!release.first", run: {from: deployment/web, args: [announce]}}]
  failure: [{name: alarm, run: {from: deployment/web, args: [alarm]}}]
steps: [{name: half, traffic: {weight: 50}}, {name: qa, when: "!release.first", gate: {}, timeout: 10m}]`

func write(s *harness.Space, message string, moreSpec ...string) {
	web := harness.Workload{Name: "web", Spec: "replicas: 2,", Container: "envFrom: [{configMapRef: {name: config}}],"}
	s.Write("sluice.yaml", harness.Application("shop", append(strings.Split(spec, "\n"), moreSpec...)...))
	s.Write("k8s/app.yaml", harness.ConfigMap("config", message), harness.ConfigMap("only-in-"+message, message), web.Deployment(), harness.Service("web"))
}

// fault stands in for the API server on each request.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// isWrite leaves out reviews, dry runs and the Lease's renewals.
func isWrite(r *http.Request) bool {
	if r.Method == http.MethodDelete {
		// Its options are in the body.
		options, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(options)); bytes.Contains(options, []byte(`"dryRun"`)) {
			return false
		}
	}
	return r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && !strings.HasSuffix(r.URL.Path, "reviews") && !strings.Contains(r.URL.Path, "/leases")
}

type jobCounter struct {
	http.ResponseWriter
	made *atomic.Int32
}

func (c jobCounter) WriteHeader(code int) {
	if code == http.StatusCreated {
		c.made.Add(1)
	}
	c.ResponseWriter.WriteHeader(code)
}

// counting counts the Jobs that are made through the fault.
func (f fault) counting(jobs *atomic.Int32) fault {
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		f(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isWrite(r) && strings.Contains(r.URL.Path, "/jobs") {
				w = jobCounter{w, jobs}
			}
			server.ServeHTTP(w, r)
		}))
	}
}

// play upgrades an application through the fault, and checks the end. Drive runs one command there, to its end.
func (e ending) play(s *harness.Space, f fault, drive func(behind *harness.Space, args ...string) harness.Result) {
	s.TB.Helper()
	write(s, "one")
	s.Sluice("deploy").Exits(0)
	var jobs atomic.Int32
	behind := s.Behind(f.counting(&jobs))
	write(s, "two")
	drive(behind, "deploy", "--wait=gate").Exits(0)
	harness.Equal(s, "the phase at the gate", s.Field("releases.sluice.dev/shop-2", ".status.phase"), string(v1alpha1.PhaseWaiting))
	// An approver may not drive, so all that follows goes through the fault.
	s.Sluice(append(s.As("ana", "approver"), e.vote, "shop")...).Exits(0)
	drive(behind, "resume", "shop").Exits(e.code)
	e.check(s, jobs.Load())
}

// check looks at what an upgrade that made so many Jobs has left.
func (e ending) check(s *harness.Space, jobs int32) {
	s.TB.Helper()
	status := s.Status("shop")
	harness.Equal(s, "the newest release", status.Release.Number, 2)
	harness.Equal(s, "its phase", status.Release.Phase, e.phase)
	harness.Equal(s, "the current release", status.Current, e.serving)
	harness.Equal(s, "ready", status.Ready, true)
	harness.Equal(s, "the Jobs that were made", jobs, e.hooks)
	// The one ConfigMap that only this release has, and config with its version's copy.
	harness.Equal(s, "the ConfigMaps", s.Kubectl("get", "configmaps", "-l", v1alpha1.ApplicationLabel, "-o", "jsonpath={..MESSAGE}"), strings.TrimSpace(strings.Repeat(e.message+" ", 3)))
	s.Eventually("one Deployment is left, and no Job", func() bool {
		return s.Kubectl("get", "deployments,jobs", "-o", "jsonpath={range .items[*]}{.kind}{.spec.replicas}{end}") == "Deployment2"
	})
	harness.Equal(s, "the version behind the Service", s.Field("service/web", `.spec.selector.sluice\.dev/version`), s.Kubectl("get", "deployments", "-o", `jsonpath={..matchLabels.sluice\.dev/version}`))
}

// relay passes on an answer that the test has looked at first.
func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}
