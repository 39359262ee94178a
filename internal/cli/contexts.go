package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

// contextPool holds one connection for each kubeconfig context that a pipeline uses. It is safe for concurrent use.
type contextPool struct {
	load sync.Once
	// kubeconfig and loadErr are set by load.
	kubeconfig clientcmdapi.Config
	loadErr    error

	mu          sync.Mutex
	connections map[string]contextConnection
}

type contextConnection struct {
	*kube.Connection
	warnings *warningCollector
}

// warnings returns what the API servers have warned of so far, each with its context.
func (p *contextPool) warnings(all bool) (lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(p.connections)) {
		for _, warning := range p.connections[name].warnings.list(all) {
			if name != "" {
				warning = "in the context " + name + ": " + warning
			}
			lines = append(lines, warning)
		}
	}
	return lines
}

func (env *environment) loadKubeconfig() (clientcmdapi.Config, error) {
	p := &env.clusters
	p.load.Do(func() { p.kubeconfig, p.loadErr = env.clientConfig().RawConfig() })
	return p.kubeconfig, p.loadErr
}

// currentContext returns the context of a target that names none. It is empty in a pod that has no kubeconfig.
func (env *environment) currentContext() string {
	kubeconfig, _ := env.loadKubeconfig() // connectContext reports the error.
	return cmp.Or(env.overrides.CurrentContext, kubeconfig.CurrentContext)
}

// contextNamespace returns the default namespace of a context.
func (env *environment) contextNamespace(name string) string {
	kubeconfig, _ := env.loadKubeconfig() // connectContext reports the error.
	if found := kubeconfig.Contexts[name]; found != nil {
		return cmp.Or(found.Namespace, metav1.NamespaceDefault)
	}
	// In a pod, this is the namespace of its ServiceAccount.
	namespace, _, _ := env.clientConfig().Namespace()
	return cmp.Or(namespace, metav1.NamespaceDefault)
}

// missingContext returns the cause of the problem with a context that the kubeconfig lacks, and otherwise "".
func (env *environment) missingContext(name string) string {
	kubeconfig, err := env.loadKubeconfig()
	if err != nil || name == "" || kubeconfig.Contexts[name] != nil {
		return ""
	}
	cause := fmt.Sprintf("the kubeconfig has no context %.100q", name)
	if nearest := problem.Nearest(name, slices.Collect(maps.Keys(kubeconfig.Contexts))); nearest != "" {
		cause += "; did you mean " + nearest + "?"
	}
	return cause
}

// connectTarget is pipeline.Config.Connect.
func (env *environment) connectTarget(_ context.Context, address v1alpha1.TargetAddress) (*kube.Connection, error) {
	if address.KubeconfigSecret != "" && address.Context == "" {
		return nil, problem.New(
			fmt.Sprintf("only the controller can reach the target %s, because it has a kubeconfigSecretRef and no context", address.Name),
			"Give the target the context of that cluster too.")
	}
	if env.missingContext(address.Context) != "" {
		return nil, problem.New(
			fmt.Sprintf("the pipeline reaches the target %s through the context %q, which this kubeconfig lacks", address.Name, address.Context),
			"Add a context of that name, or pass the --kubeconfig that has it.")
	}
	return env.connectContext(cmp.Or(address.Context, env.currentContext()))
}

// connectContext returns the connection of a context. It sends no request.
func (env *environment) connectContext(name string) (*kube.Connection, error) {
	if err := checkAppliesToAllClusters(env.overrides); err != nil {
		return nil, err
	}
	p := &env.clusters
	p.mu.Lock()
	defer p.mu.Unlock()
	if known, has := p.connections[name]; has {
		return known.Connection, nil
	}
	overrides := env.overrides
	overrides.CurrentContext = name
	warnings := &warningCollector{}
	config, err := loadRESTConfig(env.clientConfigWith(&overrides), warnings)
	if err != nil {
		return nil, err
	}
	connection, err := kube.Connect(config)
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	connection.Context = name
	if p.connections == nil {
		p.connections = map[string]contextConnection{}
	}
	p.connections[name] = contextConnection{Connection: connection, warnings: warnings}
	return connection, nil
}

// checkAppliesToAllClusters refuses the connection flags that describe one cluster. --token, for example, would be sent to all of them.
func checkAppliesToAllClusters(o clientcmd.ConfigOverrides) error {
	// Impersonation and compression apply to any cluster.
	user, cluster := o.AuthInfo, o.ClusterInfo
	user.Impersonate, user.ImpersonateUID, user.ImpersonateGroups, user.ImpersonateUserExtra = "", "", nil, nil
	cluster.DisableCompression = false
	if reflect.ValueOf(user).IsZero() && reflect.ValueOf(cluster).IsZero() && o.Context.Cluster+o.Context.AuthInfo == "" {
		return nil
	}
	return problem.New("--server, --cluster, --user, --token and the TLS flags describe one cluster, and a pipeline may have several",
		"Put those settings in a context of the kubeconfig. --kubeconfig and --as apply to every target.")
}
