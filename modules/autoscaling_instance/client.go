package autoscalinginstance

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// client reads and changes the instances of one group.
type client struct {
	cfg   aws.Config
	api   *autoscaling.Client
	group string
	// timeout limits each wait.
	timeout time.Duration
	// last is the newest read, which spares the result a call of its own.
	last members
}

func (c *client) read(ctx context.Context) (members, error) {
	group, err := asgx.Find(ctx, c.api, c.group)
	if err != nil {
		return nil, err
	}
	if group == nil {
		return nil, asgx.ErrGone
	}
	c.last = membersOf(group)
	return c.last, nil
}

// moveOnce makes a write that takes instances out of the phases from. Repeated after
// a lost reply, it could change the desired capacity twice, so a read decides.
func (c *client) moveOnce(ctx context.Context, ids []string, from []phase, write func(context.Context) error) error {
	unmoved := func(ctx context.Context) (string, error) {
		now, err := c.read(ctx)
		if len(now.in(ids, from...)) < len(ids) {
			return "", err
		}
		return now.describe(ids), err
	}
	err := awsx.Once(ctx, write, func(ctx context.Context) (bool, error) {
		err := awsx.Until(ctx, awsx.ReadLag, unmoved)
		if timeout, late := errors.AsType[*wait.TimeoutError](err); late {
			return false, timeout.Err
		}
		return err == nil, err
	})
	if awsx.IsCode(err, "ValidationError") {
		pending, unread := unmoved(ctx)
		if unread == nil && pending == "" {
			return ansiblemod.PlanAgain(err) // someone else has moved one of them
		}
	}
	return err
}

func (c *client) attach(ctx context.Context, ids []string) error {
	return c.moveOnce(ctx, ids, []phase{outside}, func(ctx context.Context) error {
		_, err := c.api.AttachInstances(ctx, &autoscaling.AttachInstancesInput{AutoScalingGroupName: &c.group, InstanceIds: ids})
		return err
	})
}

func (c *client) exitStandby(ctx context.Context, ids []string) error {
	return c.moveOnce(ctx, ids, []phase{inStandby}, func(ctx context.Context) error {
		_, err := c.api.ExitStandby(ctx, &autoscaling.ExitStandbyInput{AutoScalingGroupName: &c.group, InstanceIds: ids})
		return err
	})
}

func (c *client) enterStandby(ctx context.Context, ids []string, decrement bool) error {
	input := &autoscaling.EnterStandbyInput{AutoScalingGroupName: &c.group, InstanceIds: ids, ShouldDecrementDesiredCapacity: &decrement}
	return c.moveOnce(ctx, ids, []phase{inService}, func(ctx context.Context) error {
		_, err := c.api.EnterStandby(ctx, input)
		return err
	})
}

func (c *client) detach(ctx context.Context, ids []string, decrement bool) error {
	input := &autoscaling.DetachInstancesInput{AutoScalingGroupName: &c.group, InstanceIds: ids, ShouldDecrementDesiredCapacity: &decrement}
	return c.moveOnce(ctx, ids, []phase{inService, inStandby}, func(ctx context.Context) error {
		_, err := c.api.DetachInstances(ctx, input)
		return err
	})
}

// terminate leaves alone an instance that a read since the plan has shown to be leaving. The call
// names no group, and might lower the desired capacity for an instance that no longer counts.
func (c *client) terminate(ctx context.Context, id string, decrement bool) error {
	ids := []string{id}
	if len(c.last.staying(ids)) == 0 {
		return nil
	}
	decrement = decrement && len(counted(c.last, ids)) > 0
	input := &autoscaling.TerminateInstanceInAutoScalingGroupInput{InstanceId: &id, ShouldDecrementDesiredCapacity: &decrement}
	write := func(ctx context.Context) error {
		_, err := c.api.TerminateInstanceInAutoScalingGroup(ctx, input)
		return err
	}
	busy := func(err error) bool { return awsx.IsCode(err, "ScalingActivityInProgress") }
	return c.moveOnce(ctx, ids, []phase{starting, inService, enteringStandby, inStandby}, func(ctx context.Context) error {
		return wait.While(ctx, c.timeout, busy, write)
	})
}

func (c *client) setProtection(ctx context.Context, ids []string, protected bool) error {
	input := &autoscaling.SetInstanceProtectionInput{AutoScalingGroupName: &c.group, InstanceIds: ids, ProtectedFromScaleIn: &protected}
	_, err := c.api.SetInstanceProtection(ctx, input)
	return err
}

func (c *client) setHealth(ctx context.Context, id, health string, respectGracePeriod bool) error {
	input := &autoscaling.SetInstanceHealthInput{InstanceId: &id, HealthStatus: &health, ShouldRespectGracePeriod: &respectGracePeriod}
	_, err := c.api.SetInstanceHealth(ctx, input)
	return err
}
