package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

var traefikSupply = supply{wanted: []requirement{traefikRequirement}, conda: condaPackage("traefik", traefikVersion)}

// traefikConfig keeps the default of applying changes up to 2 s late, since real gateways lag too.
const traefikConfig = `global: {checkNewVersion: false, sendAnonymousUsage: false}
log: {level: INFO, noColor: true}
entryPoints: {web: {address: ":8000"}}
providers: {kubernetesGateway: {statusAddress: {ip: ` + nodeIP + `}}}
`

// gatewayManifests has an EndpointSlice of its own, as Traefik runs on the node and not in a pod.
const gatewayManifests = `apiVersion: v1
kind: Service
metadata: {name: gateway, namespace: default}
spec: {ports: [{name: web, port: 8000}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: gateway, namespace: default, labels: {kubernetes.io/service-name: gateway}}
addressType: IPv4
endpoints: [{addresses: [` + nodeIP + `], conditions: {ready: true}}]
ports: [{name: web, port: 8000}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: traefik.io/gateway-controller}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: gateway, namespace: default}
spec:
  gatewayClassName: traefik
  listeners:
  - name: web
    port: 8000
    protocol: HTTP
    allowedRoutes: {namespaces: {from: All}, kinds: [{kind: HTTPRoute}, {kind: GRPCRoute}]}
`

func (s *supervisor) startGateway(ctx context.Context, client kubernetes.Interface) error {
	crds, err := os.ReadFile(s.plan.GatewayCRDs)
	if err != nil {
		return fmt.Errorf("read the Gateway API's CRDs: %w", err)
	}
	for _, manifests := range []string{string(crds), gatewayManifests} {
		if err := await(ctx, "kube-apiserver", func(ctx context.Context) error { return createAll(ctx, client, manifests) }); err != nil {
			return err
		}
	}
	// Traefik would prefer a cluster that the caller itself runs in, and the caller's proxy.
	if err := errors.Join(os.Unsetenv("KUBERNETES_SERVICE_HOST"), os.Setenv("NO_PROXY", "*"),
		os.Setenv("KUBECONFIG", kubeconfigFile), writeFile("traefik.yaml", []byte(traefikConfig))); err != nil {
		return fmt.Errorf("configure Traefik: %w", err)
	}
	s.start(ctx, "traefik", "--configFile", "traefik.yaml")
	return nil
}

func checkGateway(ctx context.Context, client kubernetes.Interface) error {
	var gateway struct {
		Status struct{ Conditions []metav1.Condition }
	}
	body, err := client.CoreV1().RESTClient().Get().
		AbsPath("/apis/gateway.networking.k8s.io/v1/namespaces/default/gateways/gateway").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &gateway)
	}
	if err != nil {
		return fmt.Errorf("get the Gateway: %w", err)
	}
	if !meta.IsStatusConditionTrue(gateway.Status.Conditions, "Programmed") {
		return errors.New("the Gateway is not programmed")
	}
	return endpoint{metav1.NamespaceDefault, "gateway", 8000, "/", http.StatusNotFound}.check(ctx, client)
}
