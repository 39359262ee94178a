package simulated

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/test/harness"
)

func TestAnObjectWaitsForWhatItDeclaresAndForNothingElse(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	db := harness.Workload{Name: "db", Pod: "schedulingGates: [{name: example.test/hold}],"}
	s.Write("sluice.yaml", harness.Application(app, "dependsOn: {configmap/by-spec: [Deployment/db]}"))
	s.Write(manifests, db.Deployment(), harness.Service("db"), marker("by-spec", ""),
		marker("by-annotation", "sluice.dev/depends-on: deployment.apps/db"),
		marker("by-service", "sluice.dev/depends-on: service/db"),
		marker("by-chain", "sluice.dev/depends-on: configmap/by-spec"),
		marker("by-kpt", "config.kubernetes.io/depends-on: apps/namespaces/"+s.Namespace+"/Deployment/db"),
		marker("by-wave", `argocd.argoproj.io/sync-wave: "1"`),
		marker("free", ""), marker("free-too", "sluice.dev/depends-on: configmap/free"))

	// This goes as far as needs no waiting.
	s.Sluice("deploy", forever, "--wait=none").Exits(0)
	if diff := cmp.Diff([]string{"configmap/free", "configmap/free-too"}, names(s, "configmaps")); diff != "" {
		t.Errorf("before the database is ready (-want +got):\n%s", diff)
	}

	s.Eventually("the pod exists", func() bool { return len(names(s, "pods")) > 0 })
	s.Kubectl("patch", names(s, "pods")[0], "--type=merge", "-p", `{"spec": {"schedulingGates": null}}`)
	s.Sluice("resume", app).Exits(0)
	if all := names(s, "configmaps"); len(all) != 8 {
		t.Errorf("at the end there are only %v", all)
	}
}
