package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const drainPoll = 2500 * time.Millisecond

// remains is what one poll found of something that is going away.
type remains struct {
	// pending is empty when nothing is left to wait for.
	pending string
	// draining says that AWS is terminating an instance, which it will finish by itself.
	draining bool
}

// staysUntilForced reports whether AWS keeps the instance for a person to look at.
func staysUntilForced(i types.Instance) bool {
	return asgx.Retained(i) || i.LifecycleState == types.LifecycleStateQuarantined
}

// isDraining includes a detached instance, which leaves its balancers in the same way.
func isDraining(i types.Instance) bool {
	return asgx.Draining(i) || i.LifecycleState == types.LifecycleStateDetaching
}

func remainsOf(instances []types.Instance) remains {
	left := slices.DeleteFunc(slices.Clone(instances), staysUntilForced)
	if len(left) == 0 {
		return remains{}
	}
	return remains{
		pending:  "still there: " + listStates(left),
		draining: slices.ContainsFunc(left, isDraining),
	}
}

// listStates gives "i-0ab is Pending, i-0cd is Terminating".
func listStates(instances []types.Instance) string {
	var states []string
	for _, i := range instances {
		states = append(states, asgx.StateOf(i))
	}
	return asgx.Listed(states)
}

// awaitDraining waits until nothing remains. The timeout counts from the last
// poll that found an instance draining, so a long hook does not use it up.
func awaitDraining(ctx context.Context, timeout time.Duration, poll func(context.Context) (remains, error)) error {
	ctx, waiting := ansiblemod.StartWait(ctx) // the rounds below are too short to be reported
	defer waiting.End()
	giveUp := time.Now().Add(asgx.LongestDrain)
	for {
		// Each round ends when nothing remains, or a poll finds an instance draining.
		var last remains
		err := awsx.Until(ctx, timeout, func(ctx context.Context) (_ string, err error) {
			last, err = poll(ctx)
			if err == nil {
				waiting.Describef("%s", last.pending)
			}
			if last.draining && timeout > 0 && time.Now().Before(giveUp) {
				return "", err
			}
			return last.pending, err
		})
		if err != nil || last.pending == "" {
			return err
		}
		if err := wait.Sleep(ctx, drainPoll); err != nil {
			return fmt.Errorf("%w while waiting: %s", err, last.pending)
		}
	}
}
