package ec2asg

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

func (c *change) planCreate(ctx context.Context) (err error) {
	if c.have, err = c.newGroup(); err != nil {
		return err
	}
	if err := c.planWant(ctx, c.have); err != nil {
		return err
	}
	if err := c.defaultZones(ctx); err != nil {
		return err
	}
	c.launchesAfter = new(int64) // a new group has no history
	tags, complete := firstTags(c.want.tags())
	c.have.setTags(tags)

	// The group starts empty if its first instances would miss a tag.
	final := c.want.sizes()
	initial := final
	if !complete {
		initial = asgx.Sizes{Max: final.Max}
	}
	c.add(func(ctx context.Context) error { return c.create(ctx, initial, tags) }, "create")
	c.planSuspend()
	c.planTags()
	c.planMetrics()
	c.planNotifications()
	c.planLaterBalancers()
	if initial != final {
		c.addResize(initial, final, "set %v for", final)
		c.await(c.awaitGrowth, "read back the sizes of")
	}
	c.planPool()
	c.planWait(ctx)
	return nil
}

// awaitGrowth keeps a lagging read of the empty group from passing for one that has all its instances.
func (c *change) awaitGrowth(ctx context.Context) error {
	return awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := c.find(ctx)
		if g == nil || g.sizes().Desired == 0 {
			return "AWS does not show them yet", err
		}
		return "", nil
	})
}

// firstTags picks the tags for the call that creates the group, and reports
// whether all those that instances get are among them.
func firstTags(all map[string]tag) (first map[string]tag, complete bool) {
	keys := slices.Sorted(maps.Keys(all))
	propagated := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !all[key].Propagate })
	keys = slices.Concat(propagated, without(keys, propagated))
	return pickTags(all, keys[:min(len(keys), tagBatch)]), len(propagated) <= tagBatch
}

func (c *change) defaultZones(ctx context.Context) error {
	if len(c.want.subnets()) > 0 || len(c.want.AvailabilityZones) > 0 {
		return nil
	}
	out, err := ec2.NewFromConfig(c.cfg).DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{
		Filters: []ec2types.Filter{{Name: new("zone-type"), Values: []string{"availability-zone"}}}, // not Local Zones
	})
	if err != nil {
		return fmt.Errorf("list the zones for group %q: %w", c.Name, err)
	}
	c.want.AvailabilityZones = collect(out.AvailabilityZones, func(z ec2types.AvailabilityZone) string { return aws.ToString(z.ZoneName) })
	return nil
}

func (c *change) create(ctx context.Context, size asgx.Sizes, tags map[string]tag) error {
	g, source := c.want, launchOf(c.want)
	in := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: c.name, MinSize: &size.Min, DesiredCapacity: &size.Desired, MaxSize: &size.Max,
		LaunchConfigurationName: source.LaunchConfigurationName, LaunchTemplate: source.LaunchTemplate, MixedInstancesPolicy: source.MixedInstancesPolicy,
		VPCZoneIdentifier: g.VPCZoneIdentifier, PlacementGroup: g.PlacementGroup,
		LoadBalancerNames: firstBatch(g.LoadBalancerNames), TargetGroupARNs: firstBatch(g.TargetGroupARNs),
		HealthCheckType: g.HealthCheckType, HealthCheckGracePeriod: g.HealthCheckGracePeriod, DefaultCooldown: g.DefaultCooldown,
		DefaultInstanceWarmup: g.DefaultInstanceWarmup, MaxInstanceLifetime: g.MaxInstanceLifetime, CapacityRebalance: g.CapacityRebalance,
		NewInstancesProtectedFromScaleIn: g.NewInstancesProtectedFromScaleIn, TerminationPolicies: g.TerminationPolicies,
		InstanceMaintenancePolicy: g.maintenance(),
	}
	if in.VPCZoneIdentifier == nil { // subnets decide the zones, and AWS refuses any others beside them
		in.AvailabilityZones = g.AvailabilityZones
	}
	if len(tags) > 0 {
		in.Tags = apiTags(c.name, tags)
	}
	if len(g.hooks) > 0 {
		in.LifecycleHookSpecificationList = g.sortedHooks()
	}
	passing := func(err error) bool {
		return awsx.IsProfileUnseen(err) || hookRoleUnseen(err) || pendingDelete(err) || awsx.IsPassing(err)
	}
	return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
		_, err := c.api.CreateAutoScalingGroup(ctx, in)
		if pendingDelete(err) {
			return err
		}
		return awsx.PlanAgainOn(err, "AlreadyExists")
	})
}
