package handover

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

// No controller reports on routes here, so Sluice must not wait for one.
const (
	httpRoute = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web, annotations: {sluice.dev/wait: "false"}},
  spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}}`
	virtualService = `{apiVersion: networking.istio.io/v1, kind: VirtualService,
  metadata: {name: web, annotations: {sluice.dev/wait: "false"}},
  spec: {hosts: [web], http: [{route: [{destination: {host: web}}]}]}}`
	ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {sluice.dev/wait: "false"}},
  spec: {rules: [{host: shop.example.test,
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`
	destinationRule = `{apiVersion: networking.istio.io/v1, kind: DestinationRule,
  metadata: {name: web, annotations: {sluice.dev/wait: "false"}},
  spec: {host: web, trafficPolicy: {tls: {mode: ISTIO_MUTUAL}}}}`
)

func eachRouter(t *testing.T, test func(*shop)) {
	t.Helper()
	for router, setUp := range map[v1alpha1.Router]func(*shop){
		v1alpha1.RouterService: func(*shop) {},
		v1alpha1.RouterGatewayAPI: func(s *shop) {
			harness.InstallHTTPRouteCRD(s.Space)
			s.others = []string{httpRoute}
		},
		v1alpha1.RouterIngress: func(s *shop) {
			s.spec[0], s.others = "traffic: {drain: 0s, router: Ingress}", []string{ingress}
		},
		v1alpha1.RouterIstio: func(s *shop) {
			harness.InstallIstioCRDs(s.Space)
			s.others = []string{virtualService, destinationRule}
		},
	} {
		t.Run(string(router), func(t *testing.T) {
			t.Parallel()
			// The traffic tests take these two through a handover on the real node.
			if (router == v1alpha1.RouterGatewayAPI || router == v1alpha1.RouterIngress) && os.Getenv("SLUICE_CHAOS") != "all" {
				t.Skip("SLUICE_CHAOS=all runs this router")
			}
			s := newShop(t)
			setUp(s)
			test(s)
		})
	}
}

// release takes the files through a canary, and checks that its pods stay.
func (s *shop) release(what string) {
	s.TB.Helper()
	s.startCanary()
	tested := s.candidatePods()
	s.Sluice("approve", "shop").Exits(0).Omits("rolling update")
	s.wantPods(tested)
	s.wantAsWritten(what)
}

func TestEveryKindOfChangeEndsOnTheObjectsAsWritten(t *testing.T) {
	t.Parallel()
	eachRouter(t, func(s *shop) {
		s.others = append(s.others, harness.PDB("web"))
		s.install()
		s.web.Image = secondImage
		s.release("an image change")
		configMaps := s.Kubectl("get", "configmaps", "-l", v1alpha1.ApplicationLabel, "-o", "name")
		harness.Equal(s.Space, "the ConfigMaps", configMaps, "configmap/config")
		s.web.Image = harness.Image
		s.release("a return to an earlier template")

		s.message = "two"
		s.release("a configuration change")
		mounted := s.Kubectl("get", "pods", "-o", "jsonpath={.items[-1:].spec.containers[0].envFrom[0].configMapRef.name}")
		s.Kubectl("get", "configmap", mounted)

		s.Sluice("traffic", "shop", "--pin", "2=25").Exits(0)
		s.Sluice("traffic", "shop", "--unpin", "2").Exits(0)
		s.wantAsWritten("an unpin")
		s.Sluice("restart", "shop").Exits(0)
		s.wantAsWritten("a restart")
		s.Sluice("rollback", "shop", "--to", "3").Exits(0)
		s.message = "one"
		s.write()
		s.wantAsWritten("a rollback")

		s.Kubectl("rollout", "undo", "deployment/web")
		s.Kubectl("rollout", "restart", "deployment/web")
		s.Kubectl("scale", "deployment/web", "--replicas=2")
		s.Kubectl("rollout", "status", "deployment/web")
		s.Sluice("deploy").Exits(0)
		s.wantSettled()
	})
}

func TestKubectlCannotReplaceTheStablePodsDuringACanary(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.spec = nil
	s.install()
	stable := s.pods("app=web")
	s.spec, s.web.Image = []string{noDrain, halfThenGate}, secondImage
	s.write()
	s.Start("deploy").Await("sluice approve")

	s.TryKubectl("rollout", "restart", "deployment/web").Exits(1).Says("paused")
	s.Kubectl("rollout", "resume", "deployment/web")
	s.Eventually("the driver has paused web again", func() bool { return s.Field("deployment/web", ".spec.paused") == "true" })
	s.Kubectl("set", "image", "deployment/web", "app=example.test/app:3")
	s.wantPods(stable)
	s.Sluice("approve", "shop").Exits(0)
	s.wantAsWritten("a canary during which web was edited")
}

