package main

import (
	"testing"

	"sigs.k8s.io/yaml"
)

// decide puts the object that text describes to a predicate.
func decide[T any](t *testing.T, needs func(*T) bool, text string) bool {
	t.Helper()
	var object T
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return needs(&object)
}

func TestWhatTheCloudServes(t *testing.T) {
	const (
		addressed = "status: {loadBalancer: {ingress: [{hostname: localhost}]}}"
		requested = "metadata: {annotations: {" + provisionerAnnotation + ": " + provisioner + "}}\n"
		released  = "metadata: {annotations: {" + provisionedAnnotation + ": " + provisioner + "}}\nstatus: {phase: Released}\n"
	)
	service := func(text string) bool { return decide(t, serviceNeedsAddress, text) }
	ingress := func(text string) bool { return decide(t, ingressNeedsAddress, text) }
	claim := func(text string) bool { return decide(t, needsVolume, text) }
	volume := func(text string) bool { return decide(t, needsReclaiming, text) }
	tests := map[string]struct {
		needs  func(string) bool
		object string
		want   bool
	}{
		"a load balancer":                  {service, "spec: {type: LoadBalancer}", true},
		"a load balancer with a class":     {service, "spec: {type: LoadBalancer, loadBalancerClass: other}", false},
		"a load balancer with an address":  {service, "spec: {type: LoadBalancer}\n" + addressed, false},
		"a plain Service":                  {service, "spec: {type: ClusterIP}", false},
		"an Ingress":                       {ingress, "spec: {}", true},
		"an Ingress of any class":          {ingress, "spec: {ingressClassName: nginx}", true},
		"an unserved Ingress":              {ingress, "spec: {ingressClassName: unserved}", false},
		"an Ingress with an address":       {ingress, addressed, false},
		"a claim with a consumer":          {claim, requested + "spec: {storageClassName: standard}", true},
		"a claim with no consumer yet":     {claim, "spec: {storageClassName: standard}", false},
		"a bound claim":                    {claim, requested + "spec: {storageClassName: standard, volumeName: v}", false},
		"a released volume":                {volume, released + "spec: {persistentVolumeReclaimPolicy: Delete}", true},
		"a retained volume":                {volume, released + "spec: {persistentVolumeReclaimPolicy: Retain}", false},
		"a volume that someone else added": {volume, "status: {phase: Released}\nspec: {persistentVolumeReclaimPolicy: Delete}", false},
	}
	for name, test := range tests {
		if got := test.needs(test.object); got != test.want {
			t.Errorf("%s: got %t, want %t", name, got, test.want)
		}
	}
}
