package program

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/traffic"
)

// maxPins leaves room among the 16 backends of an HTTPRoute's rule.
const maxPins = 14

func (s Spec) options() traffic.Options {
	options := traffic.Options{Router: s.Traffic.Router}
	if options.Router == v1alpha1.RouterAuto {
		options.Router = ""
	}
	if s.Traffic.Drain != nil {
		options.Drain = new(s.Traffic.Drain.Duration)
	}
	return options
}

// Versioned reports whether the application's Deployments are to run as versions.
func (s Spec) Versioned() bool {
	return len(s.Traffic.Pins) > 0 || s.anyStep(s.Steps, func(step v1alpha1.Step) bool { return step.Traffic != nil })
}

// Standing returns a completed release as package traffic takes it.
func (done *Completed) Standing() traffic.Standing {
	if done == nil {
		return traffic.Standing{}
	}
	return traffic.Standing{Release: done.Program.Facts.Number, Written: done.Bundle, Applied: done.Applied, Layout: done.Program.Layout}
}

func planFor(in Input) *traffic.Plan {
	input := traffic.Input{
		Release: in.Facts.Number, Bundle: in.Bundle, Options: in.Spec.options(), Versioned: in.Spec.Versioned(),
		Standing: in.Baseline.Standing(), Inventory: in.Inventory, Live: in.Live,
	}
	if in.Restart {
		// The spec may be that of a release that failed.
		input.Versioned = len(in.Spec.Traffic.Pins) > 0
	}
	if in.Repin || in.Restart {
		// Removing the last pin must not replace the pods that serve.
		input.Options, input.Versioned = input.Standing.Layout.Options, input.Versioned || len(input.Standing.Layout.Splits) > 0
	}
	for _, pin := range in.Spec.Traffic.Pins {
		if b, known := in.Pinned[pin.Release]; known && pinnedWeight(in.Spec.Traffic.Pins) <= 100 && pin.Weight >= 0 {
			pin.Headers = lowerNames(pin.Headers)
			input.Pins = append(input.Pins, traffic.Pin{Pin: pin, Bundle: b})
		}
	}
	return traffic.NewPlan(input)
}

func pinnedWeight(pins []v1alpha1.Pin) int32 {
	var total int32
	for _, pin := range pins {
		total += min(max(pin.Weight, 0), 101)
	}
	return total
}

func (c *compiler) checkTraffic() {
	t := c.Spec.Traffic
	routers := []v1alpha1.Router{"", v1alpha1.RouterAuto, v1alpha1.RouterService, v1alpha1.RouterGatewayAPI, v1alpha1.RouterIstio}
	if !slices.Contains(routers, t.Router) {
		c.refuse("spec.traffic.router", fmt.Sprintf("%q is not a router", t.Router), "Use Auto, Service, GatewayAPI or Istio.")
	}
	if t.Router == v1alpha1.RouterGatewayAPI && slices.Equal(c.plan.Routers(), []v1alpha1.Router{v1alpha1.RouterService}) {
		c.refuse("spec.traffic.router", "no HTTPRoute or GRPCRoute in these files names one of their Services", "Add the route to the application, or remove router.")
	}
	if t.Drain != nil && t.Drain.Duration < 0 {
		c.refuse("spec.traffic.drain", "it is negative", "Use a duration such as 5s.")
	}
	if total := pinnedWeight(t.Pins); total > 100 {
		c.refuse("spec.traffic.pins", "their weights are more than 100 in total", "Lower them: they are percentages of all requests.")
	}
	if len(t.Pins) > maxPins {
		c.refuse("spec.traffic.pins", fmt.Sprintf("there are more than %d", maxPins), "Remove some.")
	}
	for i, pin := range t.Pins {
		field := fmt.Sprintf("spec.traffic.pins[%d]", i)
		headers := c.headers(field+".headers", pin.Headers)
		switch _, known := c.Pinned[pin.Release]; {
		case !known:
			c.refuse(field+".release", fmt.Sprintf("there is no release %d that completed and is still stored", pin.Release), "Pin one that `sluice history` shows as Complete.")
		case pin.Weight < 0 || (pin.Weight == 0 && headers == nil):
			c.refuse(field, "it has neither a positive weight nor headers", "Give it one of them, or remove it.")
		case slices.ContainsFunc(t.Pins[:i], func(other v1alpha1.Pin) bool { return other.Release == pin.Release }):
			c.refuse(field+".release", fmt.Sprintf("release %d is pinned twice", pin.Release), "Give one pin both the weight and the headers.")
		case headers != nil && slices.ContainsFunc(t.Pins[:i], func(other v1alpha1.Pin) bool { return maps.Equal(lowerNames(other.Headers), headers) }):
			c.refuse(field+".headers", "an earlier pin has the same headers", "Give each pin its own.")
		}
	}
}

// AtRisk returns the workloads that a release replaces in place, with nothing to make their pods drain.
func AtRisk(spec Spec, applied bundle.Bundle) []bundle.Ref {
	if spec.Traffic.Drain != nil {
		return nil
	}
	return traffic.Undrained(applied)
}
