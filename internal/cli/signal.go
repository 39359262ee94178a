package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type signalOptions struct {
	followOptions
	status  v1alpha1.SignalStatus
	release releaseNumber
	reason  string
	data    pairs
}

func newApprove(env *environment) *cobra.Command {
	return newSignal(env, v1alpha1.SignalSuccess, &cobra.Command{
		Use:   "approve APP [GATE]",
		Short: "Approve a gate, and carry on with the release",
		Long: `Approve records an approval in your name, for one gate of the release under way.
It may come before the release has reached the gate. Without GATE it is for the gate that waits.

If you may not drive releases, the approval is recorded, and whoever may runs resume.`,
		Example: `  sluice approve shop
  sluice approve shop qa --release 7 --reason=tested --data ticket=OPS-12`,
	})
}

func newReject(env *environment) *cobra.Command {
	return newSignal(env, v1alpha1.SignalFailure, &cobra.Command{
		Use:     "reject APP [GATE]",
		Short:   "Reject a gate, which rolls the release back",
		Long:    `Reject fails a gate of the release under way, in your name. One rejection by an approver is enough.`,
		Example: `  sluice reject shop qa --reason=OPS-13`,
	})
}

func newSignal(env *environment, status v1alpha1.SignalStatus, cmd *cobra.Command) *cobra.Command {
	o := signalOptions{status: status, data: pairs{}}
	cmd.Args, cmd.ValidArgsFunction = applicationAnd("GATE", false), env.completeApplication
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) }
	o.bindControl(cmd, waitGate)
	flags := cmd.Flags()
	flags.Var(&o.release, "release", "Refuse unless this release is the one under way")
	flags.StringVar(&o.reason, "reason", "", "Why; it stays in status and history")
	flags.Var(o.data, "data", "Text that later steps read as steps.GATE.data.KEY; not for secrets (repeatable)")
	return cmd
}

func (o *signalOptions) run(ctx context.Context, env *environment, args []string) error {
	vote := ops.Vote{Gate: strings.Join(args[1:], ""), Release: int32(o.release), Status: o.status, Reason: o.reason, Data: o.data}
	return o.request(ctx, env, args[0], func(e *engine.Engine) (engine.Goal, error) {
		receipt, err := ops.Signal(ctx, e, vote)
		if err != nil {
			return nil, err
		}
		view.For(env.Err).Note(receipt.Note)
		if receipt.Warning != "" {
			view.For(env.Err).Warning(receipt.Warning)
		}
		return receipt.Goal, nil
	})
}

// pairs is a repeatable flag for KEY=VALUE. Unlike pflag's own, it reads no commas or quotes in the value.
type pairs map[string]string

func (pairs) Type() string   { return "KEY=VALUE" }
func (pairs) String() string { return "" }

func (p pairs) Set(text string) error {
	key, value, ok := strings.Cut(text, "=")
	switch _, repeated := p[key]; {
	case !ok || key == "":
		return errors.New("write it as KEY=VALUE")
	case !utf8.ValidString(text):
		return errors.New("it is not UTF-8 text")
	case repeated:
		return fmt.Errorf("%s is given twice", key)
	}
	p[key] = value
	return nil
}
