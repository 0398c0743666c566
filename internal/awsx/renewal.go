package awsx

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	// renewalWindow is how long before their expiry credentials are renewed.
	renewalWindow = 10 * time.Minute
	// earlyRenewalTimeout bounds how long a renewal holds up a call that could do without it.
	earlyRenewalTimeout = 10 * time.Second
	// renewalPause follows a renewal that failed, or that gave expired credentials.
	renewalPause = 30 * time.Second
)

// renewer holds a task's credentials. It renews temporary ones early, conceals
// what it hands out, and says how to fix a failure.
type renewer struct {
	source  aws.CredentialsProvider
	profile string
	// held says that the task has had credentials.
	held atomic.Bool
	// failures counts the fetches that left the task without good credentials.
	failures atomic.Int32

	// lock guards the fields below. It is a channel so that waiting for it can be cancelled.
	lock    chan struct{}
	current aws.Credentials
	// sharing is nil for a task that is on its own.
	sharing *sharing
	// refused says that AWS has called current expired or invalid.
	refused bool
	renewAt time.Time
	// failure is the last of those that failures counts.
	failure *credentialsError
}

// signedWithKey holds, in a call's context, where to note the credentials that the call is given.
type signedWithKey struct{}

func newRenewer(source aws.CredentialsProvider, profile string) *renewer {
	return &renewer{source: source, profile: profile, lock: make(chan struct{}, 1)}
}

// share makes a new renewer share its credentials, and start with those of an earlier task.
func (r *renewer) share(ctx context.Context, s *sharing) {
	r.sharing = s
	if found, ok := s.find(ctx); ok {
		r.hold(ctx, found)
	}
}

