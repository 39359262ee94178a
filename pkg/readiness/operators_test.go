package readiness_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/pkg/readiness"
)

// operatorObject is a model-labelled object at generation 2. A file in testdata/operators lists them by operator and kind.
type operatorObject struct {
	// Label is Healthy, Progressing, Suspended or Degraded.
	Label string
	// Gets is the outcome of an object that is known not to get the state that its label calls for.
	Gets string
	// WithCRD is the outcome with the CRD, if that differs.
	WithCRD string
	// Conditions are in the form that conds reads. A status such as True@5/2 adds the minute of the
	// lastTransitionTime and, optionally, the observedGeneration.
	Conditions   []string
	Spec, Status map[string]any
}

var stateForLabel = map[string]readiness.State{
	"Healthy": readiness.Ready, "Progressing": readiness.Progressing, "Suspended": readiness.Suspended, "Degraded": readiness.Failed,
}

func (o operatorObject) sample(t *testing.T, kind string) sample {
	t.Helper()
	subject := object(t, "metadata: {generation: 2}")
	subject.SetGroupVersionKind(schema.ParseGroupKind(kind).WithVersion("v1"))
	status := map[string]any{}
	if len(o.Conditions) > 0 {
		status = object(t, conds(o.Conditions...)).Object
		for _, condition := range status["conditions"].([]any) {
			expandStatus(condition.(map[string]any))
		}
	}
	for key, value := range o.Status {
		status[key] = value
	}
	subject.Object["spec"], subject.Object["status"] = o.Spec, status
	return sample{label: o.Label, object: subject}
}

// expandStatus moves the minute and the generation in a status such as True@5/2 to their own fields.
func expandStatus(condition map[string]any) {
	status, rest, _ := strings.Cut(condition["status"].(string), "@")
	minute, generation, _ := strings.Cut(rest, "/")
	condition["status"] = status
	if minute != "" {
		condition["lastTransitionTime"] = fmt.Sprintf("2030-01-01T00:%02s:00Z", minute)
	}
	if observed, err := strconv.ParseInt(generation, 10, 64); err == nil {
		condition["observedGeneration"] = observed
	}
}

// crdFacts is what a CRD declares about its status. testdata/definitions.yaml lists them by kind.
type crdFacts struct {
	// Status has the paths of the fields of each type. It is nil if the schema has no status.
	Status              map[string][]string
	Open, NoSubresource bool
	Columns             map[string]string
}

func (f crdFacts) definition(t *testing.T) *readiness.Definition {
	t.Helper()
	root := map[string]any{}
	set := func(value any, path ...string) {
		if err := unstructured.SetNestedField(root, value, append([]string{"properties", "status"}, path...)...); err != nil {
			t.Fatal(err)
		}
	}
	if f.Status != nil {
		set(f.Open, "x-kubernetes-preserve-unknown-fields")
	}
	for fieldType, paths := range f.Status {
		for _, path := range paths {
			set(fieldType, strings.Split("properties."+strings.ReplaceAll(path, ".", ".properties.")+".type", ".")...)
		}
	}
	var columns []readiness.Column
	for _, name := range slices.Sorted(maps.Keys(f.Columns)) {
		columns = append(columns, readiness.Column{Name: name, JSONPath: f.Columns[name]})
	}
	return readiness.NewDefinition(root, !f.NoSubresource, columns)
}

func readTestdata[T any](t *testing.T, name string) (content T) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict(text, &content); err != nil {
		t.Fatal(err)
	}
	return content
}

// checkOperators judges each object in a file alone and, if its CRD is known, also with that.
func checkOperators(t *testing.T, file string) (alone, withCRD []sample) {
	t.Helper()
	crds := readTestdata[map[string]crdFacts](t, "definitions.yaml")
	operators := readTestdata[map[string]map[string][]operatorObject](t, file)
	for _, kinds := range operators {
		for kind, objects := range kinds {
			facts, hasCRD := crds[kind]
			for i, o := range objects {
				s := o.sample(t, kind)
				s.check(t, fmt.Sprintf("%s %d", kind, i+1), o.Gets)
				alone = append(alone, s)
				if hasCRD {
					s.definition = facts.definition(t)
					s.check(t, fmt.Sprintf("%s %d with its CRD", kind, i+1), cmp.Or(o.WithCRD, o.Gets))
					withCRD = append(withCRD, s)
				}
			}
		}
	}
	t.Logf("%d operators, %d objects", len(operators), len(alone))
	return alone, withCRD
}

func TestStudiedOperators(t *testing.T) {
	samples, _ := checkOperators(t, "operators/studied.yaml")
	t.Logf("alone: %v", scoreOf(new(readiness.Evaluator), samples))
	t.Logf("conventions only: %v", scoreOf(readiness.WithoutExceptions(), samples))
}

func TestHeldOutOperators(t *testing.T) {
	alone, withCRD := checkOperators(t, "operators/heldout.yaml")
	if len(withCRD) != len(alone) {
		t.Errorf("%d objects have no CRD", len(alone)-len(withCRD))
	}
	t.Logf("alone: %v", scoreOf(new(readiness.Evaluator), alone))
	t.Logf("with their CRDs: %v", scoreOf(new(readiness.Evaluator), withCRD))
}

// check compares the verdict with a known outcome or, if there is none, with the label.
func (s sample) check(t *testing.T, name, known string) {
	t.Helper()
	verdict := s.judge(new(readiness.Evaluator))
	got := string(verdict.State)
	if known != "" {
		got = outcome(verdict)
	}
	if want := cmp.Or(known, string(stateForLabel[s.label])); got != want {
		t.Errorf("%s is %s (%s), want %s", name, outcome(verdict), verdict.Message, want)
	}
}
