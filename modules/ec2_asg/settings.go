package ec2asg

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func pendingDelete(err error) bool {
	return strings.Contains(strings.ToLower(awsx.Message(err)), "pending delete")
}

// updateInput holds the settings that differ. It is built anew for the call,
// because the launch source may have been found only since planning.
func (c *change) updateInput(withSizes bool) *autoscaling.UpdateAutoScalingGroupInput {
	have, want := c.have, c.want
	in := &autoscaling.UpdateAutoScalingGroupInput{
		HealthCheckType:                  ifChanged(have.HealthCheckType, want.HealthCheckType),
		HealthCheckGracePeriod:           ifChanged(have.HealthCheckGracePeriod, want.HealthCheckGracePeriod),
		DefaultCooldown:                  ifChanged(have.DefaultCooldown, want.DefaultCooldown),
		DefaultInstanceWarmup:            ifChanged(have.DefaultInstanceWarmup, want.DefaultInstanceWarmup),
		MaxInstanceLifetime:              ifChanged(have.MaxInstanceLifetime, want.MaxInstanceLifetime),
		CapacityRebalance:                ifChanged(have.CapacityRebalance, want.CapacityRebalance),
		NewInstancesProtectedFromScaleIn: ifChanged(have.NewInstancesProtectedFromScaleIn, want.NewInstancesProtectedFromScaleIn),
		VPCZoneIdentifier:                ifChanged(have.VPCZoneIdentifier, want.VPCZoneIdentifier),
		PlacementGroup:                   ifChanged(have.PlacementGroup, want.PlacementGroup),
		InstanceMaintenancePolicy:        maintenanceUpdate(have, want),
	}
	if withSizes {
		in.MinSize, in.MaxSize = ifChanged(have.MinSize, want.MinSize), ifChanged(have.MaxSize, want.MaxSize)
		in.DesiredCapacity = ifChanged(have.DesiredCapacity, want.DesiredCapacity)
	}
	if len(want.subnets()) == 0 && !slices.Equal(have.AvailabilityZones, want.AvailabilityZones) {
		in.AvailabilityZones = want.AvailabilityZones
	}
	if !slices.Equal(have.TerminationPolicies, want.TerminationPolicies) {
		in.TerminationPolicies = want.TerminationPolicies
	}
	if !same(launchOf(have), launchOf(want)) {
		source := launchOf(want)
		in.LaunchConfigurationName, in.LaunchTemplate, in.MixedInstancesPolicy = source.LaunchConfigurationName, source.LaunchTemplate, source.MixedInstancesPolicy
	}
	return in
}

// launchOf gives a group's one launch source, in the form that AWS accepts.
func launchOf(g *group) *autoscaling.UpdateAutoScalingGroupInput { return g.source().Request() }

// changedSettings names the settings that updateInput holds, or is empty.
func (c *change) changedSettings(withSizes bool) string {
	var names []string
	for name := range gjson.ParseBytes(ansiblemod.Marshal(c.updateInput(withSizes))).ForEach {
		names = append(names, name.Str)
	}
	return strings.Join(names, ", ")
}

func (c *change) planSettings(withSizes bool) {
	names := c.changedSettings(withSizes)
	if names == "" {
		return
	}
	c.add(func(ctx context.Context) error {
		in := c.updateInput(withSizes)
		in.AutoScalingGroupName = c.name
		passing := func(err error) bool { return awsx.IsProfileUnseen(err) || busyOrPassing(err) }
		return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
			_, err := c.api.UpdateAutoScalingGroup(ctx, in)
			return err
		})
	}, "update %s of", names)
}

// addResize adds a write of the sizes, which waits for a scaling activity that blocks it.
func (c *change) addResize(from, to asgx.Sizes, action string, args ...any) {
	c.add(func(ctx context.Context) error {
		return wait.While(ctx, c.timeout(), busyOrPassing, func(ctx context.Context) error {
			return asgx.Resize(ctx, c.api, c.Name, from, to)
		})
	}, action, args...)
}

func busy(err error) bool { return awsx.IsCode(err, "ScalingActivityInProgress") }

func busyOrPassing(err error) bool { return busy(err) || awsx.IsPassing(err) }
