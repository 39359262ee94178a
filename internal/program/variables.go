package program

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
)

// callEnvs holds the variables that the expressions of a Call can read: in its request, and in expect and value.
type callEnvs struct{ request, response *expr.Env }

func newCallEnvs(more ...string) callEnvs {
	request := append([]string{"application", "release", "versions", "steps"}, more...)
	response := slices.Concat(request, []string{"status", "headers", "body", "json"})
	return callEnvs{request: expr.NewEnv(request...), response: expr.NewEnv(response...)}
}

var (
	httpEnvs = newCallEnvs()
	// Only a check can read the time. Any other step must do the same thing when it is repeated.
	sampleEnvs = newCallEnvs("now")
	// stepEnv has the variables that all of a step's expressions can read.
	stepEnv = httpEnvs.request
)

// Facts are the values that expressions can read from the start of a release, such as ${{ release.number }}.
type Facts struct {
	Application string          `json:"application"`
	Namespace   string          `json:"namespace"`
	Number      int32           `json:"number"`
	Reason      v1alpha1.Reason `json:"reason"`
	// First means that no release had completed before this one.
	First    bool                      `json:"first,omitempty"`
	Versions map[string]traffic.Labels `json:"versions,omitempty"`
	// Handles is only stored if a gate has a handle.
	Handles Handles `json:"handles,omitzero"`
}

// Scope maps the step names in an expression to task IDs. In a flow that the step verify calls, steps.probe may be verify/probe.
type Scope map[string]string

// Variables are the values that an expression reads. CEL takes them untyped.
type Variables map[string]any

// Variables returns the values for the expressions of a scope, given the release's current status.
func (f Facts) Variables(scope Scope, status v1alpha1.ReleaseStatus) Variables {
	steps := map[string]any{}
	for name, id := range scope {
		step, found := slicesx.Find(status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == id })
		if !found {
			step.State = v1alpha1.StepSkipped
		}
		steps[name] = map[string]any{"data": step.Data, "state": string(step.State), "handle": f.Handles.Of(id)}
	}
	versions := map[string]map[string]string{}
	for name, labels := range f.Versions {
		versions[name] = map[string]string{"candidate": labels.Candidate, "current": labels.Current}
	}
	return Variables{
		"versions":    versions,
		"application": f.Application,
		"release":     map[string]any{"number": f.Number, "reason": string(f.Reason), "first": f.First, "cause": status.Cause},
		"steps":       steps,
	}
}

// At returns the variables with now, the time of a check's sample. It has whole seconds, which every API accepts.
func (v Variables) At(now time.Time) Variables {
	all := Variables{"now": now.UTC().Truncate(time.Second)}
	maps.Copy(all, v)
	return all
}

// withResponse returns the variables with those that expect and value read.
func (v Variables) withResponse(response Response) Variables {
	var document any
	// If the body is not JSON, the variable json is null.
	_ = json.Unmarshal([]byte(response.Body), &document)
	all := Variables{"status": response.Status, "headers": response.Headers, "body": response.Body, "json": document}
	maps.Copy(all, v)
	return all
}

// Condition is the `when` of a step, or of a step that calls its flow.
type Condition struct {
	Source string `json:"source"`
	Scope  Scope  `json:"scope,omitempty"`
	// Message is only set for a condition that Sluice adds itself. It says why the task is skipped if the condition is false.
	Message string `json:"message,omitempty"`
}

// Eval evaluates the condition.
func (c Condition) Eval(facts Facts, status v1alpha1.ReleaseStatus) (bool, error) {
	compiled, err := stepEnv.Condition(c.Source)
	if err != nil {
		return false, err
	}
	return compiled.Eval(facts.Variables(c.Scope, status))
}

func render(env *expr.Env, text string, variables Variables, escape expr.Escape) (string, error) {
	template, err := env.Template(text)
	if err != nil {
		return "", err
	}
	return template.Render(variables, escape)
}
