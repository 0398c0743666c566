package desired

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
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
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

// applySettings applies the options that simply replace a field.
func applySettings(o *options.Options, want *types.AutoScalingGroup) {
	want.HealthCheckGracePeriod = cmp.Or(o.HealthCheckPeriod, want.HealthCheckGracePeriod)
	want.DefaultCooldown = cmp.Or(o.DefaultCooldown, want.DefaultCooldown)
	want.PlacementGroup = cmp.Or(awsx.NilIfEmpty(&o.PlacementGroup), want.PlacementGroup)
	want.DefaultInstanceWarmup = clearable(o.InstanceWarmup, want.DefaultInstanceWarmup, state.Cleared)
	want.MaxInstanceLifetime = clearable(o.MaxInstanceLifetime, want.MaxInstanceLifetime, 0)
	want.CapacityRebalance = clearable(o.CapacityRebalance, want.CapacityRebalance, false)
	want.NewInstancesProtectedFromScaleIn = clearable(o.Protected, want.NewInstancesProtectedFromScaleIn, false)
	if o.LoadBalancers != nil {
		want.LoadBalancerNames = sets.Sorted(o.LoadBalancers)
	}
	if o.TargetGroups != nil {
		want.TargetGroupARNs = sets.Sorted(o.TargetGroups)
	}
	if len(o.TerminationPolicies) > 0 {
		want.TerminationPolicies = o.TerminationPolicies
	} else if o.TerminationPolicies != nil {
		want.TerminationPolicies = defaultTermination
	}
	if o.SuspendProcesses != nil {
		want.SuspendedProcesses = []types.SuspendedProcess{}
		for _, name := range o.SuspendProcesses {
			want.SuspendedProcesses = append(want.SuspendedProcesses, types.SuspendedProcess{ProcessName: &name})
		}
	}
}

// clearable returns the wanted value of a setting that AWS may leave out when it is off.
// Giving capacity_rebalance: false to a group that shows none is no change.
func clearable[T comparable](given, have *T, off T) *T {
	if given == nil {
		return have
	}
	if *given == off && have == nil {
		return nil
	}
	return given
}

// CheckSizes refuses sizes that contradict each other. The options have both a minimum and a maximum.
func CheckSizes(o *options.Options) error {
	return applySizes(o, &state.Group{})
}

func applySizes(o *options.Options, want *state.Group) error {
	s := asgx.Sizes{
		Min:     aws.ToInt32(cmp.Or(o.MinSize, want.ASG.MinSize)),
		Desired: aws.ToInt32(cmp.Or(o.DesiredCapacity, want.ASG.DesiredCapacity)),
		Max:     aws.ToInt32(cmp.Or(o.MaxSize, want.ASG.MaxSize)),
	}
	if o.DesiredCapacity == nil {
		s.Desired = max(min(s.Desired, s.Max), s.Min) // as AWS moves it
	}
	if s.Min > s.Desired || s.Desired > s.Max {
		return fmt.Errorf("the sizes would be %v: desired_capacity must lie between min_size and max_size", s)
	}
	want.SetSizes(s)
	return nil
}

func applyPlacement(o *options.Options, want *state.Group) error {
	inVPC := len(want.Subnets()) > 0
	if o.Subnets != nil && len(o.Subnets) == 0 && inVPC {
		return errors.New("vpc_zone_identifier is empty, but a group in a VPC needs a subnet; omit the option to keep its subnets")
	}
	if len(o.Subnets) > 0 { // they decide the zones
		if !sets.Equal(o.Subnets, want.Subnets()) {
			want.ASG.VPCZoneIdentifier = new(strings.Join(sets.Distinct(o.Subnets), ","))
		}
		if len(want.ASG.AvailabilityZones) == 0 { // check mode's best guess for a new group
			want.ASG.AvailabilityZones = sets.Distinct(o.Zones)
		}
		return nil
	}
	if len(o.Zones) == 0 || sets.Equal(o.Zones, want.ASG.AvailabilityZones) {
		return nil
	}
	if inVPC {
		return fmt.Errorf("availability_zones differs from the zones of the group's subnets, %s: give the subnets to use in vpc_zone_identifier",
			asgx.Listed(sets.Sorted(want.ASG.AvailabilityZones)))
	}
	want.ASG.AvailabilityZones = sets.Distinct(o.Zones)
	return nil
}

