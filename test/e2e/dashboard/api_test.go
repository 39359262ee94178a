package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/google/jsonschema-go/jsonschema"

	"sluice.dev/sluice/test/harness"
)

func TestEveryRouteRequiresTheToken(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	ui := serve(s)
	for _, path := range []string{
		"/", "/?token=wrong", "/?token=", ui.shop(), "/assets/page.js", "/nothing", "/api/v1/openapi.json", ui.api("/applications"),
	} {
		harness.Equal(s, path, ui.send(path, "").code, 401)
		harness.Equal(s, path+" with a wrong bearer", ui.send(path, "", "Authorization", "Bearer ").code, 401)
	}
	harness.Equal(s, "an action", ui.send(ui.api("/applications/shop/approve"), `{"release": 1}`).code, 401)

	login := ui.send("/?token="+ui.token, "")
	harness.Equal(s, "the redirect after login", login.header.Get("Location"), "/")
	cookie, attributes, _ := strings.Cut(login.header.Get("Set-Cookie"), ";")
	harness.Equal(s, "scripts cannot read the cookie", strings.Contains(attributes, "HttpOnly"), true)
	page := ui.send("/", "", "Cookie", cookie)
	harness.Equal(s, "with the cookie", page.code, 200)
	harness.Equal(s, "the Content-Security-Policy is strict",
		strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';"), true)
	harness.Equal(s, "with another Host header", ui.send("/", "", "Cookie", cookie, "Host", "rebound.example.test").code, 403)
	harness.Equal(s, "from another origin", ui.send("/", "", "Cookie", cookie, "Origin", "http://example.test").code, 403)
	s.Sluice("ui", "--no-open", "--listen", strings.TrimPrefix(ui.origin, "http://")).Exits(2).Says("--listen", "Name a free address")
}

func TestCrossOriginRequestChangesNothing(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s)
	approve := ui.origin + ui.api("/applications/shop/approve")
	// Another port on the same host counts as the same site, so the browser sends the cookie.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<p>other</p>") }))
	t.Cleanup(other.Close)
	b := ui.open(ui.shop())
	post := fmt.Sprintf(`fetch(%q, {method: "POST", mode: "no-cors", credentials: "include", body: '{"release": 2}'})
		.then(() => true, () => true)`, approve)
	b.do(chromedp.Navigate(other.URL))
	evaluate[bool](b, post)
	harness.Equal(s, "Signals", signals(s), "")
	b.visit(ui.shop())
	evaluate[bool](b, post)
	harness.Equal(s, "a same-origin request creates a Signal", signals(s) != "", true)
}

func TestAPIMatchesItsOpenAPIDocument(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	write(s, gated, harness.ConfigMap("config", "two"), harness.Secret("keys", "hunter2-two"))
	s.Sluice("deploy", "--wait=gate").Exits(0)
	ui := serve(s)
	openAPI := ui.checkGETRoutes(t, func(path string) bool { return !isOfPipeline(path) })
	harness.Equal(s, "the routes", len(openAPI.Paths), 64)

	shop := ui.api("/applications/shop")
	ui.call(shop, "", 200, `"phase":"Waiting"`)
	ui.call(shop+"/diff?from=1&to=2", "", 200, "MESSAGE: two", `"keys"`)
	ui.call(shop+"/diff?from=x&to=2", "", 400)
	ui.call(shop+"/explode", "{}", 404, "error")
	ui.call(shop+"/diff?from=1&to=9", "", 422, "9")
	ui.call(ui.api("/readiness/configmap/config"), "", 200, `"state":"Ready"`)
	ui.call(ui.api("/readiness/configmap/nothing"), "", 404)
	ui.call(ui.api("/readiness/nonsense/config"), "", 404)
	ui.call(ui.api("/applications/nothing"), "", 404)
	for _, body := range []string{
		"{}", "nonsense", `{"release": 2, "unknown": 1}`, `{"release": 2, "reason": "` + strings.Repeat("x", 64<<10) + `"}`,
	} {
		ui.call(shop+"/approve", body, 400)
	}
	ui.call(shop+"/approve", `{"release": 1}`, 409)
	ui.call(shop+"/approve", `{"release": 2, "uid": "other"}`, 409)
	ui.call(shop+"/approve", `{"release": 2, "gate": "qe"}`, 422, "qa")
	var status struct {
		Release      struct{ UserSteps []struct{ Name string } }
		ActionStates []struct{ Action, State string }
	}
	decode(t, ui.call(shop, "", 200), &status)
	harness.Equal(s, "the user's steps", fmt.Sprint(status.Release.UserSteps), "[{qa} {all}]")
	states := map[string]string{}
	for _, entry := range status.ActionStates {
		states[entry.Action] = entry.State
	}
	for path, operations := range openAPI.Paths {
		action, isOfApplication := strings.CutPrefix(path, "/api/v1/namespaces/{namespace}/applications/{application}/")
		if _, isAction := operations["post"]; isAction && isOfApplication && !isOfPipeline(path) {
			harness.Equal(s, action+" has a state", states[action] != "", true)
			ui.call(shop+"/"+action, `{"release": 2, "state": "earlier"}`, 409, "the state has changed")
		}
	}
	harness.Equal(s, "Signals", signals(s), "")
	ui.call(shop+"/approve", `{"release": 2, "state": "`+states["approve"]+`"}`, 200, "Keep sluice ui running", "sluice resume shop")
	awaitSecondReleaseComplete(s)
}

type openAPIDocument struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Content map[string]struct{ Schema *jsonschema.Schema }
		}
	}
}

// isOfPipeline reports whether a path of the API is about pipelines.
func isOfPipeline(path string) bool { return strings.Contains(path, "/pipeline") }

// checkGETRoutes checks the response of each selected route against its schema, and returns the document.
func (s *server) checkGETRoutes(t *testing.T, selects func(path string) bool) (openAPI openAPIDocument) {
	t.Helper()
	decode(t, s.call("/api/v1/openapi.json", "", 200), &openAPI)
	fill := strings.NewReplacer("{namespace}", s.Namespace, "{application}", "shop", "{kind}", "cm", "{name}", "config",
		"{pipeline}", "shop", "{target}", "us")
	for path, operations := range openAPI.Paths {
		if get, ok := operations["get"]; ok && selects(path) {
			body := s.call(fill.Replace(path)+"?from=1&to=2", "", 200)
			var value any
			decode(t, body, &value)
			schema, err := get.Responses["200"].Content["application/json"].Schema.Resolve(nil)
			if err == nil {
				err = schema.Validate(value)
			}
			if err != nil || strings.Contains(body, "hunter2") || strings.Contains(body, "aHVudGVyMi") {
				t.Errorf("%s: %v: %s", path, err, body)
			}
		}
	}
	return openAPI
}

func decode[T any](t *testing.T, text string, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), into); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
}
