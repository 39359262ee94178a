package cli

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/controller"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source/helm"
)

// reachOptions are the controller's flags that install passes on.
type reachOptions struct {
	handleURL   string
	allow, deny ranges
}

func (o *reachOptions) bind(cmd *cobra.Command, defaultURL string) {
	flags := cmd.Flags()
	flags.StringVar(&o.handleURL, "handle-url", "", "The `URL` at which others reach the controller, for the handles of gates (default "+defaultURL+")")
	flags.Var(&o.allow, "allow-calls", "Let applications have the controller call these addresses, loopback or link-local ones too (repeatable)")
	flags.Var(&o.deny, "deny-calls", "Refuse calls to these addresses; the narrowest range that holds an address decides (repeatable)")
}

func (o *reachOptions) check() error {
	address, err := url.Parse(o.handleURL)
	if o.handleURL != "" && (err != nil || address.Host == "" || address.RawQuery+address.Fragment != "" || (address.Scheme != "http" && address.Scheme != "https")) {
		return problem.New("--handle-url is not a URL", "Write it as in https://sluice.example.com.")
	}
	return nil
}

type controllerOptions struct {
	reachOptions
	listen, selector string
	leaderElect      bool
}

func newController(env *environment) *cobra.Command {
	var o controllerOptions
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Drive the Applications that name a serviceAccountName, and serve their gates' URLs",
		Long: `Controller runs the engine of the other commands for every Application that has
spec.serviceAccountName, as that account. It serves handles, /healthz, /readyz and /metrics,
and logs JSON. sluice install runs it in the cluster. The Lease of its leader is in the namespace of -n.`,
		Example: `  sluice controller --listen 127.0.0.1:8080 --leader-elect=false
  sluice controller --handle-url https://sluice.example.com --selector shard=a`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	o.bind(cmd, "by --listen")
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", ":8080", "The `ADDR` for handles, health and metrics")
	flags.BoolVar(&o.leaderElect, "leader-elect", true, "Drive only while this process is the leader of its replicas")
	flags.StringVarP(&o.selector, "selector", "l", "", "Drive only the Applications with these labels; each `SELECTOR` has a leader of its own")
	return cmd
}

func (o *controllerOptions) run(ctx context.Context, env *environment) error {
	selector, err := labels.Parse(o.selector)
	if err != nil {
		return problem.New("--selector: "+err.Error(), "Write it as for kubectl -l, such as shard=a.")
	}
	if err := o.check(); err != nil {
		return err
	}
	config, namespace, err := env.restConfig("")
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.listen)
	if err != nil {
		return problem.New("--listen: "+err.Error(), "Name a free address, as in 127.0.0.1:8080.")
	}
	defer listener.Close() //nolint:errcheck // The server has closed it, unless it never started.
	log := slog.New(slog.NewJSONHandler(env.Err, nil))
	klog.SetLogger(logr.FromSlogHandler(log.Handler()))
	config.WarningHandler = rest.NoWarnings{}
	return controller.Run(ctx, controller.Options{
		Config: config, Listener: listener, HandleURL: cmp.Or(strings.TrimSuffix(o.handleURL, "/"), urlOf(listener)),
		LeaderElect: o.leaderElect, Namespace: namespace, Selector: selector, Guard: call.Guard{Allow: o.allow, Deny: o.deny}, Log: log,
	})
}

func urlOf(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	return "http://" + net.JoinHostPort(host, port)
}

func newRenderChild(env *environment) *cobra.Command {
	return &cobra.Command{
		Use: helm.ChildCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return helm.ServeChild(cmd.Context(), env.In, env.Out) },
	}
}

// ranges is a repeatable flag for addresses, or ranges of them.
type ranges []netip.Prefix

func (*ranges) Type() string { return "CIDR" }

func (r *ranges) String() string {
	texts := make([]string, len(*r))
	for i, prefix := range *r {
		texts[i] = prefix.String()
	}
	return strings.Join(texts, ",")
}

func (r *ranges) Set(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		prefix, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil || prefix.Addr().Is4In6() {
			return errors.New("use an address, or a range such as 10.96.0.0/16")
		}
		*r = append(*r, prefix)
	}
	return nil
}
