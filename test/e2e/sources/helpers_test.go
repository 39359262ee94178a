package sources

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

const chartYAML = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"

// writeChart writes the chart ./chart. A name with no slash or dot is that of a template.
func writeChart(s *harness.Space, files map[string]string) {
	s.TB.Helper()
	s.Write("chart/Chart.yaml", chartYAML)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := name
		if !strings.ContainsAny(name, "/.") {
			path = "templates/" + name + ".yaml"
		}
		s.Write("chart/"+path, files[name])
	}
}

// helm runs Helm with the settings that sluice also sees.
func helm(s *harness.Space, args ...string) harness.Result {
	s.TB.Helper()
	return s.Launch(s.Command(harness.Tool(s.TB, "helm"), append([]string{"-n", s.Namespace}, args...)...)).Wait()
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(harness.Corpus(t), pattern))
	if len(found) == 0 {
		t.Fatalf("the corpus has no %s", pattern)
	}
	return found
}

// pods returns the UIDs of the pods that are not leaving.
func pods(s *harness.Space, flags ...string) string {
	s.TB.Helper()
	const staying = "{{range .items}}{{if not .metadata.deletionTimestamp}}{{.metadata.uid}} {{end}}{{end}}"
	return s.Kubectl(append([]string{"get", "pods", "-o", "go-template=" + staying}, flags...)...)
}

func names(s *harness.Space, kinds string) string {
	s.TB.Helper()
	return strings.Join(strings.Fields(s.Kubectl("get", kinds, "-o", "name")), " ")
}

// jobsOf returns the steps that are Jobs, in order, with their states.
func jobsOf(release *report.Release) string {
	var jobs []string
	for _, step := range release.Steps {
		if step.Action == "Job" {
			jobs = append(jobs, step.Name+":"+string(step.State))
		}
	}
	return strings.Join(jobs, " ")
}

func differ[T comparable](s *harness.Space, what string, got, old T) {
	s.TB.Helper()
	if got == old {
		s.TB.Errorf("%s is still %#v", what, got)
	}
}

func nothingChanged(s *harness.Space) {
	s.TB.Helper()
	harness.Equal(s, "what was made", names(s, "applications.sluice.dev,secrets,deployments"), "")
}
