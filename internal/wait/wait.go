// Package wait holds the one polling loop.
package wait

import (
	"context"
	"fmt"
	"time"
)

// One early poll catches a lagging read. After that, a state that takes a
// minute to arrive is seen under 5% late, at under one poll in 2 seconds.
const (
	firstInterval = time.Second
	interval      = 2500 * time.Millisecond
)

// TimeoutError says what was still awaited when the time ran out.
type TimeoutError struct {
	Waited  time.Duration
	Pending string
}

func (e *TimeoutError) Error() string {
	return fmt.Sprintf("timed out after %v: %s", e.Waited, e.Pending)
}

// Until probes at once, and then until nothing is pending. The probe describes
// what it still waits for, such as "2 of 3 healthy", and its error ends the wait.
func Until(ctx context.Context, timeout time.Duration, probe func(context.Context) (pending string, err error)) error {
	deadline := time.Now().Add(timeout)
	for pause := firstInterval; ; pause = interval {
		pending, err := probe(ctx)
		if err != nil || pending == "" {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return &TimeoutError{timeout, pending}
		}
		if err := Sleep(ctx, min(pause, left)); err != nil {
			return fmt.Errorf("%w while waiting: %s", err, pending)
		}
	}
}

// While repeats call for as long as its error is a passing one. When the time
// runs out, that error is returned with AWS's details intact.
func While(ctx context.Context, timeout time.Duration, passing func(error) bool, call func(context.Context) error) error {
	var last error
	err := Until(ctx, timeout, func(ctx context.Context) (string, error) {
		if last = call(ctx); last != nil && passing(last) {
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
