package ec2asg

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

const detachBatch = 20

func detachable(i types.Instance) bool {
	return i.LifecycleState == types.LifecycleStateInService || i.LifecycleState == types.LifecycleStateStandby
}

// chooseDetached picks the named instances that are still in the group.
func (c *change) chooseDetached() error {
	for _, id := range set(c.DetachInstances) {
		switch i, _ := c.have.instance(id); {
		case detachable(i):
			c.detached = append(c.detached, id)
		case asgx.Counts(i):
			return fmt.Errorf("instance %s is %s, and AWS detaches only instances that are InService or in Standby", id, i.LifecycleState)
		}
	}
	freed := c.freedCapacity()
	if freed == 0 {
		return nil
	}
	s := c.want.sizes()
	left := c.have.sizes().Desired - freed
	if left < s.Min {
		return fmt.Errorf("detaching %s would leave a desired capacity of %d, below min_size %d: lower min_size, or set decrement_desired_capacity to false",
			asgx.Listed(c.detached), left, s.Min)
	}
	if c.DesiredCapacity == nil {
		s.Desired = min(left, s.Max)
		c.want.setSizes(s)
	}
	return nil
}

// freedCapacity is how far detaching lowers the desired capacity.
func (c *change) freedCapacity() int32 {
	return capacity(c.have.Instances, func(i types.Instance) bool {
		return c.Decrement && asgx.Counts(i) && slices.Contains(c.detached, asgx.ID(i))
	})
}

func (c *change) planDetach(thenResize bool) {
	if c.detached == nil {
		return
	}
	current, want := c.have.sizes(), c.want.sizes()
	planResize := func(to asgx.Sizes) {
		if current != to {
			c.addResize(current, to, "set %v for", to)
		}
		current = to
	}
	planResize(asgx.Sizes{Min: min(current.Min, want.Min), Desired: current.Desired, Max: current.Max})

	// A Standby instance is no part of the desired capacity, so a decrement for it would cost one that serves.
	decremented := slices.DeleteFunc(slices.Clone(c.detached), func(id string) bool {
		i, _ := c.have.instance(id)
		return !c.Decrement || !asgx.Counts(i)
	})
	c.planDetachCalls(decremented, true)
	c.planDetachCalls(without(c.detached, decremented), false)
	freed := c.freedCapacity()
	current.Desired -= freed
	if int(freed) != len(decremented) {
		// AWS does not say whether it takes off an instance's weight or 1, so we set the result.
		unknown := asgx.Sizes{Min: current.Min, Desired: -1, Max: current.Max}
		c.addResize(unknown, current, "set %v for", current)
	}
	if thenResize {
		planResize(want)
	}
}

func (c *change) planDetachCalls(instances []string, decrement bool) {
	c.addBatches(instances, detachBatch, "detach instances %s from", func(ctx context.Context, ids []string) error {
		return awsx.Once(ctx, func(ctx context.Context) error {
			_, err := c.api.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
				AutoScalingGroupName: c.name, InstanceIds: ids, ShouldDecrementDesiredCapacity: &decrement,
			})
			return err
		}, func(ctx context.Context) (bool, error) {
			g, err := c.get(ctx)
			if err != nil {
				return false, err
			}
			i, _ := g.instance(ids[0])
			return !detachable(i), nil
		})
	})
}
