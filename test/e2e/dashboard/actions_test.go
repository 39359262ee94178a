package dashboard

import (
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestEveryMenuAction(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	const spec = `steps: [{name: some, traffic: {replicas: 1}}, {name: half, traffic: {weight: 50}}, {name: all, traffic: {weight: 100}}]
traffic: {drain: 0s}
flows: {smoke: [{name: rest, wait: {for: 1ms}}]}`
	web := harness.Workload{Name: "web", Spec: "replicas: 4,", Container: "envFrom: [{configMapRef: {name: config}}],"}
	release := func(message, more string, flags ...string) {
		write(s, spec+more, harness.ConfigMap("config", message), web.Deployment(), harness.Service("web"))
		s.Sluice(append([]string{"deploy", "--wait=gate"}, flags...)...).Exits(0)
	}
	release("one", "")
	release("two", "")
	release("three", "\npromotion: Manual")
	ui := serve(s)
	b := ui.open(ui.shop())
	act := func(action, where string, want ...string) {
		t.Helper()
		b.openMenuDialog(action)
		harness.Equal(s, "the dialog's error for "+action, b.confirm(), "")
		b.awaitText(where, want...)
	}

	// While the dialog offers to go to 50%, someone else goes to 100%.
	b.openDialog("promote")
	ui.call(ui.api("/applications/shop/promote"), `{"release": 3, "to": "all"}`, 200)
	b.awaitText(".notice", "paused after all")
	b.expectRefusal("the state has changed: release 3 is set to pause after all")
	harness.Equal(s, "the target step", s.Field("releases.sluice.dev/shop-3", ".spec.targetStep"), "all")

	act("step-back", ".notice", "paused after half")
	b.visit("/?namespace=" + s.Namespace)
	b.awaitText(".apps", "for you", "paused after half")
	b.visit(ui.shop())
	act("promote", ".notice", "paused after all")

	// The page of an earlier release must not offer to abort the newest.
	b.visit(ui.shop() + "/releases/1")
	b.awaitText("[data-key=past]", "Roll back to release 1")
	harness.Equal(s, "the buttons of an earlier release", b.text("[data-dialog], .menu"), "Roll back to release 1")
	b.checkLayout("past")
	b.visit(ui.shop())

	act("abort", ".notice", "Release 3 was rolled back")
	harness.Equal(s, "the steps after the abort", b.text(".pipeline b"), "some\nhalf\nall\nrollback")
	b.awaitText(".facts", "admin aborted it")
	b.checkLayout("aborted")
	act("rollback", ".head", "Release 4 is ready")
	act("restart", ".head", "Release 5 is ready")
	act("run", "[data-key=flow]", "Complete")
	release("four", "", "--skip-steps", "--reason=INC-42: checkout is down")
	b.awaitText(".head", "Release 6 is ready")
	b.awaitText("[data-key=pipeline]", "hotfix", "admin skipped", "INC-42: checkout is down")
	act("redeploy", ".head", "Release 7 is ready")
	// Release 6 has the same objects as release 7, so the dialog starts with the one before.
	act("pin", "[data-key=traffic]", "release 5 pinned")
	b.awaitText("[data-key=flow]", "Run 2 (pins)", "Complete")
	b.checkLayout("pinned")
	b.click("[data-key=traffic] [data-dialog=unpin]", "#dialog[open]")
	b.awaitText("#dialog", "release 5 gets 10%")
	harness.Equal(s, "the dialog's error for unpin", b.confirm(), "")
	b.awaitText("[data-key=flow]", "Run 3 (pins)", "Complete")
	harness.Equal(s, "the pins", s.Field("applications.sluice.dev/shop", ".spec.traffic.pins"), "")

	b.visit(ui.shop() + "/history?from=abc&to=3")
	b.awaitText("[data-key=releases]", "hotfix", "INC-42: checkout is down", harness.Image, "Healthy")
	b.awaitText("[data-key=runs]", "Run 1 (smoke)", "Run 3 (pins)")
	b.awaitText("[data-key=compare]", `Release "abc" is not in the history`, "MESSAGE: two", "MESSAGE: three")
	harness.Equal(s, "the selected pair", evaluate[string](b, `[...document.querySelectorAll("select")].map(e => e.value).join()`), "2,3")
	b.checkLayout("long-history")
}

func TestComparisonShowsHooksAndDeletions(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	hook := func(text string) string {
		return "hooks: {pre: [{name: migrate, run: {image: " + harness.Image + ", args: [job, " + text + "]}}]}"
	}
	write(s, hook("first"), harness.ConfigMap("config", "one"), harness.ConfigMap("old", "one"))
	s.Sluice("deploy").Exits(0)
	deploy(s, hook("first"), "one")
	deploy(s, hook("second"), "one")
	ui := serve(s)
	ui.call(ui.shop()+"/history", "", 200, "step/</span>migrate", "- second")
	ui.call(ui.shop()+"/history?from=1&to=2", "", 200, `<p class="change plain"><span class="verb delete">`)
}
