package cli

import (
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

const (
	exitOK          = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitTimeout     = 3
	exitInterrupted = 130
)

// ending is a failure as the user is told of it.
type ending struct {
	code    int
	message string
	// causes and steps are to blame.
	causes []report.Object
	steps  []report.Step
	// next says what to do about it.
	next string
}

func (e *ending) Error() string { return e.message }

// failure is the JSON of a command that has no result to print.
type failure struct {
	Error    string       `json:"error"`
	Next     string       `json:"next,omitempty"`
	Problems problem.List `json:"problems,omitempty"`
}

// fail reports an error, and returns the exit code for it.
func (env *environment) fail(err error) int {
	var document failure
	code := exitBadInput
	if errors.As(err, &document.Problems) {
		document.Error, document.Next = "bad input; nothing was changed", view.NextAfter(document.Problems)
		view.For(env.Err).Problems(document.Problems)
	} else {
		end := env.explain(err)
		code, document.Error, document.Next = end.code, end.message, end.next
		view.For(env.Err).Failure(end.message, end.steps, end.causes, end.next)
	}
	if !env.printed {
		// If stdout is broken, the error has been told all the same.
		_ = show(env, document, func(view.Printer) {})
	}
	return code
}

func (env *environment) explain(err error) *ending {
	end := &ending{code: exitFailed, message: err.Error()}
	switch {
	case errors.As(err, &end):
	case errors.Is(err, store.ErrNotInstalled):
		end.code, end.next = exitBadInput, "Have a cluster administrator run `sluice install --crds-only`, once."
	case errors.Is(err, store.ErrLost):
		end.next = "Deploy from your files again: that stores them anew."
	case kube.Unreachable(err):
		end.message = fmt.Sprintf("cannot reach the cluster at %s: %s", env.host, rootCause(err))
		end.next = "Check that it is up, and that --kubeconfig and --context name the right one."
	case apierrors.IsUnauthorized(err):
		end.next = "The cluster does not accept your credentials: log in again."
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota"):
		end.next = "Have the quota raised. Each release is kept in two Secrets or more, and spec.revisionHistoryLimit says how many releases are."
	case apierrors.IsForbidden(err):
		end.next = "Ask a cluster administrator for that right. The built-in roles view, edit and admin cover Sluice once it is installed, and sluice:approver is enough to approve."
	case apierrors.IsInvalid(err):
		end.code, end.next = exitBadInput, "Correct that, and run the command again."
	default:
		end.next = "Run the command again: that is always safe."
	}
	return end
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
