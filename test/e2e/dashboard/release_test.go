package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sluice.dev/sluice/test/harness"
)

const markup = `<img src=x onerror=alert(1)><b id=injected>&amp;`

func (b *tab) expectMarkupEscaped() {
	b.TB.Helper()
	harness.Equal(b.Space, "elements injected by user input", evaluate[int](b, `document.querySelectorAll("#injected, img[src=x]").length`), 0)
}

func TestCanaryIsApprovedWithAClick(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	spec := fmt.Sprintf(`hooks: {pre: [{name: migrate, run: {from: deployment/api, args: [job, "added the column orders.total", "0"]}}]}
steps:
- {name: canary, traffic: {weight: 25}}
- {name: error-rate, when: "!release.first",
   check: {prometheus: %q, query: '0.012 + sin(vector(time())) / 200', max: 0.02, every: 1s, for: 6s}}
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
	b.awaitText(".notice", "Release 2 is waiting at gate qa")
	b.awaitText("[data-key=traffic]", "25% release 2", "75% release 1")
	b.awaitText(".plot", "max 0.02")
	b.awaitText("[data-key=changes]", "MESSAGE: two", "secret/keys")
	b.awaitText(".graph", "Deployment", "HTTPRoute")
	b.awaitText(".query", "sin(vector(time()))")
	ui.call(ui.api("/applications/shop"), "", 200, `"query":"0.012 + sin`)
	harness.Equal(s, "the steps", b.text(".pipeline b"), "migrate\ncanary\nerror-rate\nqa")
	b.expectAbsent("hunter2", "aHVudGVyMi")
	b.checkLayout("release")
	b.click("[data-key=log-migrate]:not([open]) summary", "[data-key=log-migrate][open]")
	b.awaitText("[data-key=log-migrate]", "added the column orders.total ***")

	// The deploy command has exited, so the dashboard runs the rest of the release.
	b.openDialog("approve")
	b.fill("reason", markup)
	b.fill("data", " ticket = OPS-7 ")
	b.checkLayout("dialog")
	harness.Equal(s, "the dialog's error", b.confirm(), "")
	b.awaitText(".head", "Release 2 is ready")
	b.awaitText(".signals", "approved qa", markup, "ticket: OPS-7")
	b.expectMarkupEscaped()
	harness.Equal(s, "never reloaded", evaluate[bool](b, "window.neverReloaded"), true)
	harness.Equal(s, "the data", s.Kubectl("get", "signals.sluice.dev", "-o", "jsonpath={.items[*].spec.data.ticket}"), "OPS-7")
	awaitSecondReleaseComplete(s)

	b.visit(ui.shop() + "/history")
	b.awaitText("main", "#1", "approved qa", "MESSAGE: one", "MESSAGE: two")
	b.checkLayout("history")
}

func TestFailedReleaseShowsCauseAndLog(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	deploy(s, "", "one")
	write(s, "", harness.ConfigMap("config", markup), harness.Workload{Name: "migrate"}.Job(markup, 3, 0))
	s.Sluice("deploy").Exits(1)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText(".notice.bad", "Release 2 was rolled back", "job/migrate", "exit code 3")
	b.awaitText(".notice.bad pre", markup)
	b.awaitText(".diff", markup)
	b.expectMarkupEscaped()
	b.checkLayout("failure")
}

func TestStalePageCannotApproveNewerRelease(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s)
	b := ui.open(ui.shop())
	b.openDialog("approve")
	deploy(s, gated, "three")
	b.awaitText(".notice", "Release 3 is waiting")
	b.expectRefusal("Release 2 is not the newest")
	harness.Equal(s, "Signals", signals(s), "")

	// The rest of the test uses only the keyboard.
	s.Eventually("Tab reaches Reject", func() bool {
		b.do(chromedp.KeyEvent(kb.Tab))
		return b.text(":focus") == "Reject"
	})
	b.do(chromedp.KeyEvent(kb.Enter))
	b.awaitText("#dialog", "Reject gate qa?", "release 3")
	b.do(chromedp.KeyEvent("too slow" + kb.Enter))
	b.awaitText(".notice.bad", "Release 3 was rolled back", "too slow")
}

func TestForbiddenActionsAreDisabledWithAReason(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	deploy(s, gated, "two")
	ui := serve(s, s.As("val", "viewer")...)
	b := ui.open("/")
	b.awaitText(".apps", "shop", "Waiting")
	b.awaitText(".tally", "0\nwaiting for you")
	harness.Equal(s, "the namespaces", strings.Count(b.text(".filter"), s.Namespace), 1)
	b.visit(ui.shop())
	b.awaitText(".notice", "You may not create signals")
	b.awaitText("[data-key=changes]", "Update", "configmap/config", "permission to read the Secrets")
	b.click(".menu:not([open]) summary", ".menu[open]")
	b.awaitText(".menu", "You may not update releases", "You may not update applications")
	harness.Equal(s, "actions that are enabled", b.text("[data-dialog]:enabled"), "")
	b.checkLayout("viewer")
	ui.call(ui.api("/applications/shop/approve"), `{"release": 2}`, 403)
}

