package resource

import (
	"context"
	"errors"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// missingLag bounds the wait for something new to show. A mistyped name takes this long to fail.
const missingLag = 10 * time.Second

// Require returns the step for a plan that rests on something that is missing. Add it before any write.
//
// Check mode warns and goes on: an earlier task whose changes are not carried, such as one of
// another collection, may only have pretended to make the thing. A real run fails with missing.
// If the thing may just be too new to show, lookAgain is repeated first. Once it returns nil,
// the module plans again. lookAgain may be nil.
func Require(ctx context.Context, missing error, lookAgain func(context.Context) error) ansiblemod.Step {
	if ansiblemod.CheckMode(ctx) {
		ansiblemod.Warnf(ctx, "Unless an earlier task puts this right, a real run fails: %v.", missing)
	}
	do := func(ctx context.Context) error {
		if lookAgain == nil {
			return missing
		}
		mayPass := func(err error) bool { return !awsx.IsDenied(err) }
		var last error
		err := wait.While(ctx, missingLag, mayPass, func(ctx context.Context) error {
			last = lookAgain(ctx)
			return last
		})
		switch {
		case err == nil:
			return ansiblemod.PlanAgain(missing)
		case errors.Is(err, last):
			return last // without "gave up after", which says nothing about a mistyped name
		}
		return err
	}
	return ansiblemod.Step{Name: "wait for a missing resource", Do: do, ReadOnly: true, OwnMessage: true}
}
