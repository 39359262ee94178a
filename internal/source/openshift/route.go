package openshift

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// ingress turns a Route into an Ingress.
func (c *converter) ingress(object bundle.Object) {
	route := field.Get[map[string]any](object.Object, "spec")
	host, service := field.Get[string](route, "host"), field.Get[string](route, "to.name")
	port, found := c.portOf(service, field.Get[map[string]any](route, "port")["targetPort"])
	if !found {
		c.Problems = append(c.Problems, object.Problem("spec.to", "an Ingress must name a port, and the Template has no such port of service/"+service, "Add the Service, or give the Route spec.port.targetPort."))
	}
	if host == "" {
		c.warn(object, "it has no host, so its Ingress takes the requests for any host that no other has")
	}
	if len(field.All[map[string]any](route, "alternateBackends")) > 0 {
		c.warn(object, "its Ingress leads to service/%s alone: alternateBackends are left out", service)
	}
	spec := networkingv1.IngressSpec{Rules: []networkingv1.IngressRule{{Host: host}}}
	spec.Rules[0].HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
		Path: cmp.Or(field.Get[string](route, "path"), "/"), PathType: new(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: service, Port: port}},
	}}}
	if tls := field.Get[map[string]any](route, "tls"); tls != nil {
		if termination := field.Get[string](tls, "termination"); termination != "edge" {
			c.warn(object, "its Ingress ends TLS, as with edge: %s needs an annotation of your ingress controller", termination)
		}
		spec.TLS = []networkingv1.IngressTLS{{SecretName: c.certificateOf(object, tls)}}
		if host != "" {
			spec.TLS[0].Hosts = []string{host}
		}
	}
	object.SetGroupVersionKind(networkingv1.SchemeGroupVersion.WithKind("Ingress"))
	object.Object["spec"], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec) // its types always convert
}

// certificateOf returns the name of the Secret that holds a Route's certificate, and makes one of a certificate that it holds itself.
func (c *converter) certificateOf(route bundle.Object, tls map[string]any) string {
	certificate, key := field.Get[string](tls, "certificate"), field.Get[string](tls, "key")
	if certificate == "" || key == "" {
		return field.Get[string](tls, "externalCertificate.name")
	}
	secret := bundle.StandIn(bundle.Ref{Kind: bundle.Secret.Kind, Namespace: route.GetNamespace(), Name: route.GetName() + "-tls"}, "v1")
	if chain := field.Get[string](tls, "caCertificate"); chain != "" {
		certificate += "\n" + chain
	}
	secret.Origin, secret.Object["type"] = route.Origin, string(corev1.SecretTypeTLS)
	secret.SetLabels(route.GetLabels())
	_ = unstructured.SetNestedStringMap(secret.Object, map[string]string{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}, "stringData")
	c.Objects = append(c.Objects, secret)
	return secret.GetName()
}

// portOf turns a Route's port, which is a name or one of the pods, into a port of the Service.
func (c *converter) portOf(service string, target any) (networkingv1.ServiceBackendPort, bool) {
	for _, object := range c.written {
		if object.Ref().GroupKind() != bundle.Service || object.GetName() != service {
			continue
		}
		ports := field.All[map[string]any](object.Object, "spec.ports")
		at := slices.IndexFunc(ports, func(port map[string]any) bool {
			return target == nil || scalarsEqual(target, port["name"]) || scalarsEqual(target, port["targetPort"])
		})
		// A port's own number counts only if no other leads to that port of the pods.
		if at < 0 {
			at = slices.IndexFunc(ports, func(port map[string]any) bool { return scalarsEqual(target, port["port"]) })
		}
		if at < 0 {
			return networkingv1.ServiceBackendPort{}, false
		}
		return networkingv1.ServiceBackendPort{Number: int32(field.Get[int64](ports[at], "port"))}, true
	}
	name, named := target.(string)
	number, numbered := target.(int64)
	return networkingv1.ServiceBackendPort{Name: name, Number: int32(number)}, named || numbered
}

func scalarsEqual(a, b any) bool {
	switch a.(type) {
	case string, int64:
		return a == b
	}
	return false
}
