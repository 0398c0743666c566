package report

import (
	"cmp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// Diff returns one side of the diff, in the options' terms and with sets in order.
func Diff(o *options.Options, group *state.Group) map[string]any {
	g := group.AfterTask()
	asg := &g.ASG
	side := map[string]any{
		"name":                    o.Name,
		"min_size":                asg.MinSize,
		"desired_capacity":        asg.DesiredCapacity,
		"max_size":                asg.MaxSize,
		"launch_config_name":      asg.LaunchConfigurationName,
		"launch_template":         asg.LaunchTemplate,
		"mixed_instances_policy":  mixedWithDefaults(g),
		"vpc_zone_identifier":     g.Subnets(),
		"load_balancers":          sets.Sorted(asg.LoadBalancerNames),
		"target_group_arns":       sets.Sorted(asg.TargetGroupARNs),
		"health_check_type":       strings.Join(g.HealthCheckTypes(), ","),
		"health_check_period":     asg.HealthCheckGracePeriod,
		"default_cooldown":        asg.DefaultCooldown,
		"default_instance_warmup": g.InstanceWarmup(),
		"max_instance_lifetime":   g.MaxInstanceLifetime(),
		"capacity_rebalance":      aws.ToBool(asg.CapacityRebalance),
		"protected_from_scale_in": aws.ToBool(asg.NewInstancesProtectedFromScaleIn),
		"termination_policies":    asg.TerminationPolicies,
		"suspend_processes":       g.Suspended(),
		"metrics_list":            g.Metrics(),
		"tags":                    g.UserTags(),
	}
	if asg.PlacementGroup != nil {
		side["placement_group"] = asg.PlacementGroup
	}
	if policy := g.Maintenance(); policy != nil {
		side["instance_maintenance_policy"] = policy
	}
	if pool := g.Pool(); pool != nil {
		side["warm_pool"] = pool
	}
	if g.Hooks != nil {
		side["lifecycle_hooks"] = g.SortedHooks()
	}
	if len(g.Subnets()) == 0 { // otherwise the subnets decide them
		side["availability_zones"] = sets.Sorted(asg.AvailabilityZones)
	}
	if o.NotificationTopic != "" {
		side["notification_types"] = sets.Sorted(g.Notifications)
	}
	if g.Effects.Replaced != nil {
		side["replaced_instances"] = g.Effects.Replaced
	}
	if g.Effects.Detached != nil {
		side["detached_instances"] = g.Effects.Detached
	}
	return side
}

// mixedWithDefaults fills in AWS's defaults, so that a predicted policy looks as a read will show it.
func mixedWithDefaults(g *state.Group) *types.MixedInstancesPolicy {
	policy := g.ASG.MixedInstancesPolicy
	if policy == nil {
		return nil
	}
	d := g.Distribution()
	d.OnDemandAllocationStrategy = cmp.Or(d.OnDemandAllocationStrategy, aws.String("prioritized"))
	d.OnDemandBaseCapacity = cmp.Or(d.OnDemandBaseCapacity, aws.Int32(0))
	d.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, aws.Int32(100))
	d.SpotAllocationStrategy = cmp.Or(d.SpotAllocationStrategy, aws.String(asgx.PoolStrategy))
	d.SpotMaxPrice = awsx.NilIfEmpty(d.SpotMaxPrice)
	if asgx.TakesPools(d) {
		d.SpotInstancePools = cmp.Or(d.SpotInstancePools, aws.Int32(2))
	}
	return &types.MixedInstancesPolicy{LaunchTemplate: policy.LaunchTemplate, InstancesDistribution: &d}
}
