package readiness_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/pkg/readiness"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// ago is a timestamp for a manifest.
func ago(seconds int) string {
	return fmt.Sprintf("%q", now.Add(-time.Duration(seconds)*time.Second).Format(time.RFC3339))
}

// parse reads the inside of a YAML flow mapping.
func parse[T any](t testing.TB, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func object(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	return &unstructured.Unstructured{Object: *parse[map[string]any](t, text)}
}

type scene struct {
	object               string
	pods, owners, events []string
}

func (s scene) related(t testing.TB) readiness.Related {
	t.Helper()
	related := readiness.Related{Now: now}
	for _, text := range s.pods {
		related.Pods = append(related.Pods, parse[corev1.Pod](t, text))
	}
	for _, text := range s.owners {
		related.Owners = append(related.Owners, object(t, text))
	}
	for _, text := range s.events {
		related.Events = append(related.Events, parse[corev1.Event](t, text))
	}
	return related
}

func (s scene) judge(t testing.TB) readiness.Verdict {
	t.Helper()
	return readiness.Judge(object(t, s.object), s.related(t))
}

func alone(text string) scene { return scene{object: text} }

func event(uid, reason, message string, secondsAgo int) string {
	return fmt.Sprintf("involvedObject: {uid: %s}, reason: %s, message: %q, lastTimestamp: %s", uid, reason, message, ago(secondsAgo))
}

// outcome is the state and its marks, as in "Failed+MayHeal".
func outcome(verdict readiness.Verdict) string {
	text := string(verdict.State)
	if verdict.MayHeal {
		text += "+MayHeal"
	}
	if verdict.Held {
		text += "+Held"
	}
	if verdict.Silent {
		text += "+Silent"
	}
	return text
}

// cases give the outcome that a scene must have, and a part of its message.
type cases map[string]struct {
	scene      scene
	want, says string
}

func (all cases) run(t *testing.T) {
	t.Helper()
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			verdict := c.scene.judge(t)
			if diff := cmp.Diff(c.want, outcome(verdict)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", verdict.Message, diff)
			}
			if !strings.Contains(verdict.Message, c.says) {
				t.Errorf("message %q lacks %q", verdict.Message, c.says)
			}
		})
	}
}
