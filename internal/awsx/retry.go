package awsx

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"
)

const (
	// defaultAttempts outlasts 70 seconds of throttling, even with the shortest delays.
	defaultAttempts = 20
	// defaultUnanswered is how many attempts may go unanswered, which suggests a wrong endpoint.
	defaultUnanswered = 3
)

// backoff returns the pause after an attempt. It doubles each time, and up to half of it is left to chance.
func backoff(attempt int, err error) (time.Duration, error) {
	first, longest := 50*time.Millisecond, 2*time.Second
	if classify(err) == throttled {
		first, longest = 200*time.Millisecond, 10*time.Second
	}
	doublings := min(attempt-1, 10)
	delay := min(first<<doublings, longest)
	return delay/2 + rand.N(delay/2), nil
}

// ConfigureClients sets how the clients made from cfg retry, check replies and report
// errors. attempts is the user's limit, or 0.
func ConfigureClients(cfg *aws.Config, attempts int, mode aws.RetryMode) {
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts = cmp.Or(attempts, defaultAttempts)
		o.Backoff = retry.BackoffDelayerFunc(backoff)
		o.RateLimiter = ratelimit.None                                  // a long wait must not use up a budget of retries
		o.Retryables = []retry.IsErrorRetryable{retry.RetryableError{}} // asks attemptError
	}
	cfg.RetryMaxAttempts = 0
	cfg.Retryer = func() aws.Retryer {
		if mode == aws.RetryModeAdaptive {
			return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = append(o.StandardOptions, standard) })
		}
		return retry.NewStandard(standard)
	}
	credentials, _ := cfg.Credentials.(*renewer)
	cfg.APIOptions = append(cfg.APIOptions, watchCalls, func(stack *middleware.Stack) error {
		// A stack serves one call.
		c := &call{unansweredLeft: cmp.Or(attempts, defaultUnanswered), credentials: credentials}
		return errors.Join(
			stack.Initialize.Add(middleware.InitializeMiddlewareFunc("ExplainError", c.explain), middleware.Before),
			stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("DecideRetry", c.attempt), "Retry", middleware.After),
			stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("CheckReply", checkReply), middleware.After),
		)
	})
}

// call follows one API call through its attempts.
type call struct {
	failure Error
	// unansweredLeft is how many more attempts may time out or fail to connect.
	unansweredLeft int
	// credentials is nil in a configuration that Load did not make.
	credentials *renewer
	// signedWith are the credentials of the last attempt.
	signedWith aws.Credentials
	// renewed says that the call has had its one retry with new credentials.
	renewed bool
}

// explain turns the failure of a whole call into an [Error].
func (c *call) explain(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleInitialize(ctx, in)
	if err == nil {
		return out, metadata, nil
	}
	if last, ok := errors.AsType[attemptError](err); ok {
		err = last.error
	}
	c.failure.action = action(ctx)
	c.failure.cause = err
	return out, metadata, &c.failure
}

// attempt makes one attempt, and marks its error as one to retry or not.
func (c *call) attempt(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	sending := ctx
	if isWrite(ctx) { // an interrupted module must still learn whether its write was done
		sending = context.WithoutCancel(ctx)
	}
	sending = context.WithValue(sending, signedWithKey{}, &c.signedWith)
	out, metadata, err := next.HandleFinalize(sending, in)
	if err == nil {
		return out, metadata, nil
	}
	return out, metadata, attemptError{error: err, retry: c.recordFailure(ctx, err)}
}

// recordFailure notes a failed attempt, and reports whether to make another.
func (c *call) recordFailure(ctx context.Context, err error) (again bool) {
	kind := classify(err)
	_, unsent := errors.AsType[*credentialsError](err)
	c.failure.attempts++
	c.failure.earlierUncertain = c.failure.Uncertain()
	c.failure.lastUncertain = isWrite(ctx) && !unsent && (kind == timedOut || kind == broken)

	switch {
	case unsent && Code(err) == "":
		return false
	case c.failure.lastUncertain && ctx.Value(onceKey{}) != nil:
		return false // Once reads before it writes again
	case isExpired(err) && !unsent && c.credentials != nil:
		c.failure.expiredForGood = c.credentials.refuse(ctx, c.signedWith)
		again = c.credentials.renewable() && !c.renewed
		c.renewed = true
		return again
	case isInvalid(err) && !unsent && c.credentials != nil && c.credentials.sharing != nil:
		// They may be an earlier task's, from a role that has since been made anew.
		c.credentials.refuse(ctx, c.signedWith)
		again = !c.renewed
		c.renewed = true
		return again
	case kind == timedOut || kind == unreachable:
		c.unansweredLeft--
		return c.unansweredLeft > 0
	}
	return kind.temporary()
}

// attemptError tells the SDK's retryer whether to try again.
type attemptError struct {
	error
	retry bool
}

func (e attemptError) RetryableError() bool { return e.retry }
func (e attemptError) Unwrap() error        { return e.error }
