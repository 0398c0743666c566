package awsfake

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Member returns the group's instance with the id, or nil.
func (g *Group) Member(id string) *Instance {
	if at := slices.IndexFunc(g.Members, func(i *Instance) bool { return i.ID() == id }); at >= 0 {
		return g.Members[at]
	}
	return nil
}

func (g *Group) members(ids []string, limit int) (found []*Instance, err error) {
	for _, id := range ids {
		i := g.Member(id)
		if i == nil || !i.leaves.IsZero() {
			return nil, invalid("The instance %s is not part of Auto Scaling group %s, or not in a state for this.", id, *g.AutoScalingGroupName)
		}
		found = append(found, i)
	}
	return found, atMost(limit, "instances", ids)
}

func (g *Group) decrement(should *bool, instances ...*Instance) error {
	desired := *g.DesiredCapacity
	for _, i := range instances {
		if aws.ToBool(should) && i.LifecycleState != types.LifecycleStateStandby {
			desired -= i.weight()
		}
	}
	if desired < *g.MinSize {
		return invalid("Currently, desiredSize equals minSize (%d). Terminating instance without replacement will violate group's min size constraint.", *g.MinSize)
	}
	g.DesiredCapacity = &desired
	return nil
}

// TerminateInstanceInAutoScalingGroup ignores scale-in protection. Repeated for
// an instance that is still draining, it decrements again: the worst that AWS might do.
func (c *Cloud) TerminateInstanceInAutoScalingGroup(in *as.TerminateInstanceInAutoScalingGroupInput) (*as.TerminateInstanceInAutoScalingGroupOutput, error) {
	for _, g := range c.Groups {
		if i := g.Member(aws.ToString(in.InstanceId)); i != nil {
			if err := g.decrement(in.ShouldDecrementDesiredCapacity, i); err != nil {
				return nil, err
			}
			c.remove(i, types.LifecycleStateTerminating)
			c.record(g, "Terminating EC2 instance: "+i.ID(), types.ScalingActivityStatusCodeInProgress, "")
			return &as.TerminateInstanceInAutoScalingGroupOutput{}, nil
		}
	}
	return nil, invalid("Instance Id not found - No managed instance found for instance ID: %s", aws.ToString(in.InstanceId))
}

func (c *Cloud) DetachInstances(in *as.DetachInstancesInput) (*as.DetachInstancesOutput, error) {
	return change[as.DetachInstancesOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 20)
		if err == nil {
			err = g.decrement(in.ShouldDecrementDesiredCapacity, instances...)
		}
		for n := 0; err == nil && n < len(instances); n++ {
			c.remove(instances[n], types.LifecycleStateDetaching)
		}
		return err
	})
}

func (c *Cloud) SetInstanceProtection(in *as.SetInstanceProtectionInput) (*as.SetInstanceProtectionOutput, error) {
	return change[as.SetInstanceProtectionOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 50)
		if slices.ContainsFunc(instances, func(i *Instance) bool { return i.LifecycleState == types.LifecycleStatePending }) {
			return invalid("An instance is not in InService or EnteringStandby or Standby.")
		}
		for n := 0; err == nil && n < len(instances); n++ {
			instances[n].ProtectedFromScaleIn = new(*in.ProtectedFromScaleIn)
		}
		return err
	})
}
