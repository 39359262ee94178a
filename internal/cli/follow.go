package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// finalReadTimeout bounds the read of the application's state after following has ended.
const finalReadTimeout = 10 * time.Second

// flushTimeout is how long a finished command waits for its notifications to be delivered.
const flushTimeout = 10 * time.Second

// The values of --wait.
const (
	waitDone = "done"
	waitGate = "gate"
	waitNone = "none"
)

var errTimeout = errors.New("--timeout ran out")

// followOptions are the flags and behavior shared by every command that starts or advances a Release or Run.
//
// Such a command has two phases. It first records a request in the cluster, which gives it a goal. It then follows the
// application until the goal is met, running the release itself unless another process does. For example,
// `sluice promote shop` updates the Release's targetStep, and then displays progress until the release pauses again.
type followOptions struct {
	wait    enumFlag
	timeout durationFlag
	engine  engine.Options
	// allowRecordOnly lets the command succeed by just recording its request, if the user lacks permission to run releases.
	allowRecordOnly bool
	// deploys makes the command fail if a pipeline has nothing to release, and one of its targets is degraded.
	deploys bool
	// ejects makes the command report a removed Application as ejected rather than deleted.
	ejects bool
	// rollsBack suppresses the hint to approve or promote, because the request cancels the release that is waiting.
	rollsBack bool
	// skipTargets is the value of --skip-target, in the commands that have it.
	skipTargets []string
}

func (o *followOptions) bind(cmd *cobra.Command) {
	o.wait = enumFlag{value: waitDone, allowed: []string{waitDone, waitGate, waitNone}}
	flags := cmd.Flags()
	flags.Var(&o.wait, "wait", "When to return: done (at the end), gate (when an approval or promotion is needed) or none (without waiting)")
	flags.Var(&o.timeout, "timeout", "Stop waiting after this long and exit with code 3; the release can be resumed")
	flags.BoolVar(&o.engine.Local, "local", false,
		"Run a controller-managed release locally, with your credentials, if the controller is down")
}

// bindControl is bind for commands that control a release in progress, such as approve. wait is the default of --wait.
func (o *followOptions) bindControl(cmd *cobra.Command, wait string) {
	o.bind(cmd)
	o.allowRecordOnly = true
	o.wait.value = wait
	cmd.Flags().Lookup("wait").DefValue = wait
}

// recordFunc records a request of an existing application, and returns the goal to follow. args are the arguments after APP.
type recordFunc func(ctx context.Context, e *engine.Engine, args []string) (engine.Goal, error)

// request returns the RunE of a command that records a request and follows it.
func (o *followOptions) request(env *environment, record recordFunc) func(*cobra.Command, []string) error {
	return env.withEngine(&o.engine, func(ctx context.Context, e *engine.Engine, args []string) error {
		if err := o.checkSkipTargets(ctx, e); err != nil {
			return err
		}
		goal, err := record(ctx, e, args)
		if err != nil {
			return err
		}
		if o.allowRecordOnly {
			if r, _ := e.Store.Read(ctx); r.Application != nil && e.Driver.Manages(r.Application) && !e.CanDrive(ctx) {
				return reportRecordedOnly(ctx, env, e)
			}
		}
		return o.follow(ctx, env, e, goal)
	})
}

// reportRecordedOnly ends a command whose request was recorded by a user who lacks permission to run releases.
func reportRecordedOnly(ctx context.Context, env *environment, e *engine.Engine) error {
	text := func(p view.Printer) {
		p.Success("Your request is recorded, but you lack permission to run releases. " +
			"If no other sluice process is running this release, ask a deployer to run `" + commandFor(e)("resume") + "`.")
	}
	if pipeline.Of(e) != nil {
		state, err := readFinalPipeline(ctx, e, env.json())
		if err != nil {
			return err
		}
		return show(env, state, text)
	}
	state, err := readFinalState(ctx, env, e, nil)
	if err != nil {
		return err
	}
	return show(env, state, text)
}

