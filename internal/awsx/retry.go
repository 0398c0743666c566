package awsx

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go/middleware"

	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

const (
	// defaultAttempts outlasts 70 seconds of throttling, even with the shortest delays.
	defaultAttempts = 20
	// hopelessAttempts is the default for faults that suggest a wrong endpoint.
	hopelessAttempts = 3
)

// fault is the kind of one attempt's failure.
type fault int

const (
	refused     fault = iota // a final answer
	untrusted                // a certificate that we do not accept
	throttled                // not done; try again
	unreachable              // AWS never saw it
	silent                   // no answer in time
	broken                   // a server error, or a reply that was cut off
)

func classify(err error) fault {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted
	}
	if _, ok := retry.DefaultThrottleErrorCodes[Code(err)]; ok || IsCode(err, "DependencyThrottle", "ConcurrentModification", "ResourceContention") {
		return throttled
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") || errors.Is(err, errForeignReply) {
		return unreachable
	}
	if network, ok := errors.AsType[net.Error](err); ok && network.Timeout() {
		return silent
	}
	// net/http has no types for these: a proxy that refuses, and https to a plain HTTP port.
	if text := err.Error(); Code(err) == "" && slices.ContainsFunc([]string{"HTTP response to HTTPS", "Forbidden", "Proxy Authentication"},
		func(words string) bool { return strings.Contains(text, words) }) {
		return unreachable
	}
	// The SDK would retry these. But AWS has answered, and only new credentials can help.
	if isExpired(err) || IsCode(err, "InvalidToken") {
		return refused
	}
	if errors.Is(err, errCutOff) || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool() {
		return broken
	}
	return refused
}

func backoff(attempt int, err error) (time.Duration, error) {
	base, limit := 50*time.Millisecond, 2*time.Second
	if classify(err) == throttled {
		base, limit = 200*time.Millisecond, 10*time.Second
	}
	delay := min(base<<min(attempt-1, 10), limit)
	return delay/2 + rand.N(delay/2), nil
}

// ConfigureClients sets how the clients made from cfg retry, check replies and report
// errors. attempts is the user's limit, or 0.
func ConfigureClients(cfg *aws.Config, attempts int, mode aws.RetryMode) {
	patience := hopelessAttempts
	if attempts > 0 {
		patience = attempts
	} else {
		attempts = defaultAttempts
	}
	standard := func(o *retry.StandardOptions) {
		o.MaxAttempts, o.Backoff, o.RateLimiter = attempts, retry.BackoffDelayerFunc(backoff), ratelimit.None
		o.Retryables = []retry.IsErrorRetryable{retry.RetryableError{}} // obeys our verdict
	}
	cfg.RetryMaxAttempts = 0
	cfg.Retryer = func() aws.Retryer {
		if mode == aws.RetryModeAdaptive {
			return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = append(o.StandardOptions, standard) })
		}
		return retry.NewStandard(standard)
	}
	credentials, _ := cfg.Credentials.(*renewer)
	cfg.APIOptions = append(cfg.APIOptions, func(stack *middleware.Stack) error {
		c := &call{patience: patience, credentials: credentials} // a stack serves one call
		return errors.Join(
			stack.Initialize.Add(middleware.InitializeMiddlewareFunc("ExplainError", c.explain), middleware.Before),
			stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("JudgeAttempt", c.judge), "Retry", middleware.After),
			stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("CheckReply", checkReply), middleware.After),
		)
	})
}

// call follows one API call through its attempts.
type call struct {
	failure  Error
	patience int
	// credentials is nil in a configuration that Load did not make.
	credentials *renewer
	// renewed says that the call has had its one retry with new credentials.
	renewed bool
}

func (c *call) explain(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleInitialize(ctx, in)
	if err == nil {
		return out, metadata, nil
	}
	if last, ok := errors.AsType[verdict](err); ok {
		err = last.error
	}
	c.failure.action, c.failure.cause = action(ctx), err
	return out, metadata, &c.failure
}

func (c *call) judge(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	write := isWrite(ctx)
	attempt := ctx
	if write { // an interrupted module must still learn whether its write was done
		attempt = context.WithoutCancel(ctx)
	}
	out, metadata, err := next.HandleFinalize(attempt, in)
	if err == nil {
		return out, metadata, nil
	}
	kind := classify(err)
	_, unsent := errors.AsType[*credentialsError](err)
	f := &c.failure
	f.attempts++
	f.earlier = f.earlier || f.last
	f.last = write && !unsent && (kind == silent || kind == broken)

	again := kind.passes()
	if kind == silent || kind == unreachable {
		c.patience--
		again = c.patience > 0
	}
	if isExpired(err) && !unsent && c.credentials != nil {
		f.expiredForGood = c.credentials.expire(ctx)
		again = c.credentials.renewable() && !c.renewed
		c.renewed = true
	}
	if unsent && Code(err) == "" || f.last && ctx.Value(onceKey{}) != nil {
		again = false
	}
	return out, metadata, verdict{err, again}
}

// verdict tells the SDK's retryer whether to try again.
type verdict struct {
	error
	again bool
}

func (v verdict) RetryableError() bool { return v.again }
func (v verdict) Unwrap() error        { return v.error }

type onceKey struct{}

// Once makes a write that must not be done twice and has no client token.
// When its reply is lost, done reads whether it took effect before it is repeated.
func Once(ctx context.Context, write func(context.Context) error, done func(context.Context) (bool, error)) error {
	const attempts = 10
	for attempt := 1; ; attempt++ {
		err := write(context.WithValue(ctx, onceKey{}, true))
		if !IsUncertain(err) || attempt == attempts {
			return err
		}
		// The pause lets a lagging read catch up.
		if stopped := wait.Sleep(ctx, 2*time.Second); stopped != nil {
			return errors.Join(err, stopped)
		}
		if happened, unread := done(ctx); unread != nil {
			return errors.Join(err, unread)
		} else if happened {
			return nil
		}
	}
}
