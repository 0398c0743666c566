package asgfake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Group returns the group with the name, or AWS's refusal.
func (c *Cloud) Group(name *string) (*Group, error) {
	g := c.Groups[aws.ToString(name)]
	if g == nil {
		return nil, invalid("AutoScalingGroup name not found - %s", aws.ToString(name))
	}
	return g, nil
}

// change runs do on a group that exists and is not being deleted.
func change[Out any](c *Cloud, name *string, do func(*Group) error) (*Out, error) {
	c.ensureCurrent()
	g, err := c.Group(name)
	if err != nil {
		return nil, err
	}
	if g.Status != nil {
		return nil, invalid("AutoScalingGroup %s is pending delete.", *name)
	}
	return new(Out), do(g)
}

func (c *Cloud) CreateAutoScalingGroup(in *as.CreateAutoScalingGroupInput) (*as.CreateAutoScalingGroupOutput, error) {
	c.ensureCurrent()
	name := *in.AutoScalingGroupName
	if old := c.Groups[name]; old != nil && old.Status != nil {
		return nil, awstest.Refusal("AlreadyExists", "AutoScalingGroup by this name already exists and is pending delete")
	} else if old != nil {
		return nil, awstest.Refusal("AlreadyExists", "AutoScalingGroup by this name already exists")
	}
	g := &Group{Notifications: map[string][]string{}, attachments: map[string]*attachment{}}
	g.AutoScalingGroup = types.AutoScalingGroup{
		AutoScalingGroupName:   &name,
		AutoScalingGroupARN:    new("arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:" + c.NextUUID() + ":autoScalingGroupName/" + name),
		CreatedTime:            new(c.now),
		DesiredCapacity:        in.MinSize,
		DefaultCooldown:        aws.Int32(300),
		HealthCheckType:        new("EC2"),
		HealthCheckGracePeriod: aws.Int32(0),
		TerminationPolicies:    []string{"Default"},
	}
	settings := &as.UpdateAutoScalingGroupInput{
		MinSize:                          in.MinSize,
		MaxSize:                          in.MaxSize,
		DesiredCapacity:                  in.DesiredCapacity,
		DesiredCapacityType:              in.DesiredCapacityType,
		LaunchConfigurationName:          in.LaunchConfigurationName,
		LaunchTemplate:                   in.LaunchTemplate,
		MixedInstancesPolicy:             in.MixedInstancesPolicy,
		AvailabilityZones:                in.AvailabilityZones,
		VPCZoneIdentifier:                in.VPCZoneIdentifier,
		TerminationPolicies:              in.TerminationPolicies,
		HealthCheckType:                  in.HealthCheckType,
		HealthCheckGracePeriod:           in.HealthCheckGracePeriod,
		DefaultCooldown:                  in.DefaultCooldown,
		DefaultInstanceWarmup:            in.DefaultInstanceWarmup,
		MaxInstanceLifetime:              in.MaxInstanceLifetime,
		CapacityRebalance:                in.CapacityRebalance,
		NewInstancesProtectedFromScaleIn: in.NewInstancesProtectedFromScaleIn,
		DeletionProtection:               in.DeletionProtection,
		InstanceMaintenancePolicy:        in.InstanceMaintenancePolicy,
		InstanceLifecyclePolicy:          in.InstanceLifecyclePolicy,
		PlacementGroup:                   in.PlacementGroup,
	}
	err := cmp.Or(
		c.update(g, settings),
		c.addBalancers(&g.LoadBalancerNames, in.LoadBalancerNames),
		c.addBalancers(&g.TargetGroupARNs, in.TargetGroupARNs),
		g.putTags(in.Tags),
	)
	for _, hook := range in.LifecycleHookSpecificationList {
		err = cmp.Or(err, g.putHook(hook))
	}
	if err != nil {
		return nil, err
	}
	c.Groups[name] = g
	return &as.CreateAutoScalingGroupOutput{}, nil
}

func (c *Cloud) UpdateAutoScalingGroup(in *as.UpdateAutoScalingGroupInput) (*as.UpdateAutoScalingGroupOutput, error) {
	return change[as.UpdateAutoScalingGroupOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		if err := c.busy(g); err != nil {
			return err
		}
		return c.update(g, in)
	})
}

