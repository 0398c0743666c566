package main

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

type result struct {
	Name        string     `json:"auto_scaling_group_name" doc:"Name of the group. This and the other keys are absent with state=absent."`
	ARN         *string    `json:"auto_scaling_group_arn,omitempty" doc:"Its ARN."`
	CreatedTime *time.Time `json:"created_time,omitempty" doc:"When it was created."`

	MinSize         *int32 `json:"min_size" doc:"Fewest instances allowed."`
	MaxSize         *int32 `json:"max_size" doc:"Most instances allowed."`
	DesiredCapacity *int32 `json:"desired_capacity" doc:"Number of instances to run."`

	launchSource
	MixedTypes  []string                    `json:"mixed_instances_policy,omitempty" doc:"Instance types of the mixed instances policy."`
	MixedPolicy *types.MixedInstancesPolicy `json:"mixed_instances_policy_full,omitempty" doc:"The whole mixed instances policy."`

	Zones            []string `json:"availability_zones" doc:"Zones that it launches into."`
	Subnets          string   `json:"vpc_zone_identifier" doc:"Its subnets, joined by commas."`
	PlacementGroup   *string  `json:"placement_group,omitempty" doc:"Its placement group."`
	LoadBalancers    []string `json:"load_balancers" doc:"Attached classic load balancers."`
	TargetGroupARNs  []string `json:"target_group_arns" doc:"Attached target groups."`
	TargetGroupNames []string `json:"target_group_names" doc:"Their names."`

	HealthCheckType     *string  `json:"healthcheck_type" doc:"Where health comes from."`
	HealthCheckPeriod   *int32   `json:"healthcheck_grace_period" doc:"Seconds before a new instance's health counts."`
	DefaultCooldown     *int32   `json:"default_cooldown" doc:"Seconds between simple scaling activities."`
	InstanceWarmup      *int32   `json:"default_instance_warmup" doc:"Seconds before a new instance's metrics count, or null."`
	MaxInstanceLifetime *int32   `json:"max_instance_lifetime" doc:"Seconds after which AWS replaces an instance, or null."`
	CapacityRebalance   bool     `json:"capacity_rebalance" doc:"Whether Spot instances at risk are replaced."`
	Protected           bool     `json:"new_instances_protected_from_scale_in" doc:"Whether new instances are protected from scale-in."`
	TerminationPolicies []string `json:"termination_policies" doc:"How AWS picks instances at scale-in."`

	// The names that amazon.aws 12 gave to three of the keys above.
	LoadBalancerNames []string `json:"load_balancer_names" doc:"The same as load_balancers."`
	CheckType         *string  `json:"health_check_type" doc:"The same as healthcheck_type."`
	CheckPeriod       *int32   `json:"health_check_grace_period" doc:"The same as healthcheck_grace_period."`

	Metrics []metricResult `json:"metrics_collection" doc:"Metrics that are sent to CloudWatch."`
	Tags    []tagResult    `json:"tags" doc:"Its tags."`

	Instances     []string                  `json:"instances" doc:"Ids of its instances."`
	InstanceFacts map[string]instanceResult `json:"instance_facts" doc:"By instance id: health_status, lifecycle_state, and launch_config_name or launch_template."`
	Healthy       int                       `json:"healthy_instances" doc:"Number of instances that are Healthy."`
	Unhealthy     int                       `json:"unhealthy_instances" doc:"Number that are not."`
	InService     int                       `json:"in_service_instances" doc:"Number that are InService."`
	Pending       int                       `json:"pending_instances" doc:"Number that are Pending."`
	Terminating   int                       `json:"terminating_instances" doc:"Number that are Terminating."`
	Viable        int                       `json:"viable_instances" doc:"Number that are Healthy and InService."`

	Replaced []string `json:"replaced_instances" returned:"success, and when a replacement fails" doc:"Ids of the instances that this task replaced, or in check mode would."`
	Detached []string `json:"detached_instances" doc:"Ids of the instances that this task detached, or in check mode would."`
}

type launchSource struct {
	Configuration *string         `json:"launch_config_name,omitempty" doc:"Name of the launch configuration."`
	Template      *templateResult `json:"launch_template,omitempty" doc:"The launch template."`
}

type templateResult struct {
	LaunchTemplateID   *string `json:"LaunchTemplateId,omitempty" doc:"Its id."`
	LaunchTemplateName *string `json:"LaunchTemplateName,omitempty" doc:"Its name."`
	Version            *string `json:"Version,omitempty" doc:"A version number, $Latest or $Default."`
}

type instanceResult struct {
	HealthStatus   *string
	LifecycleState types.LifecycleState
	launchSource
}

type metricResult struct {
	Metric      *string `json:"Metric" doc:"Name of the metric."`
	Granularity *string `json:"Granularity" doc:"How often it is sent."`
}

type tagResult struct {
	Key               *string `json:"Key" doc:"Name of the tag."`
	Value             string  `json:"Value" doc:"Its value."`
	PropagateAtLaunch *bool   `json:"PropagateAtLaunch" doc:"Whether new instances get it."`
	ResourceID        *string `json:"ResourceId" doc:"Name of the group."`
	ResourceType      *string `json:"ResourceType" doc:"Always auto-scaling-group."`
}

