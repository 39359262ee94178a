package dashboard

import (
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestPagesAndAPIShowHealthAndDrift(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write(s, "", harness.Workload{Name: "web"}.Deployment(), harness.Service("web"))
	s.Sluice("deploy").Exits(0)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText("[data-key=health]", "Healthy")
	b.visit("/?namespace=" + s.Namespace)
	b.awaitText(".apps .health", "Healthy")

	s.Kubectl("patch", "service/web", "-p", `{"spec": {"selector": {"app": "other"}}}`)
	const cause = "service/web has no ready endpoints"
	b.awaitText(".apps .health", "Degraded", cause, "Drifted", "kubectl-patch changed .spec.selector")
	b.awaitText(".apps", "Not ready")
	b.awaitText(".tally", "1\ndegraded", "1\ndrifted", "0\ncomplete")
	b.checkLayout("degraded-list")
	ui.call(ui.api("/applications"), "", 200, `"ready":false`, cause, `"manager":"kubectl-patch"`)
	ui.call(ui.api("/applications/shop"), "", 200, `"ready":false`, cause, `"fields":[".spec.selector"],"manager":"kubectl-patch"`)
	b.visit(ui.shop())
	b.awaitText("[data-key=health-message]", "Degraded", cause)
	b.awaitText("[data-key=drift]", "service/web", "kubectl-patch changed .spec.selector")
	b.expectAbsent("has failing objects")
	b.checkLayout("degraded")

	// A repair must not undo an edit that its dialog did not show.
	b.openDialog("repair")
	s.Kubectl("set", "image", "deployment/web", "app=example.test/app:2")
	b.awaitText("[data-key=drift]", "deployment/web")
	b.expectRefusal("the drift is not the one that was shown")
	b.openDialog("repair")
	b.awaitText("#dialog", "service/web", "deployment/web")
	b.checkLayout("repair-dialog")
	harness.Equal(s, "the error of the repair", b.confirm(), "")
	b.awaitText("[data-key=flow]", "Run 1 (repair)", "Complete")
	b.awaitText(".head", "Release 1 is ready", "Healthy")
	harness.Equal(s, "the image", s.Field("deployment/web", ".spec.template.spec.containers[0].image"), harness.Image)
}

func TestEveryOpenRunIsShown(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, "flows: {backup: [{name: confirm, gate: {}}], report: [{name: pause, wait: {for: 1ms}}]}", "one")
	s.Sluice("run", "shop", "backup", "--wait=gate").Exits(0)
	s.Sluice("run", "shop", "report").Exits(0)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText("[data-key=flow]", "Run 2 (report)", "Complete")
	b.awaitText("[data-key=flow-1]", "Run 1 (backup)", "Stop this run")
	b.awaitText(".notice", "Run 1 (backup) is waiting at gate confirm")
	b.visit(ui.shop() + "/history")
	b.awaitText("[data-key=runs]", "Run 1 (backup)", "Waiting", "Run 2 (report)")
	b.visit(ui.shop() + "/runs/1")
	b.checkLayout("run")
	b.openDialog("approve")
	harness.Equal(s, "the error of the approval", b.confirm(), "")
	s.Eventually("the older Run is complete", func() bool { return s.Field("runs.sluice.dev/shop-1", ".status.phase") == "Complete" })
}

func TestAnEditedSplitIsMarkedOnThePage(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	for _, version := range []string{"one", "two"} {
		web := harness.Workload{Name: "web", Container: "args: [" + version + "],"}
		write(s, "traffic: {drain: 0s}", web.Deployment(), harness.Service("web"))
		s.Sluice("deploy").Exits(0)
	}
	s.Sluice("traffic", "shop", "--pin=1=50").Exits(0)
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText("[data-key=traffic]", "Service router", "pinned")

	s.Kubectl("patch", "service/web", "-p", `{"spec": {"selector": {"app": "other"}}}`)
	b.awaitText("[data-key=traffic]", "not in effect", "kubectl-patch changed .spec.selector")
}
