package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"sluice.dev/sluice/test/harness"
)

// createIdleApplications creates Applications that no process releases.
func createIdleApplications(s *harness.Space, n int) {
	s.TB.Helper()
	var documents []string
	for i := range n {
		documents = append(documents, fmt.Sprintf(`{apiVersion: sluice.dev/v1alpha1, kind: Application, metadata: {name: app-%04d},
  spec: {source: {inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}"}}}`, i, i))
	}
	s.Write("idle.yaml", documents...)
	s.Kubectl("create", "--validate=false", "-f", "idle.yaml")
}

// services returns a ConfigMap, a Service and a Deployment for each of n services.
func services(n int) []string {
	var documents []string
	for i := range n {
		name := fmt.Sprintf("service-%03d", i)
		documents = append(documents, harness.ConfigMap(name, "one"), harness.Service(name),
			harness.Workload{Name: name, Spec: "replicas: 0,", Container: "envFrom: [{configMapRef: {name: " + name + "}}],"}.Deployment())
	}
	return documents
}

func TestListFromZeroToAThousandApplications(t *testing.T) {
	t.Parallel()
	s := harness.Private(t)
	ui := serve(s)
	b := ui.open("/")
	b.awaitText("main", "No applications yet", "sluice deploy")
	b.checkLayout("empty")

	waiting, failed := s.NewSpace(t), s.NewSpace(t)
	deploy(waiting, gated, "one")
	deploy(waiting, gated, "two")
	deploy(failed, gated, "one")
	deploy(failed, gated, "two")
	failed.Sluice("reject", "shop", "--reason", markup).Exits(0)
	failed.Sluice("resume", "shop").Exits(1)
	write(s, "", services(100)...)
	s.Sluice("deploy").Exits(0)
	createIdleApplications(s, 997)
	b.awaitText(".pages", "100 of 1000 applications")
	b.awaitText(".apps tr:nth-child(1)", waiting.Namespace, "for you")
	b.awaitText(".apps tr:nth-child(2)", failed.Namespace, "Rolled back", markup)
	b.expectMarkupEscaped()
	b.checkLayout("list")

	b.do(chromedp.Click(chromedp.CSS(".tally a[href$=failed]")))
	b.awaitText(".pages", "1 of 1 application")
	b.awaitText(".apps", failed.Namespace)
	b.visit("/")
	b.do(chromedp.KeyEvent("/shop"))
	b.awaitText(".pages", "3 of 3 applications")
	b.checkLayout("search")
	b.do(chromedp.SetValue(chromedp.CSS(".filter select"), s.Namespace))
	b.awaitText(".pages", "1 of 1 application")

	b.visit(ui.shop())
	b.awaitText("[data-key=folded]", "more objects, all ready")
	harness.Equal(s, "the objects that are drawn", evaluate[int](b, `document.querySelectorAll(".graph .box").length`), 300)
	if shown := strings.Count(b.text(".graph .kind"), "\n"); shown > 60 {
		t.Errorf("%d objects are expanded, want at most 60", shown)
	}
	b.checkLayout("large")
}
