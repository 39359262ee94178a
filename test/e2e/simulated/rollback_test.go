package simulated

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// A PVC cannot shrink, so the API server would reject its old size.
func TestRollbackRestoresEverythingExceptPVCs(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deleteAtEnd(s, "storageclass/"+s.Namespace)
	create(s, "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: "+s.Namespace+"}\n"+
		"provisioner: example.test/host\nallowVolumeExpansion: true")
	data := func(size string) string { return pvc("data", size, "", "storageClassName: "+s.Namespace+",") }
	deploy(s, data("1Gi"), harness.ConfigMap("config", "old"), emptyConfigMap("dropped", "")).Exits(0)

	deploy(s, data("2Gi"), harness.ConfigMap("config", "new"), emptyConfigMap("added", ""),
		failureAfter("persistentvolumeclaim/data,configmap/config,configmap/added")).Exits(1).
		Says("failed and was rolled back", "configmap/failure")
	if status := wantRelease(s, 2, v1alpha1.PhaseRolledBack); status.Current != 1 || !status.Ready {
		t.Errorf("status = %+v, want release 1 current and ready", status)
	}
	wantField(s, "configmap/config", ".data.MESSAGE", "old")
	if diff := cmp.Diff([]string{"configmap/config", "configmap/dropped"}, names(s, "configmaps")); diff != "" {
		t.Errorf("ConfigMaps (-want +got):\n%s", diff)
	}

	// The files still give the old size, which must not block the next release.
	deploy(s, data("1Gi"), harness.ConfigMap("config", "fixed")).Exits(0)
	wantField(s, "pvc/data", ".spec.resources.requests.storage", "2Gi")
}

// A release whose rollback fails ends as Failed, and reports both causes.
func TestRejectedRollbackEndsFailed(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, harness.ConfigMap("frozen", "old"), harness.ConfigMap("plain", "old")).Exits(0)

	frozen := harness.ConfigMap("frozen", "new") + "immutable: true"
	deploy(s, frozen, harness.ConfigMap("plain", "new"), failureAfter("configmap/frozen,configmap/plain")).
		Exits(1).Says("failed, and so did its rollback", "immutable", "next: Release 1 could not be restored").Omits("is running again")
	status := wantRelease(s, 2, v1alpha1.PhaseFailed)
	if message := status.Release.Message; status.Ready || !strings.Contains(message, "configmap/failure") ||
		!strings.Contains(message, "the rollback failed: configmap/frozen") {
		t.Errorf("ready = %t with the message %q, want both causes", status.Ready, message)
	}
	wantField(s, "configmap/plain", ".data.MESSAGE", "old")

	deploy(s, frozen).Exits(0)
	if diff := cmp.Diff([]string{"configmap/frozen"}, names(s, "configmaps")); diff != "" {
		t.Errorf("ConfigMaps after the next release (-want +got):\n%s", diff)
	}
}

// A StatefulSet does not replace a broken pod when its template is restored, so the rollback must.
func TestRollbackReplacesStuckStatefulSetPod(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, harness.Workload{Name: "db"}.StatefulSet()).Exits(0)

	s.Write(manifests, harness.Workload{Name: "db", Pod: unschedulable}.StatefulSet())
	s.Sluice("deploy", app, "-f", "k8s", longPatience, "--wait=none").Exits(0)
	s.Eventually("the pod is stuck", func() bool { return s.Field("pod/db-0", ".spec.nodeSelector") != "" })
	s.Sluice("abort", app).Exits(0).Says("release 1 is running again")
	wantField(s, "pod/db-0", ".status.phase", "Running")
}

// helm/helm#3875
func TestQuotaErrorIsShownImmediately(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, harness.Workload{Name: "web"}.Deployment()).Exits(0)
	setQuota(s, "pods=1")

	s.Write(manifests, harness.Workload{Name: "web", Image: "example.test/app:2"}.Deployment())
	deploying := s.Start("deploy", app, "-f", "k8s", longPatience).Await("exceeded quota: limit")

	s.Kubectl("patch", "applications.sluice.dev", app, "--type=merge", "-p", `{"spec": {"patience": "0s"}}`)
	deploying.Wait().Exits(1).Says("failed and was rolled back")
	if message := wantRelease(s, 2, v1alpha1.PhaseRolledBack).Release.Message; !strings.Contains(message, "exceeded quota: limit") {
		t.Errorf("the message %q does not quote the rejection", message)
	}
}
