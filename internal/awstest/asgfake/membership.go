package asgfake

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// increment raises the desired capacity, and refuses to pass the maximum [G].
func (g *Group) increment(by int32) error {
	desired := *g.DesiredCapacity + by
	if desired > *g.MaxSize {
		return invalid("AutoScalingGroup %s has min-size=%d, max-size=%d, and desired-size=%d. To add %d instance(s), please update the AutoScalingGroup sizes appropriately.",
			*g.AutoScalingGroupName, *g.MinSize, *g.MaxSize, *g.DesiredCapacity, by)
	}
	g.DesiredCapacity = &desired
	return nil
}

// groupOf returns the group that has the instance as a member, or nil.
func (c *Cloud) groupOf(id string) *Group {
	for _, g := range c.Groups {
		if g.Member(id) != nil {
			return g
		}
	}
	return nil
}

// AttachInstances takes up to 20 [G]. Each must be running, in one of the group's zones
// and in no group, and goes through Pending ("Detach or attach instances" [U]).
func (c *Cloud) AttachInstances(in *as.AttachInstancesInput) (*as.AttachInstancesOutput, error) {
	return change[as.AttachInstancesOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		if err := atMost(20, "instances", in.InstanceIds); err != nil {
			return err
		}
		var newcomers []*Instance
		for _, id := range in.InstanceIds {
			if other := c.groupOf(id); other != nil {
				return invalid("The instance %s is already part of Auto Scaling group %s.", id, *other.AutoScalingGroupName)
			}
			var i *Instance
			if c.FindRunning != nil {
				i = c.FindRunning(id)
			}
			if i == nil {
				return invalid("Instance %s is not in correct state. Instance(s) must be in 'running' state.", id)
			}
			if !slices.Contains(g.AvailabilityZones, *i.AvailabilityZone) {
				return invalid("The instance %s is not in an Availability Zone of Auto Scaling group %s.", id, *g.AutoScalingGroupName)
			}
			newcomers = append(newcomers, i)
		}
		if err := g.increment(int32(len(newcomers))); err != nil {
			return err
		}
		for _, i := range newcomers {
			i.HealthStatus = new("Healthy")
			i.ProtectedFromScaleIn = new(aws.ToBool(g.NewInstancesProtectedFromScaleIn))
			i.launched = c.now
			g.Members = append(g.Members, i)
			c.enter(i, types.LifecycleStatePending, c.now.Add(c.Boot))
			c.beginActivity(g, i, "Attaching an existing EC2 instance: "+i.ID(), "an instance was added in response to a user request")
		}
		return nil
	})
}

// ExitStandby takes up to 20 instances and raises the desired capacity [G]. They go through Pending [U].
func (c *Cloud) ExitStandby(in *as.ExitStandbyInput) (*as.ExitStandbyOutput, error) {
	return change[as.ExitStandbyOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		instances, err := g.members(in.InstanceIds, 20, types.LifecycleStateStandby)
		if err != nil {
			return err
		}
		if err := g.increment(capacityOf(instances, func(*Instance) bool { return true })); err != nil {
			return err
		}
		for _, i := range instances {
			c.enter(i, types.LifecycleStatePending, c.now.Add(c.Boot))
			c.beginActivity(g, i, "Moving EC2 instance out of Standby: "+i.ID(), "instance "+i.ID()+" was moved out of standby in response to a user request")
		}
		return nil
	})
}

// SetInstanceHealth respects the grace period unless told otherwise [G]. AWS does
// not say how; here the call succeeds and has no effect, the worst for a client.
func (c *Cloud) SetInstanceHealth(in *as.SetInstanceHealthInput) (*as.SetInstanceHealthOutput, error) {
	g := c.groupOf(*in.InstanceId)
	if g == nil {
		return nil, invalid("Instance Id not found - No managed instance found for instance ID: %s", *in.InstanceId)
	}
	if *in.HealthStatus != "Healthy" && *in.HealthStatus != "Unhealthy" {
		return nil, invalid("Valid instance health states are: [Healthy, Unhealthy].")
	}
	i := g.Member(*in.InstanceId)
	respects := in.ShouldRespectGracePeriod == nil || *in.ShouldRespectGracePeriod
	if !respects || !c.now.Before(i.inService.Add(seconds(g.HealthCheckGracePeriod))) {
		i.HealthStatus = new(*in.HealthStatus)
	}
	return &as.SetInstanceHealthOutput{}, nil
}

// DescribeAutoScalingInstances takes 50 ids, ignores unknown ones, and gives 50 to
// a page [G]. It writes health in capitals, as the example in the API reference does.
func (c *Cloud) DescribeAutoScalingInstances(in *as.DescribeAutoScalingInstancesInput) (*as.DescribeAutoScalingInstancesOutput, error) {
	if err := atMost(50, "instances", in.InstanceIds); err != nil {
		return nil, err
	}
	var found []types.AutoScalingInstanceDetails
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		for _, i := range c.Groups[name].Members {
			if len(in.InstanceIds) > 0 && !slices.Contains(in.InstanceIds, i.ID()) {
				continue
			}
			details := awstest.Copy[types.AutoScalingInstanceDetails](i.Instance)
			details.AutoScalingGroupName = &name
			details.HealthStatus = new(strings.ToUpper(*i.HealthStatus))
			found = append(found, details)
		}
	}
	found, next, err := awstest.Page(awstest.Paging{Usual: 50, Most: 50, Code: "ValidationError"}, found, in.NextToken, in.MaxRecords)
	return &as.DescribeAutoScalingInstancesOutput{AutoScalingInstances: found, NextToken: next}, err
}
