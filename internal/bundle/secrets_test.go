package bundle_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/bundle"
)

func TestStringDataOverridesData(t *testing.T) {
	secret := objects(t, `{apiVersion: v1, kind: Secret, data: {a: b2xk, b: b2xk, empty: null}, stringData: {a: new}}`)[0]
	if diff := cmp.Diff(map[string]string{"a": "bmV3", "b": "b2xk", "empty": ""}, bundle.SecretData(secret.Unstructured)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestMask(t *testing.T) {
	mask := bundle.NewMask(objects(t,
		`{apiVersion: v1, kind: Secret, metadata: {name: postgres-login}, data: {password: aHVudGVyMg==},
		  stringData: {longer: hunter2-and-more, user: postgres, debug: "on", key: "first line\nsecond line\n", odd: 'say "hi"',
		    tls: "true", level: "INFO\n"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {public: dmlzaWJsZQ==}}`,
	))
	for text, want := range map[string]string{
		"login with hunter2 failed":    "login with *** failed",
		"value aHVudGVyMg==":           "value ***",
		"hunter2-and-more":             "***",
		"the log ends: second line":    "the log ends: ***",
		`"first line\nsecond line\n"`:  `"***"`,
		`got "say \"hi\"" or say "hi"`: `got "***" or ***`,
		"pod postgres-0 is on a node":  "pod postgres-0 is on a node",
		"INFO readOnly: true":          "INFO readOnly: true",
		"visible dmlzaWJsZQ==":         "visible dmlzaWJsZQ==",
	} {
		if got := mask.Redact(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskRecognizesWhatTemplatesDoToAValue(t *testing.T) {
	toYAML := func(text string) string {
		data, _ := yaml.Marshal(map[string]string{"a-key-that-moves-the-fold": text})
		return strings.ReplaceAll(string(data), "\n", "\n    ")
	}
	toJSON := func(text string) string {
		data, _ := json.Marshal(text)
		return string(data)
	}
	long := strings.Repeat("zq1 zq2 ", 30)
	for _, value := range []string{
		long + "zq3", "zq: it's " + long, `<zq>&"zq"\zq`, "zq\x1b \u00a0" + strings.Repeat("zq  zq ", 30), "zq \n" + long + "\n", "zq 🙂 zq/+=",
	} {
		mask := bundle.MaskOf(bundle.Bundle{Extras: bundle.Extras{Secrets: []string{value}}})
		for _, text := range []string{
			toYAML(value), toJSON(value), toJSON(toJSON(value)), toJSON(toYAML(value)), toYAML(toJSON(value)),
			url.QueryEscape(value), "'" + value + "'",
		} {
			// A line of fewer than four characters is too short to be masked.
			got := strings.Replace(mask.Redact("before "+text+" after"), "'zq \n", "", 1)
			if strings.Contains(got, "zq") || !strings.HasPrefix(got, "before ") || !strings.HasSuffix(got, " after") {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}
