package cli

import (
	"context"
	"net"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/web"
)

type uiOptions struct {
	listen string
	noOpen bool
}

func newUI(env *environment) *cobra.Command {
	var o uiOptions
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Open the dashboard, using your kubeconfig",
		Long: `UI serves the dashboard and its JSON API until it is interrupted. It uses your kubeconfig, so it
has your permissions and acts in your name. The first line of output is the URL. The URL contains a
token, and anyone who has that token can use the dashboard as you.

While an application's page is open, ui runs its release if no other sluice process does, as
sluice resume would. A pipeline's page only reads, until you take an action on it. Its targets are
reached through the contexts of your kubeconfig that the pipeline names.`,
		Example: `  sluice ui
  sluice ui --listen 127.0.0.1:7777 --no-open`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, env) },
	}
	cmd.Flags().StringVar(&o.listen, "listen", "127.0.0.1:0", "The `ADDR` to listen on; port 0 picks a free port")
	cmd.Flags().BoolVar(&o.noOpen, "no-open", false, "Do not open the browser")
	return cmd
}

// connectDashboard returns the cluster and the namespace that the dashboard opens: those of --target, or else of the kubeconfig.
func connectDashboard(cmd *cobra.Command, env *environment) (*kube.Connection, string, error) {
	if env.target == "" {
		return env.connect("")
	}
	e, err := env.selectEngine(cmd, nil, engine.Options{})
	if err != nil {
		return nil, "", err
	}
	return e.Session.Connection, e.Key.Namespace, nil
}

func (o *uiOptions) run(cmd *cobra.Command, env *environment) error {
	ctx := cmd.Context()
	connection, namespace, err := connectDashboard(cmd, env)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, o.listen)
	if err != nil {
		return err
	}
	defer listener.Close() //nolint:errcheck // The server has already closed it, unless it never started.
	server, err := web.New(ctx, connection, namespace, listener, env.connectTarget)
	if err != nil {
		return err
	}
	if err := show(env, map[string]string{"url": server.URL()}, func(p view.Printer) { p.Note(server.URL()) }); err != nil {
		return err
	}
	if address, _ := listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() {
		env.warn("the dashboard is served over plain HTTP on the network: anyone who sees the token or the cookie can act as you")
	}
	view.For(env.Err).Note("The dashboard of " + env.host + " is at that URL. Ctrl-C stops it.")
	if !o.noOpen && openBrowser(ctx, server.OneTimeURL()) != nil {
		view.For(env.Err).Note("No browser could be opened: open the URL yourself.")
	}
	return server.Serve(ctx)
}

func openBrowser(ctx context.Context, url string) error {
	opener := []string{"xdg-open", url}
	switch runtime.GOOS {
	case "darwin":
		opener[0] = "open"
	case "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler", url}
	}
	// The opener may be the browser itself, which must outlive this command.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), opener[0], opener[1:]...)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
