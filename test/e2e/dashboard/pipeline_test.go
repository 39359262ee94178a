package dashboard

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

const shopPipeline = `apiVersion: sluice.dev/v1alpha1
kind: Pipeline
metadata: {name: shop}
spec:
  home: eu
  application:
    source: {path: k8s}
    traffic: {drain: 0s}
    steps: [{name: canary, traffic: {weight: 50}}, {name: qa, when: "!release.first", gate: {}}]
  targets: [{name: staging, context: staging, overrides: {steps: []}}, {name: eu, context: eu}, {name: us, context: us}]
  steps:
    - {name: staging, release: {targets: [staging]}}
    - {name: sign-off, when: "!release.first", gate: {}}
    - {name: prod, release: {targets: [eu, us], maxParallel: 2}}
`

// asAnotherCluster returns a space behind a proxy that gives it another identity, hides the home's namespace, and can hang.
func asAnotherCluster(s *harness.Space, home string, hangs *atomic.Bool) *harness.Space {
	return s.ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case hangs.Load():
			<-r.Context().Done()
			return
		case strings.Contains(r.URL.Path, "/namespaces/"+home+"/"):
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusForbidden)
			_ = json.NewEncoder(w).Encode(metav1.Status{
				TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure,
				Reason: metav1.StatusReasonForbidden, Code: http.StatusForbidden,
			})
			return
		case r.URL.Path == "/api/v1/namespaces/kube-system":
			r.URL.Path = "/api/v1/namespaces/default"
		}
		server.ServeHTTP(w, r)
	})
}

