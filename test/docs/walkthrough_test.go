package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/test/harness"
)

// walkthrough is a part of the manual that a test follows as a reader would, in a copy of examples/shop.
// It saves each YAML example as a file, and runs the shell examples in one shell. A text example quotes the output of
// the shell example before it.
type walkthrough struct {
	page string
	// sections are the headings to follow. If there are none, the test follows the whole page except for skip.
	sections []string
	skip     string
	// space chooses the sandbox. The default is harness.Simulated.
	space func(testing.TB) *harness.Space
	// prepare does what the page assumes that the reader has already done.
	prepare func(*harness.Space)
	// want lists texts that the commands must print, besides those that the page quotes.
	want []string
}

var walkthroughs = []walkthrough{
	{
		page: "README.md", sections: []string{"Quick start"},
		want: []string{"Release 1 of shop is complete", "shop is deleted"},
	},
	{
		// The skipped section starts a sandbox, which `make test` has done already.
		page: "docs/tutorial.md", skip: "Get Sluice and a cluster", space: harness.Real,
		want: []string{"exit code 1", "hello is deleted"},
	},
	{
		page: "docs/concepts.md", sections: []string{"How a release works", "Reading the output"},
		want: []string{"Release 1 of shop is complete", "release.sluice.dev/shop-1"},
	},
	{
		page: "docs/sources.md", sections: []string{"Deploy manifests, charts, kustomizations and Templates"},
		want: []string{"Release 2 of shop is complete"},
	},
	{
		page: "docs/migrating.md", sections: []string{"Move an application to Sluice, or away from it"},
		want: []string{"Release 1 of shop is complete", "shop is ejected"},
	},
	{
		page: "docs/steps.md", sections: []string{"Add hooks, steps and approval gates"}, space: harness.Real,
		want: []string{"added a column", "is waiting: gate qa", "saved a backup", "Release 1 of shop is complete"},
	},
	{
		page: "docs/traffic.md", sections: []string{"Run a canary and split traffic"},
		want: []string{"50%  release 2", "Release 2 of shop is complete"},
	},
	{
		page: "docs/readiness.md", sections: []string{"Control when an object counts as ready"}, prepare: deployShop,
		want: []string{"2 of 2 pods available"},
	},
	{
		// A controller manages the applications of all namespaces, so it needs a cluster of its own.
		page: "docs/controller.md", space: harness.Private,
		sections: []string{"Handing an application to the controller", "Handing a pipeline to the controller"},
		prepare:  func(s *harness.Space) { s.StartController() },
		want:     []string{"application.sluice.dev/shop condition met", "pipeline.sluice.dev/banner condition met"},
	},
	{
		page: "docs/dashboard.md", sections: []string{"Approving with curl"},
		want: []string{"approved", "Release 1 of shop is complete"},
	},
	{
		page: "docs/troubleshooting.md", space: harness.Real, prepare: deployShopWithHook,
		want: []string{"added orders.total"},
	},
	{
		page: "docs/reference.md", sections: []string{"Annotations on an Application"}, prepare: deployShop,
		want: []string{"Release 2 of shop is complete"},
	},
	{
		page: "docs/history.md", skip: "Freeze windows",
		want: []string{"v1.5.0", "Faster checkout", "example.test/app:2", "PASSWORD: '***'", "skipped canary, qa, bake: INC-42"},
	},
	{
		page: "docs/pipelines.md", sections: []string{"Release through staging and production"}, prepare: usePipelineExample,
		want: []string{"Release 1 of pipeline/hello is complete", "2 of 2 pods available", "pipeline/hello is deleted"},
	},
	{page: "docs/limits.md", want: []string{"deployment/web"}},
	{page: "docs/backup.md", prepare: deployShop, want: []string{"release.sluice.dev/shop-1 created", "unchanged: release 1 is ready"}},
	{page: "docs/api.md", want: []string{"Gate waits for approval"}},
	recipe("A database migration", "add-column │ added orders.total", "Release 1 of shop is complete"),
	recipe("A manual approval", "is waiting: gate qa", "checked under OPS-12", "Release 1 of shop is complete", "gate qa: approved by"),
	recipe("A pipeline in two calls", `"achievedStep": "prepare"`, "Release 1 of shop is complete"),
	recipe("A canary", "50%  release 2", "Release 2 of shop is complete"),
	recipe("Blue-green", "after smoke", "0%  release 2", "Release 2 of shop is complete"),
	recipe("Two long-lived versions", "50%  release 1", "100%  release 2"),
}

