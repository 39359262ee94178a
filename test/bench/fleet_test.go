package bench

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

const (
	// approvals is how many more Applications wait at a gate, to be approved one by one while the fleet rolls out.
	approvals = 5
	// idleWindow is how long the settled controller is measured.
	idleWindow = 30 * time.Second
)

// BenchmarkFleet reports the controller beside kubectl, each on a cluster of its own. All is in one namespace, which costs Sluice most.
func BenchmarkFleet(b *testing.B) {
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%d/kubectl", size), onOwnCluster(size, applyDirectly))
		b.Run(fmt.Sprintf("%d/sluice", size), onOwnCluster(size, applyApplications))
	}
}

func onOwnCluster(size int, measure func(*harness.Space, int, figures)) func(*testing.B) {
	return func(b *testing.B) {
		f := figures{}
		for b.Loop() {
			s := harness.Private(b)
			s.MorePatience = 15 * time.Minute
			measure(s, size, f)
		}
		f.reportMedians(b)
	}
}

func memberOfFleet(i int) (name string, manifests []string) {
	name = fmt.Sprintf("app-%04d", i)
	return name, service(name, harness.Image, 1)
}

func applyDirectly(s *harness.Space, size int, f figures) {
	var documents []string
	for i := range size {
		_, manifests := memberOfFleet(i)
		documents = append(documents, manifests...)
	}
	s.Write("fleet.yaml", documents...)
	available := follow(s, "deployments", "{.status.availableReplicas}")
	f.add("ready-s", seconds(func() {
		s.Kubectl("apply", "-f", "fleet.yaml")
		available.await(size, "1")
	}))
}

func applyApplications(s *harness.Space, size int, f figures) {
	account := s.Account("deployer", "edit")
	start := func() harness.Controller { return s.StartController("--handle-url", "http://sluice.example.test") }
	controller := start()
	var gated, fleet []string
	for i := range approvals {
		name := fmt.Sprint("gated-", i)
		gated = append(gated, harness.InlineApplication(name, []string{harness.ConfigMap(name, "hello")}, account, "steps: [{name: qa, gate: {}}]"))
	}
	for i := range size {
		name, manifests := memberOfFleet(i)
		fleet = append(fleet, harness.InlineApplication(name, manifests, account))
	}
	s.Write("gated.yaml", gated...)
	s.Write("fleet.yaml", fleet...)
	apps := follow(s, "applications.sluice.dev", `{.status.conditions[?(@.type=="Ready")].reason}`)
	signals := follow(s, "signals.sluice.dev", "{.metadata.ownerReferences[0].name}")
	gates := follow(s, "releases.sluice.dev", `{.metadata.name} {.status.steps[?(@.name=="qa")].state}`, "-l", "sluice.dev/application in (gated-0,gated-1,gated-2,gated-3,gated-4)")
	s.Kubectl("apply", "-f", "gated.yaml")
	apps.await(approvals, "Waiting")

	before := requestsOf(s, controller)
	f.add("ready-s", seconds(func() {
		applying := s.Launch(s.Command(harness.Tool(s.TB, "kubectl"), "apply", "-n", s.Namespace, "-f", "fleet.yaml"))
		for i := range approvals {
			apps.await(i+(i+1)*size/(approvals+2), "Complete")
			s.Sluice("approve", fmt.Sprint("gated-", i), "--wait=none").Exits(0)
			release := fmt.Sprintf("gated-%d-1", i)
			f.add("approval-s", gates.await(1, release+" Succeeded").Sub(signals.await(1, release)).Seconds())
		}
		applying.Wait().Exits(0)
		apps.await(size+approvals, "Complete")
	}))
	f.add("worst-approval-s", slices.Max(f["approval-s"]))

	s.Eventually("the last workers have ended", func() bool { return s.Kubectl("get", "leases", "-l", "!sluice.dev/witness-of", "-o", "name") == "" })
	busy, settled := usageOf(controller.Process), requestsOf(s, controller)
	f.add("requests/app", (settled.all-before.all)/float64(size))
	f.add("writes/app", (settled.writes-before.writes)/float64(size))
	f.add("cpu-ms/app", 1000*busy.cpuSeconds/float64(size))
	f.add("peak-MiB", busy.peakMiB)
	time.Sleep(idleWindow)
	f.add("idle-millicores", 1000*(usageOf(controller.Process).cpuSeconds-busy.cpuSeconds)/idleWindow.Seconds())
	f.add("idle-writes", requestsOf(s, controller).writes-settled.writes)

	controller.Signal(syscall.SIGTERM)
	f.add("restart-s", seconds(func() {
		controller = start()
		s.Eventually("it has looked at each", func() bool {
			return sumOf(s, controller, "controller_runtime_reconcile_total") >= float64(size+approvals)
		})
	}))
	time.Sleep(idleWindow / 6)
	f.add("restart-writes", requestsOf(s, controller).writes)
	f.add("restart-MiB", usageOf(controller.Process).peakMiB)
}

// requests counts what a controller has sent. Its dry runs are among the writes.
type requests struct{ all, writes float64 }

func requestsOf(s *harness.Space, c harness.Controller) requests {
	all := sumOf(s, c, "rest_client_requests_total")
	return requests{all: all, writes: all - sumOf(s, c, "rest_client_requests_total", `method="GET"`)}
}

// sumOf adds up the series of a metric that have the labels. There must be one.
func sumOf(s *harness.Space, c harness.Controller, metric string, labels ...string) (sum float64) {
	request, err := http.NewRequestWithContext(s.TB.Context(), http.MethodGet, c.URL+"/metrics", nil)
	if err != nil {
		s.TB.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.TB.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	found := false
	for line := range strings.Lines(string(text)) {
		series, number, _ := strings.Cut(strings.TrimSpace(line), "} ")
		lacks := func(label string) bool { return !strings.Contains(series, label) }
		if value, err := strconv.ParseFloat(number, 64); err == nil && strings.HasPrefix(series, metric+"{") && !slices.ContainsFunc(labels, lacks) {
			sum, found = sum+value, true
		}
	}
	if !found {
		s.TB.Fatalf("the controller has no metric %s%v", metric, labels)
	}
	return sum
}
