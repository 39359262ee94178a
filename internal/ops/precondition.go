package ops

import (
	"context"

	"sluice.dev/sluice/internal/history"
)

type preconditionKey struct{}

// WithPrecondition returns a context under which an operation fails with the error of check, and changes nothing.
//
// An operation whose write meets a conflict reads the records again and retries. check sees the records of each such attempt,
// so a request that was meant for one state cannot be applied to the state that another user has just made.
func WithPrecondition(ctx context.Context, check func(history.Records) error) context.Context {
	return context.WithValue(ctx, preconditionKey{}, check)
}

func checkPrecondition(ctx context.Context, r history.Records) error {
	if check, ok := ctx.Value(preconditionKey{}).(func(history.Records) error); ok {
		return check(r)
	}
	return nil
}
