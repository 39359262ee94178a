// Package spec holds the defaults, limits and validation of the specs of Applications and Pipelines, and of Sluice's annotations
// on an application's objects. It does no I/O.
//
// The API server enforces the CRD's limits too. Sluice checks them first, so that a user sees every mistake at once,
// with its file and line, before anything is written.
package spec

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/pkg/readiness"
)

// The defaults of an Application.
const (
	DefaultTimeout      = 10 * time.Minute
	DefaultPatience     = 30 * time.Second
	DefaultHistoryLimit = 10
	// DefaultRetries applies to a step with failurePolicy: Retry.
	DefaultRetries = 3
)

// Spec is an Application's spec, with methods that apply its defaults. Defaults are never written into the spec itself:
// for example, if spec.timeout is not set, Timeout stays nil and TimeoutOrDefault returns 10 minutes.
type Spec struct {
	v1alpha1.ApplicationSpec
	// Locate returns the file and line of a field such as spec.timeout. It is nil for a spec that was read from the cluster.
	Locate func(field string) problem.Origin
}

// Of returns the spec of an Application.
func Of(app *v1alpha1.Application) Spec { return Spec{ApplicationSpec: app.Spec} }

// Origin returns the file and line of a field, if they are known.
func (s Spec) Origin(field string) problem.Origin {
	if s.Locate == nil {
		return problem.Origin{}
	}
	return s.Locate(field)
}

// InputDigest returns the digest of everything whose change starts a new Release: the source, hooks, steps and traffic
// options. Settings for ordering, waiting and history are left out.
func (s Spec) InputDigest(source v1alpha1.Digest) v1alpha1.Digest {
	hooks := s.Hooks
	// Treat `pre: []` as no hooks, as a round trip through the API server does.
	if len(slices.Concat(hooks.Pre, hooks.Mid, hooks.Post, hooks.Failure, hooks.Delete)) == 0 {
		hooks = v1alpha1.Hooks{}
	}
	return bundle.Sum(struct {
		Source  v1alpha1.Digest           `json:"source"`
		Hooks   v1alpha1.Hooks            `json:"hooks,omitzero"`
		Steps   v1alpha1.Steps            `json:"steps,omitempty"`
		Flows   map[string]v1alpha1.Steps `json:"flows,omitempty"`
		Traffic traffic.Options           `json:"traffic,omitzero"`
	}{source, hooks, s.Steps, s.FlowsCalledBy(s.StepsAndHooks()), s.TrafficOptions()})
}

// TimeoutOrDefault returns the timeout of objects and Jobs that have none of their own.
func (s Spec) TimeoutOrDefault() time.Duration {
	return durationOr(s.Timeout, DefaultTimeout)
}

// PatienceOrDefault returns the failure grace period: how long a failure that may be transient is tolerated.
func (s Spec) PatienceOrDefault() time.Duration {
	return durationOr(s.Patience, DefaultPatience)
}

// durationOr returns the value of an optional field, or its default if the field is not set.
func durationOr(field *metav1.Duration, fallback time.Duration) time.Duration {
	if field == nil {
		return fallback
	}
	return field.Duration
}

// HistoryLimit returns how many Releases are kept.
func (s Spec) HistoryLimit() int {
	if s.RevisionHistoryLimit == nil {
		return DefaultHistoryLimit
	}
	return int(*s.RevisionHistoryLimit)
}

// Evaluator returns a readiness evaluator with the spec's own rules. It skips rules that do not compile: those block a
// new release, but must not keep the release in progress from finishing.
func (s Spec) Evaluator() (*readiness.Evaluator, error) {
	var rules []readiness.Rule
	for _, rule := range s.Readiness {
		if _, err := readiness.New(readiness.Rule(rule)); err == nil {
			rules = append(rules, readiness.Rule(rule))
		}
	}
	return readiness.New(rules...)
}

// TrafficOptions returns the settings of spec.traffic that affect the generated objects.
func (s Spec) TrafficOptions() traffic.Options {
	var options traffic.Options
	if s.Traffic.Router != v1alpha1.RouterAuto {
		options.Router = s.Traffic.Router
	}
	if s.Traffic.Drain != nil {
		options.Drain = new(s.Traffic.Drain.Duration)
	}
	return options
}

// Versioned reports whether the application's Deployments run as versions, which pins and traffic steps require.
func (s Spec) Versioned() bool {
	return len(s.Traffic.Pins) > 0 || s.HasStep(func(step v1alpha1.Step) bool { return step.Traffic != nil })
}

// PinnedWeight returns the sum of the pins' weights. Invalid weights are clamped, so that they cannot overflow or cancel out.
func (s Spec) PinnedWeight() int32 {
	var total int32
	for _, pin := range s.Traffic.Pins {
		total += min(max(pin.Weight, 0), 101)
	}
	return total
}

// StepsAndHooks returns the top-level steps of spec.steps and of every list of hooks.
func (s Spec) StepsAndHooks() v1alpha1.Steps {
	return slices.Concat(s.Hooks.Pre, s.Hooks.Mid, s.Steps, s.Hooks.Post, s.Hooks.Failure, s.Hooks.Delete)
}

// FlowsCalledBy returns the flows that the steps call, directly or through other flows.
func (s Spec) FlowsCalledBy(steps v1alpha1.Steps) map[string]v1alpha1.Steps {
	called := map[string]v1alpha1.Steps{}
	for queue := slices.Clone(steps); len(queue) > 0; queue = queue[1:] {
		name := queue[0].Flow
		if _, seen := called[name]; !seen && name != "" {
			called[name] = s.Flows[name]
			queue = append(queue, s.Flows[name]...)
		}
	}
	return called
}

// HasStep reports whether spec.steps, or a flow that it calls, has a step that matches.
func (s Spec) HasStep(matches func(v1alpha1.Step) bool) bool {
	lists := append(slices.Collect(maps.Values(s.FlowsCalledBy(s.Steps))), s.Steps)
	return slices.ContainsFunc(slices.Concat(lists...), matches)
}
