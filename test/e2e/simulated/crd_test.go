package simulated

import (
	"fmt"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

func application(name, spec string) string {
	return fmt.Sprintf("apiVersion: sluice.dev/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

func TestCRDRejectsInvalidApplication(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	const source = "source: {inline: text}, "
	var documents, causes []string
	for document, cause := range map[string]string{
		application(strings.Repeat("n", 54), source):              "at most 53 characters",
		application("a.dot", source):                              `"a.dot" is invalid`,
		application("path", "source: {path: k8s}"):                "only sluice deploy can read path",
		application("none", "source: {}"):                         "set one of inline, chart and upload",
		application("timeout", source+"timeout: 0s"):              "must be a positive duration",
		application("words", source+"timeout: soon"):              `"words" is invalid`,
		application("patience", source+"patience: -1s"):           "must be a duration",
		application("policy", source+"onFailure: Ignore"):         `supported values: "Rollback", "Hold"`,
		application("rule", source+"readiness: [{kind: Widget}]"): "set ready, failed or both",
		application("history", source+"revisionHistoryLimit: -1"): "spec.revisionHistoryLimit",
	} {
		documents = append(documents, document)
		causes = append(causes, cause)
	}
	s.Write("applications.yaml", append(documents, application("good", source+"patience: 0s"))...)
	s.TryKubectl("create", "-f", "applications.yaml").Exits(1).Says(causes...)
	if created := names(s, "applications.sluice.dev"); len(created) != 1 || created[0] != "application.sluice.dev/good" {
		t.Errorf("accepted: %v, want only the valid one", created)
	}
}

func TestReleaseSpecIsImmutableExceptItsControls(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, emptyConfigMap("config", "")).Exits(0)
	patch := func(spec string) harness.Result {
		return s.TryKubectl("patch", "releases.sluice.dev", "shop-1", "--type=merge", "-p", `{"spec": {`+spec+`}}`)
	}
	patch(`"application": "other", "number": 2, "reason": "Retry", "requestedBy": "ana",
		"input": "v1-ab", "bundle": "v1-ab", "program": "v1-ab", "inventory": []`).Exits(1).
		Says("spec.application:", "spec.number:", "spec.reason:", "spec.requestedBy:").
		Says("spec.input:", "spec.bundle:", "spec.program:", "spec.inventory:")
	for _, addedOrRemoved := range []string{
		`"baseline": 1`, `"requestedBy": null`, `"requests": {"retry": "x"}`, `"rollback": {"from": 1, "to": 1, "overrides": "v1-ab"}`,
	} {
		patch(addedOrRemoved).Exits(1).Says("only targetStep, skipSteps, skippedTargets, abort and aborted may change")
	}
	patch(`"abort": true`).Exits(0)
	patch(`"abort": null`).Exits(1).Says("an abort cannot be taken back")
}

func TestResumeReleasesInlineApplicationFromKubectl(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	apply := func(documents ...string) {
		s.Write("app.yaml", application(app, fmt.Sprintf("source: {inline: %q}", strings.Join(documents, "---\n"))))
		s.Kubectl("apply", "-f", "app.yaml")
	}
	const ready = `.status.conditions[?(@.type=="Ready")].status`
	apply(harness.ConfigMap("config", "first"), emptyConfigMap("dropped", ""))
	s.Sluice("status", app).Exits(0).Says("sluice resume")
	s.Sluice("resume", app).Exits(0).Says("Release 1 of shop is complete")
	wantField(s, "applications.sluice.dev/shop", ready, "True")

	apply(harness.ConfigMap("config", "second"), "apiVersion: v1\nkind: ConfigMop\nmetadata: {name: typo}\n")
	s.Sluice("resume", app).Exits(2).Says("spec.source.inline:7", "unknown kind")
	wantField(s, "applications.sluice.dev/shop", ready, "False")
	wantField(s, "configmap/config", ".data.MESSAGE", "first")

	apply(harness.ConfigMap("config", "second"))
	s.Sluice("resume", app).Exits(0)
	s.Sluice("resume", app).Exits(0)
	wantRelease(s, 2, v1alpha1.PhaseComplete)
	wantField(s, "configmap/config", ".data.MESSAGE", "second")
	wantField(s, "configmap/dropped", ".metadata.name", "")
	// The engine never writes the spec, which a GitOps tool may own.
	wantField(s, "applications.sluice.dev/shop", ".metadata.generation", "3")
}
