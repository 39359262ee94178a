package mutants

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

// sabotage changes one line of a file under internal, and names the invariant that must catch it.
type sabotage struct {
	name, file, sound, broken, invariant string
}

var sabotages = []sabotage{
	{
		name: "a gate opens one approval early", file: "plan/gate.go", invariant: "no gate is skipped",
		sound: "if approvals >= g.Count {", broken: "if approvals >= g.Count-1 {",
	},
	{
		name: "anybody may approve", file: "plan/gate.go", invariant: "no gate is skipped",
		sound: "s.Pass == pass && admitted &&", broken: `s.Pass == pass && (admitted || s.By != "") &&`,
	},
	{
		name: "the compiler puts no edge after a gate", file: "program/compiler.go", invariant: "no gate is skipped",
		sound: "slices.Concat(c.last, task.After)", broken: "slices.DeleteFunc(slices.Concat(c.last, task.After), func(id string) bool { return c.task(id).Op == Gate })",
	},
	{
		name: "a version's pods are not waited for", file: "plan/size.go", invariant: "traffic goes only to ready versions",
		sound: "object.Current = object.Current && right", broken: "object.Current, object.SkipWait = object.Current && right, true",
	},
	{
		name: "an undo leaves the routes as they are", file: "program/traffic.go", invariant: "traffic goes only to ready versions",
		sound: "target.inTurn(forms(start.Fronts), forms(start.Followers))", broken: "target.inTurn()",
	},
	{
		name: "a prune deletes by name alone", file: "plan/absent.go", invariant: "nothing foreign is touched",
		sound: `case object.UID == "" && object.KeepReason == "":`, broken: `case object.UID == "" && s.recorded[ref].State != "":`,
	},
	{
		name: "a prune takes what must be kept", file: "plan/absent.go", invariant: "nothing kept or wanted is deleted",
		sound: `case object.KeepReason != "":`, broken: "case false:",
	},
	{
		name: "an object never times out", file: "plan/patience.go", invariant: "every release ends",
		sound: "deadline := since.Add(object.Timeout)", broken: "deadline := later(since, s.now).Add(object.Timeout)",
	},
	{
		name: "retries are not counted", file: "plan/next.go", invariant: "every release ends",
		sound: "step.Failures++", broken: "",
	},
	{
		name: "a step acts before it is saved", file: "plan/record.go", invariant: "the status is saved before acting",
		sound: "return a.State == b.State && a.Attempts == b.Attempts &&", broken: "return",
	},
}

// apply returns the path of the file, and its text with the sabotage.
func (s sabotage) apply(t *testing.T) (path, text string) {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(root, "internal", s.file))
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(source), s.sound); count != 1 {
		t.Fatalf("%s has %q %d times, want once: fit the sabotage to the code as it is now", s.file, s.sound, count)
	}
	return path, strings.Replace(string(source), s.sound, s.broken, 1)
}

func TestEachSabotageFitsTheSource(t *testing.T) {
	for _, s := range sabotages {
		t.Run(s.name, func(t *testing.T) { s.apply(t) })
	}
}

func TestTheSimulationNotices(t *testing.T) {
	if os.Getenv("SLUICE_CHAOS") != "all" {
		t.Skip("each sabotage is a build of its own; SLUICE_CHAOS=all runs them")
	}
	for _, s := range sabotages {
		t.Run(s.name, func(t *testing.T) {
			path, text := s.apply(t)
			simulation := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-count=1", "-overlay", overlay(t, path, text), "-run", "^TestRandomScenarios$", "./internal/plan")
			simulation.Dir, simulation.Env = root, append(os.Environ(), "SLUICE_SEED=1", "SLUICE_SIMULATIONS=500")
			output, err := simulation.CombinedOutput()
			caught := regexp.MustCompile(`seed \d+ breaks "` + regexp.QuoteMeta(s.invariant) + `"`).Find(output)
			if err == nil || caught == nil {
				t.Fatalf("no seed breaks %q:\n%s", s.invariant, output)
			}
			t.Logf("%s", caught)
		})
	}
}

// overlay returns the file that has go build take the text in the place of a source file.
func overlay(t *testing.T, path, text string) string {
	t.Helper()
	dir := t.TempDir()
	replacement, list := filepath.Join(dir, filepath.Base(path)), filepath.Join(dir, "overlay.json")
	encoded, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{path: replacement}})
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{replacement: []byte(text), list: encoded} {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return list
}
