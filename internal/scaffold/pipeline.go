package scaffold

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

//go:embed pipeline.yaml.tmpl
var pipelineTemplateText string

var (
	pipelineTemplate = parseTemplate(pipelineTemplateText)
	// preProduction matches the names that teams give to the clusters which come before production.
	preProduction = regexp.MustCompile(`(^|-)(dev|development|test|testing|qa|uat|stg|stage|staging|(pre|non)-?prod|kind|minikube)\d*(-|$)`)
)

// Context is a context of a kubeconfig. Namespace may be empty.
type Context struct{ Name, Cluster, Namespace string }

// Target is a target of a drafted pipeline.
type Target struct {
	Name      string `json:"name"`
	Context   string `json:"context"`
	Namespace string `json:"namespace"`
	// Env is the label that the steps select: test or prod.
	Env string `json:"-"`
}

// PipelineDraft fills both pipeline.yaml.tmpl and the JSON output of `sluice init --pipeline`.
type PipelineDraft struct {
	Draft
	Targets []Target `json:"targets"`
	Home    string   `json:"home"`
	// Gated is true if some targets come before production, and some are production.
	Gated bool `json:"-"`
}

// Pipeline drafts a pipeline with a target for each context. Those whose names look like staging come first, and a gate follows them.
// Of several contexts that are the same namespace of one cluster, only the first gets a target.
func (d Draft) Pipeline(contexts []Context) (PipelineDraft, error) {
	p := PipelineDraft{Draft: d}
	var places []Context
	for _, context := range slices.SortedFunc(slices.Values(contexts), func(a, b Context) int { return cmp.Compare(a.Name, b.Name) }) {
		place := Context{Cluster: context.Cluster, Namespace: cmp.Or(context.Namespace, d.Name)}
		if slices.Contains(places, place) {
			continue
		}
		places = append(places, place)
		target := Target{Name: p.nameFor(context.Name), Context: context.Name, Namespace: place.Namespace, Env: "prod"}
		if preProduction.MatchString(target.Name) {
			target.Env = "test"
		}
		p.Targets = append(p.Targets, target)
	}
	if len(p.Targets) == 0 || len(p.Targets) > spec.MaxTargets {
		return p, problem.New(
			fmt.Sprintf("the kubeconfig has %d contexts, and a pipeline has from 1 to %d targets", len(contexts), spec.MaxTargets),
			"Set KUBECONFIG or pass --kubeconfig, with a context for each cluster to release to.")
	}
	tests := slicesx.Filter(p.Targets, func(t Target) bool { return t.Env == "test" })
	production := slicesx.Filter(p.Targets, func(t Target) bool { return t.Env == "prod" })
	p.Targets = slices.Concat(tests, production)
	p.Gated = len(tests) > 0 && len(production) > 0
	// The home is the first production target or, if there is none, the last target.
	p.Home = p.Targets[min(len(tests), len(p.Targets)-1)].Name
	return p, nil
}

// nameFor returns a new name for a target. Of a context such as arn:aws:eks:eu-west-1:123:cluster/prod, it takes the last part.
func (p PipelineDraft) nameFor(context string) string {
	const maxLength = 50
	base := strings.ToLower(context[strings.LastIndexAny(context, "/@")+1:])
	base = invalidNameCharacters.ReplaceAllString(base, "-")
	base = cmp.Or(strings.Trim(base[max(0, len(base)-maxLength):], "-"), "cluster")
	name := base
	for n := 2; slices.ContainsFunc(p.Targets, func(t Target) bool { return t.Name == name }); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}

// File returns the content of sluice.yaml.
func (p PipelineDraft) File() ([]byte, error) { return execute(pipelineTemplate, p) }