// follow runs or watches the application until the goal is met, displaying progress, and then prints the outcome.
func (o *followOptions) follow(ctx context.Context, env *environment, e *engine.Engine, goal engine.Goal) error {
	// --wait may end the command early, so met records whether the request's own goal has been reached.
	met := false
	fullGoal := goal
	goal = func(s engine.State) (w *history.Work, done bool, err error) {
		w, met, err = fullGoal(s)
		return w, met, err
	}
	goal = o.shorten(ctx, e, goal)
	following, cancel := o.timeout.withTimeout(ctx)
	defer cancel()
	display := newDisplay(env, e.Key.Name, e.Key.Namespace)
	if o.wait.value == waitDone && !o.rollsBack {
		display.command = commandFor(e)
	}
	if o.wait.value == waitNone {
		goal = display.hidingEndedPause(ctx, e, goal)
	}
	err := e.Driver.Follow(execution.WithOutput(following, display.Output), goal, display.show)
	display.Close()
	flushNotifications(ctx, env, e)
	if pipeline.Of(e) != nil {
		return o.reportPipelineOutcome(ctx, env, e, display.work, met, err)
	}

	state, outputErr := readFinalState(ctx, env, e, err)
	if o.ejects && state.Deleted {
		state.Deleted, state.Ejected = false, true
	}
	if err != nil {
		if outputErr == nil {
			// Under -o json the final state is printed after a failure too. The failure matters more than a write error.
			_ = show(env, state, func(view.Printer) {})
		}
		if errors.Is(err, errTimeout) && !display.frozenUntil.IsZero() {
			return frozenTimeout(e, display.frozenUntil)
		}
		return explainFollowError(ctx, env, e, err, display.work)
	}
	if outputErr != nil {
		return outputErr
	}
	if state.ServiceAccount == "" {
		env.warn(unattendedCheckWarning(e, display.work))
	}
	state.Notes = chartNotes(ctx, e, display.work, env.verbose || env.json())
	return show(env, state, func(p view.Printer) { p.Outcome(state, display.work, met, commandFor(e)) })
}

// shorten returns the goal at which the command stops following, according to --wait.
func (o *followOptions) shorten(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	if pipeline.Of(e) != nil {
		return o.shortenForPipeline(ctx, e, goal)
	}
	switch o.wait.value {
	case waitNone:
		return ops.UntilStarted(goal)
	case waitGate:
		return ops.UntilPaused(ctx, e, goal)
	}
	return goal
}

// unattendedCheckWarning returns a warning if the command is about to exit while a check or an analysis runs, and otherwise "".
func unattendedCheckWarning(e *engine.Engine, work *report.Release) string {
	if work == nil {
		return ""
	}
	check, running := slicesx.Find(work.Steps, func(step report.Step) bool {
		return (step.Is(program.Check) || step.Is(program.Analysis)) && step.State == v1alpha1.StepRunning && !step.AwaitsApproval()
	})
	if !running {
		return ""
	}
	return fmt.Sprintf("the %s %s takes no samples while no sluice process is running, so nothing would roll back a bad release; "+
		"keep `%s` running, or use the controller", strings.ToLower(check.Action), check.Name, commandFor(e)("resume"))
}

// chartNotes returns the chart's NOTES.txt for a completed release that rendered its source, which rollbacks and restarts
// do not. Notes that the baseline had too are only returned if repeat is set.
// Errors are ignored, because missing notes should not fail the command.
func chartNotes(ctx context.Context, e *engine.Engine, work *report.Release, repeat bool) string {
	if work == nil || work.IsRun() || work.Phase != v1alpha1.PhaseComplete ||
		work.Reason == v1alpha1.ReasonRollback || work.Reason == v1alpha1.ReasonRestart {
		return ""
	}
	r, _ := e.Store.Read(ctx)
	release := r.Releases.Get(work.Number)
	if release == nil {
		return ""
	}
	notes := e.Status.Notes(ctx, release)
	if baseline := r.Releases.Get(work.Baseline); notes != "" && !repeat && baseline != nil && e.Status.Notes(ctx, baseline) == notes {
		return ""
	}
	return notes
}

// readFinalState reads the application's state for the command's output. JSON output needs the full report.
// Text output needs only a few fields, and none if following has failed.
func readFinalState(ctx context.Context, env *environment, e *engine.Engine, followErr error) (report.Application, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalReadTimeout)
	defer cancel()
	state := report.Application{Application: e.Key.Name, Namespace: e.Key.Namespace}
	if followErr != nil && !env.json() {
		return state, nil
	}
	r, err := e.Store.Read(ctx)
	switch {
	case err != nil:
		return state, err
	case r.Application == nil:
		state.Deleted = true
		return state, nil
	case env.json():
		return e.Status.Application(ctx, r)
	}
	state.ServiceAccount = r.Application.Spec.ServiceAccountName
	if _, blocked := history.ObservedResult(r); blocked != nil {
		state.Message = blocked.Error()
	}
	state.Current, state.Pending = r.CurrentNumber(), report.PendingOf(r.Application)
	return state, nil
}

// flushNotifications waits for the pending notifications (spec.notify), and prints a warning for each one that failed.
func flushNotifications(ctx context.Context, env *environment, e *engine.Engine) {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	env.warn(slicesx.Map(e.Notifier.Flush(ctx), error.Error)...)
}
