package simulated

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/test/harness"
)

const selectable = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "example.test/app:1"}]}
`

// slip is a bad file, and the problem that it must be reported as.
type slip struct {
	name, file, text string
	line             int
	cause            string
}

var slips = []slip{
	{"broken YAML", "k8s/broken.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: tabbed\n", 4, "tab"},
	{"an unknown field in sluice.yaml", "sluice.yaml", harness.Application(app, "patiense: 1s"), 6, "patiense"},
	{"an unknown kind", "k8s/kind.yaml", "apiVersion: apps/v1\nkind: Deploymnet\nmetadata: {name: typo}\n", 2, "unknown kind"},
	{"an unknown field", "k8s/field.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: typo}\ndate: {a: b}\n", 4, "unknown field date"},
	{"a duplicate object", "k8s/twice.yaml", harness.ConfigMap("twice", "a") + "---\n" + harness.ConfigMap("twice", "b"), 6, "k8s/twice.yaml:1"},
	{
		"a cycle", "k8s/cycle.yaml",
		marker("egg", "sluice.dev/depends-on: configmap/hen") + "---\n" + marker("hen", "sluice.dev/depends-on: configmap/egg"), 3, "configmap/egg → configmap/hen → configmap/egg",
	},
	// helm/helm#7173
	{"an edited selector", "k8s/web.yaml", strings.ReplaceAll(selectable, "app: web", "app: www"), 6, "spec.selector is immutable"},
	{"an object of kubectl's", "k8s/foreign.yaml", harness.ConfigMap("foreign", "mine"), 1, "written by kubectl"},
	{"an object of another application", "k8s/taken.yaml", harness.ConfigMap("taken", "mine"), 1, "/neighbour"},
}

func TestBadInputIsExplainedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	create(s, harness.ConfigMap("foreign", "theirs"))
	s.Write("neighbour.yaml", harness.ConfigMap("taken", "theirs"))
	s.Sluice("deploy", "neighbour", "-f", "neighbour.yaml").Exits(0)
	write := func(s *harness.Space, message string, slips ...slip) {
		s.Write("sluice.yaml", harness.Application(app))
		s.Write("k8s/web.yaml", selectable)
		s.Write("k8s/config.yaml", harness.ConfigMap("config", message))
		for _, slip := range slips {
			s.Write(slip.file, slip.text)
		}
	}
	write(s, "first")
	s.Sluice("deploy").Exits(0)
	before := snapshot(s)

	refuses := func(name string, slips ...slip) {
		t.Run(name, func(t *testing.T) {
			s := s.For(t)
			s.Dir = t.TempDir()
			write(s, "a good change, which must not be made either", slips...)
			result := s.Sluice("deploy", "-o", "json").Exits(2).Says("next: ")
			problems := harness.JSON[struct{ Problems problem.List }](result).Problems
			if len(problems) != len(slips) {
				t.Errorf("%d problems, want %d:\n%s", len(problems), len(slips), result.Stderr)
			}
			for _, slip := range slips {
				at := problem.Origin{File: slip.file, Line: slip.line}
				i := slices.IndexFunc(problems, func(p problem.Problem) bool { return p.Origin == at })
				if i < 0 || !strings.Contains(problems[i].Cause, slip.cause) || problems[i].Fix == "" || !strings.Contains(result.Stderr, problems[i].String()) {
					t.Errorf("want %q at %s, with a fix:\n%s", slip.cause, at, result.Stderr)
				}
			}
		})
	}
	for _, slip := range slips {
		refuses(slip.name, slip)
	}
	refuses("all at once", slips...)
	if diff := cmp.Diff(before, snapshot(s)); diff != "" {
		t.Errorf("the cluster changed (-before +after):\n%s", diff)
	}
}

func TestABadFirstDeployLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	home := s.Namespace + "-new"
	deleteAtEnd(s, "namespace/"+home)
	s.Write(manifests, harness.ConfigMap("good", "a"), "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 99999}]}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: typo}\ndate: {a: b}\n")

	s.Sluice("deploy", app, "-f", "k8s").Exits(2).Says("k8s/all.yaml:10", "spec.ports[0].port", "k8s/all.yaml:16", "unknown field date")
	if left := snapshot(s); left != "" {
		t.Errorf("left behind:\n%s", left)
	}

	// No dry run is possible in a namespace that is still to come.
	s.Sluice("deploy", app, "-f", "k8s", "-n", home, "--create-namespace").Exits(2).Says("spec.ports[0].port", "unknown field date")
	wantField(s, "namespace/"+home, ".metadata.name", "")
}
