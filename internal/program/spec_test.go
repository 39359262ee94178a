package program_test

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/program"
)

func TestBadInput(t *testing.T) {
	const inSpec, inObject = "sluice.yaml: spec.", "app.yaml:1: deployment/web: "
	for _, tc := range []struct {
		spec, annotations string
		// want holds the beginning of each problem.
		want []string
	}{
		{spec: `{onFailure: Hold, timeout: 1s, patience: 0s, revisionHistoryLimit: 0, skipWait: [Deployment/web], readiness: [{kind: A, ready: "true"}]}`},
		{annotations: `sluice.dev/wait: "false", sluice.dev/prune: "true", sluice.dev/timeout: 90s, sluice.dev/ready-when: "true"`},
		{spec: "onFailure: hold", want: []string{inSpec + `onFailure: "hold" is not a policy`}},
		{spec: "{timeout: 0s, patience: -1s, revisionHistoryLimit: -1}", want: []string{inSpec + "timeout", inSpec + "patience", inSpec + "revisionHistoryLimit"}},
		{spec: "skipWait: [deployment/wep]", want: []string{inSpec + "skipWait[0]: the application has no deployment/wep; did you mean deployment/web?"}},
		{spec: `readiness: [{kind: A, ready: "1 +"}, {kind: B, failed: "1 +"}]`, want: []string{inSpec + "readiness[0]", inSpec + "readiness[1]"}},
		{spec: `readiness: [{kind: A, ready: "true"}, {kind: a, failed: "false"}]`, want: []string{inSpec + "readiness[1]: a second rule"}},
		{spec: "dependsOn: {deployment/web: [statefulset/db]}", want: []string{"sluice.yaml: deployment/web: dependsOn: the application has no statefulset/db"}},
		{annotations: `sluice.dev/wait: "no", sluice.dev/prune: "True"`, want: []string{inObject + "sluice.dev/wait", inObject + "sluice.dev/prune"}},
		{annotations: `sluice.dev/versioned: "False"`, want: []string{inObject + "sluice.dev/versioned"}},
		{annotations: `sluice.dev/timeout: "10"`, want: []string{inObject + `sluice.dev/timeout: "10" is not a positive duration`}},
		{spec: "timeout: -1s", annotations: `sluice.dev/failed-when: "self."`, want: []string{inSpec + "timeout", inObject + "sluice.dev/failed-when"}},
	} {
		t.Run(tc.spec+tc.annotations, func(t *testing.T) {
			p, problems := program.Compile(program.Input{Spec: specOf(t, tc.spec), Bundle: bundleOf(t, annotated(web, tc.annotations))})
			if len(problems) != len(tc.want) || len(p.Objects.Present) != 1 {
				t.Fatalf("want a whole program and %d problems, got %q and:\n%v", len(tc.want), outline(p.Program), problems)
			}
			for i, got := range problems {
				if !strings.HasPrefix(got.String(), tc.want[i]) || got.Fix == "" {
					t.Errorf("got %q with the fix %q; want %q and a fix", got, got.Fix, tc.want[i])
				}
			}
		})
	}
}

func TestWaiting(t *testing.T) {
	for _, tc := range []struct {
		spec, annotations string
		timeout           time.Duration
		skips             bool
	}{
		{timeout: 10 * time.Minute},
		{spec: "{timeout: 1m, skipWait: [service/web]}", timeout: time.Minute},
		{spec: "{timeout: 1m, skipWait: [Deployment/web]}", annotations: "sluice.dev/timeout: 5s", timeout: 5 * time.Second, skips: true},
		{annotations: `sluice.dev/wait: "false"`, timeout: 10 * time.Minute, skips: true},
		{annotations: `template.alpha.openshift.io/wait-for-ready: "false"`, timeout: 10 * time.Minute, skips: true},
	} {
		spec, object := specOf(t, tc.spec), bundleOf(t, annotated(web, tc.annotations)).Objects[0]
		if timeout, skips := spec.TimeoutOf(object), spec.SkipsWait(object); timeout != tc.timeout || skips != tc.skips {
			t.Errorf("%+v: got %s and %t", tc, timeout, skips)
		}
	}
}

func TestWhatIsKept(t *testing.T) {
	for text, want := range map[string]bool{
		web: false, claim: true, crd: true, `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`: true,
		annotated(claim, `sluice.dev/prune: "true"`):                                false,
		annotated(web, `sluice.dev/prune: "false"`):                                 true,
		annotated(claim, `sluice.dev/prune: "true", helm.sh/resource-policy: keep`): true,
	} {
		if reason := program.KeepReason(bundleOf(t, text).Objects[0]); (reason != "") != want {
			t.Errorf("%s: the reason to keep it is %q", text, reason)
		}
	}
}

func TestBadRuleDoesNotStopAReleaseUnderWay(t *testing.T) {
	if _, err := specOf(t, `readiness: [{kind: A, ready: "1 +"}, {kind: B, ready: "true"}]`).Evaluator(); err != nil {
		t.Errorf("a rule that does not compile: %v", err)
	}
}
