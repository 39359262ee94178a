package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

const (
	// approvals is the number of extra Applications that wait at a gate, and are approved one by one while the fleet rolls out.
	approvals = 5
	// idleWindow is how long the idle controller is measured.
	idleWindow = 30 * time.Second
)

// BenchmarkFleet compares the controller with kubectl, each on its own cluster.
// All objects are in one namespace, which is the worst case for Sluice.
func BenchmarkFleet(b *testing.B) {
	for _, size := range fleetSizes(b) {
		b.Run(fmt.Sprintf("%d/kubectl", size), onPrivateCluster(size, applyWithKubectl))
		b.Run(fmt.Sprintf("%d/sluice", size), onPrivateCluster(size, applyApplications))
	}
}

// fleetSizes returns 100 and 1,000, or the size that the variable FLEET gives.
func fleetSizes(b *testing.B) []int {
	b.Helper()
	if os.Getenv("FLEET") == "" {
		return []int{100, 1000}
	}
	size, err := strconv.Atoi(os.Getenv("FLEET"))
	if err != nil {
		b.Fatalf("FLEET must be a number of applications: %v", err)
	}
	return []int{size}
}

// BenchmarkWaiting measures the controller while every Application's first release waits at a gate.
func BenchmarkWaiting(b *testing.B) {
	for _, size := range []int{20, 100, 1000} {
		b.Run(fmt.Sprint(size), onPrivateCluster(size, waitAtGates))
	}
}

func waitAtGates(s *harness.Space, size int, results samples) {
	account := s.CreateServiceAccount("deployer", "edit")
	controller := s.StartController()
	var fleet, approved []string
	for i := range size {
		name, manifests := fleetMember(i)
		fleet = append(fleet, harness.InlineApplication(name, manifests, account, "steps: [{name: all, apply: {}}, {name: qa, gate: {}}]"))
		// The last ones, because the first engine of a namespace has watches of its own.
		if i >= size-approvals {
			approved = append(approved, name)
		}
	}
	s.Write("fleet.yaml", fleet...)
	apps := watchValues(s, "applications.sluice.dev", `{.status.conditions[?(@.type=="Ready")].reason}`)
	signals := watchValues(s, "signals.sluice.dev", "{.metadata.ownerReferences[0].name}")
	gates := watchValues(s, "releases.sluice.dev", `{.metadata.name} {.status.steps[?(@.name=="qa")].state}`,
		"-l", "sluice.dev/application in ("+strings.Join(approved, ",")+")")
	watchesBefore := openWatches(s)
	s.Kubectl("apply", "-f", "fleet.yaml")
	apps.await(size, "Waiting")
	awaitNoLeases(s)

	usage, before := usageOf(controller.Process), requestsOf(s, controller)
	time.Sleep(idleWindow)
	results.add("millicores", 1000*(usageOf(controller.Process).cpuSeconds-usage.cpuSeconds)/idleWindow.Seconds())
	results.add("writes", requestsOf(s, controller).writes-before.writes)
	results.add("watches", openWatches(s)-watchesBefore)
	results.add("peak-MiB", usage.peakMiB)
	for _, name := range approved {
		s.Sluice("approve", name, "--wait=none").Exits(0)
		results.add("approval-s", gates.await(1, name+"-1 Succeeded").Sub(signals.await(1, name+"-1")).Seconds())
	}
	results.add("worst-approval-s", slices.Max(results["approval-s"]))
}

func awaitNoLeases(s *harness.Space) {
	s.Eventually("the controller holds no Lease", func() bool {
		return s.Kubectl("get", "leases", "-l", "!sluice.dev/witness-of", "-o", "name") == ""
	})
}

// openWatches returns the number of watch requests that the API server is serving, to all clients.
func openWatches(s *harness.Space) float64 {
	return sumSeries(s, s.Kubectl("get", "--raw", "/metrics"), "apiserver_longrunning_requests", `verb="WATCH"`)
}

func onPrivateCluster(size int, measure func(*harness.Space, int, samples)) func(*testing.B) {
	return func(b *testing.B) {
		results := samples{}
		for b.Loop() {
			s := harness.Private(b)
			s.ExtraTimeout = 30 * time.Minute
			measure(s, size, results)
		}
		results.reportMedians(b)
	}
}

func fleetMember(i int) (name string, manifests []string) {
	name = fmt.Sprintf("app-%04d", i)
	return name, service(name, harness.Image, 1)
}

func applyWithKubectl(s *harness.Space, size int, results samples) {
	var documents []string
	for i := range size {
		_, manifests := fleetMember(i)
		documents = append(documents, manifests...)
	}
	s.Write("fleet.yaml", documents...)
	available := watchValues(s, "deployments", "{.status.availableReplicas}")
	addClusterCPU := measureClusterCPU(s, size, results)
	results.add("ready-s", seconds(func() {
		s.Kubectl("apply", "-f", "fleet.yaml")
		available.await(size, "1")
	}))
	addClusterCPU()
}

