package ops

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// justify returns the caller's name with the reason that the caller has given, as a Release records them.
func justify(ctx context.Context, e *engine.Engine, reason string) v1alpha1.Justification {
	return v1alpha1.Justification{By: recordedUsername(ctx, e), Reason: reason}
}

// recordedUsername returns the caller's name, shortened to the length that the CRDs allow.
func recordedUsername(ctx context.Context, e *engine.Engine) string {
	return stringsx.Truncate(username(ctx, e), spec.MaxApproverName)
}

// checkText checks the value of a flag that is recorded in the history.
func checkText(flag, text string, limit int) problem.List {
	switch {
	case !utf8.ValidString(text):
		return problem.List{{Cause: flag + " is not valid UTF-8", Fix: "Pass it in UTF-8."}}
	case len(text) > limit:
		return problem.List{{Cause: fmt.Sprintf("%s is longer than %d bytes", flag, limit), Fix: "Shorten it."}}
	}
	return nil
}

// checkReason checks that --reason is given if needed is set, and only then. flags names the flags that need a reason.
func checkReason(reason string, needed bool, flags string) problem.List {
	switch {
	case needed && strings.TrimSpace(reason) == "":
		return problem.List{{
			Cause: flags + " needs a reason, which stays in the history", Fix: `Add one, as in --reason "INC-42: checkout is down".`,
		}}
	case !needed && reason != "":
		return problem.List{{Cause: "--reason only applies with " + flags, Fix: "Remove it."}}
	}
	return checkText("--reason", reason, spec.MaxReason)
}
