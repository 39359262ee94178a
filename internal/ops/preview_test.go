package ops

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/report"
)

// `kubectl delete --cascade=orphan` leaves the Releases of an application without their Application.
func TestADeployReadsReleasesThatHaveNoApplication(t *testing.T) {
	rollback := &v1alpha1.Release{
		Spec:   v1alpha1.ReleaseSpec{Number: 3, Rollback: &v1alpha1.Rollback{From: 2, To: 1}},
		Status: v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseComplete},
	}
	r := history.Records{Releases: history.Releases{rollback}}
	e := &engine.Engine{Key: types.NamespacedName{Namespace: "prod", Name: "shop"}}

	if problems := checkReuse(t.Context(), e, r); len(problems) > 0 {
		t.Errorf("--reuse needs --retry although there is no stored spec: %v", problems)
	}

	edited := report.Change{Ref: bundle.Ref{Kind: bundle.ConfigMap.Kind, Name: "settings"}, Verb: report.Update}
	p := &Preview{Prepared: &release.Prepared{Changes: []report.Change{edited}}, Intent: history.Intent{Kind: history.Unchanged}, records: r}
	if warnings := p.deployWarnings(e, Input{}); len(warnings) != 1 || !strings.Contains(warnings[0], "sluice restart shop -n prod") {
		t.Errorf("warnings = %q, want one that names the command to restart shop", warnings)
	}
}
