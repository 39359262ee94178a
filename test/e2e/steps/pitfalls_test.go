package steps

import (
	"fmt"
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// A budget with maxUnavailable refuses all evictions for as long as it selects a Job's pod, even a finished one.
func TestFinishedHooksBlockNoEviction(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	// The hooks print the label by which the budget selects them.
	web := harness.Workload{Name: "web", Container: `env: [{name: MESSAGE, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}],`}
	write(s, `hooks:
  post:
  - {name: good, run: {from: deployment/web, args: [job, label]}}
  - {name: bad, failurePolicy: Ignore, run: {from: deployment/web, args: [job, label, "1"]}}`,
		web.Deployment(), "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}")
	s.Sluice("deploy").Exits(0).Says("good │ label web", "bad │ label web")

	var pods []string
	s.Eventually("the hooks' pods are gone", func() bool {
		pods = strings.Fields(s.Field("pods", ".items[*].metadata.name"))
		return len(pods) == 1
	})
	s.Write("eviction.json", fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, pods[0]))
	s.Eventually("the budget allows an eviction", func() bool {
		return s.TryKubectl("create", "--raw", "/api/v1/namespaces/"+s.Namespace+"/pods/"+pods[0]+"/eviction?dryRun=All", "-f", "eviction.json").Code == 0
	})
}

// A policy that matched UPDATE would refuse even a label on somebody else's Signal.
func TestASignalTakesALabelButNoEditAndNoRoleDeletesIt(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	ana := s.As("ana", "approver")
	plain(s, "steps: [{name: qa, gate: {}}]", "one")
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Eventually("the policy is in force", func() bool {
		return strings.Contains(signalByHand(s, with(ana, "--dry-run=server"), "shop-1", "ben", "").Stderr, "your own user name")
	})
	s.Sluice(with(ana, "reject", "shop")...).Exits(0)
	signal := s.Kubectl("get", "signals", "-o", "name")
	harness.Equal(s, "who sent it", s.Field(signal, ".spec.by"), "ana")

	s.Kubectl("label", signal, "seen=yes")
	s.TryKubectl("patch", signal, "--type=merge", "-p", `{"spec": {"status": "Success"}}`).Exits(1).Says("is invalid")

	for i, role := range []string{"sluice:viewer", "sluice:approver", "sluice:deployer", "admin"} {
		user := fmt.Sprint("user-", i)
		s.Kubectl("create", "rolebinding", user, "--clusterrole="+role, "--user="+user)
		s.Eventually(role+" is in force", func() bool { return s.TryKubectl("get", signal, "--as="+user).Code == 0 })
		s.TryKubectl("delete", signal, "--as="+user).Exits(1).Says("forbidden")
	}
}
