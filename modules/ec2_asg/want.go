package ec2asg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var (
	defaultMetrics = []string{
		"GroupMinSize", "GroupMaxSize", "GroupDesiredCapacity", "GroupInServiceInstances",
		"GroupPendingInstances", "GroupStandbyInstances", "GroupTerminatingInstances", "GroupTotalInstances",
	}
	defaultNotifications = []string{
		"autoscaling:EC2_INSTANCE_LAUNCH", "autoscaling:EC2_INSTANCE_LAUNCH_ERROR",
		"autoscaling:EC2_INSTANCE_TERMINATE", "autoscaling:EC2_INSTANCE_TERMINATE_ERROR",
	}
	defaultTermination = []string{"Default"}
)

// newGroup is what a group starts from: the only place where defaults apply.
func (p *params) newGroup() (*group, error) {
	var missing []string
	for name, absent := range map[string]bool{
		"min_size": p.MinSize == nil, "max_size": p.MaxSize == nil,
		"launch_config_name or launch_template": p.LaunchConfigName == "" && p.LaunchTemplate == nil,
	} {
		if absent {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("group %q does not exist, and creating it needs %s", p.Name, strings.Join(set(missing), ", "))
	}
	g := &group{AutoScalingGroup: types.AutoScalingGroup{
		AutoScalingGroupName: &p.Name, HealthCheckType: new("EC2"), HealthCheckGracePeriod: aws.Int32(300),
		DefaultCooldown: aws.Int32(300), TerminationPolicies: defaultTermination,
	}}
	return g, nil
}

// overlay returns have with the task's options on top, but for the launch source.
func (p *params) overlay(ctx context.Context, have *group) (*group, error) {
	want := *have
	want.HealthCheckGracePeriod = cmp.Or(p.HealthCheckPeriod, have.HealthCheckGracePeriod)
	want.DefaultCooldown = cmp.Or(p.DefaultCooldown, have.DefaultCooldown)
	want.DefaultInstanceWarmup = overlayClearable(p.InstanceWarmup, have.DefaultInstanceWarmup, -1)
	want.MaxInstanceLifetime = overlayClearable(p.MaxInstanceLifetime, have.MaxInstanceLifetime, 0)
	want.CapacityRebalance = overlayClearable(p.CapacityRebalance, have.CapacityRebalance, false)
	want.NewInstancesProtectedFromScaleIn = overlayClearable(p.Protected, have.NewInstancesProtectedFromScaleIn, false)
	if p.LoadBalancers != nil {
		want.LoadBalancerNames = set(p.LoadBalancers)
	}
	if p.TargetGroups != nil {
		want.TargetGroupARNs = set(p.TargetGroups)
	}
	if p.TerminationPolicies != nil {
		if want.TerminationPolicies = p.TerminationPolicies; len(p.TerminationPolicies) == 0 {
			want.TerminationPolicies = defaultTermination
		}
	}
	if p.SuspendProcesses != nil {
		want.SuspendedProcesses = collect(p.SuspendProcesses, func(name string) types.SuspendedProcess { return types.SuspendedProcess{ProcessName: &name} })
	}
	want.PlacementGroup = cmp.Or(nilIfEmpty(&p.PlacementGroup), have.PlacementGroup)
	p.overlayHealthChecks(&want)
	p.WarmPool.overlay(&want)
	p.overlayMetrics(ctx, &want)
	p.overlayNotifications(ctx, &want)
	return &want, errors.Join(p.overlaySizes(&want), p.overlayPlacement(&want), p.overlayTags(&want), p.overlayHooks(&want), p.Maintenance.overlay(&want))
}

// overlayClearable handles a setting that AWS may leave out when it has its "off" value.
func overlayClearable[T comparable](given, have *T, off T) *T {
	if given == nil || *given == off && have == nil {
		return have
	}
	return given
}

func (p *params) overlaySizes(want *group) error {
	s := asgx.Sizes{
		Min:     aws.ToInt32(cmp.Or(p.MinSize, want.MinSize)),
		Desired: aws.ToInt32(cmp.Or(p.DesiredCapacity, want.DesiredCapacity)),
		Max:     aws.ToInt32(cmp.Or(p.MaxSize, want.MaxSize)),
	}
	if p.DesiredCapacity == nil {
		s.Desired = max(min(s.Desired, s.Max), s.Min) // as AWS moves it
	}
	if s.Min > s.Desired || s.Desired > s.Max {
		return fmt.Errorf("the sizes would be %v: desired_capacity must lie between min_size and max_size", s)
	}
	want.setSizes(s)
	return nil
}

func (p *params) overlayPlacement(want *group) error {
	if p.Subnets != nil && len(p.Subnets) == 0 && len(want.subnets()) > 0 {
		return errors.New("vpc_zone_identifier is empty, but a group in a VPC needs a subnet; omit the option to keep its subnets")
	}
	if len(p.Subnets) > 0 { // they decide the zones
		if !slices.Equal(set(p.Subnets), want.subnets()) {
			want.VPCZoneIdentifier = new(strings.Join(distinct(p.Subnets), ","))
		}
		if len(want.AvailabilityZones) == 0 { // check mode's best guess for a new group
			want.AvailabilityZones = distinct(p.Zones)
		}
		return nil
	}
	if len(p.Zones) == 0 || slices.Equal(set(p.Zones), set(want.AvailabilityZones)) {
		return nil
	}
	if len(want.subnets()) > 0 {
		return fmt.Errorf("availability_zones differs from the zones of the group's subnets, %s: give the subnets to use in vpc_zone_identifier",
			asgx.Listed(set(want.AvailabilityZones)))
	}
	want.AvailabilityZones = distinct(p.Zones)
	return nil
}

func (p *params) overlayMetrics(ctx context.Context, want *group) {
	names := want.metrics()
	switch on := aws.ToBool(cmp.Or(p.MetricsCollection, new(len(names) > 0))); {
	case !on:
		if names = nil; p.MetricsCollection == nil && len(p.MetricsList) > 0 {
			ansiblemod.Warnf(ctx, "metrics_list has no effect without metrics_collection: true.")
		}
	case p.MetricsList != nil:
		names = p.MetricsList
	case len(names) == 0:
		names = defaultMetrics
	}
	want.EnabledMetrics = collect(set(names), func(name string) types.EnabledMetric {
		return types.EnabledMetric{Metric: &name, Granularity: &p.MetricsGranularity}
	})
}

func (p *params) overlayNotifications(ctx context.Context, want *group) {
	switch {
	case p.NotificationTopic == "":
		if p.NotificationTypes != nil {
			ansiblemod.Warnf(ctx, "notification_types has no effect without notification_topic.")
		}
	case p.NotificationTypes != nil:
		want.notifications = set(p.NotificationTypes)
	case len(want.notifications) == 0:
		want.notifications = defaultNotifications
	}
}