func sourceOf(configuration *string, t *templateSpec) launchSource {
	if t == nil {
		return launchSource{Configuration: configuration}
	}
	return launchSource{Template: &templateResult{t.LaunchTemplateId, t.LaunchTemplateName, t.Version}}
}

// reread needs no call of its own: the last wait has left its read in have.
func (c *change) reread(ctx context.Context) (*result, error) { return c.result(ctx, c.have) }

func (c *change) result(ctx context.Context, state *group) (*result, error) {
	shown := []types.AutoScalingGroup{state.AutoScalingGroup}
	shown[0].Instances = slices.Clone(state.Instances)
	if err := launchconfig.Present(ctx, c.cfg, shown); err != nil {
		return nil, err
	}
	g := &group{AutoScalingGroup: shown[0]}
	r := &result{
		Name: c.Name, ARN: g.AutoScalingGroupARN, CreatedTime: g.CreatedTime,
		MinSize: g.MinSize, MaxSize: g.MaxSize, DesiredCapacity: g.DesiredCapacity,
		launchSource: sourceOf(g.LaunchConfigurationName, g.LaunchTemplate), MixedPolicy: g.MixedInstancesPolicy,
		Zones: g.AvailabilityZones, Subnets: aws.ToString(g.VPCZoneIdentifier), PlacementGroup: g.PlacementGroup,
		LoadBalancers: g.LoadBalancerNames, LoadBalancerNames: g.LoadBalancerNames,
		TargetGroupARNs: g.TargetGroupARNs, TargetGroupNames: collect(g.TargetGroupARNs, asgx.TargetGroupName),
		HealthCheckType: g.HealthCheckType, CheckType: g.HealthCheckType,
		HealthCheckPeriod: g.HealthCheckGracePeriod, CheckPeriod: g.HealthCheckGracePeriod,
		DefaultCooldown: g.DefaultCooldown, InstanceWarmup: g.DefaultInstanceWarmup, MaxInstanceLifetime: g.MaxInstanceLifetime,
		CapacityRebalance: aws.ToBool(g.CapacityRebalance), Protected: aws.ToBool(g.NewInstancesProtectedFromScaleIn),
		TerminationPolicies: g.TerminationPolicies,
		Metrics:             collect(g.EnabledMetrics, func(m types.EnabledMetric) metricResult { return metricResult{m.Metric, m.Granularity} }),
		Tags: collect(g.Tags, func(t types.TagDescription) tagResult {
			return tagResult{t.Key, aws.ToString(t.Value), t.PropagateAtLaunch, t.ResourceId, t.ResourceType}
		}),
		Instances: collect(g.Instances, instanceID), InstanceFacts: map[string]instanceResult{},
		Replaced: c.replaced, Detached: c.detached,
	}
	if g.MixedInstancesPolicy != nil {
		r.MixedTypes = collect(g.overrides(), func(o types.LaunchTemplateOverrides) string { return aws.ToString(o.InstanceType) })
	}
	for _, i := range g.Instances {
		r.InstanceFacts[instanceID(i)] = instanceResult{i.HealthStatus, i.LifecycleState, sourceOf(i.LaunchConfigurationName, i.LaunchTemplate)}
		r.Healthy += oneIf(reportedHealthy(i))
		r.Unhealthy += oneIf(!reportedHealthy(i))
		r.InService += oneIf(i.LifecycleState == types.LifecycleStateInService)
		r.Pending += oneIf(i.LifecycleState == types.LifecycleStatePending)
		r.Terminating += oneIf(i.LifecycleState == types.LifecycleStateTerminating)
		r.Viable += oneIf(viable(i))
	}
	return r, nil
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// view is one side of the diff, in the options' terms and with sets in order.
func (c *change) view(g *group, after bool) map[string]any {
	v := map[string]any{
		"name": c.Name, "min_size": g.MinSize, "desired_capacity": g.DesiredCapacity, "max_size": g.MaxSize,
		"launch_config_name": g.LaunchConfigurationName, "launch_template": g.LaunchTemplate, "mixed_instances_policy": g.MixedInstancesPolicy,
		"vpc_zone_identifier": g.subnets(), "load_balancers": set(g.LoadBalancerNames), "target_group_arns": set(g.TargetGroupARNs),
		"health_check_type": g.HealthCheckType, "health_check_period": g.HealthCheckGracePeriod, "default_cooldown": g.DefaultCooldown,
		"default_instance_warmup": g.DefaultInstanceWarmup, "max_instance_lifetime": g.MaxInstanceLifetime,
		"capacity_rebalance": aws.ToBool(g.CapacityRebalance), "protected_from_scale_in": aws.ToBool(g.NewInstancesProtectedFromScaleIn),
		"termination_policies": g.TerminationPolicies, "suspend_processes": g.suspended(), "metrics_list": g.metrics(), "tags": g.tags(),
	}
	if c.Zones != nil || len(g.subnets()) == 0 {
		v["availability_zones"] = set(g.AvailabilityZones)
	}
	if c.NotificationTopic != "" {
		v["notification_types"] = set(g.notifications)
	}
	for key, ids := range map[string][]string{"replaced_instances": c.replaced, "detached_instances": c.detached} {
		if after && ids != nil {
			v[key] = ids
		}
	}
	return v
}
