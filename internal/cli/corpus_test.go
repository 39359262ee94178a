package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

func TestHealthIsWrongOnAtMostFivePercentOfTheCorpus(t *testing.T) {
	t.Parallel()
	corpus := filepath.Join("..", "..", "..", "shared", "corpus", "health")
	index, err := os.ReadFile(filepath.Join(corpus, "index.tsv"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("../shared/corpus is absent")
	}
	if err != nil {
		t.Fatal(err)
	}
	args, labels := []string{"health", "-o", "json"}, map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		columns := strings.Split(line, "\t")
		path := filepath.Join(corpus, columns[0])
		args, labels[path] = append(args, "-f", path), columns[2]
	}
	var verdicts []report.Object
	if err := json.Unmarshal([]byte(sluice(t, args...)), &verdicts); err != nil {
		t.Fatal(err)
	}
	states := map[string]v1alpha1.ObjectState{}
	for _, verdict := range verdicts {
		states[verdict.File] = verdict.State
	}

	for _, mistake := range []struct {
		name  string
		among []string
		made  func(v1alpha1.ObjectState) bool
	}{
		{"wrongly Ready", []string{"Progressing", "Degraded"}, func(s v1alpha1.ObjectState) bool { return s == v1alpha1.ObjectReady }},
		{"Healthy missed", []string{"Healthy"}, func(s v1alpha1.ObjectState) bool { return s != v1alpha1.ObjectReady }},
		{"wrongly Failed", []string{"Healthy", "Progressing"}, func(s v1alpha1.ObjectState) bool { return s == v1alpha1.ObjectFailed }},
	} {
		wrong, of := 0, 0
		for path, label := range labels {
			if states[path] == "" {
				t.Fatalf("%s got no verdict", path)
			}
			if slices.Contains(mistake.among, label) {
				if of++; mistake.made(states[path]) {
					wrong++
				}
			}
		}
		t.Logf("%s: %d of %d (%.1f%%)", mistake.name, wrong, of, 100*float64(wrong)/float64(of))
		if of == 0 || 100*wrong > 5*of {
			t.Errorf("%s: above 5%%", mistake.name)
		}
	}
}
