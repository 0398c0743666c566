package awsfake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// change runs do on a group that exists and is not being deleted.
func change[Out any](c *Cloud, name *string, do func(*Group) error) (*Out, error) {
	switch g := c.Groups[aws.ToString(name)]; {
	case g == nil:
		return nil, invalid("AutoScalingGroup name not found - %s", aws.ToString(name))
	case g.Status != nil:
		return nil, invalid("AutoScalingGroup %s is pending delete.", *name)
	default:
		return new(Out), do(g)
	}
}

func (c *Cloud) CreateAutoScalingGroup(in *as.CreateAutoScalingGroupInput) (*as.CreateAutoScalingGroupOutput, error) {
	name := *in.AutoScalingGroupName
	if old := c.Groups[name]; old != nil && old.Status != nil {
		return nil, Refusal("AlreadyExists", "AutoScalingGroup by this name already exists and is pending delete")
	} else if old != nil {
		return nil, Refusal("AlreadyExists", "AutoScalingGroup by this name already exists")
	}
	g := &Group{Notifications: map[string][]string{}, AutoScalingGroup: types.AutoScalingGroup{
		AutoScalingGroupName: &name, AutoScalingGroupARN: new("arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:0:autoScalingGroupName/" + name),
		CreatedTime: new(time.Now()), DesiredCapacity: in.MinSize, DefaultCooldown: aws.Int32(300), HealthCheckType: new("EC2"),
		HealthCheckGracePeriod: aws.Int32(0), TerminationPolicies: []string{"Default"}, PlacementGroup: in.PlacementGroup,
		LoadBalancerNames: []string{}, TargetGroupARNs: []string{},
	}}
	err := cmp.Or(c.update(g, &as.UpdateAutoScalingGroupInput{
		MinSize: in.MinSize, MaxSize: in.MaxSize, DesiredCapacity: in.DesiredCapacity,
		LaunchConfigurationName: in.LaunchConfigurationName, LaunchTemplate: in.LaunchTemplate, MixedInstancesPolicy: in.MixedInstancesPolicy,
		AvailabilityZones: in.AvailabilityZones, VPCZoneIdentifier: in.VPCZoneIdentifier, TerminationPolicies: in.TerminationPolicies,
		HealthCheckType: in.HealthCheckType, HealthCheckGracePeriod: in.HealthCheckGracePeriod, DefaultCooldown: in.DefaultCooldown,
		DefaultInstanceWarmup: in.DefaultInstanceWarmup, MaxInstanceLifetime: in.MaxInstanceLifetime, CapacityRebalance: in.CapacityRebalance,
		NewInstancesProtectedFromScaleIn: in.NewInstancesProtectedFromScaleIn,
	}), attach(&g.LoadBalancerNames, in.LoadBalancerNames), attach(&g.TargetGroupARNs, in.TargetGroupARNs), g.putTags(in.Tags))
	if err != nil {
		return nil, err
	}
	c.Groups[name] = g
	return &as.CreateAutoScalingGroupOutput{}, nil
}

func (c *Cloud) UpdateAutoScalingGroup(in *as.UpdateAutoScalingGroupInput) (*as.UpdateAutoScalingGroupOutput, error) {
	return change[as.UpdateAutoScalingGroupOutput](c, in.AutoScalingGroupName, func(g *Group) error { return c.update(g, in) })
}

// update changes all that the request asks for, or nothing.
func (c *Cloud) update(group *Group, in *as.UpdateAutoScalingGroupInput) error {
	g := group.AutoScalingGroup
	g.MinSize, g.MaxSize = new(*cmp.Or(in.MinSize, g.MinSize)), new(*cmp.Or(in.MaxSize, g.MaxSize))
	g.DesiredCapacity = new(*cmp.Or(in.DesiredCapacity, new(min(max(*g.DesiredCapacity, *g.MinSize), *g.MaxSize))))
	if *g.MinSize < 0 || *g.MinSize > *g.DesiredCapacity || *g.DesiredCapacity > *g.MaxSize {
		return invalid("Desired capacity:%d must be between the specified min size:%d and max size:%d", *g.DesiredCapacity, *g.MinSize, *g.MaxSize)
	}
	g.HealthCheckType, g.HealthCheckGracePeriod = cmp.Or(in.HealthCheckType, g.HealthCheckType), cmp.Or(in.HealthCheckGracePeriod, g.HealthCheckGracePeriod)
	g.DefaultCooldown, g.CapacityRebalance = cmp.Or(in.DefaultCooldown, g.DefaultCooldown), cmp.Or(in.CapacityRebalance, g.CapacityRebalance)
	g.NewInstancesProtectedFromScaleIn = cmp.Or(in.NewInstancesProtectedFromScaleIn, g.NewInstancesProtectedFromScaleIn, new(false))
	g.DefaultInstanceWarmup = unless(-1, cmp.Or(in.DefaultInstanceWarmup, g.DefaultInstanceWarmup))
	g.MaxInstanceLifetime = unless(0, cmp.Or(in.MaxInstanceLifetime, g.MaxInstanceLifetime))
	if len(in.TerminationPolicies) > 0 {
		g.TerminationPolicies = in.TerminationPolicies
	}
	if len(in.AvailabilityZones) > 0 {
		g.AvailabilityZones = in.AvailabilityZones
	}
	if in.VPCZoneIdentifier != nil { // the nth subnet is in the nth zone
		g.VPCZoneIdentifier, g.AvailabilityZones = in.VPCZoneIdentifier, zones[:min(strings.Count(*in.VPCZoneIdentifier, ",")+1, len(zones))]
	}
	if len(g.AvailabilityZones) == 0 {
		return invalid("At least one Availability Zone or VPC Subnet is required.")
	}
	if err := c.setLaunchSource(&g, in); err != nil {
		return err
	}
	if in.LaunchConfigurationName != nil || in.LaunchTemplate != nil || in.MixedInstancesPolicy != nil {
		group.nextTry = time.Time{}
	}
	group.AutoScalingGroup = g
	return nil
}