// update changes all that the request asks for, or nothing. A new minimum or maximum can move the desired capacity [G].
func (c *Cloud) update(group *Group, in *as.UpdateAutoScalingGroupInput) error {
	setsSource := in.LaunchConfigurationName != nil || in.LaunchTemplate != nil || in.MixedInstancesPolicy != nil
	if setsSource && group.refresh != nil && group.refresh.record.DesiredConfiguration != nil { // "How an instance refresh works" [U]
		return invalid("An active instance refresh with a desired configuration exists. All configuration options derived from the desired configuration are not available for update while the instance refresh is active.")
	}
	g := group.AutoScalingGroup
	g.MinSize = new(*cmp.Or(in.MinSize, g.MinSize))
	g.MaxSize = new(*cmp.Or(in.MaxSize, g.MaxSize))
	withinLimits := min(max(*g.DesiredCapacity, *g.MinSize), *g.MaxSize)
	g.DesiredCapacity = new(*cmp.Or(in.DesiredCapacity, &withinLimits))
	g.DesiredCapacityType = cmp.Or(in.DesiredCapacityType, g.DesiredCapacityType)
	g.HealthCheckType = cmp.Or(in.HealthCheckType, g.HealthCheckType)
	g.HealthCheckGracePeriod = cmp.Or(in.HealthCheckGracePeriod, g.HealthCheckGracePeriod)
	g.DefaultCooldown = cmp.Or(in.DefaultCooldown, g.DefaultCooldown)
	g.CapacityRebalance = cmp.Or(in.CapacityRebalance, g.CapacityRebalance)
	g.NewInstancesProtectedFromScaleIn = cmp.Or(in.NewInstancesProtectedFromScaleIn, g.NewInstancesProtectedFromScaleIn, new(false))
	g.DefaultInstanceWarmup = nilIf(-1, cmp.Or(in.DefaultInstanceWarmup, g.DefaultInstanceWarmup))
	g.MaxInstanceLifetime = nilIf(0, cmp.Or(in.MaxInstanceLifetime, g.MaxInstanceLifetime))
	g.PlacementGroup = nilIf("", cmp.Or(in.PlacementGroup, g.PlacementGroup))
	g.DeletionProtection = cmp.Or(in.DeletionProtection, g.DeletionProtection)
	g.InstanceLifecyclePolicy = cmp.Or(in.InstanceLifecyclePolicy, g.InstanceLifecyclePolicy)
	if len(in.TerminationPolicies) > 0 {
		g.TerminationPolicies = in.TerminationPolicies
	}
	if len(in.AvailabilityZones) > 0 {
		g.AvailabilityZones = in.AvailabilityZones
	}
	if in.VPCZoneIdentifier != nil { // the nth subnet is in the nth zone
		subnets := strings.Count(*in.VPCZoneIdentifier, ",") + 1
		g.VPCZoneIdentifier = in.VPCZoneIdentifier
		g.AvailabilityZones = zones[:min(subnets, len(zones))]
	}
	if len(g.AvailabilityZones) == 0 {
		return invalid("At least one Availability Zone or VPC Subnet is required.")
	}
	err := cmp.Or(
		checkSizes(*g.MinSize, *g.DesiredCapacity, *g.MaxSize),
		checkHealthCheckType(*g.HealthCheckType),
		setMaintenancePolicy(&g, in.InstanceMaintenancePolicy),
		c.setLaunchSource(&g, in),
	)
	if err != nil {
		return err
	}
	if setsSource && g.WarmPoolConfiguration != nil && rulesOutWarmPool(g.MixedInstancesPolicy) {
		return invalid("An Auto Scaling group with a warm pool can't use Spot Instances or instance weights.")
	}
	group.AutoScalingGroup = g
	if setsSource {
		group.nextTry = time.Time{}
		group.reweigh()
	}
	return nil
}

func (g *Group) subnets() []string {
	return strings.FieldsFunc(aws.ToString(g.VPCZoneIdentifier), func(r rune) bool { return r == ',' })
}

// reweigh gives running instances the weights of their types ("Configure an Auto Scaling group to use instance weights" [U]).
func (g *Group) reweigh() {
	if g.MixedInstancesPolicy == nil {
		return
	}
	for _, override := range g.MixedInstancesPolicy.LaunchTemplate.Overrides {
		for _, i := range g.Members {
			if i.InstanceType != nil && *i.InstanceType == aws.ToString(override.InstanceType) {
				i.WeightedCapacity = override.WeightedCapacity
			}
		}
	}
}

func checkSizes(minimum, desired, maximum int32) error {
	if minimum < 0 || minimum > desired || desired > maximum {
		return invalid("Desired capacity:%d must be between the specified min size:%d and max size:%d", desired, minimum, maximum)
	}
	return nil
}

// checkHealthCheckType wants a list with commas and no spaces [G].
func checkHealthCheckType(list string) error {
	for kind := range strings.SplitSeq(list, ",") {
		if !slices.Contains([]string{"EC2", "EBS", "ELB", "VPC_LATTICE"}, kind) {
			return invalid("The health check type '%s' is not valid. Valid values are EC2, EBS, ELB and VPC_LATTICE.", kind)
		}
	}
	return nil
}

