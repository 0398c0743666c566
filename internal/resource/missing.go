package resource

import (
	"context"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// missingLag bounds the wait for something new to show. A mistyped name takes this long to fail.
const missingLag = 10 * time.Second

// AwaitMissing starts a plan that rests on something that was not found. In check mode an earlier
// task may only have pretended to create it, so the plan goes on as a prediction. A real run repeats
// find while its error is isMissing, and then plans again or fails, without having written.
func AwaitMissing(ctx context.Context, steps *Steps, missing error, isMissing func(error) bool, find func(context.Context) error) {
	ansiblemod.Warnf(ctx, "The task needs something that was not found at first: %v.", missing)
	steps.Await(func(ctx context.Context) error {
		if err := wait.While(ctx, missingLag, isMissing, find); err != nil {
			return err
		}
		return ansiblemod.PlanAgain(missing)
	}, "find what the task names")
}
