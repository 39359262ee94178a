package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
)

func TestValidateDrift(t *testing.T) {
	for text, want := range map[string]string{
		"{serviceAccountName: a, drift: {mode: Repair}, notify: [{url: 'https://a.test', events: [Drifted]}]}": "",

		"drift: {mode: Ignore, ignore: [{paths: ['.spec.ports[*]']}]}": "",
		"drift: {mode: repair}": `spec.drift.mode: "repair" is not a mode`,
		"drift: {mode: Repair}": "Repair needs the controller",
		"drift: {ignore: [{paths: ['.data..env', '.a[80/TCP].b']}]}":       "",
		"drift: {ignore: [{paths: ['.spec.containers[app']}]}":             "is not the path of a field",
		"drift: {ignore: [{paths: ['.data.*']}]}":                          "is not the path of a field",
		"drift: {ignore: [{paths: ['.spec.containers[0].image']}]}":        "by its position",
		"drift: {ignore: [{paths: [.stringData.PASS]}]}":                   "has no stringData",
		"drift: {ignore: [{paths: []}]}":                                   "spec.drift.ignore[0].paths: there must be from 1 to 100",
		"drift: {ignore: [{paths: [/spec/replicas]}]}":                     `paths[0]: "/spec/replicas" is not the path of a field`,
		"drift: {ignore: [{target: {kind: A, name: '('}, paths: [.a]}]}":   `target: "(" is not a regular expression`,
		"drift: {ignore: [{target: {labelSelector: '= ='}, paths: [.a]}]}": "spec.drift.ignore[0].target",
		"notify: [{url: 'https://a.test', events: [Failed, Degraded]}]":    "only the controller sends",
	} {
		err := specOf(t, text).Validate(bundle.Bundle{}).Err()
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestIgnoredKeyDoesNotCoverLongerKeys(t *testing.T) {
	var s spec.Spec
	s.Drift.Ignore = []v1alpha1.DriftIgnoreRule{{Paths: []string{".data.app", ".metadata.labels.app", ".metadata.annotations"}}}
	ignores := s.IgnoresDriftOf(bundle.Stub(bundle.Ref{Kind: "ConfigMap", Name: "config"}, "v1"))
	for path, want := range map[string]bool{
		".data.app": true, ".data.app.properties": false, ".metadata.labels.app.kubernetes.io/name": false, ".metadata.annotations.a.b/c": true,
	} {
		if ignores(path) != want {
			t.Errorf("%s: ignored is %t", path, !want)
		}
	}
}
