package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/traffic"
)

// CheckTraffic checks spec.traffic. stored holds the bundles of the releases that can be pinned.
func (v *Validator) CheckTraffic(stored map[int32]bundle.Bundle) {
	t := v.spec.Traffic
	routers := []string{string(v1alpha1.RouterAuto)}
	for _, traits := range traffic.AllTraits() {
		routers = append(routers, string(traits.Name))
	}
	if !unsetOrOneOf(string(t.Router), routers...) {
		v.Reject("spec.traffic.router", fmt.Sprintf("%q is not a router", t.Router), "Use one of "+strings.Join(routers, ", ")+".")
	}
	if t.Drain != nil && t.Drain.Duration < 0 {
		v.Reject("spec.traffic.drain", "must not be negative", "Use a duration such as 5s.")
	}
	if v.spec.PinnedWeight() > 100 {
		v.Reject("spec.traffic.pins", "their weights are more than 100 in total", "Lower the weights: they are percentages of all requests.")
	}
	if len(t.Pins) > MaxPins {
		v.Reject("spec.traffic.pins", fmt.Sprintf("there are more than %d", MaxPins), "Remove some.")
	}
	for i, pin := range t.Pins {
		field := fmt.Sprintf("spec.traffic.pins[%d]", i)
		v.checkHeaderMatch(field+".headers", pin.Headers)
		sameRelease := func(other v1alpha1.Pin) bool { return other.Release == pin.Release }
		sameHeaders := func(other v1alpha1.Pin) bool { return maps.Equal(LowerNames(other.Headers), LowerNames(pin.Headers)) }
		_, known := stored[pin.Release]
		switch {
		case !known:
			v.Reject(field+".release", fmt.Sprintf("there is no release %d that completed and is still stored", pin.Release),
				"Pin a release that `sluice history` shows as Complete, or deploy with `traffic: {pins: []}` to remove the pins.")
		case pin.Weight < 0 || (pin.Weight == 0 && len(pin.Headers) == 0):
			v.Reject(field, "has neither a positive weight nor headers", "Give the pin a weight or headers, or remove it.")
		case slices.ContainsFunc(t.Pins[:i], sameRelease):
			v.Reject(field+".release", fmt.Sprintf("release %d is pinned twice", pin.Release), "Give one pin both the weight and the headers.")
		case len(pin.Headers) > 0 && slices.ContainsFunc(t.Pins[:i], sameHeaders):
			v.Reject(field+".headers", "an earlier pin has the same headers", "Give each pin different headers.")
		}
	}
}

// CheckTrafficStep checks a traffic action.
func (v *Validator) CheckTrafficStep(field string, action *v1alpha1.TrafficAction) {
	v.checkHeaderMatch(field+".headers", action.Headers)
	weight := *cmp.Or(action.Weight, new(int32))
	pinned := v.spec.PinnedWeight()
	switch {
	case action.Weight == nil && action.Replicas == nil && len(action.Headers) == 0:
		v.Reject(field, "has no weight, replicas or headers", "Write traffic: {weight: 10}.")
	case weight < 0 || weight > 100:
		v.Reject(field+".weight", "must be from 0 to 100", "The weight is a percentage of all requests.")
	case weight < 100 && weight+pinned > 100 && pinned <= 100:
		v.Reject(field+".weight", fmt.Sprintf("%d and the pins' %d are more than 100 in total", weight, pinned),
			"Lower one of them. A weight of 100 means all requests that are not pinned.")
	}
	if action.Replicas == nil {
		return
	}
	if count, err := intstr.GetScaledValueFromIntOrPercent(action.Replicas, 100, true); err != nil || count < 1 {
		v.Reject(field+".replicas", "is not a positive number or percentage", `Write 2, or "50%".`)
	}
}

// checkHeaderMatch checks the headers by which requests select a version. Their values must not be empty.
func (v *Validator) checkHeaderMatch(field string, headers map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		v.CheckHeader(field+"."+name, name, headers[name], true)
	}
}

// CheckHeader checks the name and value of an HTTP header.
func (v *Validator) CheckHeader(field, name, value string, needsValue bool) {
	if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || (needsValue && value == "") {
		v.Reject(field, "is not a valid HTTP header", "Use letters, digits and dashes in the name, and one line as the value.")
	}
}

// LowerNames returns the headers with their names in lower case.
func LowerNames(written map[string]string) map[string]string {
	headers := map[string]string{}
	for name, value := range written {
		headers[strings.ToLower(name)] = value
	}
	return headers
}
