package dashboard

import (
	"syscall"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// The dashboard only records the requests for an application that the controller drives. This one has the Istio router.
func TestControllerCarriesOutWhatThePageAsks(t *testing.T) {
	t.Parallel()
	s := harness.Private(t)
	harness.InstallIstioCRDs(s)
	account := s.CreateServiceAccount("deployer", "sluice:deployer")
	apply := func(message string) {
		web := harness.Workload{Name: "web", Container: "args: [" + message + "],"}
		s.Write("shop.yaml", harness.InlineApplication("shop", []string{web.Deployment(), harness.Service("web")}, account,
			"traffic: {router: Istio, drain: 0s}", `steps: [{name: canary, traffic: {weight: 10}}, {name: qa, gate: {}, when: "!release.first"}]`))
		s.Kubectl("apply", "-f", "shop.yaml")
	}
	controller := s.StartController()
	apply("one")
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText(".head", "Release 1 is ready")
	apply("two")
	b.awaitText(".notice", "Release 2 is waiting at gate qa")
	b.awaitText("[data-key=traffic]", "Istio router", "90% release 1", "10% release 2")
	b.awaitText(".graph", "VirtualService", "DestinationRule")
	b.checkLayout("istio")

	// With the controller down, the open page must not take over.
	controller.Signal(syscall.SIGTERM)
	b.openDialog("approve")
	harness.Equal(s, "the error of the approval", b.confirm(), "")
	b.awaitText("[data-key=pipeline]", "the controller is not running it", "--local")
	b.visit("/")
	b.awaitText(".apps", "Not advancing", "90% #1 · 10% #2")
	s.StartController()
	b.awaitText(".apps", "Complete", "Healthy")

	s.Sluice("traffic", "shop", "--pin=1=x-old:yes").Exits(0)
	b.awaitText(".apps .split", "#1 by header")
	b.visit(ui.shop())
	b.awaitText("[data-key=traffic]", "By header release 1 pinned", "requests with x-old: yes")
	s.Kubectl("delete", "virtualservice", "web")
	b.awaitText("[data-key=drift]", "virtualservice/web", "it has been deleted")
	b.openDialog("repair")
	harness.Equal(s, "the error of the repair", b.confirm(), "")
	b.awaitText("[data-key=flow]", "(repair)", "Complete", "requested by admin")
	harness.Equal(s, "the VirtualService", s.Kubectl("get", "virtualservice", "-o", "jsonpath={.items[*].metadata.name}"), "web")
}
