package docs

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

func TestExamplesAreValid(t *testing.T) {
	t.Parallel()
	for _, b := range blocks(t) {
		t.Run(b.page+"/"+b.section, func(t *testing.T) {
			s := inExample(&harness.Space{TB: t, Dir: t.TempDir(), Namespace: "default"})
			switch b.language {
			case "sh":
				checkCommands(s, b.text)
			case "yaml":
				checkYAML(s, b.text)
			case "json":
				decoder := json.NewDecoder(strings.NewReader(b.text))
				decoder.DisallowUnknownFields()
				if err := decoder.Decode(&report.Application{}); err != nil {
					t.Error(err)
				}
			case "lua":
				checkHealthScript(t, b.text)
			case "text":
			default:
				t.Errorf("nothing checks examples in %q", b.language)
			}
		})
	}
}

// checkCommands has each of the project's own commands parsed, and not run.
func checkCommands(s *harness.Space, script string) {
	for line := range strings.Lines(script) {
		line, _, _ = strings.Cut(line, " #")
		switch program, args, _ := strings.Cut(strings.TrimSpace(line), " "); program {
		case "sluice":
			s.Launch(s.Command("bash", "-c", `"$0" `+args+" --help", harness.Binary(s.TB))).Wait().Exits(0)
		case "make":
			s.Launch(s.Command("make", "--dry-run", "-C", harness.Root(), strings.Fields(args)[0])).Wait().Exits(0)
		case "bin/sandbox":
			s.Launch(s.Command("go", "run", "-C", filepath.Join(harness.Root(), "hack", "sandbox"), ".", strings.Fields(args)[0], "--help")).Wait().Exits(0)
		}
	}
}

// asApplication completes a part of an Application.
func asApplication(text string) string {
	switch {
	case strings.HasPrefix(text, "spec:\n  source:"):
		return "apiVersion: sluice.dev/v1alpha1\nkind: Application\nmetadata: {name: shop}\n" + text
	case strings.HasPrefix(text, "spec:\n"):
		return harness.Application("shop") + strings.TrimPrefix(text, "spec:\n")
	}
	return text
}

// checkYAML renders an Application, a part of one, or manifests.
func checkYAML(s *harness.Space, text string) {
	switch text = asApplication(text); {
	case strings.Contains(text, "secretRef") && strings.Contains(text, "chart:"):
		// Its chart is not to be had.
		s.Write("sluice.yaml", text)
		s.Sluice("render", "--application").Exits(0)
		return
	case strings.Contains(text, "kind: Application"):
		s.Write("sluice.yaml", text)
	default:
		s.Write("k8s/example.yaml", text)
	}
	s.Sluice("render").Exits(0)
}

// checkHealthScript runs a health check as Argo CD does.
func checkHealthScript(t *testing.T, script string) {
	for status, want := range map[string]string{
		`{observedGeneration = 2, conditions = {{type = "Ready", status = "True"}, {type = "Stalled", status = "False"}}}`: "Healthy",
		`{observedGeneration = 2, conditions = {{type = "Ready", status = "False"}, {type = "Stalled", status = "True"}}}`: "Degraded",
		`{observedGeneration = 1, conditions = {{type = "Ready", status = "True"}}}`:                                       "Progressing",
		`nil`: "Progressing",
	} {
		state := lua.NewState()
		if err := state.DoString("obj = {metadata = {generation = 2}, status = " + status + "}\n" + script); err != nil {
			t.Fatal(err)
		}
		if got := state.GetField(state.Get(-1), "status").String(); got != want {
			t.Errorf("%s is %s, want %s", status, got, want)
		}
		state.Close()
	}
}