// The tested pods lack the variable, so their ReplicaSet must not get it: it would break the next pod that replaces one of them.
func TestAHandoverRemovesWhatTheTestedPodsLack(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.Kubectl("set", "env", "deployment/web", "BROKEN=1")
	s.Kubectl("patch", "deployment/web", "--field-manager=editor", "-p",
		`{"spec": {"template": {"spec": {"hostAliases": [{"ip": "10.0.0.1", "hostnames": ["db"]}]}}}}`)
	s.Kubectl("rollout", "status", "deployment/web")
	s.web.Image = secondImage
	s.write()
	s.Sluice("diff").Says("someone has added", "containers[app].env[BROKEN].value", "the new pods will not have that")
	s.release("a canary of an edited Deployment")
	s.TryKubectl("get", "deployment/web", "-o", "jsonpath={.spec.template}").Exits(0).Omits("BROKEN", "hostAliases")
}

func TestADriverRestoresTheSubsetsOfItsSplit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	harness.InstallIstioCRDs(s.Space)
	s.others = []string{virtualService, destinationRule}
	s.install()
	s.web.Image = secondImage
	s.write()
	s.Start("deploy").Await("sluice approve")
	subsets := s.Field("destinationrule/web", ".spec.subsets")
	s.Kubectl("patch", "destinationrule/web", "--type=json", "-p", `[{"op": "remove", "path": "/spec/subsets"}]`)
	s.Eventually("the subsets are back", func() bool { return s.Field("destinationrule/web", ".spec.subsets") == subsets })
}

// That is the state after a restore from an export that has no ReplicaSets.
func TestThePausedStableDeploymentGetsItsPodsBack(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.web.Image = secondImage
	s.write()
	s.Start("deploy").Await("sluice approve")
	lost := s.Kubectl("get", "replicasets", "-l", v1alpha1.VersionLabel+"="+s.Field("deployment/web", `.metadata.labels.sluice\.dev/version`),
		"-o", "jsonpath={.items[0].metadata.name}")
	uid := s.Field("replicaset/"+lost, ".metadata.uid")
	s.Kubectl("delete", "replicaset", lost)
	s.Eventually("web is paused, and has a new ReplicaSet with its pods", func() bool {
		now := s.Kubectl("get", "replicaset", lost, "--ignore-not-found", "-o", "jsonpath={.metadata.uid}")
		return now != "" && now != uid && s.Field("deployment/web", "['spec.paused', 'status.readyReplicas']") == "true 2"
	})
}

func TestADeployRepairsAnUndoneHandover(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.web.Image = secondImage
	s.release("an image change")
	s.Kubectl("rollout", "undo", "deployment/web")
	s.Sluice("status", "shop", "--exit-code").Exits(4)
	s.Sluice("deploy").Exits(0)
	s.wantAsWritten("a repair")
}

// After a restore from an export without managedFields, another field manager has the fields of the pause.
func TestAPauseThatSluiceDoesNotManageStillEnds(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.web.Image = secondImage
	s.startCanary()
	s.Write("pause.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {sluice.dev/paused: "true"}},
  spec: {paused: true}}`)
	s.Kubectl("apply", "--server-side", "--field-manager=backup", "-f", "pause.yaml")
	s.Sluice("approve", "shop").Exits(0)
	s.wantAsWritten("a canary")
}

func TestADeploymentThatTheUserPausedStaysPaused(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.Kubectl("rollout", "pause", "deployment/web")
	s.web.Image = secondImage
	s.startCanary()
	tested := s.candidatePods()
	s.Sluice("approve", "shop").Exits(0)
	s.wantPods(tested)
	harness.Equal(s.Space, "spec.paused", s.Field("deployment/web", ".spec.paused"), "true")
	harness.Equal(s.Space, "the pods", len(s.pods("app=web")), 4)
}

func TestWithoutPermissionForReplicaSetsACanaryEndsWithARollingUpdate(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.web.Image = secondImage
	s.startCanary()
	s.ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/replicasets") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	}).Sluice("approve", "shop").Exits(0).Says("deployment/web got new pods by a rolling update", "patch and delete ReplicaSets")
	s.wantAsWritten("a rolling update")
}

// The selector of a Deployment is immutable, but a candidate is a new Deployment.
func TestAChangedSelectorKeepsTheHashedNameUntilTheNextChange(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	write := func() {
		s.Write("k8s/app.yaml", harness.ConfigMap("config", "one"), harness.Service("web"),
			strings.ReplaceAll(s.web.Deployment(), "{app: web}", "{app: web, tier: front}"))
	}
	write()
	s.Sluice("deploy", "--wait=gate").Exits(0).Says("the selector of an existing Deployment cannot be changed")
	s.Sluice("approve", "shop").Exits(0)
	harness.Equal(s.Space, "the Deployments", strings.Join(s.names("deployments"), " "), s.candidate())

	s.web.Image = secondImage
	write()
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Sluice("approve", "shop").Exits(0)
	s.wantAsWritten("the next change")
}

func TestDiffShowsACanaryAsAChangeOfTheDeployment(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.install()
	s.web.Image = secondImage
	s.write()
	var changed []string
	for _, change := range harness.JSON[report.Plan](s.Sluice("diff", "-o", "json").Exits(0)).Changes {
		changed = append(changed, string(change.Verb)+" "+change.String())
	}
	harness.Equal(s.Space, "the changes", strings.Join(changed, ", "), "Update service/web-preview, Update deployment/web")
	s.Sluice("diff").Exits(0).Says(secondImage)
}