// setMaintenancePolicy follows InstanceMaintenancePolicy [G]. Only instance refreshes obey the policy here.
func setMaintenancePolicy(g *types.AutoScalingGroup, policy *types.InstanceMaintenancePolicy) error {
	switch {
	case policy == nil:
		return nil
	case policy.MinHealthyPercentage == nil || policy.MaxHealthyPercentage == nil:
		return invalid("Both MinHealthyPercentage and MaxHealthyPercentage must be specified.")
	case *policy.MinHealthyPercentage == -1 && *policy.MaxHealthyPercentage == -1:
		g.InstanceMaintenancePolicy = nil
		return nil
	}
	g.InstanceMaintenancePolicy = policy
	return checkHealthyRange(*policy.MinHealthyPercentage, *policy.MaxHealthyPercentage)
}

func checkHealthyRange(least, most int32) error {
	if least < 0 || least > 100 || most < 100 || most > 200 || most-least > 100 {
		return invalid("MinHealthyPercentage must be from 0 to 100, MaxHealthyPercentage from 100 to 200, and their difference at most 100.")
	}
	return nil
}

// nilIf drops the value that turns a setting off.
func nilIf[T comparable](off T, value *T) *T {
	if value == nil || *value == off {
		return nil
	}
	return value
}

// DeleteAutoScalingGroup needs ForceDelete while the group has instances, activities in progress or a warm pool [G].
func (c *Cloud) DeleteAutoScalingGroup(in *as.DeleteAutoScalingGroupInput) (*as.DeleteAutoScalingGroupOutput, error) {
	return change[as.DeleteAutoScalingGroupOutput](c, in.AutoScalingGroupName, func(g *Group) error {
		force := aws.ToBool(in.ForceDelete)
		if g.DeletionProtection == types.DeletionProtectionPreventAllDeletion || force && g.DeletionProtection == types.DeletionProtectionPreventForceDeletion {
			return invalid("The group has deletion protection")
		}
		if err := c.busy(g); err != nil {
			return err
		}
		instances := slices.Concat(g.Members, g.launching)
		if err := stillInUse(instances, "an AutoScalingGroup"); err != nil && !force {
			return err
		}
		if g.WarmPoolConfiguration != nil && !force {
			return awstest.Refusal("ResourceInUse", "You cannot delete an AutoScalingGroup while it has a warm pool.")
		}
		g.Status, g.goneAt = new("Delete in progress"), c.now.Add(c.Drain/3)
		g.Members, g.launching = instances, nil
		c.forceOut(g, slices.Concat(g.Members, g.Warm))
		return nil
	})
}

// stillInUse is the refusal of a delete that is not forced, or nil if there are no instances.
func stillInUse(instances []*Instance, what string) error {
	if slices.ContainsFunc(instances, func(i *Instance) bool { return !i.terminating() || i.retained() }) {
		return awstest.Refusal("ResourceInUse", "You cannot delete %s while there are instances or pending Spot instance request(s) still in the group.", what)
	}
	if len(instances) > 0 {
		return awstest.Refusal("ScalingActivityInProgress", "You cannot delete %s while there are scaling activities in progress for that group.", what)
	}
	return nil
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
		if in.IncludeInstances != nil && !*in.IncludeInstances {
			g.Instances = nil
		}
		if matches {
			groups = append(groups, g)
		}
	}
	groups, next, err := page(groups, in.NextToken, in.MaxRecords, 50)
	return &as.DescribeAutoScalingGroupsOutput{AutoScalingGroups: groups, NextToken: next}, err
}

func (c *Cloud) visibleGroups() (groups []types.AutoScalingGroup) {
	if c.now.Before(c.fresh) {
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
	s.Instances = described(g.Members)
	if g.WarmPoolConfiguration != nil {
		s.WarmPoolSize = new(int32(len(where(g.Warm, (*Instance).pooled))))
	}
	s.Tags = reversed(s.Tags)
	s.EnabledMetrics = reversed(s.EnabledMetrics)
	s.SuspendedProcesses = reversed(s.SuspendedProcesses)
	s.LoadBalancerNames = reversed(s.LoadBalancerNames)
	s.TargetGroupARNs = reversed(s.TargetGroupARNs)
	s.AvailabilityZones = reversed(s.AvailabilityZones)
	return s
}

func described(instances []*Instance) []types.Instance {
	out := make([]types.Instance, len(instances))
	for n, i := range instances {
		out[n] = i.Instance
	}
	return out
}

func reversed[T any](items []T) []T {
	out := append([]T{}, items...)
	slices.Reverse(out)
	return out
}
