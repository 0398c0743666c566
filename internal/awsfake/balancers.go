package awsfake

import (
	"slices"
	"time"

	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbv2types "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

func attach(attached *[]string, names []string) error {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(*attached, names))))
	if err := atMost(10, "balancers in one call", names); err != nil {
		return err
	}
	if err := atMost(50, "balancers of a group", all); err != nil {
		return err
	}
	*attached = all
	return nil
}

func detach(attached *[]string, names []string) error {
	left := slices.DeleteFunc(slices.Clone(*attached), func(name string) bool { return slices.Contains(names, name) })
	if len(left)+len(names) != len(*attached) {
		return invalid("Trying to remove Load Balancers that are not part of the group")
	}
	if err := atMost(10, "balancers in one call", names); err != nil {
		return err
	}
	*attached = left
	return nil
}

func (c *Cloud) AttachLoadBalancers(in *as.AttachLoadBalancersInput) (*as.AttachLoadBalancersOutput, error) {
	return change[as.AttachLoadBalancersOutput](c, in.AutoScalingGroupName, func(g *Group) error { return attach(&g.LoadBalancerNames, in.LoadBalancerNames) })
}

func (c *Cloud) DetachLoadBalancers(in *as.DetachLoadBalancersInput) (*as.DetachLoadBalancersOutput, error) {
	return change[as.DetachLoadBalancersOutput](c, in.AutoScalingGroupName, func(g *Group) error { return detach(&g.LoadBalancerNames, in.LoadBalancerNames) })
}

func (c *Cloud) AttachLoadBalancerTargetGroups(in *as.AttachLoadBalancerTargetGroupsInput) (*as.AttachLoadBalancerTargetGroupsOutput, error) {
	return change[as.AttachLoadBalancerTargetGroupsOutput](c, in.AutoScalingGroupName, func(g *Group) error { return attach(&g.TargetGroupARNs, in.TargetGroupARNs) })
}

func (c *Cloud) DetachLoadBalancerTargetGroups(in *as.DetachLoadBalancerTargetGroupsInput) (*as.DetachLoadBalancerTargetGroupsOutput, error) {
	return change[as.DetachLoadBalancerTargetGroupsOutput](c, in.AutoScalingGroupName, func(g *Group) error { return detach(&g.TargetGroupARNs, in.TargetGroupARNs) })
}

// registered reports on each instance that a balancer lists. Only a group's
// last balancer is slow or unhappy, so a client that asks just one is found out.
// That one lists a new instance only halfway through its warm-up.
func (c *Cloud) registered(balancer string, report func(id *string, healthy bool)) {
	for _, g := range c.Groups {
		balancers := g.balancers()
		if !slices.Contains(balancers, balancer) {
			continue
		}
		last := balancer == balancers[len(balancers)-1]
		for _, i := range g.Members {
			if up := time.Since(i.inService); i.LifecycleState == types.LifecycleStateInService && (!last || up >= c.Warm/2) {
				report(i.InstanceId, !last || !i.Sick && up >= c.Warm)
			}
		}
	}
}

func (c *Cloud) DescribeInstanceHealth(in *elb.DescribeInstanceHealthInput) (*elb.DescribeInstanceHealthOutput, error) {
	out := &elb.DescribeInstanceHealthOutput{}
	c.registered(*in.LoadBalancerName, func(id *string, healthy bool) {
		state := elbtypes.InstanceState{InstanceId: id, State: new("InService")}
		if !healthy {
			state.State, state.Description = new("OutOfService"), new("Instance has not passed the health checks")
		}
		out.InstanceStates = append(out.InstanceStates, state)
	})
	return out, nil
}

func (c *Cloud) DescribeTargetHealth(in *elbv2.DescribeTargetHealthInput) (*elbv2.DescribeTargetHealthOutput, error) {
	out := &elbv2.DescribeTargetHealthOutput{}
	c.registered(*in.TargetGroupArn, func(id *string, healthy bool) {
		state := &elbv2types.TargetHealth{State: elbv2types.TargetHealthStateEnumHealthy}
		if !healthy {
			state.State, state.Reason = elbv2types.TargetHealthStateEnumUnhealthy, elbv2types.TargetHealthReasonEnumFailedHealthChecks
		}
		out.TargetHealthDescriptions = append(out.TargetHealthDescriptions, elbv2types.TargetHealthDescription{
			Target: &elbv2types.TargetDescription{Id: id}, TargetHealth: state,
		})
	})
	return out, nil
}
