package dashboard

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const markup = `<img src=x onerror=alert(1)><b id=injected>&amp;`

func (b *tab) hasNoMarkup() {
	b.TB.Helper()
	harness.Equal(b.Space, "elements made of users' text", evaluate[int](b, `document.querySelectorAll("#injected, img[src=x]").length`), 0)
}

func TestACanaryIsApprovedWithAClick(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	spec := fmt.Sprintf(`hooks: {pre: [{name: migrate, run: {from: deployment/api, args: [job, "added the column orders.total", "0"]}}]}
steps:
- {name: canary, traffic: {weight: 25}}
- {name: error-rate, when: "!release.first", check: {prometheus: %q, query: '0.012 + sin(vector(time())) / 200', max: 0.02, every: 1s, for: 6s}}
- {name: qa, gate: {}, when: "!release.first"}`, harness.Prometheus)
	release := func(message string) {
		write(s, spec, harness.ConfigMap("config", message), harness.Secret("keys", "hunter2-"+message),
			harness.Workload{Name: "api", Container: "envFrom: [{configMapRef: {name: config}}, {secretRef: {name: keys}}],"}.Deployment(),
			harness.Service("api"), harness.HTTPRoute("api", s.Namespace+".test"))
	}
	release("one")
	s.Sluice("deploy").Exits(0)
	ui := serve(s)
	b := ui.open(ui.shop())
	harness.Equal(s, "the address", evaluate[string](b, "window.neverReloaded = true; location.href"), ui.origin+ui.shop())

	release("two")
	s.Sluice("deploy", "--wait=gate").Exits(0)
	b.sees(".notice", "Release 2 is waiting at gate qa")
	b.sees("[data-key=traffic]", "25% release 2", "75% release 1")
	b.sees(".plot", "max 0.02")
	b.sees("[data-key=changes]", "MESSAGE: two", "secret/keys")
	b.sees(".graph", "Deployment", "HTTPRoute")
	harness.Equal(s, "the page has the Secret", evaluate[bool](b, `/hunter2|aHVudGVyMi/.test(document.documentElement.outerHTML)`), false)
	b.looks("release")
	b.click("[data-key=log-migrate]:not([open]) summary", "[data-key=log-migrate][open]")
	b.sees("[data-key=log-migrate]", "added the column")

	// No command is left to drive it: the page does.
	b.begin("approve")
	b.fill("reason", markup)
	b.fill("data", "ticket=OPS-7")
	b.looks("dialog")
	harness.Equal(s, "the refusal", b.confirm(), "")
	b.sees(".head", "Release 2 is ready")
	b.sees(".signals", "approved qa", markup)
	b.hasNoMarkup()
	harness.Equal(s, "never reloaded", evaluate[bool](b, "window.neverReloaded"), true)
	harness.Equal(s, "the data", s.Kubectl("get", "signals.sluice.dev", "-o", "jsonpath={.items[*].spec.data.ticket}"), "OPS-7")
	awaitPhase(s, 2, v1alpha1.PhaseComplete)

	b.visit(ui.shop() + "/history")
	b.sees("main", "#1", "approved qa", "MESSAGE: one", "MESSAGE: two")
	b.looks("history")
}

func TestAFailedReleaseShowsItsCauseAndLog(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	deploy(s, "", "one")
	write(s, "", harness.ConfigMap("config", markup), harness.Workload{Name: "migrate"}.Job(markup, 3, 0))
	s.Sluice("deploy").Exits(1)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.sees(".notice.bad", "Release 2 was rolled back", "job/migrate", "exit code 3")
	b.sees(".notice.bad pre", markup)
	b.sees(".diff", markup)
	b.hasNoMarkup()
	b.looks("failure")
}

