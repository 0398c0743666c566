// Package wait holds the one polling loop.
package wait

import (
	"context"
	"fmt"
	"time"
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
func Until(ctx context.Context, timeout time.Duration, probe func(context.Context) (pending string, err error)) error {
	return UntilDespite(ctx, timeout, func(error) bool { return false }, probe)
}

// UntilDespite is Until that goes on after a probe's error if it is a passing one.
func UntilDespite(ctx context.Context, timeout time.Duration, passing func(error) bool, probe func(context.Context) (pending string, err error)) error {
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
			return last.Error(), nil
		}
		return "", last
	})
	if err != nil && ctx.Err() == nil && passing(last) {
		return fmt.Errorf("still refused after %v: %w", timeout, last)
	}
	return err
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
