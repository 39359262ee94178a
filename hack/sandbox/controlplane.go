package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strconv"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	contextName  = "sandbox"
	serviceRange = "10.96.0.0/16"
	apiServiceIP = "10.96.0.1"
	podRange     = "10.244.0.0/24"
	nodeIP       = "10.244.0.1"
)

// noClusterNetwork sends the API server's calls to webhooks, pods and the node to a socket that
// does not exist. They fail at once, instead of going to made-up addresses on the user's network.
const noClusterNetwork = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: pods-are-simulated}}}
`

// controllerFlags lift the default rate limits, which would dominate every measurement.
func controllerFlags(more ...string) []string {
	return append([]string{
		"--kubeconfig", kubeconfigFile, "--leader-elect=false", "--secure-port", "0",
		"--kube-api-qps", "500", "--kube-api-burst", "1000",
	}, more...)
}

func (s *supervisor) startControlPlane(ctx context.Context) (kubernetes.Interface, error) {
	etcdURL := "http://" + loopbackAddress(s.plan.EtcdPort)
	s.start(ctx, "etcd", "--data-dir", "etcd", "--unsafe-no-fsync",
		"--listen-client-urls", etcdURL, "--advertise-client-urls", etcdURL,
		"--listen-peer-urls", "http://"+loopbackAddress(0))

	client, err := writeCredentials(s.plan.APIPort)
	if err != nil {
		return nil, err
	}
	flags := []string{
		"--etcd-servers", etcdURL, "--secure-port", strconv.Itoa(s.plan.APIPort),
		"--tls-cert-file", "apiserver.crt", "--tls-private-key-file", "apiserver.key",
		"--authorization-mode", "RBAC", "--token-auth-file", "tokens.csv", "--allow-privileged",
		"--service-account-key-file", "accounts.key", "--service-account-signing-key-file", "accounts.key",
		"--service-account-issuer", "https://kubernetes.default.svc",
		"--service-cluster-ip-range", serviceRange, "--kubelet-preferred-address-types", "InternalIP",
	}
	if s.plan.Kind == kindReal {
		// It listens on the same port as the relay, so that one kubeconfig serves inside and outside.
		flags = append(flags, "--advertise-address", nodeIP)
	} else {
		if err := writeFile("egress.yaml", []byte(noClusterNetwork)); err != nil {
			return nil, err
		}
		flags = append(flags, "--bind-address", loopback, "--advertise-address", loopback,
			"--endpoint-reconciler-type", "none", "--egress-selector-config-file", "egress.yaml")
	}
	if err := s.startAPIServer(ctx, client, flags); err != nil {
		return nil, err
	}

	s.start(ctx, "kube-controller-manager", controllerFlags(
		"--service-account-private-key-file", "accounts.key", "--root-ca-file", "apiserver.crt",
		"--flex-volume-plugin-dir", "volume-plugins")...)
	s.start(ctx, "kube-scheduler", controllerFlags()...)
	return client, nil
}

// writeCredentials makes the cluster's keys and its administrator's kubeconfig, and returns a client.
func writeCredentials(port int) (kubernetes.Interface, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback,
		[]net.IP{net.ParseIP(nodeIP), net.ParseIP(apiServiceIP)},
		[]string{"localhost", "kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"})
	if err != nil {
		return nil, fmt.Errorf("make the API server's certificate: %w", err)
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, fmt.Errorf("make the key for ServiceAccounts: %w", err)
	}
	token := rand.Text()
	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			contextName: {Server: "https://" + loopbackAddress(port), CertificateAuthorityData: certificate},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"admin": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: "admin"}},
		CurrentContext: contextName,
	})
	if err != nil {
		return nil, fmt.Errorf("encode the kubeconfig: %w", err)
	}
	if err := writeFiles(map[string]string{
		"apiserver.crt": string(certificate),
		"apiserver.key": string(key),
		"accounts.key":  string(accountsKey),
		"tokens.csv":    token + ",admin,1,system:masters\n",
		kubeconfigFile:  string(kubeconfig),
	}); err != nil {
		return nil, err
	}

	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("load the kubeconfig: %w", err)
	}
	config.QPS = -1 // No limit.
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("make a client: %w", err)
	}
	return client, nil
}

func writeFiles(files map[string]string) error {
	for path, text := range files {
		if err := writeFile(path, []byte(text)); err != nil {
			return err
		}
	}
	return nil
}
