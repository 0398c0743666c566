package main

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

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

// profileUnseen is also what AWS says of a mistyped instance profile.
func profileUnseen(err error) bool {
	return awsx.IsValidation(err, "Invalid IAM Instance Profile", "Invalid IamInstanceProfile")
}

func pendingDelete(err error) bool {
	return strings.Contains(strings.ToLower(awsx.Message(err)), "pending delete")
}

func (c *change) create(ctx context.Context) error {
	g := c.want
	in := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: c.name, MinSize: g.MinSize, DesiredCapacity: g.DesiredCapacity, MaxSize: g.MaxSize,
		LaunchConfigurationName: g.LaunchConfigurationName, LaunchTemplate: forRequest(g.LaunchTemplate), MixedInstancesPolicy: mixedForRequest(g),
		VPCZoneIdentifier: g.VPCZoneIdentifier, AvailabilityZones: g.AvailabilityZones, PlacementGroup: g.PlacementGroup,
		LoadBalancerNames: firstBatch(g.LoadBalancerNames), TargetGroupARNs: firstBatch(g.TargetGroupARNs),
		HealthCheckType: g.HealthCheckType, HealthCheckGracePeriod: g.HealthCheckGracePeriod, DefaultCooldown: g.DefaultCooldown,
		DefaultInstanceWarmup: g.DefaultInstanceWarmup, MaxInstanceLifetime: g.MaxInstanceLifetime, CapacityRebalance: g.CapacityRebalance,
		NewInstancesProtectedFromScaleIn: g.NewInstancesProtectedFromScaleIn, TerminationPolicies: g.TerminationPolicies,
	}
	if len(g.Tags) > 0 {
		in.Tags = apiTags(c.name, g.tags())
	}
	passing := func(err error) bool { return profileUnseen(err) || pendingDelete(err) }
	return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
		_, err := c.api.CreateAutoScalingGroup(ctx, in)
		if pendingDelete(err) {
			return err
		}
		return awsx.Settle(err, "AlreadyExists")
	})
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
	}
	if withSizes {
		in.MinSize, in.MaxSize = ifChanged(have.MinSize, want.MinSize), ifChanged(have.MaxSize, want.MaxSize)
		in.DesiredCapacity = ifChanged(have.DesiredCapacity, want.DesiredCapacity)
	}
	if !slices.Equal(have.AvailabilityZones, want.AvailabilityZones) {
		in.AvailabilityZones = want.AvailabilityZones
	}
	if !slices.Equal(have.TerminationPolicies, want.TerminationPolicies) {
		in.TerminationPolicies = want.TerminationPolicies
	}
	if !bytes.Equal(ansiblemod.Marshal(launchOf(have)), ansiblemod.Marshal(launchOf(want))) {
		source := launchOf(want)
		in.LaunchConfigurationName, in.LaunchTemplate, in.MixedInstancesPolicy = source.LaunchConfigurationName, source.LaunchTemplate, source.MixedInstancesPolicy
	}
	return in
}

// launchOf gives a group's one launch source, in the form that AWS accepts.
func launchOf(g *group) autoscaling.UpdateAutoScalingGroupInput {
	switch {
	case g.MixedInstancesPolicy != nil:
		return autoscaling.UpdateAutoScalingGroupInput{MixedInstancesPolicy: mixedForRequest(g)}
	case g.LaunchTemplate != nil:
		return autoscaling.UpdateAutoScalingGroupInput{LaunchTemplate: forRequest(g.LaunchTemplate)}
	}
	return autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: g.LaunchConfigurationName}
}

func (c *change) planSettings(withSizes bool) {
	var names []string
	for name := range gjson.ParseBytes(ansiblemod.Marshal(c.updateInput(withSizes))).ForEach {
		names = append(names, name.Str)
	}
	if names == nil {
		return
	}
	c.add(func(ctx context.Context) error {
		in := c.updateInput(withSizes)
		in.AutoScalingGroupName = c.name
		passing := func(err error) bool { return profileUnseen(err) || busy(err) }
		return wait.While(ctx, awsx.ProfileLag, passing, func(ctx context.Context) error {
			_, err := c.api.UpdateAutoScalingGroup(ctx, in)
			return err
		})
	}, "update %s of", strings.Join(names, ", "))
}

func busy(err error) bool { return awsx.IsCode(err, "ScalingActivityInProgress") }