func unless[T comparable](off T, value *T) *T {
	if value == nil || *value == off {
		return nil
	}
	return value
}

func (c *Cloud) DeleteAutoScalingGroup(in *as.DeleteAutoScalingGroupInput) (*as.DeleteAutoScalingGroupOutput, error) {
	return change[as.DeleteAutoScalingGroupOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		switch force := aws.ToBool(in.ForceDelete); {
		case g.DeletionProtection == types.DeletionProtectionPreventAllDeletion, force && g.DeletionProtection == types.DeletionProtectionPreventForceDeletion:
			return invalid("The group has deletion protection")
		case time.Now().Before(g.BusyUntil):
			return Refusal("ScalingActivityInProgress", "You cannot delete an AutoScalingGroup while there are scaling activities in progress for that group.")
		case !force && (len(g.Members) > 0 || g.WarmPoolConfiguration != nil):
			return Refusal("ResourceInUse", "You cannot delete an AutoScalingGroup while there are instances or pending Spot instance request(s) still in the group.")
		}
		g.Status, g.goneAt = new("Delete in progress"), time.Now().Add(c.Drain/3)
		for _, i := range g.Members {
			c.remove(i, types.LifecycleStateTerminating)
		}
		return nil
	})
}

func (c *Cloud) DescribeAutoScalingGroups(in *as.DescribeAutoScalingGroupsInput) (*as.DescribeAutoScalingGroupsOutput, error) {
	if err := atMost(int(*cmp.Or(in.MaxRecords, aws.Int32(50))), "group names", in.AutoScalingGroupNames); err != nil {
		return nil, err
	}
	var groups []types.AutoScalingGroup
	for _, g := range c.visibleGroups() {
		matches := len(in.AutoScalingGroupNames) == 0 || slices.Contains(in.AutoScalingGroupNames, *g.AutoScalingGroupName)
		for _, filter := range in.Filters {
			key, known := strings.CutPrefix(*filter.Name, "tag:")
			if err := atMost(5, "filter values", filter.Values); err != nil || !known {
				return nil, cmp.Or(err, invalid("The fake has no filter %s", *filter.Name))
			}
			matches = matches && slices.ContainsFunc(g.Tags, func(t types.TagDescription) bool { return *t.Key == key && slices.Contains(filter.Values, *t.Value) })
		}
		if matches {
			groups = append(groups, g)
		}
	}
	groups, next, err := page(groups, in.NextToken, in.MaxRecords, 50)
	return &as.DescribeAutoScalingGroupsOutput{AutoScalingGroups: groups, NextToken: next}, err
}

func (c *Cloud) visibleGroups() (groups []types.AutoScalingGroup) {
	if time.Now().Before(c.fresh) {
		return c.stale
	}
	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		groups = append(groups, c.Groups[name].snapshot())
	}
	return groups
}

// snapshot copies the group, with its sets in reverse since AWS promises no order.
func (g *Group) snapshot() types.AutoScalingGroup {
	s := g.AutoScalingGroup
	s.Instances = make([]types.Instance, len(g.Members))
	for n, i := range g.Members {
		s.Instances[n] = i.Instance
	}
	s.Tags, s.EnabledMetrics, s.SuspendedProcesses = reversed(s.Tags), reversed(s.EnabledMetrics), reversed(s.SuspendedProcesses)
	s.LoadBalancerNames, s.TargetGroupARNs, s.AvailabilityZones = reversed(s.LoadBalancerNames), reversed(s.TargetGroupARNs), reversed(s.AvailabilityZones)
	return s
}

func reversed[T any](items []T) []T {
	out := append([]T{}, items...)
	slices.Reverse(out)
	return out
}

func (c *Cloud) DescribeScalingActivities(in *as.DescribeScalingActivitiesInput) (*as.DescribeScalingActivitiesOutput, error) {
	out := &as.DescribeScalingActivitiesOutput{}
	var err error
	if g := c.Groups[aws.ToString(in.AutoScalingGroupName)]; g != nil {
		out.Activities, out.NextToken, err = page(reversed(g.Activities), in.NextToken, in.MaxRecords, 100)
	}
	return out, err
}
