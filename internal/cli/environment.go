package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/spec"
)

// environment is the state that all commands share: the streams, the global flags and the cluster connection.
//
// It connects only when a command asks. For example, `sluice status shop` calls env.engine, which loads
// the kubeconfig, while `sluice status --help` works with no cluster at all.
type environment struct {
	Streams
	// watchCtx bounds the watches. An interrupt does not cancel it, so that a command can still report the final state.
	watchCtx context.Context

	kubeconfig string
	overrides  clientcmd.ConfigOverrides
	contexts   recordingFlag
	output     enumFlag
	verbose    bool
	// target is the value of --target.
	target string

	// parsed is set once the command line has been parsed. Any error before that is a usage error.
	parsed bool
	// printedJSON is set once stdout has received its JSON document. A command prints only one.
	printedJSON bool
	// host is the API server's address, for messages. It is set on connecting.
	host string

	serverWarnings warningCollector
	// clusters holds the connections of a pipeline.
	clusters contextPool
	// addressed is the engine of the pipeline or target that the command addresses, if it does. Hints need its context.
	addressed *engine.Engine
}

func (env *environment) bind(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&env.kubeconfig, "kubeconfig", "", "Path to the kubeconfig file")
	clientcmd.BindOverrideFlags(&env.overrides, flags, clientcmd.RecommendedConfigOverrideFlags(""))
	// All of kubectl's connection flags work, but the help lists only the common ones.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "as", "as-group"}, flag.Name)
	})
	flags.Lookup("namespace").Usage = "The namespace of the application, and the default for objects that do not set one"
	env.contexts.Value = flags.Lookup("context").Value
	flags.Lookup("context").Value = &env.contexts

	env.output = enumFlag{value: "text", allowed: []string{"text", "json"}}
	flags.VarP(&env.output, "output", "o", "Output format")
	flags.BoolVarP(&env.verbose, "verbose", "v", false, "Show every task and object, and log each decision and action to stderr")
}

// warnOfSeveralContexts warns a user who may expect `--context a --context b` to address both clusters. As in kubectl, the last one wins.
func (env *environment) warnOfSeveralContexts() {
	if given := env.contexts.distinct; len(given) > 1 {
		env.warn(fmt.Sprintf("--context is given more than once (%s), and only the last is used: %s",
			strings.Join(given, ", "), env.overrides.CurrentContext))
	}
}

func (env *environment) clientConfig() clientcmd.ClientConfig {
	return env.clientConfigWith(&env.overrides)
}

func (env *environment) clientConfigWith(overrides *clientcmd.ConfigOverrides) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = env.kubeconfig
	rules.MigrationRules = nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

func (env *environment) connect(preferred string) (*kube.Connection, string, error) {
	config, namespace, err := env.restConfig(preferred)
	if err != nil {
		return nil, "", err
	}
	connection, err := kube.Connect(config)
	return connection, namespace, err
}

// restConfig loads the kubeconfig. The namespace is that of --namespace, or else preferred, or else that of the context.
func (env *environment) restConfig(preferred string) (*rest.Config, string, error) {
	loader := env.clientConfig()
	config, err := loadRESTConfig(loader, &env.serverWarnings)
	if err != nil {
		return nil, "", err
	}
	namespace, fromFlag, err := loader.Namespace()
	if err != nil {
		return nil, "", err
	}
	if preferred != "" && !fromFlag {
		namespace = preferred
	}
	env.host = config.Host
	return config, namespace, checkNamespace(namespace)
}

func loadRESTConfig(loader clientcmd.ClientConfig, warnings *warningCollector) (*rest.Config, error) {
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, &exitError{
			code: exitFailed, message: "no cluster is configured", next: "Set KUBECONFIG or pass --kubeconfig, as for kubectl.",
		}
	}
	if err != nil {
		return nil, unusableKubeconfig(err)
	}
	config.UserAgent = "sluice/" + currentVersion().Version
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(warnings.wrap)
	return config, nil
}

func unusableKubeconfig(err error) error {
	return problem.New("the kubeconfig cannot be used: "+err.Error(),
		"Check --kubeconfig and --context; `kubectl config get-contexts` lists the contexts.")
}

func checkNamespace(namespace string) error {
	if len(validation.IsDNS1123Label(namespace)) == 0 {
		return nil
	}
	return problem.New(fmt.Sprintf("%q is not a valid namespace name", namespace), "Use lower-case letters, digits and dashes.")
}

// engine connects to the cluster, and returns the engine of an application.
func (env *environment) engine(name, preferredNamespace string, options engine.Options) (*engine.Engine, error) {
	if err := checkName(name, problem.Origin{}).Err(); err != nil {
		return nil, err
	}
	connection, namespace, err := env.connect(preferredNamespace)
	if err != nil {
		return nil, err
	}
	return engine.New(env.watchCtx, connection, types.NamespacedName{Namespace: namespace, Name: name}, options), nil
}

func checkName(name string, at problem.Origin) problem.List {
	if len(name) <= spec.MaxApplicationName && len(validation.IsDNS1123Label(name)) == 0 {
		return nil
	}
	return problem.List{{
		Origin: at, Cause: fmt.Sprintf("%q is not a valid application name", name),
		Fix: fmt.Sprintf("Use at most %d lower-case letters, digits and dashes. To pass a file, use -f.", spec.MaxApplicationName),
	}}
}