func applyApplications(s *harness.Space, size int, results samples) {
	account := s.CreateServiceAccount("deployer", "edit")
	start := func() harness.Controller { return s.StartController("--handle-url", "http://sluice.example.test") }
	controller := start()
	var gated, fleet []string
	for i := range approvals {
		name := fmt.Sprint("gated-", i)
		gated = append(gated,
			harness.InlineApplication(name, []string{harness.ConfigMap(name, "hello")}, account, "steps: [{name: qa, gate: {}}]"))
	}
	for i := range size {
		name, manifests := fleetMember(i)
		fleet = append(fleet, harness.InlineApplication(name, manifests, account))
	}
	s.Write("gated.yaml", gated...)
	s.Write("fleet.yaml", fleet...)
	apps := watchValues(s, "applications.sluice.dev", `{.status.conditions[?(@.type=="Ready")].reason}`)
	signals := watchValues(s, "signals.sluice.dev", "{.metadata.ownerReferences[0].name}")
	gates := watchValues(s, "releases.sluice.dev", `{.metadata.name} {.status.steps[?(@.name=="qa")].state}`,
		"-l", "sluice.dev/application in (gated-0,gated-1,gated-2,gated-3,gated-4)")
	s.Kubectl("apply", "-f", "gated.yaml")
	apps.await(approvals, "Waiting")

	before, addClusterCPU := requestsOf(s, controller), measureClusterCPU(s, size, results)
	results.add("ready-s", seconds(func() {
		applying := s.Launch(s.Command(harness.Tool(s.TB, "kubectl"), "apply", "-n", s.Namespace, "-f", "fleet.yaml"))
		for i := range approvals {
			apps.await(i+(i+1)*size/(approvals+2), "Complete")
			s.Sluice("approve", fmt.Sprint("gated-", i), "--wait=none").Exits(0)
			release := fmt.Sprintf("gated-%d-1", i)
			results.add("approval-s", gates.await(1, release+" Succeeded").Sub(signals.await(1, release)).Seconds())
		}
		applying.Wait().Exits(0)
		apps.await(size+approvals, "Complete")
	}))
	addClusterCPU()
	results.add("worst-approval-s", slices.Max(results["approval-s"]))

	health := watchValues(s, "applications.sluice.dev", healthReason)
	health.await(size+approvals, "Healthy")
	awaitNoLeases(s)
	busy, settled := usageOf(controller.Process), requestsOf(s, controller)
	results.add("requests/app", (settled.all-before.all)/float64(size))
	results.add("writes/app", (settled.writes-before.writes)/float64(size))
	results.add("cpu-ms/app", 1000*busy.cpuSeconds/float64(size))
	results.add("peak-MiB", busy.peakMiB)
	time.Sleep(idleWindow)
	results.add("idle-millicores", 1000*(usageOf(controller.Process).cpuSeconds-busy.cpuSeconds)/idleWindow.Seconds())
	results.add("idle-writes", requestsOf(s, controller).writes-settled.writes)

	measureRepair(s, health, results)
	awaitNoLeases(s)

	controller.Signal(syscall.SIGTERM)
	results.add("restart-s", seconds(func() {
		controller = start()
		s.Eventually("the controller has reconciled every Application", func() bool {
			return sumMetric(s, controller, "controller_runtime_reconcile_total", `controller="sluice"`) >= float64(size+approvals)
		})
	}))
	time.Sleep(idleWindow / 6)
	results.add("restart-writes", requestsOf(s, controller).writes)
	results.add("restart-MiB", usageOf(controller.Process).peakMiB)
}

// requests counts a controller's API requests. Dry runs count as writes.
type requests struct{ all, writes float64 }

func requestsOf(s *harness.Space, c harness.Controller) requests {
	all := sumMetric(s, c, "rest_client_requests_total")
	return requests{all: all, writes: all - sumMetric(s, c, "rest_client_requests_total", `method="GET"`)}
}

// sumMetric is sumSeries for a metric of the controller.
func sumMetric(s *harness.Space, c harness.Controller, metric string, labels ...string) float64 {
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
	return sumSeries(s, string(text), metric, labels...)
}

// sumSeries adds up the series of a metric that have the labels. At least one series must match.
func sumSeries(s *harness.Space, text, metric string, labels ...string) (sum float64) {
	found := false
	for line := range strings.Lines(text) {
		series, number, _ := strings.Cut(strings.TrimSpace(line), "} ")
		lacks := func(label string) bool { return !strings.Contains(series, label) }
		if !strings.HasPrefix(series, metric+"{") || slices.ContainsFunc(labels, lacks) {
			continue
		}
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			sum += value
			found = true
		}
	}
	if !found {
		s.TB.Fatalf("there is no metric %s%v", metric, labels)
	}
	return sum
}
