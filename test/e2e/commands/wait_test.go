package commands

import (
	"os"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestWaitFindsAnybodysObjectsByNameFileOrLabel(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	early := s.Start("wait", "deploy/web", "Job/migrate").Await("it does not exist yet")
	write(s, harness.Workload{Name: "web", Metadata: "labels: {app: web},"}.Deployment(), harness.Workload{Name: "migrate"}.Job("done", 0, 0))
	s.Kubectl("apply", "-f", "k8s")
	early.Wait().Exits(0).Says("Done waiting for 2 objects")

	deployment, job := object{"Deployment", s.Namespace, "web", "Ready"}, object{"Job", s.Namespace, "migrate", "Ready"}
	expect(s, "-f", []object{deployment, job}, harness.JSON[[]object](s.Sluice("wait", "-f", "k8s", "-o", "json").Exits(0)))
	// The Deployment answers for its ReplicaSet and pod, which have the label too.
	expect(s, "-l", []object{deployment}, harness.JSON[[]object](s.Sluice("wait", "-l", "app=web", "-o", "json").Exits(0)))
	expect(s, "what wait made", "", s.Kubectl("get", "applications,leases,secrets", "-o", "name"))

	fails(s, s.Sluice("wait", "-l", "app=absent"), 1).Says("matches app=absent")
	fails(s, s.Sluice("wait", "deploymnet/web"), 2).Says("Did you mean deployment?")
	fails(s, s.Sluice("wait", "web"), 2).Says("deployment/web")
}

func TestWaitSaysWhyItGaveUp(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write(s, stuck, broken)
	s.Kubectl("apply", "-f", "k8s")

	waiting := s.Start("wait", "deployment/web").Await("Unschedulable")
	fails(s, waiting.Signal(os.Interrupt), 130)
	fails(s, s.Sluice("wait", "deployment/web", "--timeout", "1s"), 3).Says("--timeout ran out")
	fails(s, s.Sluice("wait", "-f", "k8s", "--patience", "1h"), 1).Says("configmap/broken")
	byName := fails(s, s.Sluice("wait", "configmap/broken", "-o", "json"), 1)
	expect(s, "objects", []object{{"ConfigMap", s.Namespace, "broken", "Failed"}}, harness.JSON[[]object](byName))
}
