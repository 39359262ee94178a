package pipeline

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

// The targets of every test, each in a cluster of its own. eu is the home.
var names = []string{"staging", "eu", "us"}

// TestAcrossClusters shares two more clusters among its subtests, because each takes seconds to start.
func TestAcrossClusters(t *testing.T) {
	clusters := map[string]*harness.Space{"staging": harness.Simulated(t), "eu": harness.Private(t), "us": harness.Private(t)}
	for name, test := range map[string]func(*fleet){
		"production gets what staging ran":      productionGetsWhatStagingRan,
		"every target is validated first":       everyTargetIsValidatedFirst,
		"lockstep":                              lockstep,
		"failure policies":                      failurePolicies,
		"a release by hand is kept":             aReleaseByHandIsKept,
		"a degraded target stops the pipeline":  aDegradedTargetStopsThePipeline,
		"targets are added and removed":         targetsAreAddedAndRemoved,
		"rollback, restart and delete":          rollbackRestartAndDelete,
		"a context that leads elsewhere":        aContextThatLeadsElsewhere,
		"an outage during the release":          anOutageDuringTheRelease,
		"an outage that outlasts the timeout":   anOutageThatOutlastsTheTimeout,
		"targets work alone while home is down": targetsWorkAloneWhileHomeIsDown,
		"the home is moved":                     theHomeIsMoved,
		"two commands at once":                  twoCommandsAtOnce,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFleet(t, clusters))
		})
	}
	t.Run("killed at any write", func(t *testing.T) {
		t.Parallel()
		killedAtAnyWrite(t, clusters)
	})
}

// fleet is a working directory whose kubeconfig has a context for each target. Sluice reaches each through a link that can be cut.
type fleet struct {
	*harness.Space
	// in has the namespace of each target. Its commands do not go through the link.
	in    map[string]*harness.Space
	links map[string]*link
}

func newFleet(t *testing.T, clusters map[string]*harness.Space) *fleet {
	t.Helper()
	f := &fleet{in: map[string]*harness.Space{}, links: map[string]*link{}}
	proxied := map[string]*harness.Space{}
	for _, name := range names {
		f.in[name], f.links[name] = clusters[name].NewSpace(t), &link{}
		f.links[name].restore()
		proxied[name] = f.in[name].ThroughProxy(f.links[name].forward)
	}
	f.Space = f.in["eu"].WithContexts(proxied)
	return f
}

// link forwards requests to one cluster.
type link struct {
	mu sync.Mutex
	// up ends when the link is cut, which also breaks the watches that are open.
	up   context.Context
	down context.CancelFunc
	// intercept, if set, handles the requests in place of the cluster.
	intercept func(w http.ResponseWriter, r *http.Request, server http.Handler)
}

func (l *link) restore() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.up, l.down = context.WithCancel(context.Background())
}

func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down()
}

func (l *link) setIntercept(intercept func(http.ResponseWriter, *http.Request, http.Handler)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.intercept = intercept
}

