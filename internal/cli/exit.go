package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

const (
	exitOK       = 0
	exitFailed   = 1
	exitBadInput = 2
	exitTimeout  = 3
	// Code 4 is only for --exit-code: exitUnhealthyOrDrifted for `sluice status`, and exitChanges for `sluice diff`.
	exitUnhealthyOrDrifted = 4
	exitChanges            = 4
	exitInterrupted        = 130
)

// exitError is an error that is ready to be shown to the user. It is printed like this:
//
//	error: release 7 of shop failed and was rolled back
//	  deployment/web: container app is crash looping
//	next: Release 6 is running again. Fix the cause, then deploy again.
type exitError struct {
	code    int
	message string
	// causes are the steps and objects that have failed. They are listed below the message.
	causes []report.Cause
	// next tells the user what to do.
	next string
}

func (e *exitError) Error() string { return e.message }

// errorDocument is the JSON output of a command that failed before it had a result to print.
type errorDocument struct {
	Error    string       `json:"error"`
	Next     string       `json:"next,omitempty"`
	Problems problem.List `json:"problems,omitempty"`
}

// reportError prints an error, and returns the exit code for it.
func (env *environment) reportError(err error) int {
	if problems, isBadInput := errors.AsType[problem.List](err); isBadInput {
		return env.reportProblems(problems)
	}
	exit := env.explain(err)
	next := completeHints(env.addressed, exit.next)
	view.For(env.Err).Failure(exit.message, exit.causes, next)
	env.printErrorDocument(errorDocument{Error: exit.message, Next: next})
	return exit.code
}

// reportProblems prints the problems with a command's input, and returns the exit code for them.
func (env *environment) reportProblems(problems problem.List) int {
	for i, p := range problems {
		problems[i].Fix = completeHints(env.addressed, p.Fix)
	}
	code, message := exitFailed, "a cluster cannot be reached; nothing was changed"
	if slices.ContainsFunc(problems, func(p problem.Problem) bool { return p.Code != problem.Unreachable }) {
		code, message = exitBadInput, "bad input; nothing was changed"
	}
	view.For(env.Err).Problems(problems)
	env.printErrorDocument(errorDocument{Error: message, Next: view.NextAfter(problems), Problems: problems})
	return code
}

// printErrorDocument prints an error as JSON under -o json, unless the command has printed its result.
func (env *environment) printErrorDocument(document errorDocument) {
	if !env.printedJSON {
		// The error is already on stderr, so a failure to write to stdout is ignored.
		_ = show(env, document, func(view.Printer) {})
	}
}

// explain adds an exit code and a next step to any error.
func (env *environment) explain(err error) *exitError {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit
	}
	exit := &exitError{code: exitFailed, message: err.Error()}
	switch {
	case errors.Is(err, store.ErrNotInstalled):
		exit.code = exitBadInput
		exit.next = "Ask a cluster administrator to run `sluice install --crds-only`. This is needed once per cluster."
	case errors.Is(err, problem.ErrContentLost):
		exit.next = "Deploy from your files again, which stores a new copy of them."
	case errors.Is(err, problem.ErrNewerFormat):
		exit.next = "Use the version of sluice that wrote it, or a later one. `sluice version` shows yours."
	case kube.IsUnreachable(err):
		exit.message = fmt.Sprintf("cannot reach the cluster at %s: %s", env.host, rootCause(err))
		exit.next = "Check that the cluster is up, and that --kubeconfig and --context select the right one."
		if env.addressed != nil && pipeline.Of(env.addressed) != nil {
			exit.next += " It is the pipeline's home. In the directory of its sluice.yaml, --target NAME still works for the other targets."
		}
	case apierrors.IsUnauthorized(err):
		exit.next = "The cluster does not accept your credentials: log in again."
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		exit.message = "the namespace is being deleted: " + exit.message
		exit.next = cluster.TerminatingNamespaceFix
	// The API server gives a quota error no reason of its own, so only its message identifies it.
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota"):
		exit.next = "Ask for a higher quota. Each release is stored in two or more Secrets, " +
			"and spec.revisionHistoryLimit sets how many releases are kept."
	case apierrors.IsForbidden(err):
		exit.next = "Ask a cluster administrator for that permission. Once Sluice is installed, the built-in roles view, edit and admin " +
			"include its resources, and the role sluice:approver is enough to approve gates."
	case apierrors.IsInvalid(err):
		exit.code = exitBadInput
		exit.next = "Fix the invalid value, then run the command again."
	default:
		exit.next = "It is safe to run the command again."
	}
	return exit
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