func TestAStalePageCannotApproveANewerRelease(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s)
	b := ui.open(ui.shop())
	b.begin("approve")
	deploy(s, gated, "three")
	b.sees(".notice", "Release 3 is waiting")
	if refusal := b.confirm(); !strings.Contains(refusal, "Release 2 is not the newest") {
		t.Errorf("the dialog says %q", refusal)
	}
	harness.Equal(s, "the signals", signals(s), "")

	// The rest is done by keyboard alone.
	b.do(chromedp.KeyEvent(kb.Escape))
	s.Eventually("Tab reaches Reject", func() bool {
		b.do(chromedp.KeyEvent(kb.Tab))
		return b.text(":focus") == "Reject"
	})
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#dialog", "Reject gate qa?", "release 3")
	b.do(chromedp.KeyEvent("too slow" + kb.Enter))
	b.sees(".notice.bad", "Release 3 was rolled back", "too slow")
}

func TestThePageRecoversWhenTheConnectionDrops(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	ui := serve(s)
	wire := newWire(ui)
	b := wire.server.open(ui.shop())
	b.sees(".head", "Release 1 is ready")
	wire.cut(true)
	b.sees("#offline", "The connection is lost")
	deploy(s, gated, "two")
	wire.cut(false)
	b.sees(".notice", "Release 2 is waiting at gate qa")
	harness.Equal(s, "the warning", b.text("#offline"), "")
	ui.process.Signal(os.Interrupt)
	b.sees("#offline", "The connection is lost")
}

func TestWhatTheViewerMayNotDoIsDisabledAndSaysWhy(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s, s.As("val", "viewer")...)
	b := ui.open("/")
	b.sees(".apps", "shop", "Waiting")
	b.visit(ui.shop())
	b.sees(".notice", "You may not create signals")
	b.sees("[data-key=changes]", "may not read the Secrets")
	b.click(".menu:not([open]) summary", ".menu[open]")
	b.sees(".menu", "You may not update releases", "You may not update applications")
	harness.Equal(s, "actions that are enabled", b.text("[data-dialog]:enabled"), "")
	b.looks("viewer")
	ui.call(ui.api("/applications/shop/approve"), `{"release": 2}`, 403)
}

func TestAnApproverWhoMayNotDriveSeesThatTheirAnswerCounts(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s, s.As("ana", "approver")...)
	b := ui.open("/")
	b.sees(".apps", "for you")
	ui.call(ui.api("/applications/shop/approve"), `{"release": 2}`, 200, "You may not drive")
	b.sees(".apps", "you have given your answer")
	b.visit("/?namespace=default")
	b.sees("main", "sluice ui -n NAMESPACE")
}

func TestEveryActionOfTheMenu(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	release := func(message, more string) {
		write(s, "steps: [{name: some, traffic: {replicas: 1}}, {name: half, traffic: {weight: 50}}, {name: all, traffic: {weight: 100}}]\ntraffic: {drain: 0s}\nflows: {smoke: [{name: rest, wait: {for: 1ms}}]}"+more,
			harness.ConfigMap("config", message), harness.Workload{Name: "web", Spec: "replicas: 4,", Container: "envFrom: [{configMapRef: {name: config}}],"}.Deployment(), harness.Service("web"))
		s.Sluice("deploy", "--wait=gate").Exits(0)
	}
	release("one", "")
	release("two", "")
	release("three", "\npromotion: Manual")
	ui := serve(s)
	b := ui.open(ui.shop())
	for _, c := range []struct{ action, where, want string }{
		{"promote", ".notice", "held after half"},
		{"step-back", ".notice", "held after some"},
		{"abort", ".notice", "Release 3 was rolled back"},
		{"rollback", ".head", "Release 4 is ready"},
		{"restart", ".head", "Release 5 is ready"},
		{"run", "[data-key=flow]", "Complete"},
	} {
		b.choose(c.action)
		harness.Equal(s, "the refusal of "+c.action, b.confirm(), "")
		b.sees(c.where, c.want)
		if c.action == "step-back" {
			b.sees(".pipeline", "half")
			b.visit("/?namespace=" + s.Namespace)
			b.sees(".apps", "for you", "held after some")
			b.visit(ui.shop())
		}
	}
	release("four", "")
	b.sees(".head", "Release 6 is ready")
	b.choose("redeploy")
	harness.Equal(s, "the refusal of redeploy", b.confirm(), "")
	b.sees(".head", "Release 7 is ready")
	b.choose("pin")
	harness.Equal(s, "the refusal of pin", b.confirm(), "")
	b.sees("[data-key=traffic]", "release 6 pinned")
}