// optionalChecks returns the health check types that can be turned off: all but EC2.
func optionalChecks(checks []string) []string {
	return sets.Sorted(sets.Without(checks, []string{"EC2"}))
}

func applyHealthChecks(given []string, want *state.Group) {
	if given == nil {
		return
	}
	live := optionalChecks(want.HealthCheckTypes())
	wanted := optionalChecks(given)

	// Older playbooks can only say EC2 or ELB, so either of them alone says nothing about the other types.
	if sets.Equal(given, []string{"EC2"}) || sets.Equal(given, []string{"ELB"}) {
		wanted = sets.Sorted(wanted, sets.Without(live, []string{"ELB"}))
	}
	if !slices.Equal(live, wanted) {
		// AWS takes EC2 only as the way to clear the others.
		want.ASG.HealthCheckType = aws.String(cmp.Or(strings.Join(wanted, ","), "EC2"))
	}
}

func applyMetrics(ctx context.Context, o *options.Options, want *state.Group) {
	names := want.Metrics()
	collecting := len(names) > 0
	if o.MetricsCollection != nil {
		collecting = *o.MetricsCollection
	}
	switch {
	case !collecting:
		names = nil
		if o.MetricsCollection == nil && len(o.MetricsList) > 0 {
			ansiblemod.Warnf(ctx, "metrics_list has no effect without metrics_collection: true.")
		}
	case o.MetricsList != nil:
		names = o.MetricsList
	case len(names) == 0:
		names = defaultMetrics
	}
	want.ASG.EnabledMetrics = []types.EnabledMetric{}
	for _, name := range sets.Sorted(names) {
		metric := types.EnabledMetric{Metric: &name, Granularity: &o.MetricsGranularity}
		want.ASG.EnabledMetrics = append(want.ASG.EnabledMetrics, metric)
	}
}

func applyNotifications(ctx context.Context, o *options.Options, want *state.Group) {
	switch {
	case o.NotificationTopic == "":
		if o.NotificationTypes != nil {
			ansiblemod.Warnf(ctx, "notification_types has no effect without notification_topic.")
		}
	case o.NotificationTypes != nil:
		want.Notifications = sets.Sorted(o.NotificationTypes)
	case len(want.Notifications) == 0:
		want.Notifications = defaultNotifications
	}
}

func applyMaintenance(given *options.MaintenancePolicy, want *state.Group) error {
	if given == nil || *given == (options.MaintenancePolicy{}) {
		return nil
	}
	if aws.ToInt32(given.MinHealthy) == state.Cleared || aws.ToInt32(given.MaxHealthy) == state.Cleared {
		both := given.MinHealthy != nil && given.MaxHealthy != nil
		if both && *given.MinHealthy != *given.MaxHealthy {
			return errors.New("instance_maintenance_policy: -1 removes the whole policy, so the other percentage must be -1 or omitted")
		}
		want.ASG.InstanceMaintenancePolicy = nil
		return nil
	}
	live := cmp.Or(want.Maintenance(), &types.InstanceMaintenancePolicy{})
	low := cmp.Or(given.MinHealthy, live.MinHealthyPercentage)
	high := cmp.Or(given.MaxHealthy, live.MaxHealthyPercentage)
	switch {
	case low == nil || high == nil:
		return errors.New("a new instance_maintenance_policy needs both min_healthy_percentage and max_healthy_percentage")
	case *high < 100 || *high-*low > 100:
		return fmt.Errorf("instance_maintenance_policy would be %d to %d percent: "+
			"the maximum must be at least 100, and at most 100 above the minimum", *low, *high)
	}
	want.ASG.InstanceMaintenancePolicy = &types.InstanceMaintenancePolicy{MinHealthyPercentage: low, MaxHealthyPercentage: high}
	return nil
}
