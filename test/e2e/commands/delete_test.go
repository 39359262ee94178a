package commands

import (
	"os"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestDeleteEndsTheReleaseUnderWayAndKeepsClaimsAndOthersObjects(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}`
	s.Kubectl("create", "configmap", "bystander")
	release(s, config("one"), claim, web)
	write(s, claim, stuck, harness.Service("web"))
	driver := deploy(s).Await("Unschedulable")

	s.Sluice("delete", "shop").Exits(0).Says("shop is deleted")
	fails(s, driver.Wait(), 1).Says("superseded by the deletion")
	expect(s, "what is left", "", s.Kubectl("get", "all,secrets,applications,releases,leases", "-o", "name"))
	expect(s, "the first release's ConfigMap exists", false, exists(s, "configmap/config"))
	expect(s, "the claim exists", true, exists(s, "pvc/data"))
	expect(s, "somebody else's object exists", true, exists(s, "configmap/bystander"))
	for _, verb := range []string{"delete", "status", "history", "resume", "abort", "rollback"} {
		fails(s, s.Sluice(verb, "shop"), 2).Says("there is no application shop", "sluice list")
	}
}

func TestADeletionThatAFinalizerHoldsUpIsResumed(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	release(s, `{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.test/hold]}}`)
	letGo := []string{"patch", "configmap/held", "--type=merge", "-p", `{"metadata":{"finalizers":null}}`}
	t.Cleanup(func() { s.TryKubectl(letGo...) })

	deleting := s.Start("delete", "shop").Await("waits for the finalizer example.test/hold")
	fails(s, deploy(s).Wait(), 2).Says("shop is being deleted", hint(s, "delete"))
	fails(s, deleting.Signal(os.Interrupt), 130).Says(hint(s, "resume"))
	s.Sluice("status", "shop").Exits(0).Says("it is being deleted", hint(s, "resume"))

	s.Kubectl(letGo...)
	s.Sluice("resume", "shop").Exits(0).Says("shop is deleted")
	expect(s, "what is left", "", s.Kubectl("get", "secrets,applications,releases", "-o", "name"))
}