func TestAPipelineIsRunFromItsPageAlthoughAClusterHangs(t *testing.T) {
	t.Parallel()
	eu := harness.Simulated(t)
	var hangs atomic.Bool
	us := eu.NewSpace(t)
	s := eu.WithContexts(map[string]*harness.Space{"staging": eu.NewSpace(t), "eu": eu, "us": asAnotherCluster(us, eu.Namespace, &hangs)})
	s.Write("sluice.yaml", shopPipeline)
	sluice := func(args ...string) harness.Result { return s.StartPipeline(args...).Wait().Exits(0) }
	release := func(version int, flags ...string) {
		web := harness.Workload{Name: "web", Image: fmt.Sprint("example.test/shop/web:1.", version), Spec: "replicas: 2,"}
		s.Write("k8s/app.yaml", web.Deployment(), harness.Service("web"))
		sluice(append([]string{"deploy", "--wait=gate", fmt.Sprint("--revision=rev", version)}, flags...)...)
	}
	release(1)
	release(2)

	hangs.Store(true)
	eu.Sluice("list").Exits(0).Says("pipeline/shop", "staging, eu, us", "Waiting", "not checked", "sluice status pipeline/NAME")
	harness.Equal(s, "the JSON has only applications", len(harness.JSON[[]report.Summary](eu.Sluice("list", "-o", "json"))), 1)
	listed := harness.JSON[[]report.PipelineSummary](eu.Sluice("list", "--pipelines", "-o", "json"))
	harness.Equal(s, "the pipeline's targets", fmt.Sprint(listed[0].Targets), "[{staging Complete} {eu Pending} {us Pending}]")

	// The first paint waits for no target, and the one that hangs keeps no other from being shown.
	ui := serve(s, "--context=eu")
	page, api := "/pipelines/"+eu.Namespace+"/shop", ui.api("/pipelines/shop")
	ui.call(page, "", 200, "waiting at gate sign-off", "Reading")
	b := ui.open("/?namespace=" + eu.Namespace + "&q=pipeline+staging")
	b.awaitText(".apps tbody", "pipeline", "for you", "released to 1 of 3 targets", "Cannot be read", "us: the cluster does not answer")
	b.checkLayout("pipeline-list")
	b.click(".apps tbody a", ".matrix")
	b.awaitText(".matrix [data-key=staging]", "Complete", "rev2", "web:1.2", "Healthy")
	b.awaitText(".matrix [data-key=eu]", "Pending", "rev1", "Healthy")
	b.awaitText(".matrix [data-key=us]", "Cannot be read", "the cluster does not answer")
	ui.call(api, "", 200, `"state":"Unknown","message":"the cluster does not answer"`, `"pipelineStep":"prod"`)
	b.checkLayout("pipeline-unreachable")
	hangs.Store(false)
	b.awaitText(".head", "3 of 3 targets healthy")

	// Looking at a pipeline does not run it, although an approver has opened its gate.
	ui.call(api+"/approve", `{"release": 2, "state": "earlier"}`, 409, "the state has changed")
	b.openDialog("approve")
	b.awaitText("#dialog", "rev2", "web:1.2", "your credentials for eu, staging, us")
	sluice(append([]string{"approve"}, eu.As("ana", "approver")...)...)
	b.awaitText("main", "is not advancing", "1 of 1 approvals")
	ui.call(page+"/history", "", 200, "1 of 1 approvals", "approved sign-off")
	ui.call("/?namespace="+eu.Namespace, "", 200, "1 of 1 approvals")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.openDialog("resume")
	harness.Equal(s, "resuming", b.confirm(), "")
	b.awaitText(".notice", "waiting at gate qa in eu, us")
	b.awaitText(".matrix [data-key=us]", "Waiting", "canary", "50% #1 · 50% #2")
	b.checkLayout("pipeline")
	ui.checkGETRoutes(t, isOfPipeline)

	// A decision is for the targets that its dialog has named. Here someone else decides for one of them first.
	b.openDialog("approve")
	ui.call(api+"/targets/eu/approve", `{"release": 2}`, 200)
	awaitSecondReleaseComplete(eu)
	b.expectRefusal("no longer waits in eu")
	harness.Equal(s, "the Signals in us", signals(us), "")

	// The link leads into the target's own cluster, and back.
	b.click(".matrix [data-key=us] .release", "[data-key=pipeline-link]")
	b.awaitText("main", "context us / "+us.Namespace, "Target us of the pipeline shop", "Release 2 is waiting at gate qa")
	b.awaitText(".who", "http://127.0.0.1")
	b.checkLayout("pipeline-target")
	b.click("[data-key=pipeline-link] a", ".matrix")
	b.awaitText(".notice", "waiting at gate qa in us")
	b.click("[data-key$=targets] [data-dialog=approve]", "#dialog[open]")
	harness.Equal(s, "approving", b.confirm(), "")
	b.awaitText("[data-key=pipeline] .title", "Complete")
	awaitSecondReleaseComplete(us)

	// An application finds its pipeline in the same cluster, and in another one.
	harness.Equal(s, "the way back", ui.send(ui.shop()+"/pipeline", "", "Authorization", "Bearer "+ui.token).header.Get("Location"), page)
	fromUS := serve(s, "--context=us")
	fromUS.call("/apps/"+us.Namespace+"/shop/pipeline", "", 200, "context eu", "/shop/pipeline/targets/us/releases/2")

	// A cluster that hangs keeps nobody from aborting or rolling back.
	release(3)
	hangs.Store(true)
	ui.call(page+"/targets/us", "", 502, "The target us cannot be read: the cluster does not answer",
		`href="`+page+`">Back to the pipeline`)
	b.awaitText(".notice", "Release 3 is waiting at gate sign-off")
	b.openDialog("reject")
	ui.call(api+"/abort", `{"release": 3, "reason": "wrong branch"}`, 200)
	b.awaitText("main", "wrong branch")
	b.expectRefusal("the state has changed")
	b.awaitText("[data-key=pipeline] .title", "Release 3", "Failed")
	b.awaitText(".notice", "Release 3 is still deployed in staging")
	b.awaitText(".pipeline [data-key=sign-off]", "Aborted")
	b.awaitText(".pipeline [data-key=prod]", "Skipped")
	b.checkLayout("pipeline-aborted")
	b.openDialog("rollback")
	b.fill("skipTargets", "us")
	harness.Equal(s, "rolling back", b.confirm(), "")
	b.awaitText("[data-key=pipeline] .title", "Release 4", "Complete")
	b.awaitText(".matrix [data-key=staging] .now", "rev2")
	b.visit(page + "/history")
	b.awaitText(".releases", "Rollback to #2", "us #2", "approved sign-off", "aborted it: wrong branch", "left out the target us")
	b.checkLayout("pipeline-history")
	ui.call(page+"/releases/1", "", 200, "final state of release 1", "Roll back to release 1", "/targets/us/releases/1")
	b.visit(page + "/targets/eu/releases/9")
	b.checkLayout("pipeline-target-error")
	b.click(".blank a", ".matrix")

	// A promoted release still stops at its gate, where a rejection fails it.
	hangs.Store(false)
	release(5, "--until=staging")
	b.awaitText(".notice", "Release 5 is paused after staging")
	b.openDialog("promote")
	harness.Equal(s, "promoting", b.confirm(), "")
	b.awaitText(".notice", "Release 5 is waiting at gate sign-off")
	b.openDialog("reject")
	b.fill("reason", "not this week")
	harness.Equal(s, "rejecting", b.confirm(), "")
	b.awaitText(".notice", "Release 5 has failed", "rejected by", "not this week")
	b.awaitText(".matrix [data-key=eu] .now", "rev2")

	// The list shows the target that is worst off.
	b.visit("/?namespace=" + eu.Namespace + "&q=pipeline/shop")
	b.awaitText(".apps .health", "Healthy")
	us.Kubectl("delete", "service", "web")
	b.awaitText(".apps .health", "Degraded", "us: service/web")
	b.awaitText(".tally .bad", "degraded")
	b.checkLayout("pipeline-list-degraded")

	// A record reaches only the contexts of the user's kubeconfig, and only the cluster that it has recorded.
	other := serve(eu.WithContexts(map[string]*harness.Space{"eu": eu, "us": us}), "--context=eu")
	other.call(api+"/targets/us", "", 422, "leads to another cluster")
	other.call(page+"/targets/staging", "", 422, "which this kubeconfig lacks")
	other.call(api+"/rollback", `{"release": 5, "to": 1}`, 422, "leads to another cluster")
	other.call(api+"/targets/nowhere", "", 404)
}