func (r *renewer) acquire(ctx context.Context) error {
	select {
	case r.lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *renewer) release() { <-r.lock }

// Retrieve returns the credentials to sign a request with.
func (r *renewer) Retrieve(ctx context.Context) (aws.Credentials, error) {
	failuresBefore := r.failures.Load()
	if err := r.acquire(ctx); err != nil {
		return aws.Credentials{}, err
	}
	defer r.release()

	switch {
	case !r.current.HasKeys() || r.refused:
		if r.failureStands(failuresBefore) {
			return aws.Credentials{}, r.failure
		}
		if err := r.renew(ctx); err != nil {
			return aws.Credentials{}, r.fail(ctx, err)
		}
	case r.current.CanExpire && !time.Now().Before(r.renewAt):
		ctx, cancel := context.WithTimeout(ctx, earlyRenewalTimeout)
		defer cancel()
		// After a failure, the old credentials serve for as long as AWS takes them.
		if err := r.renew(ctx); err != nil {
			r.renewAt = time.Now().Add(renewalPause)
		}
	}
	if signedWith, ok := ctx.Value(signedWithKey{}).(*aws.Credentials); ok {
		*signedWith = r.current
	}
	return r.current, nil
}

// failureStands reports whether another call's failed fetch answers for this call too. A task makes several
// calls at once, and each fetch may be a prompt, a long timeout, or an attempt that counts towards a lockout.
func (r *renewer) failureStands(failuresBefore int32) bool {
	if r.failure == nil {
		return false
	}
	waitedForIt := r.failures.Load() != failuresBefore
	final := !r.failure.passing && !r.current.HasKeys()
	return waitedForIt || final
}

// fail explains why a fetch failed, and keeps that for other calls unless this one was just cancelled.
func (r *renewer) fail(ctx context.Context, err error) error {
	failure := r.explain(err)
	if ctx.Err() == nil {
		r.failure = failure
		r.failures.Add(1)
	}
	return failure
}

func (r *renewer) renew(ctx context.Context) error {
	ctx, waiting := ansiblemod.StartWait(ctx)
	defer waiting.End()
	waiting.Describef("waiting for AWS credentials")
	if cache, ok := r.source.(*aws.CredentialsCache); ok && r.current.HasKeys() {
		cache.Invalidate()
	}
	fresh, err := r.fetch(ctx)
	if err != nil {
		return err
	}
	r.hold(ctx, fresh)
	return nil
}

func (r *renewer) fetch(ctx context.Context) (aws.Credentials, error) {
	if r.sharing != nil {
		return r.sharing.retrieve(ctx, r.source)
	}
	return r.source.Retrieve(ctx)
}

func (r *renewer) hold(ctx context.Context, fresh aws.Credentials) {
	ansiblemod.Conceal(ctx, fresh.AccessKeyID, fresh.SecretAccessKey, fresh.SessionToken)
	r.current = fresh
	r.refused = false
	r.failure = nil
	r.renewAt = renewalTime(fresh.Expires)
	r.held.Store(true)
}

// renewalTime leaves short-lived credentials half their life: those of an hour
// are renewed after 50 minutes, and those of 4 minutes after 2.
func renewalTime(expiry time.Time) time.Time {
	life := time.Until(expiry)
	if life <= 0 {
		return time.Now().Add(renewalPause)
	}
	return expiry.Add(-min(renewalWindow, life/2))
}

// renewable reports whether the source can give other credentials than it did.
func (r *renewer) renewable() bool {
	return !aws.IsCredentialsProvider(r.source, credentials.StaticCredentialsProvider{})
}

// refuse notes that AWS has called a call's credentials expired or invalid. It reports whether
// that is final, as it is for a session token that the user gave us.
func (r *renewer) refuse(ctx context.Context, signedWith aws.Credentials) (final bool) {
	if r.acquire(ctx) != nil {
		return false
	}
	defer r.release()
	if sameKeys(signedWith, r.current) { // or else another call has already had them replaced
		r.refused = true
	}
	if r.sharing != nil {
		r.sharing.drop(ctx, signedWith)
	}
	return !r.renewable() && r.current.SessionToken != ""
}

func sameKeys(a, b aws.Credentials) bool {
	return a.AccessKeyID == b.AccessKeyID && a.SessionToken == b.SessionToken
}

func (r *renewer) explain(err error) *credentialsError {
	failure := &credentialsError{cause: err, text: err.Error(), passing: classify(err).temporary()}
	_, fromProcess := errors.AsType[*processcreds.ProviderError](err)
	switch {
	case fromProcess:
		failure.passing = r.current.HasKeys() // it does not say why it failed, but has worked before
		if strings.Contains(failure.text, "parse failed") {
			failure.text = "credential_process did not print valid JSON" // the SDK's message quotes the output
		}
	case strings.Contains(failure.text, "SSO"):
		login := "aws sso login"
		if r.profile != "" {
			login += " --profile " + r.profile
		}
		failure.text = fmt.Sprintf("%s. Renew the login with: %s", failure.text, login)
	}
	return failure
}

// requireSource fails when the host has no credentials at all. The instance role
// is the last source tried, also on a host that is no instance. The first call
// uses what this fetches, so it costs no round trip.
func (r *renewer) requireSource(ctx context.Context) error {
	if !aws.IsCredentialsProvider(r.source, (*ec2rolecreds.Provider)(nil)) {
		return nil
	}
	_, err := r.Retrieve(ctx)
	if err != nil && ctx.Err() == nil {
		return noCredentialsError{instanceRole: err.Error()}
	}
	return err
}

type noCredentialsError struct{ instanceRole string }

func (noCredentialsError) Error() string {
	return "no AWS credentials were found: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the profile option"
}

// ResultFields keeps the details for someone who did expect an instance role.
func (e noCredentialsError) ResultFields() map[string]any {
	return map[string]any{"exception": "The instance role was tried last: " + e.instanceRole}
}

// credentialsError is a failure before the call was sent.
type credentialsError struct {
	cause   error
	text    string
	passing bool
}

func (e *credentialsError) Error() string { return e.text }
func (e *credentialsError) Unwrap() error { return e.cause }
