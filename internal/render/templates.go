package render

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source/openshift"
	"sluice.dev/sluice/internal/workload/field"
)

func (r Request) templates(ctx context.Context, templates []bundle.Object, result *Result) error {
	problems := r.checkParameters(templates)
	if len(templates) == 0 {
		return problems.Err()
	}
	generated := map[string]string{}
	maps.Copy(generated, r.Generated)
	for _, template := range templates {
		r.recoverGenerated(ctx, template, generated)
	}
	known := maps.Clone(generated)
	var objects []bundle.Object
	for _, template := range templates {
		values, unsettled := openshift.Settle(template, r.Upload.Parameters, generated)
		if len(unsettled) > 0 {
			problems = append(problems, unsettled...)
			continue
		}
		processed, flaws := openshift.Process(template, values)
		objects, problems = append(objects, processed...), append(problems, flaws...)
		result.note(values.Text(field.Get[string](template.Object, "message")))
	}
	var kinds []schema.GroupVersionKind
	if r.Cluster != nil {
		var err error
		if _, kinds, err = r.Cluster.Capabilities(); err != nil {
			return err
		}
	}
	converted := openshift.Convert(objects, func(kind schema.GroupKind) bool {
		return slices.ContainsFunc(kinds, func(served schema.GroupVersionKind) bool { return served.GroupKind() == kind })
	}, r.Images)
	result.Objects, result.Warnings = append(result.Objects, converted.Objects...), converted.Warnings
	text, _ := bundle.List(converted.Objects).MarshalJSON() // they were read from JSON
	for _, name := range slices.Sorted(maps.Keys(generated)) {
		quoted, _ := json.Marshal(generated[name])
		if _, given := r.Upload.Parameters[name]; !given && known[name] == "" && bytes.Contains(text, bytes.Trim(quoted, `"`)) {
			result.Fresh = append(result.Fresh, name)
		}
	}
	result.Extras.Rollouts, result.Extras.Generated = converted.Hooks, generated
	return append(problems, converted.Problems...).Err()
}

// recoverGenerated takes from the cluster's Secrets the values that were generated before Sluice came, or by an Application since deleted.
func (r Request) recoverGenerated(ctx context.Context, template bundle.Object, generated map[string]string) {
	trial := maps.Clone(generated)
	values, _ := openshift.Settle(template, r.Upload.Parameters, trial)
	for _, keeper := range openshift.Keepers(template, values) {
		if trial[keeper.Parameter] == "" || generated[keeper.Parameter] != "" {
			continue
		}
		if value := r.liveSecret(ctx, keeper.Secret)[keeper.Key]; len(value) > 0 {
			generated[keeper.Parameter] = string(value)
		}
	}
}

func (r Request) checkParameters(templates []bundle.Object) problem.List {
	var known []string
	for _, template := range templates {
		for _, parameter := range openshift.ParametersOf(template) {
			known = append(known, parameter.Name)
		}
	}
	var problems problem.List
	for _, name := range slices.Sorted(maps.Keys(r.Upload.Parameters)) {
		if slices.Contains(known, name) {
			continue
		}
		p := problem.Problem{Cause: "there is a parameter " + name + ", and no Template that would read it", Fix: "Name an OpenShift Template with -f. A chart takes --set."}
		if len(templates) > 0 {
			p = templates[0].Problem("parameters", "it has no parameter "+name, "Name one of those that it lists.")
		}
		if nearest := problem.Nearest(name, known); nearest != "" {
			p.Fix = "Did you mean " + nearest + "?"
		}
		problems = append(problems, p)
	}
	return problems
}
