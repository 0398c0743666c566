package steps

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/desired"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planFindingSource keeps a real run from going on without its launch source.
func (p *planner) planFindingSource(ctx context.Context) {
	if p.want.MissingSource == nil {
		return
	}
	p.list.steps = append(p.list.steps, resource.Require(ctx, p.want.MissingSource, func(ctx context.Context) error {
		return desired.ApplySource(ctx, p.client.Config, p.options, p.have, new(*p.want))
	}))
}

// scope says whether an update of the settings includes the sizes.
type scope int

const (
	withoutSizes scope = iota
	withSizes
)

func (p *planner) planSettings(scope scope) {
	names := fieldNames(updateInput(p.have, p.want, scope))
	if names == "" {
		return
	}
	passing := func(err error) bool { return awsx.IsProfileUnseen(err) || isBusyOrPassing(err) }
	p.list.add(func(ctx context.Context) error {
		in := updateInput(p.have, p.want, scope)
		in.AutoScalingGroupName = &p.client.Name
		return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
			_, err := p.client.API.UpdateAutoScalingGroup(ctx, in)
			return err
		})
	}, "update %s of", names)
}

// updateInput holds only the settings that differ.
func updateInput(have, want *state.Group, scope scope) *autoscaling.UpdateAutoScalingGroupInput {
	in := &autoscaling.UpdateAutoScalingGroupInput{}
	if !state.SameSource(have, want) {
		in = want.Source().Request()
	}
	from := &have.ASG
	to := &want.ASG
	in.HealthCheckType = ifChanged(from.HealthCheckType, to.HealthCheckType)
	in.HealthCheckGracePeriod = ifChanged(from.HealthCheckGracePeriod, to.HealthCheckGracePeriod)
	in.DefaultCooldown = ifChanged(from.DefaultCooldown, to.DefaultCooldown)
	in.DefaultInstanceWarmup = ifChanged(from.DefaultInstanceWarmup, to.DefaultInstanceWarmup)
	in.MaxInstanceLifetime = ifChanged(from.MaxInstanceLifetime, to.MaxInstanceLifetime)
	in.CapacityRebalance = ifChanged(from.CapacityRebalance, to.CapacityRebalance)
	in.NewInstancesProtectedFromScaleIn = ifChanged(from.NewInstancesProtectedFromScaleIn, to.NewInstancesProtectedFromScaleIn)
	in.VPCZoneIdentifier = ifChanged(from.VPCZoneIdentifier, to.VPCZoneIdentifier)
	in.PlacementGroup = ifChanged(from.PlacementGroup, to.PlacementGroup)
	in.InstanceMaintenancePolicy = maintenanceUpdate(have, want)
	if scope == withSizes {
		in.MinSize = ifChanged(from.MinSize, to.MinSize)
		in.DesiredCapacity = ifChanged(from.DesiredCapacity, to.DesiredCapacity)
		in.MaxSize = ifChanged(from.MaxSize, to.MaxSize)
	}
	if len(want.Subnets()) == 0 && !slices.Equal(from.AvailabilityZones, to.AvailabilityZones) {
		in.AvailabilityZones = to.AvailabilityZones
	}
	if !slices.Equal(from.TerminationPolicies, to.TerminationPolicies) {
		in.TerminationPolicies = to.TerminationPolicies
	}
	return in
}

// ifChanged returns want if it differs from have, and otherwise nil, which an update leaves alone.
func ifChanged[T comparable](have, want *T) *T {
	if have != nil && want != nil && *have == *want {
		return nil
	}
	return want
}

// maintenanceUpdate is what to send, or nil for no change. AWS takes both percentages or neither.
func maintenanceUpdate(have, want *state.Group) *types.InstanceMaintenancePolicy {
	if resource.Same(have.Maintenance(), want.Maintenance()) {
		return nil
	}
	removal := &types.InstanceMaintenancePolicy{
		MinHealthyPercentage: aws.Int32(state.Cleared),
		MaxHealthyPercentage: aws.Int32(state.Cleared),
	}
	return cmp.Or(want.Maintenance(), removal)
}

// fieldNames names what an update sets, as in "default_cooldown, max_size". It is empty for no change.
func fieldNames(in *autoscaling.UpdateAutoScalingGroupInput) string {
	var names []string
	for name := range gjson.ParseBytes(ansiblemod.Marshal(in)).ForEach {
		names = append(names, name.Str)
	}
	return strings.Join(names, ", ")
}

// unknownSize differs from every real size, so a resize from it always sends that size.
const unknownSize = -1

// planResize adds a write of the sizes that differ, if any do.
func (p *planner) planResize(from, to asgx.Sizes) {
	if from != to {
		p.list.add(p.resize(from, to), "set %v for", to)
	}
}

// resize returns a write of the sizes, which waits for a scaling activity that blocks it.
func (p *planner) resize(from, to asgx.Sizes) action {
	return func(ctx context.Context) error {
		return wait.While(ctx, p.options.Timeout(), isBusyOrPassing, func(ctx context.Context) error {
			return asgx.Resize(ctx, p.client.API, p.client.Name, from, to)
		})
	}
}
