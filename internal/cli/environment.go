package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

// maxNameLength leaves room in a label, and in a Release's name, as the CRD does.
const maxNameLength = 53

// environment is what all commands share. It connects only when asked, so help needs no cluster.
type environment struct {
	Streams
	watches context.Context

	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	output     choice

	// parsed tells a command's own errors from those of its usage.
	parsed bool
	// printed says that stdout has its one JSON document.
	printed bool
	host    string

	mu       sync.Mutex
	warnings []string
}

func (env *environment) bind(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&env.kubeconfig, "kubeconfig", "", "Path to the kubeconfig file")
	clientcmd.BindOverrideFlags(&env.overrides, flags, clientcmd.RecommendedConfigOverrideFlags(""))
	// The rest of kubectl's connection flags work, and would only crowd the help.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "as", "as-group"}, flag.Name)
	})
	flags.Lookup("namespace").Usage = "The namespace of the application, and of objects that name none"
	env.output = choice{value: "text", allowed: []string{"text", "json"}}
	flags.VarP(&env.output, "output", "o", "Output format")
}

func (env *environment) clientConfig() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = env.kubeconfig, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &env.overrides)
}

func (env *environment) connect(preferred string) (*kube.Connection, string, error) {
	config, namespace, err := env.restConfig(preferred)
	if err != nil {
		return nil, "", err
	}
	connection, err := kube.Connect(config)
	return connection, namespace, err
}

// restConfig returns the way to the cluster, and the namespace: the flag's, else the preferred one, else the context's.
func (env *environment) restConfig(preferred string) (*rest.Config, string, error) {
	loader := env.clientConfig()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", &ending{code: exitFailed, message: "no cluster is configured", next: "Set KUBECONFIG or pass --kubeconfig, as for kubectl."}
	}
	if err != nil {
		return nil, "", problem.New("the kubeconfig cannot be used: "+err.Error(), "Check --kubeconfig and --context; `kubectl config get-contexts` lists the contexts.")
	}
	namespace, fromFlag, err := loader.Namespace()
	if err != nil {
		return nil, "", err
	}
	if preferred != "" && !fromFlag {
		namespace = preferred
	}
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, "", problem.New(fmt.Sprintf("%q is not the name of a namespace", namespace), "Use lower-case letters, digits and dashes.")
	}
	config.UserAgent, config.WarningHandler = "sluice/"+currentVersion().Version, env
	env.host = config.Host
	return config, namespace, nil
}

func (env *environment) engine(name, preferredNamespace string) (*engine.Engine, error) {
	if err := checkName(name, problem.Origin{}).Err(); err != nil {
		return nil, err
	}
	connection, namespace, err := env.connect(preferredNamespace)
	if err != nil {
		return nil, err
	}
	return engine.New(env.watches, connection, connection, types.NamespacedName{Namespace: namespace, Name: name}), nil
}

func checkName(name string, at problem.Origin) problem.List {
	if len(name) <= maxNameLength && len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return problem.List{{
		Origin: at, Cause: fmt.Sprintf("%q is not a name for an application", name),
		Fix: fmt.Sprintf("Use at most %d lower-case letters, digits and dashes. Files go after -f.", maxNameLength),
	}}
}

// HandleWarningHeader collects the API server's warnings, such as those of deprecated versions.
func (env *environment) HandleWarningHeader(_ int, _, text string) {
	env.mu.Lock()
	defer env.mu.Unlock()
	if !slices.Contains(env.warnings, text) {
		env.warnings = append(env.warnings, text)
	}
}

// warn prints the API server's warnings so far, and more.
func (env *environment) warn(hide func(string) string, more []string) {
	env.mu.Lock()
	defer env.mu.Unlock()
	for _, warning := range slices.Concat(env.warnings, more) {
		view.For(env.Err).Warning(hide(warning))
	}
}

func (env *environment) json() bool { return env.output.value == "json" }

// show prints a result: as JSON if that was asked for, and else as the function does it.
func show[T any](env *environment, result T, text func(view.Printer)) error {
	if !env.json() {
		text(view.For(env.Out))
		return nil
	}
	env.printed = true
	encoder := json.NewEncoder(env.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
