package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type trafficOptions struct {
	followOptions
	pins   pinList
	unpins []int32
}

func newTraffic(env *environment) *cobra.Command {
	var o trafficOptions
	cmd := &cobra.Command{
		Use:   "traffic APP",
		Short: "Show how requests are divided, or keep earlier releases serving",
		Long: `Traffic draws each Service's split between versions.

A pin keeps an earlier release running, with a share of all requests or those with a header,
through later releases and until it is removed. It is started again from its bundle if need be.`,
		Example: `  sluice traffic shop
  sluice traffic shop --pin 6=20
  sluice traffic shop --pin 4=x-api:v1 --unpin 6`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().Var(&o.pins, "pin", "Give release N a percentage of the requests, or with N=HEADER:VALUE those with a header (repeatable)")
	cmd.Flags().Int32SliceVar(&o.unpins, "unpin", nil, "Remove the pin of release `N` (repeatable)")
	return cmd
}

func (o *trafficOptions) run(ctx context.Context, env *environment, name string) error {
	e, err := env.engine(name, "")
	if err != nil {
		return err
	}
	e.Local = o.local
	if len(o.pins)+len(o.unpins) > 0 {
		if err := o.change(ctx, env, e); err != nil || env.json() {
			return err
		}
	}
	return showState(ctx, env, e, view.Printer.Traffic)
}

func (o *trafficOptions) change(ctx context.Context, env *environment, e *engine.Engine) error {
	goal, warnings, err := ops.Repin(ctx, e, o.pins, o.unpins)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		view.For(env.Err).Warning(warning)
	}
	return o.follow(ctx, env, e, goal)
}

// pinList is a repeatable flag for N=WEIGHT or N=HEADER:VALUE.
type pinList []v1alpha1.Pin

func (*pinList) Type() string   { return "N=WEIGHT" }
func (*pinList) String() string { return "" }

func (l *pinList) Set(text string) error {
	number, share, _ := strings.Cut(text, "=")
	var release releaseNumber
	if err := release.Set(number); err != nil {
		return err
	}
	pin := v1alpha1.Pin{Release: int32(release)}
	if name, value, isHeader := strings.Cut(share, ":"); isHeader {
		pin.Headers = map[string]string{name: strings.TrimSpace(value)}
	} else if weight, err := strconv.ParseInt(strings.TrimSuffix(share, "%"), 10, 32); err == nil {
		pin.Weight = int32(weight)
	} else {
		return errors.New("write it as N=WEIGHT or N=HEADER:VALUE")
	}
	*l = append(*l, pin)
	return nil
}
