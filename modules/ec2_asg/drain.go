package ec2asg

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

const drainPoll = 2500 * time.Millisecond

// remains is what one look found of something that is going away.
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
	return remains{pending: "still there: " + asgx.Listed(collect(left, asgx.StateOf)), draining: slices.ContainsFunc(left, isDraining)}
}

// awaitDraining waits until nothing remains. wait_timeout counts from the last
// look that found an instance draining, so a long hook does not use it up.
func (c *change) awaitDraining(ctx context.Context, look func(context.Context) (remains, error)) error {
	giveUp := time.Now().Add(asgx.LongestDrain)
	for {
		// Each round ends when nothing remains, or a look finds an instance draining.
		var last remains
		err := awsx.Until(ctx, c.timeout(), func(ctx context.Context) (_ string, err error) {
			last, err = look(ctx)
			if last.draining && c.timeout() > 0 && time.Now().Before(giveUp) {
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
