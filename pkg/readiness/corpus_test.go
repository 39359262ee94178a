package readiness_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/pkg/readiness"
)

// sample is a saved object from the corpus. label is the health that a person assigned to it, such as Healthy or Degraded.
type sample struct {
	path, label string
	object      *unstructured.Unstructured
	// definition is nil if the object is judged without its CRD.
	definition *readiness.Definition
}

// judge calls an object Ready if a release would pass it at once because its kind never reports readiness, as `sluice health` does.
func (s sample) judge(evaluator *readiness.Evaluator) readiness.Verdict {
	verdict := evaluator.Judge(s.object, readiness.Related{Definition: s.definition})
	if verdict.Silent && s.definition != nil && !s.definition.ReportsReadiness() {
		return readiness.Verdict{State: readiness.Ready, Message: verdict.Message}
	}
	return verdict
}

func loadCorpus(t *testing.T) []sample {
	t.Helper()
	root := os.Getenv("SLUICE_TEST_CORPUS")
	if root == "" {
		t.Skip("SLUICE_TEST_CORPUS is not set; this test needs the optional corpus of other projects' files")
	}
	corpus := filepath.Join(root, "health")
	index, err := os.ReadFile(filepath.Join(corpus, "index.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		columns := strings.Split(line, "\t")
		text, err := os.ReadFile(filepath.Join(corpus, columns[0]))
		if err != nil {
			t.Fatal(err)
		}
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal(text, &object.Object); err != nil {
			t.Fatalf("%s: %v", columns[0], err)
		}
		samples = append(samples, sample{path: columns[0], label: columns[2], object: object})
	}
	return samples
}

// wasHeldOut selects the custom resources, from two in five API groups, that were withheld while the first version
// of the conventions was written. The current conventions were written with them in view.
func (s sample) wasHeldOut() bool {
	kind := s.object.GroupVersionKind().GroupKind()
	_, builtIn := readiness.IsBuiltIn(kind)
	return !builtIn && sha256.Sum256([]byte(kind.Group))[0]%5 < 2
}

type rate struct{ wrong, total int }

func (r *rate) add(wrong bool) {
	r.total++
	if wrong {
		r.wrong++
	}
}

func (r rate) percent() float64 { return 100 * float64(r.wrong) / float64(r.total) }

func (r rate) String() string { return fmt.Sprintf("%d of %d (%.1f%%)", r.wrong, r.total, r.percent()) }

type score struct{ falseReady, missedReady, falseFailed, healthyFailed, missedFailed rate }

func scoreOf(evaluator *readiness.Evaluator, samples []sample) score {
	var result score
	for _, s := range samples {
		state := s.judge(evaluator).State
		if s.label == "Progressing" || s.label == "Degraded" {
			result.falseReady.add(state == readiness.Ready)
		}
		if s.label == "Healthy" {
			result.missedReady.add(state != readiness.Ready)
			result.healthyFailed.add(state == readiness.Failed)
		}
		if s.label == "Degraded" {
			result.missedFailed.add(state != readiness.Failed)
		}
		if s.label == "Healthy" || s.label == "Progressing" {
			result.falseFailed.add(state == readiness.Failed)
		}
	}
	return result
}

func (s score) String() string {
	return fmt.Sprintf("wrongly Ready %v, Healthy missed %v, Healthy called Failed %v, Healthy or Progressing called Failed %v, "+
		"Degraded not called Failed %v", s.falseReady, s.missedReady, s.healthyFailed, s.falseFailed, s.missedFailed)
}

// TestCorpusRegression is a regression test. The conventions and exceptions were written from this corpus, so its
// scores show that they still work, and not how accurate they are on other kinds.
func TestCorpusRegression(t *testing.T) {
	samples := loadCorpus(t)
	heldOut := slicesx.Filter(samples, sample.wasHeldOut)
	whole := scoreOf(new(readiness.Evaluator), samples)
	t.Logf("all %d, with exceptions: %v", len(samples), whole)
	t.Logf("all %d, conventions only: %v", len(samples), scoreOf(readiness.WithoutExceptions(), samples))
	t.Logf("the %d originally held out, conventions only: %v", len(heldOut), scoreOf(readiness.WithoutExceptions(), heldOut))
	if max(whole.falseReady.percent(), whole.missedReady.percent(), whole.falseFailed.percent()) > 5 {
		t.Errorf("an error rate is above 5%%: %v", whole)
	}
}
