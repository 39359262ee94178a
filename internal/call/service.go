package call

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// serviceName returns the Service that a host name would resolve to inside the cluster, if that is possible.
// "web.shop.svc" is certainly a Service, while "web" and "example.com" may be Services or external hosts.
func serviceName(host, namespace string) (name types.NamespacedName, possible, certain bool) {
	if net.ParseIP(host) != nil || host == "localhost" {
		return name, false, false
	}
	parts := strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), ".")
	switch {
	case len(parts) == 1:
		return types.NamespacedName{Name: parts[0], Namespace: namespace}, true, false
	case len(parts) == 2:
		return types.NamespacedName{Name: parts[0], Namespace: parts[1]}, true, false
	case parts[2] == "svc":
		return types.NamespacedName{Name: parts[0], Namespace: parts[1]}, true, len(parts) == 3 || parts[len(parts)-1] == "local"
	}
	return name, false, false
}

// transportFor returns the transport for a URL. It reaches a Service through a port-forward, unless this is the
// controller and the Service is in its own cluster.
func (c *Caller) transportFor(ctx context.Context, address *url.URL, namespace string) (*http.Transport, error) {
	// Keep-alives are off because, on a reused connection, net/http itself retries a request that has an Idempotency-Key.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true}
	dialer := &net.Dialer{}
	if c.guard != nil {
		dialer = c.guard.Dialer()
		transport.Proxy, transport.DialContext = nil, dialer.DialContext
	}
	name, possible, certain := serviceName(address.Hostname(), namespace)
	if !possible {
		return transport, nil
	}
	// DNS would resolve a bare name in the controller's own cluster.
	certain = certain || (c.session.IsRemote() && !strings.Contains(address.Hostname(), "."))
	service, err := c.session.Core.Services(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	switch {
	case c.guard != nil && !c.session.IsRemote():
		transport.DialContext = c.clusterDialer(address.Hostname(), name, service)
		return transport, nil
	case !certain && (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)):
		return transport, nil
	case err != nil:
		return nil, fmt.Errorf("looking up %s: %w", address.Hostname(), err)
	}
	transport.Proxy = nil
	transport.DialContext = func(_ context.Context, _, hostPort string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(hostPort)
		if service.Spec.Type == corev1.ServiceTypeExternalName {
			return dialer.DialContext(ctx, "tcp", net.JoinHostPort(service.Spec.ExternalName, port))
		}
		return c.portForward(ctx, service, port)
	}
	return transport, nil
}

// clusterDialer dials a Service's cluster IP. If the Service has none or could not be read, it leaves the host name to DNS.
func (c *Caller) clusterDialer(host string, name types.NamespacedName, service *corev1.Service) utilnet.DialFunc {
	switch {
	case service != nil && net.ParseIP(service.Spec.ClusterIP) != nil:
		host = service.Spec.ClusterIP
	case !strings.Contains(host, "."):
		// DNS would resolve a bare name in the controller's own namespace.
		host = name.Name + "." + name.Namespace + ".svc"
	}
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(hostPort)
		return c.guard.Dialer().DialContext(ctx, network, net.JoinHostPort(host, port))
	}
}

// portForward connects to a ready pod of the Service, through the API server.
func (c *Caller) portForward(ctx context.Context, service *corev1.Service, port string) (net.Conn, error) {
	servicePort, found := slicesx.Find(service.Spec.Ports, func(p corev1.ServicePort) bool {
		return strconv.Itoa(int(p.Port)) == port && p.Protocol == corev1.ProtocolTCP
	})
	switch {
	case !found:
		return nil, fmt.Errorf("service %s has no port %s", service.Name, port)
	case len(service.Spec.Selector) == 0:
		return nil, fmt.Errorf("service %s selects no pods to forward to", service.Name)
	}
	options := metav1.ListOptions{LabelSelector: labels.FormatLabels(service.Spec.Selector)}
	pods, err := c.session.Core.Pods(service.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if target := targetPort(&pod, servicePort); target != 0 && kube.IsPodReady(&pod) {
			return c.session.PortForward(ctx, &pod, target)
		}
	}
	return nil, fmt.Errorf("service %s has no ready pod", service.Name)
}

// targetPort returns the pod's port that a Service port maps to, or 0 if the pod has no port of that name.
func targetPort(pod *corev1.Pod, port corev1.ServicePort) int32 {
	if port.TargetPort.Type == intstr.Int {
		return cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, containerPort := range container.Ports {
			if containerPort.Name == port.TargetPort.StrVal {
				return containerPort.ContainerPort
			}
		}
	}
	return 0
}
