// Package wait holds the one polling loop. A wait of more than a few seconds tells the user what is pending.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// The first poll comes early, to catch a read that only lags. The rest are slower:
// something that takes a minute is then seen at most 2.5 seconds late.
const (
	firstInterval = time.Second
	interval      = 2500 * time.Millisecond
)

// TimeoutError says what was still awaited when the time ran out.
type TimeoutError struct {
	Waited  time.Duration
	Pending string
	// Err is why the last probe failed, if it did. Pending is then an older state.
	Err error
}

func (e *TimeoutError) Error() string {
	text := fmt.Sprintf("timed out after %v: %s", e.Waited, e.Pending)
	if e.Err != nil {
		text += "; the last check failed: " + e.Err.Error()
	}
	return text
}

func (e *TimeoutError) Unwrap() error { return e.Err }

// Until probes at once, and then until nothing is pending. The probe describes
// what it still waits for, such as "2 of 3 healthy", and its error ends the wait.
// Each new description is a progress line, so it must hold no clock or request id.
func Until(ctx context.Context, timeout time.Duration, probe func(context.Context) (pending string, err error)) error {
	return UntilDespite(ctx, timeout, func(error) bool { return false }, probe)
}

// UntilDespite is Until that goes on after a probe's error if it is a passing one.
func UntilDespite(ctx context.Context, timeout time.Duration, passing func(error) bool, probe func(context.Context) (pending string, err error)) error {
	ctx, waiting := ansiblemod.StartWait(ctx)
	defer waiting.End()
	deadline := time.Now().Add(timeout)
	lastSeen := "no check has succeeded"
	for pause := firstInterval; ; pause = interval {
		pending, err := probe(ctx)
		if err != nil && !passing(err) {
			return err
		}
		if err == nil {
			if pending == "" {
				return nil
			}
			lastSeen = pending
			waiting.Describef("%s", pending)
		} else {
			waiting.Describef("%s; trying again", Summary(err))
		}
		left := time.Until(deadline)
		if left <= 0 {
			return &TimeoutError{Waited: timeout, Pending: lastSeen, Err: err}
		}
		if err := Sleep(ctx, min(pause, left)); err != nil {
			return fmt.Errorf("%w while waiting: %s", err, lastSeen)
		}
	}
}

// While repeats call for as long as its error is a passing one. When the time
// runs out, that error is returned with AWS's details intact.
func While(ctx context.Context, timeout time.Duration, passing func(error) bool, call func(context.Context) error) error {
	var last error
	err := Until(ctx, timeout, func(ctx context.Context) (string, error) {
		last = call(ctx)
		if last != nil && passing(last) {
			return Summary(last) + "; trying again", nil
		}
		return "", last
	})
	if err != nil && ctx.Err() == nil && passing(last) {
		return fmt.Errorf("gave up after %v: %w", timeout, last)
	}
	return err
}

// summarizer is an error that has a short form, as that of a call to AWS does.
type summarizer interface {
	error
	Summary() string
}

// Summary words an error for a progress line, without what differs from one attempt to the next.
func Summary(err error) string {
	if timeout, ok := errors.AsType[*TimeoutError](err); ok {
		return fmt.Sprintf("timed out after %v: %s", timeout.Waited, timeout.Pending)
	}
	if short, ok := errors.AsType[summarizer](err); ok {
		return short.Summary()
	}
	return err.Error()
}

// Pause is Sleep with a reason, which the user sees if the pause is long.
func Pause(ctx context.Context, d time.Duration, reason string) error {
	_, waiting := ansiblemod.StartWait(ctx)
	defer waiting.End()
	waiting.Describef("%s", reason)
	return Sleep(ctx, d)
}

// Sleep pauses, unless the context ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