func recipe(section string, want ...string) walkthrough {
	return walkthrough{page: "docs/recipes.md", sections: []string{section}, space: harness.Real, want: want}
}

func deployShop(s *harness.Space) {
	s.Sluice("deploy").Exits(0)
}

// usePipelineExample replaces the copy of examples/shop, and deletes what an interrupted run has left in the example's namespaces.
func usePipelineExample(s *harness.Space) {
	s.Dir = s.TB.TempDir()
	copyExample(s, "pipeline")
	s.Sluice("delete", "--yes")
}

func deployShopWithHook(s *harness.Space) {
	const hook = `hooks: {pre: [{name: add-column, run: {from: deployment/api, args: [job, "added orders.total"]}}]}`
	s.Write("sluice.yaml", harness.Application("shop", hook))
	deployShop(s)
}

func TestWalkthroughs(t *testing.T) {
	t.Parallel()
	for _, w := range walkthroughs {
		t.Run(strings.Join(append([]string{filepath.Base(w.page)}, w.sections...), " "), func(t *testing.T) {
			t.Parallel()
			newSpace := harness.Simulated
			if w.space != nil {
				newSpace = w.space
			}
			s := newSpace(t)
			copyShop(s)
			if w.prepare != nil {
				w.prepare(s)
			}
			follow(s, slicesx.Filter(codeBlocks(t), w.includes)).Says(w.want...)
		})
	}
}

func (w walkthrough) includes(b codeBlock) bool {
	return b.page == w.page && b.section != w.skip && (len(w.sections) == 0 || slices.Contains(w.sections, b.section))
}

// outputSeparator is printed before each shell example, so that the output of each one can be checked separately.
const outputSeparator = "--- next example ---\n"

// follow runs the examples, and checks the quoted output.
func follow(s *harness.Space, blocks []codeBlock) harness.Result {
	s.TB.Helper()
	var script strings.Builder
	// quotes maps the number of a shell example, counted from 1, to the output that the page quotes for it.
	quotes := map[int]string{}
	count := 0
	for _, b := range blocks {
		switch b.language {
		case "yaml":
			name, content := b.file()
			fmt.Fprintf(&script, "cat >%s <<'END'\n%sEND\n", name, content)
		case "sh":
			count++
			fmt.Fprintf(&script, "printf %%s '%s'\n%s", outputSeparator, b.text)
		case "text":
			quotes[count] += b.text
		}
	}
	if count == 0 {
		s.TB.Fatal("the walkthrough has no shell example; has its heading changed?")
	}
	result := runShell(s, script.String()).Exits(0)
	outputs := strings.Split(result.Stdout, outputSeparator)
	for number, quote := range quotes {
		checkQuote(s.TB, outputs[number], quote)
	}
	return result
}

// runShell runs a script in a reader's environment: sluice and kubectl are on the PATH, and the kubeconfig's current
// namespace is the test's. The script's stderr is merged into its stdout, as on a terminal.
func runShell(s *harness.Space, script string) harness.Result {
	s.TB.Helper()
	home := s.TB.TempDir()
	for name, target := range map[string]string{"sluice": harness.Binary(s.TB), "kubectl": harness.Tool(s.TB, "kubectl")} {
		if err := os.Symlink(target, filepath.Join(home, name)); err != nil {
			s.TB.Fatal(err)
		}
	}
	const prelude = `exec 2>&1
kubectl config view --raw --flatten >"$TMPDIR/kubeconfig"
export KUBECONFIG=$TMPDIR/kubeconfig
kubectl config set-context --current --namespace "$NAMESPACE" >/dev/null
`
	s.Write("walkthrough.sh", prelude+script)
	cmd := s.Command("bash", "-euo", "pipefail", "walkthrough.sh")
	cmd.Env = append(cmd.Env, "NAMESPACE="+s.Namespace, "TMPDIR="+home, "PATH="+home+string(os.PathListSeparator)+os.Getenv("PATH"))
	return s.Launch(cmd).Wait()
}

// checkQuote fails the test unless the output has each line of the quote, in order. In a quote, "..." stands for any
// text within the line, such as a pod's random name.
func checkQuote(t testing.TB, output, quote string) {
	t.Helper()
	rest := output
	for line := range strings.Lines(quote) {
		line = strings.TrimSpace(line)
		pattern := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"))
		match := pattern.FindStringIndex(rest)
		if match == nil {
			t.Errorf("the manual quotes %q, which the output lacks, or has in another order:\n%s", line, output)
			return
		}
		rest = rest[match[1]:]
	}
}