func (l *link) forward(w http.ResponseWriter, r *http.Request, server http.Handler) {
	l.mu.Lock()
	up, intercept := l.up, l.intercept
	l.mu.Unlock()
	if up.Err() != nil {
		panic(http.ErrAbortHandler)
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(up, cancel)()
	if intercept != nil {
		intercept(w, r.WithContext(ctx), server)
	} else {
		server.ServeHTTP(w, r.WithContext(ctx))
	}
}

// pipelineFile describes a sluice.yaml. Each field is in YAML flow style.
type pipelineFile struct {
	// application has further fields of spec.application. source defaults to the directory k8s.
	application, source string
	overrides           map[string]string
	steps, onFailure    string
	// home defaults to eu.
	home string
	// targets defaults to all.
	targets []string
}

const (
	stagingThenProd = "{name: staging, release: {targets: [staging]}}, {name: prod, release: {selector: env=prod}}"
	withSignOff     = "{name: staging, release: {targets: [staging]}}, {name: sign-off, gate: {}}, {name: prod, release: {selector: env=prod}}"
	inLockstep      = "{name: staging, release: {targets: [staging]}}, " +
		"{name: prod, timeout: 3s, release: {selector: env=prod, lockstep: true}}"
	// broken is an override that makes a release fail after it has changed its ConfigMap.
	broken = `patches: [{target: {kind: ConfigMap}, patch: 'metadata: {annotations: {sluice.dev/failed-when: "true"}}'}]`
)

func (f *fleet) write(message string, p pipelineFile) {
	f.TB.Helper()
	if p.source == "" {
		p.source = "{path: k8s}"
	}
	if p.targets == nil {
		p.targets = names
	}
	text := "apiVersion: sluice.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: shop}\nspec:\n  home: " + cmp.Or(p.home, "eu") + "\n" +
		"  application: {source: " + p.source + ", " + p.application + "}\n  steps: [" + p.steps + "]\n  targets:\n"
	for _, name := range p.targets {
		env := map[bool]string{true: "staging", false: "prod"}[name == "staging"]
		text += "    - {name: " + name + ", context: " + name + ", labels: {env: " + env + "}, overrides: {" + p.overrides[name] + "}}\n"
	}
	if p.onFailure != "" {
		text += "  onFailure: " + p.onFailure + "\n"
	}
	f.Write("sluice.yaml", text)
	web := harness.Workload{Name: "web", Container: "envFrom: [{configMapRef: {name: config}}],"}
	f.Write("k8s/app.yaml", harness.ConfigMap("config", message), web.Deployment(), harness.Service("web"))
}

func (f *fleet) sluice(args ...string) harness.Result {
	f.TB.Helper()
	return f.StartPipeline(args...).Wait()
}

// elsewhere runs a command on the pipeline from an empty directory, with only the kubeconfig.
func (f *fleet) elsewhere(verb string, args ...string) harness.Result {
	f.TB.Helper()
	other := f.For(f.TB)
	other.Dir = f.TB.TempDir()
	return other.StartPipeline(append([]string{verb, "pipeline/shop", "--context", "eu"}, args...)...).Wait()
}

// each returns a value of every target, in the order of names and separated by spaces. An empty one is "-".
func (f *fleet) each(value func(*harness.Space) string) string {
	f.TB.Helper()
	var values []string
	for _, name := range names {
		if values = append(values, value(f.in[name])); values[len(values)-1] == "" {
			values[len(values)-1] = "-"
		}
	}
	return strings.Join(values, " ")
}

func (f *fleet) wantMessages(want string) {
	f.TB.Helper()
	harness.Equal(f.Space, "the messages", f.each(func(s *harness.Space) string { return s.Field("configmap/config", ".data.MESSAGE") }), want)
}

// wantReleases checks the phases of each target's Releases, as in "Complete Complete,RolledBack -".
func (f *fleet) wantReleases(want string) {
	f.TB.Helper()
	harness.Equal(f.Space, "the Releases", f.each(func(s *harness.Space) string {
		return strings.ReplaceAll(s.Kubectl("get", "releases.sluice.dev", "-o", "jsonpath={.items[*].status.phase}"), " ", ",")
	}), want)
}

func (f *fleet) status() report.Pipeline {
	f.TB.Helper()
	return harness.JSON[report.Pipeline](f.sluice("status", "-o", "json").Exits(0))
}

func (f *fleet) wantStates(want string) {
	f.TB.Helper()
	status := f.status()
	states := string(status.Release.Phase) + ":"
	for _, target := range status.Targets {
		states += " " + string(target.State)
	}
	harness.Equal(f.Space, "the states", states, want)
}

// probe is a server for http steps. It holds each request until the test answers it.
type probe struct {
	url      string
	arrivals chan chan int
	// passing is closed to let all requests pass from then on, including those that are being held.
	passing chan struct{}
}

func newProbe(f *fleet) *probe {
	p := &probe{arrivals: make(chan chan int), passing: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/hold" {
			return
		}
		answer := make(chan int, 1)
		select {
		case p.arrivals <- answer:
		case <-p.passing:
		case <-r.Context().Done():
		}
		select {
		case status := <-answer:
			w.WriteHeader(status)
		case <-p.passing:
		case <-r.Context().Done():
		}
	}))
	f.TB.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.url = server.URL
	return p
}

// step returns an http step that passes at once, or one that is held.
func (p *probe) step(name string, held bool) string {
	return "{name: " + name + ", timeout: 5m, http: {url: '" + p.url + map[bool]string{true: "/hold", false: "/pass"}[held] + "'}}"
}

// await returns once a request is being held. Send the status of its response to the result.
func (p *probe) await(f *fleet) (answer chan<- int) {
	f.TB.Helper()
	f.Eventually("the http step has been reached", func() bool {
		select {
		case answer = <-p.arrivals:
			return true
		default:
			return false
		}
	})
	return answer
}