func TestApproverSeesEnoughToDecide(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	const spec = `steps:
- {name: qa, gate: {}, when: "!release.first"}
- {name: note, when: "!release.first", run: {from: deployment/web, args: [job, "${{ steps.qa.data.ticket }}"]}}
- {name: all, apply: {}}`
	write(s, spec, harness.Workload{Name: "web"}.Deployment(), harness.ConfigMap("old", "one"))
	s.Sluice("deploy", "--revision=v1.4.0").Exits(0)
	write(s, spec, harness.Workload{Name: "web", Image: "example.test/app:2"}.Deployment(), harness.Secret("keys", "hunter2"))
	s.Sluice("deploy", "--wait=gate", "--revision=v1.5.0", "--description=Faster checkout").Exits(0)
	ui := serve(s, s.As("ana", "approver")...)
	b := ui.open("/")
	b.awaitText(".apps", "for you", "v1.5.0", "example.test/app:2", "#1 is current v1.4.0", harness.Image)

	b.visit(ui.shop())
	changes := []string{"Update deployment/web", "Create secret/keys", "Delete configmap/old"}
	b.awaitText("[data-key=current]", "release 1", "v1.4.0", harness.Image)
	b.awaitText("[data-key=pipeline]", "requested by admin", "v1.5.0", "Faster checkout", "example.test/app:2 in deployment/web, was")
	b.awaitText("[data-key=changes]", changes...)
	b.awaitText("[data-key=pipeline] ~ [data-key=health-unknown]", "your permissions")
	b.expectAbsent("an arrow leads")
	b.checkLayout("approver")
	b.openDialog("approve")
	b.awaitText("#dialog", append(changes, "admin", "v1.5.0", "example.test/app:2", "ticket required")...)
	b.checkLayout("approver-dialog")
	if refusal := ui.call(ui.api("/applications/shop/approve"), `{"release": 2}`, 422, "ticket"); strings.Contains(refusal, "--data") {
		t.Errorf("the API advises a flag of the CLI: %s", refusal)
	}
	b.fill(`"data.ticket"`, " OPS-12 ")
	harness.Equal(s, "the dialog's error", b.confirm(), "")
	b.awaitText("#toast", "You lack permission to run releases")
	b.awaitText(".signals", "ana approved qa", "ticket: OPS-12")
	harness.Equal(s, "the data", s.Kubectl("get", "signals.sluice.dev", "-o", "jsonpath=[{.items[*].spec.data.ticket}]"), "[OPS-12]")

	b.visit("/")
	b.awaitText(".apps", "your decision is recorded")
	b.visit("/?namespace=default")
	b.awaitText("main", "sluice ui -n NAMESPACE")
}

// A hook prints a Secret's value and keeps running. Then the application's pods start to crash, long after their release.
func TestRunningHookIsMaskedAndCrashingPodsAreShown(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	web := harness.Workload{Name: "web", Container: "envFrom: [{secretRef: {name: keys}}, {configMapRef: {name: extra, optional: true}}],"}
	write(s, `flows: {dump: [{name: print, run: {from: deployment/web, args: [job, "the password is", "0", "600"]}}]}`,
		web.Deployment(), harness.Service("web"), harness.Secret("keys", "hunter2"))
	s.Sluice("deploy").Exits(0)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.openMenuDialog("run")
	harness.Equal(s, "the error of the run", b.confirm(), "")
	b.awaitText("[data-key=log-print]", "the password is ***")
	expectMasked := func() {
		t.Helper()
		b.expectAbsent("hunter2", "aHVudGVyMg")
		shop := ui.api("/applications/shop")
		for _, path := range []string{shop, shop + "/runs", ui.shop() + "/history", ui.shop() + "/runs/1", ui.shop() + "/output?step=print"} {
			if body := ui.call(path, "", 200); strings.Contains(body, "hunter2") {
				t.Errorf("%s has the Secret's value: %s", path, body)
			}
		}
	}
	expectMasked()
	ui.call(ui.shop()+"/output?run=1&step=print", "", 200, "the password is ***")
	b.click("[data-dialog=stop]", "#dialog[open]")
	harness.Equal(s, "the error of the stop", b.confirm(), "")
	b.awaitText("[data-key=flow] .badge", "Failed")
	expectMasked()

	// The test application exits at once if READY_AFTER is not a duration.
	s.Kubectl("create", "configmap", "extra", "--from-literal=READY_AFTER=never")
	s.Kubectl("delete", "pods", "-l", "app=web", "--wait=false")
	b.awaitText("[data-key=health-message]", "Degraded", "deployment/web")
	b.awaitText(".head", "Release 1 is not ready")
	b.awaitText(".notice pre", "READY_AFTER must be a duration")
	b.checkLayout("crashing")
	b.visit("/?namespace=" + s.Namespace)
	b.awaitText(".apps", "Not ready", "Degraded", "deployment/web")
}
