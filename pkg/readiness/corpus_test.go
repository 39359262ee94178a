package readiness_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/pkg/readiness"
)

// corpus is beside the root of the repository.
var corpus = filepath.Join("..", "..", "../shared/corpus", "health")

type sample struct {
	path, label string
	object      *unstructured.Unstructured
}

func loadCorpus(t *testing.T) []sample {
	t.Helper()
	index, err := os.ReadFile(filepath.Join(corpus, "index.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("../shared/corpus is absent")
	}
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

// isHeldOut selects the custom resources that the first conventions were written
// without: two in five API groups.
func (s sample) isHeldOut() bool {
	kind := s.object.GroupVersionKind().GroupKind()
	_, builtIn := readiness.IsBuiltIn(kind)
	return !builtIn && sha256.Sum256([]byte(kind.Group))[0]%5 < 2
}

type rate struct{ wrong, of int }

func (r *rate) add(wrong bool) {
	r.of++
	if wrong {
		r.wrong++
	}
}

func (r rate) percent() float64 { return 100 * float64(r.wrong) / float64(r.of) }

func (r rate) String() string { return fmt.Sprintf("%d of %d (%.1f%%)", r.wrong, r.of, r.percent()) }

type score struct{ falseReady, missedReady, falseFailed rate }

func scoreOf(evaluator *readiness.Evaluator, samples []sample) score {
	var result score
	for _, s := range samples {
		state := evaluator.Judge(s.object, readiness.Related{}).State
		if s.label == "Progressing" || s.label == "Degraded" {
			result.falseReady.add(state == readiness.Ready)
		}
		if s.label == "Healthy" {
			result.missedReady.add(state != readiness.Ready)
		}
		if s.label == "Healthy" || s.label == "Progressing" {
			result.falseFailed.add(state == readiness.Failed)
		}
	}
	return result
}

func (s score) String() string {
	return fmt.Sprintf("wrongly Ready %v, Healthy missed %v, wrongly Failed %v", s.falseReady, s.missedReady, s.falseFailed)
}

func TestCorpus(t *testing.T) {
	samples := loadCorpus(t)
	var heldOut []sample
	for _, s := range samples {
		if s.isHeldOut() {
			heldOut = append(heldOut, s)
		}
	}
	whole := scoreOf(new(readiness.Evaluator), samples)
	t.Logf("all %d, with exceptions: %v", len(samples), whole)
	t.Logf("all %d, conventions only: %v", len(samples), scoreOf(readiness.WithoutExceptions(), samples))
	t.Logf("the %d once held out, conventions only: %v", len(heldOut), scoreOf(readiness.WithoutExceptions(), heldOut))
	if max(whole.falseReady.percent(), whole.missedReady.percent(), whole.falseFailed.percent()) > 5 {
		t.Errorf("an error rate is above 5%%: %v", whole)
	}
}
