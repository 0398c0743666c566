package steps

import (
	"context"
	"maps"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/desired"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

func (p *planner) planCreate(ctx context.Context) {
	// One call sets most of the group. Later steps add what it has no room for.
	tags, instancesGetAll := firstTags(p.want.Tags())
	p.have = desired.Defaults(p.options.Name)
	p.have.SetTags(tags)
	p.have.ASG.LoadBalancerNames = firstBatch(p.want.ASG.LoadBalancerNames, balancerBatch)
	p.have.ASG.TargetGroupARNs = firstBatch(p.want.ASG.TargetGroupARNs, balancerBatch)
	p.progress.launchesAfter = new(int64) // a new group has no history

	// The group starts empty if its first instances would miss a tag.
	final := p.want.Sizes()
	initial := final
	if !instancesGetAll {
		initial = asgx.Sizes{Max: final.Max}
	}

	p.planFindingSource(ctx)
	p.list.add(func(ctx context.Context) error { return p.create(ctx, initial) }, "create")
	p.planSuspend()
	p.planTags()
	p.planMetrics()
	p.planNotifications()
	p.planAttachingBalancers()
	if initial != final {
		p.planResize(initial, final)
		p.list.await(p.awaitGrowth, "read back the sizes of")
	}
	p.planPool()
	p.planReadBack(func(*state.Group) string { return "" }) // any read that shows the group will do
	p.planWaitForInstances(ctx)
}

func firstBatch(items []string, size int) []string { return items[:min(len(items), size)] }

// firstTags picks the tags for the call that creates the group, and reports
// whether all those that instances get are among them.
func firstTags(all map[string]asgx.Tag) (first map[string]asgx.Tag, complete bool) {
	var propagated, others []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].Propagate {
			propagated = append(propagated, name)
		} else {
			others = append(others, name)
		}
	}
	names := firstBatch(slices.Concat(propagated, others), tagBatch)
	return pickTags(all, names), len(propagated) <= tagBatch
}

func (p *planner) create(ctx context.Context, sizes asgx.Sizes) error {
	in := p.createInput(sizes)
	passing := func(err error) bool {
		return awsx.IsProfileUnseen(err) || scaling.IsHookRoleUnseen(err) || isPendingDelete(err) || awsx.IsPassing(err)
	}
	return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
		_, err := p.client.API.CreateAutoScalingGroup(ctx, in)
		if isPendingDelete(err) {
			return err
		}
		return awsx.PlanAgainOn(err, "AlreadyExists")
	})
}

func (p *planner) createInput(sizes asgx.Sizes) *autoscaling.CreateAutoScalingGroupInput {
	want := &p.want.ASG
	source := p.want.Source().Request()
	in := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName:             &p.client.Name,
		MinSize:                          &sizes.Min,
		DesiredCapacity:                  &sizes.Desired,
		MaxSize:                          &sizes.Max,
		LaunchConfigurationName:          source.LaunchConfigurationName,
		LaunchTemplate:                   source.LaunchTemplate,
		MixedInstancesPolicy:             source.MixedInstancesPolicy,
		VPCZoneIdentifier:                want.VPCZoneIdentifier,
		PlacementGroup:                   want.PlacementGroup,
		HealthCheckType:                  want.HealthCheckType,
		HealthCheckGracePeriod:           want.HealthCheckGracePeriod,
		DefaultCooldown:                  want.DefaultCooldown,
		DefaultInstanceWarmup:            want.DefaultInstanceWarmup,
		MaxInstanceLifetime:              want.MaxInstanceLifetime,
		CapacityRebalance:                want.CapacityRebalance,
		NewInstancesProtectedFromScaleIn: want.NewInstancesProtectedFromScaleIn,
		TerminationPolicies:              want.TerminationPolicies,
		InstanceMaintenancePolicy:        p.want.Maintenance(),
		LoadBalancerNames:                p.have.ASG.LoadBalancerNames,
		TargetGroupARNs:                  p.have.ASG.TargetGroupARNs,
		Tags:                             asgx.TagList(p.client.Name, p.have.Tags()),
	}
	if in.VPCZoneIdentifier == nil { // subnets decide the zones, and AWS refuses any others beside them
		in.AvailabilityZones = want.AvailabilityZones
	}
	if len(p.want.Hooks) > 0 {
		in.LifecycleHookSpecificationList = p.want.SortedHooks()
	}
	return in
}

// awaitGrowth keeps a lagging read of the empty group from passing for one that has all its instances.
func (p *planner) awaitGrowth(ctx context.Context) error {
	return awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		g, err := p.client.Read(ctx)
		if g == nil || g.Sizes().Desired == 0 {
			return "AWS does not show them yet", err
		}
		return "", nil
	})
}
