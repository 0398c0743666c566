package awsx

import (
	"context"
	"errors"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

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
		happened, readErr := done(ctx)
		if readErr != nil {
			return errors.Join(err, readErr)
		}
		if happened {
			return nil
		}
	}
}
