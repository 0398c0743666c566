package asgfake

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// members finds the instances that a call names. With any states given, each must be in one of them.
func (g *Group) members(ids []string, limit int, states ...types.LifecycleState) (found []*Instance, err error) {
	for _, id := range ids {
		i := g.Member(id)
		if i == nil {
			return nil, invalid("The instance %s is not part of Auto Scaling group %s.", id, *g.AutoScalingGroupName)
		}
		if len(states) > 0 && !slices.Contains(states, i.LifecycleState) {
			return nil, invalid("The instance %s is not in %v.", id, states)
		}
		found = append(found, i)
	}
	return found, atMost(limit, "instances", ids)
}

// decrement lowers the desired capacity for each instance, whatever its state:
// ShouldDecrementDesiredCapacity makes no exception for Standby [G].
func (c *Cloud) decrement(g *Group, should *bool, instances []*Instance) error {
	if !aws.ToBool(should) {
		return nil
	}
	desired := *g.DesiredCapacity
	for _, i := range instances {
		if c.DecrementsByOne {
			desired--
		} else {
			desired -= i.Weight()
		}
	}
	if desired < *g.MinSize {
		return invalid("Currently, desiredSize equals minSize (%d). Terminating instance without replacement will violate group's min size constraint.", *g.MinSize)
	}
	g.DesiredCapacity = &desired
	return nil
}

// TerminateInstanceInAutoScalingGroup ignores scale-in protection [U], and refuses
// an instance of a warm pool [G]. Repeated for an instance that is still
// draining, it decrements again: the worst that AWS might do.
func (c *Cloud) TerminateInstanceInAutoScalingGroup(in *as.TerminateInstanceInAutoScalingGroupInput) (*as.TerminateInstanceInAutoScalingGroupOutput, error) {
	c.ensureCurrent()
	g, instances, err := c.instancesToTerminate(in)
	if err != nil {
		return nil, err
	}
	held := func(i *Instance) bool { return i.LifecycleState == types.LifecycleStatePendingWait }
	if c.RefusesPendingWait && slices.ContainsFunc(instances, held) {
		return nil, errActivityInProgress
	}
	if err := c.busy(g); err != nil {
		return nil, err
	}
	if err := c.decrement(g, in.ShouldDecrementDesiredCapacity, instances); err != nil {
		return nil, err
	}
	for _, i := range instances {
		c.terminate(g, i, "instance "+i.ID()+" was taken out of service in response to a user request")
	}
	activities := g.activitiesOf(instances)
	if in.InstanceId != nil && len(activities) == 1 {
		return &as.TerminateInstanceInAutoScalingGroupOutput{Activity: &activities[0]}, nil
	}
	return &as.TerminateInstanceInAutoScalingGroupOutput{Activities: activities}, nil
}

// instancesToTerminate reads either one id, or a group's name and up to 100 ids [G].
func (c *Cloud) instancesToTerminate(in *as.TerminateInstanceInAutoScalingGroupInput) (*Group, []*Instance, error) {
	if (in.InstanceId == nil) == (len(in.InstanceIds) == 0) {
		return nil, nil, invalid("Specify either InstanceId or InstanceIds.")
	}
	if in.InstanceId == nil {
		g, err := c.Group(in.AutoScalingGroupName)
		if err != nil {
			return nil, nil, err
		}
		instances, err := g.members(in.InstanceIds, 100)
		return g, instances, err
	}
	for _, g := range c.Groups {
		if i := g.Member(*in.InstanceId); i != nil {
			return g, []*Instance{i}, nil
		}
		if find(g.Warm, *in.InstanceId) != nil {
			return nil, nil, invalid("The instance %s is in a warm pool. This operation cannot be called on instances in a warm pool.", *in.InstanceId)
		}
	}
	return nil, nil, invalid("Instance Id not found - No managed instance found for instance ID: %s", *in.InstanceId)
}

func (g *Group) activitiesOf(instances []*Instance) (activities []types.Activity) {
	for _, i := range instances {
		if activity := g.activityOf(i); activity != nil {
			activities = append(activities, *activity)
		}
	}
	return activities
}

// DetachInstances takes up to 20 [G], in service or in Standby ("Detach or attach instances" [U]).
func (c *Cloud) DetachInstances(in *as.DetachInstancesInput) (*as.DetachInstancesOutput, error) {
	return change[as.DetachInstancesOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 20, types.LifecycleStateInService, types.LifecycleStateStandby)
		if err != nil {
			return err
		}
		if err := c.decrement(g, in.ShouldDecrementDesiredCapacity, instances); err != nil {
			return err
		}
		for _, i := range instances {
			c.takeOut(g, i, types.LifecycleStateDetaching, "Detaching EC2 instance: "+i.ID(), "instance "+i.ID()+" was detached in response to a user request")
		}
		return nil
	})
}

// EnterStandby takes up to 20 instances [G] that are in service, and deregisters them [U].
func (c *Cloud) EnterStandby(in *as.EnterStandbyInput) (*as.EnterStandbyOutput, error) {
	return change[as.EnterStandbyOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 20, types.LifecycleStateInService)
		if err != nil {
			return err
		}
		if err := c.decrement(g, in.ShouldDecrementDesiredCapacity, instances); err != nil {
			return err
		}
		for _, i := range instances {
			c.takeOut(g, i, types.LifecycleStateEnteringStandby, "Moving EC2 instance to Standby: "+i.ID(), "instance "+i.ID()+" was moved to standby in response to a user request")
		}
		return nil
	})
}

// SetInstanceProtection takes up to 50 instances [G]. Protection starts once an instance is in service [U].
func (c *Cloud) SetInstanceProtection(in *as.SetInstanceProtectionInput) (*as.SetInstanceProtectionOutput, error) {
	return change[as.SetInstanceProtectionOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 50, types.LifecycleStateInService, types.LifecycleStateEnteringStandby, types.LifecycleStateStandby)
		if err != nil {
			return err
		}
		for _, i := range instances {
			i.ProtectedFromScaleIn = new(*in.ProtectedFromScaleIn)
		}
		return nil
	})
}

// SetDesiredCapacity is refused during a cooldown if it asks to honour that [G].
func (c *Cloud) SetDesiredCapacity(in *as.SetDesiredCapacityInput) (*as.SetDesiredCapacityOutput, error) {
	return change[as.SetDesiredCapacityOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		if aws.ToBool(in.HonorCooldown) && c.now.Before(g.cooldownEnds) {
			return errActivityInProgress
		}
		if err := cmp.Or(c.busy(g), checkSizes(*g.MinSize, *in.DesiredCapacity, *g.MaxSize)); err != nil {
			return err
		}
		g.DesiredCapacity = new(*in.DesiredCapacity)
		g.cooldownEnds = c.now.Add(seconds(g.DefaultCooldown))
		return nil
	})
}
