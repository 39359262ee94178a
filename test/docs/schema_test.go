package docs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/test/harness"
)

func TestTheSchemaTakesTheExamplesAndNoMistakes(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(filepath.Join(harness.Root(), "docs", "sluice.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		var value map[string]any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	for _, b := range blocks(t) {
		if text := asApplication(b.text); b.language == "yaml" && strings.HasPrefix(text, "apiVersion: sluice.dev/v1alpha1\nkind: Application") {
			if err := validate(text); err != nil {
				t.Errorf("%s, %s: %v", b.page, b.section, err)
			}
		}
	}
	for _, mistake := range []string{"step: []", "onFailure: Stop", "steps: [{name: a, traffic: {weight: all}}]"} {
		if validate(harness.Application("shop", mistake)) == nil {
			t.Errorf("it takes %s", mistake)
		}
	}
}
