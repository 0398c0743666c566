package awsx

import (
	"context"
	"errors"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// IsPassing reports whether a failed call is worth making again later: AWS was
// unreachable, slow, failing or throttling, the call met its context's deadline,
// or the credentials had just expired or could not be renewed for such a reason.
// An expired session token that the user gave us stays expired.
// Before repeating a write, see [IsUncertain].
func IsPassing(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) {
		return false
	}
	if _, waited := errors.AsType[*wait.TimeoutError](err); waited {
		return false // its time is used up, whatever its last check met
	}
	if renewal, ok := errors.AsType[*credentialsError](err); ok {
		return renewal.passing
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	if isExpired(failure.cause) {
		return !failure.expiredForGood
	}
	return classify(failure.cause).temporary()
}

// Until is [wait.Until] that waits out a probe's passing errors. Its
// [wait.TimeoutError] holds the last state seen, and wraps the error of the
// last probe if that failed.
func Until(ctx context.Context, timeout time.Duration, probe func(context.Context) (pending string, err error)) error {
	return wait.UntilDespite(ctx, timeout, IsPassing, probe)
}
