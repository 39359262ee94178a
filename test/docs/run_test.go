package docs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// follow does what one section says, in order: it saves each YAML example as sluice.yaml, and runs each script.
func follow(s *harness.Space, page, section string) harness.Result {
	s.TB.Helper()
	s.Write("bin/sluice", "#!/bin/sh\n"+`exec "$SLUICE" --namespace "$NAMESPACE" "$@"`)
	script := "chmod +x bin/sluice; PATH=$PWD/bin:$PATH\n"
	found := false
	for _, b := range blocks(s.TB) {
		switch {
		case b.page != page || b.section != section:
		case b.language == "yaml":
			script += "cat >sluice.yaml <<'END'\n" + b.text + "END\n"
		case b.language == "sh":
			script, found = script+b.text, true
		}
	}
	if !found {
		s.TB.Fatalf("%s has no script under %q", page, section)
	}
	cmd := inExample(s).Command("bash", "-euo", "pipefail", "-c", script)
	cmd.Env = append(cmd.Env, "SLUICE="+harness.Binary(s.TB), "NAMESPACE="+s.Namespace)
	return s.Launch(cmd).Wait().Exits(0)
}

func TestTheQuickStartWorks(t *testing.T) {
	t.Parallel()
	follow(harness.Simulated(t), "README.md", "Quick start").Says("Release 1 of shop is complete", "shop is deleted")
}

func TestTheRecipesWork(t *testing.T) {
	t.Parallel()
	for section, want := range map[string][]string{
		"A database migration":    {"add-column │ added orders.total", "Release 1 of shop is complete"},
		"A manual check":          {"is waiting: gate qa", "checked under OPS-12", "Release 1 of shop is complete", "gate qa: approved by"},
		"A canary":                {"50%  release 2", "Release 2 of shop is complete"},
		"Blue-green":              {"held after smoke", "0%  release 2", "Release 2 of shop is complete"},
		"Two long-lived versions": {"50%  release 1", "100%  release 2"},
		"A pipeline in two calls": {`"achievedStep": "prepare"`, "Release 1 of shop is complete"},
	} {
		t.Run(section, func(t *testing.T) {
			t.Parallel()
			follow(harness.Real(t), "docs/recipes.md", section).Says(want...)
		})
	}
}

func TestApprovingWithCurlWorks(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	follow(s, "docs/dashboard.md", "Approving with curl").Says("approved")
	s.Sluice("resume", "shop").Exits(0).Says("elease 1")
}

func demo(s *harness.Space) harness.Result {
	cmd := s.Command(filepath.Join(harness.Root(), "hack", "demo.sh"), filepath.Dir(s.Kubeconfig), s.Namespace)
	cmd.Env = append(cmd.Env, "SLUICE_TEST_BINARY="+harness.Binary(s.TB))
	s.TB.Cleanup(func() { _ = os.RemoveAll(filepath.Join(filepath.Dir(s.Kubeconfig), "shop-"+s.Namespace)) })
	return s.Launch(cmd).Wait().Exits(0).Says("add-column Succeeded", "Release 2 of shop is waiting", "Release 2 of shop is complete", "failed and was rolled back", "To go on")
}

func TestTheDemoRunsOnASimulatedNode(t *testing.T) {
	t.Parallel()
	demo(harness.Simulated(t)).Says("didn't match Pod's node affinity/selector")
}

func TestTheDemoFailsAsTheReadmeShows(t *testing.T) {
	t.Parallel()
	result := demo(harness.Real(t)).Says("50%  release 5", "hello: ", "\"failed\":0")
	for _, b := range blocks(t) {
		if b.page != "README.md" || b.language != "text" {
			continue
		}
		for line := range strings.Lines(b.text) {
			// A pod's name is random.
			line, _, _ = strings.Cut(line, "pod ")
			result.Says(line)
		}
	}
}
