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
)

// serviceName returns the Service that a host would mean inside the cluster. Unless it is certain, the host may as well be an outside one.
func serviceName(host, namespace string) (name types.NamespacedName, possible, certain bool) {
	switch parts := strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), "."); {
	case net.ParseIP(host) != nil || host == "localhost":
	case len(parts) == 1:
		return types.NamespacedName{Name: parts[0], Namespace: namespace}, true, false
	case len(parts) == 2:
		return types.NamespacedName{Name: parts[0], Namespace: parts[1]}, true, false
	case parts[2] == "svc":
		return types.NamespacedName{Name: parts[0], Namespace: parts[1]}, true, len(parts) == 3 || parts[len(parts)-1] == "local"
	}
	return name, false, false
}

// transportTo returns the way to a URL's host: through a port-forward if it is a Service of the cluster.
func (c *Caller) transportTo(ctx context.Context, address *url.URL, namespace string) (*http.Transport, error) {
	// On a connection that is used again, Go would repeat a request that has an Idempotency-Key by itself.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, ForceAttemptHTTP2: true}
	if c.guard != nil {
		transport.Proxy, transport.DialContext = nil, c.guard.Dialer().DialContext
	}
	name, possible, certain := serviceName(address.Hostname(), namespace)
	if !possible {
		return transport, nil
	}
	service, err := c.session.Core.Services(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	switch {
	case c.guard != nil:
		transport.DialContext = c.direct(address.Hostname(), name, service)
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
			return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(service.Spec.ExternalName, port))
		}
		return c.forward(ctx, service, port)
	}
	return transport, nil
}

// direct dials a Service from inside the cluster. If the Service could not be read, DNS decides.
func (c *Caller) direct(host string, name types.NamespacedName, service *corev1.Service) func(context.Context, string, string) (net.Conn, error) {
	switch {
	case service != nil && net.ParseIP(service.Spec.ClusterIP) != nil:
		host = service.Spec.ClusterIP
	case !strings.Contains(host, "."):
		// DNS would look in the controller's namespace.
		host = name.Name + "." + name.Namespace + ".svc"
	}
	return func(ctx context.Context, network, hostPort string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(hostPort)
		return c.guard.Dialer().DialContext(ctx, network, net.JoinHostPort(host, port))
	}
}

func (c *Caller) forward(ctx context.Context, service *corev1.Service, port string) (net.Conn, error) {
	at := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool {
		return strconv.Itoa(int(p.Port)) == port && p.Protocol == corev1.ProtocolTCP
	})
	switch {
	case at < 0:
		return nil, fmt.Errorf("service %s has no port %s", service.Name, port)
	case len(service.Spec.Selector) == 0:
		return nil, fmt.Errorf("service %s selects no pods to forward to", service.Name)
	}
	pods, err := c.session.Core.Pods(service.Namespace).List(ctx, metav1.ListOptions{LabelSelector: labels.FormatLabels(service.Spec.Selector)})
	if err != nil {
		return nil, err
	}
	for i := range pods.Items {
		if target := portOf(&pods.Items[i], service.Spec.Ports[at]); target != 0 && serving(&pods.Items[i]) {
			return c.session.Forward(ctx, &pods.Items[i], target)
		}
	}
	return nil, fmt.Errorf("service %s has no ready pod", service.Name)
}

func serving(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// portOf returns the port of the pod that a Service's leads to, or 0.
func portOf(pod *corev1.Pod, port corev1.ServicePort) int32 {
	if port.TargetPort.Type == intstr.Int {
		return cmp.Or(port.TargetPort.IntVal, port.Port)
	}
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, offered := range container.Ports {
			if offered.Name == port.TargetPort.StrVal {
				return offered.ContainerPort
			}
		}
	}
	return 0
}
