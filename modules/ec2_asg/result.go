package ec2asg

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// result lays the forms of amazon.aws 10 over the view that amazon.aws 12 returns.
type result struct {
	asgx.View
	Name        string     `json:"auto_scaling_group_name" doc:"Name of the group. This and the other keys are absent with state=absent."`
	ARN         *string    `json:"auto_scaling_group_arn,omitempty" doc:"Its ARN."`
	CreatedTime *time.Time `json:"created_time,omitempty" doc:"When it was created."`

	MinSize         *int32 `json:"min_size" doc:"Fewest instances allowed."`
	MaxSize         *int32 `json:"max_size" doc:"Most instances allowed."`
	DesiredCapacity *int32 `json:"desired_capacity" doc:"Number of instances to run."`

	Template   *templateResult `json:"launch_template,omitempty" doc:"The launch template, with its keys in both spellings."`
	MixedTypes []string        `json:"mixed_instances_policy,omitempty" doc:"Instance types of the mixed instances policy."`

	Zones          []string `json:"availability_zones" doc:"Zones that it launches into."`
	Subnets        string   `json:"vpc_zone_identifier" doc:"Its subnets, joined by commas."`
	PlacementGroup *string  `json:"placement_group,omitempty" doc:"Its placement group."`
	LoadBalancers  []string `json:"load_balancers" doc:"Attached classic load balancers."`

	CheckType           *string  `json:"healthcheck_type" doc:"Where health comes from: one type, or several joined by commas."`
	CheckPeriod         *int32   `json:"healthcheck_grace_period" doc:"Seconds before a new instance's health counts."`
	DefaultCooldown     *int32   `json:"default_cooldown" doc:"Seconds between simple scaling activities."`
	InstanceWarmup      *int32   `json:"default_instance_warmup" doc:"Seconds before a new instance's metrics count, or null."`
	MaxInstanceLifetime *int32   `json:"max_instance_lifetime" doc:"Seconds after which AWS replaces an instance, or null."`
	CapacityRebalance   bool     `json:"capacity_rebalance" doc:"Whether Spot instances at risk are replaced."`
	Protected           bool     `json:"new_instances_protected_from_scale_in" doc:"Whether new instances are protected from scale-in."`
	TerminationPolicies []string `json:"termination_policies" doc:"How AWS picks instances at scale-in."`

	Maintenance *types.InstanceMaintenancePolicy `json:"instance_maintenance_policy,omitempty" doc:"Its instance maintenance policy."`
	WarmPool    *types.WarmPoolConfiguration     `json:"warm_pool_configuration,omitempty" doc:"The settings of its warm pool."`
	Hooks       []hookSpec                       `json:"lifecycle_hooks,omitempty" returned:"when the task gives lifecycle_hooks" doc:"All its lifecycle hooks, sorted by name."`

	Tags []tagResult `json:"tags" doc:"Its tags, with their keys in both spellings."`

	Instances []string `json:"instances" doc:"Ids of its instances."`

	Replaced []string `json:"replaced_instances" returned:"success, and when a replacement fails" doc:"Ids of the instances that this task replaced, or in check mode would."`
	Detached []string `json:"detached_instances" doc:"Ids of the instances that this task detached, or in check mode would."`
}

type templateResult struct {
	*types.LaunchTemplateSpecification
	CamelID      *string `json:"LaunchTemplateId,omitempty" doc:"Its id."`
	CamelName    *string `json:"LaunchTemplateName,omitempty" doc:"Its name."`
	CamelVersion *string `json:"Version,omitempty" doc:"A version number, $Latest or $Default."`
}

type tagResult struct {
	types.TagDescription
	CamelKey       *string `json:"Key" doc:"Name of the tag."`
	CamelValue     string  `json:"Value" doc:"Its value."`
	CamelPropagate *bool   `json:"PropagateAtLaunch" doc:"Whether new instances get it."`
	CamelID        *string `json:"ResourceId" doc:"Name of the group."`
	CamelType      *string `json:"ResourceType" doc:"Always auto-scaling-group."`
}

// reread does not read the group again: the last wait has left its read in have.
func (c *change) reread(ctx context.Context) (*result, error) {
	if c.have.hooks == nil { // that read holds none
		if err := c.readHooks(ctx); err != nil {
			return nil, err
		}
	}
	return c.result(ctx, c.have)
}

func (c *change) result(ctx context.Context, state *group) (*result, error) {
	shown := []types.AutoScalingGroup{state.AutoScalingGroup}
	shown[0].Instances = slices.Clone(state.Instances)
	if err := launchconfig.Present(ctx, c.cfg, shown); err != nil {
		return nil, err
	}
	g := &group{AutoScalingGroup: shown[0]}
	r := &result{
		View: asgx.ViewOf(&g.AutoScalingGroup), Name: c.Name, ARN: g.AutoScalingGroupARN, CreatedTime: g.CreatedTime,
		MinSize: g.MinSize, MaxSize: g.MaxSize, DesiredCapacity: g.DesiredCapacity,
		Zones: g.AvailabilityZones, Subnets: aws.ToString(g.VPCZoneIdentifier), PlacementGroup: g.PlacementGroup,
		LoadBalancers: g.LoadBalancerNames, CheckType: g.HealthCheckType, CheckPeriod: g.HealthCheckGracePeriod,
		DefaultCooldown: g.DefaultCooldown, InstanceWarmup: nilIf(g.DefaultInstanceWarmup, cleared), MaxInstanceLifetime: nilIf(g.MaxInstanceLifetime, 0),
		CapacityRebalance: aws.ToBool(g.CapacityRebalance), Protected: aws.ToBool(g.NewInstancesProtectedFromScaleIn),
		TerminationPolicies: g.TerminationPolicies, Maintenance: g.maintenance(), WarmPool: g.pool(), Hooks: state.sortedHooks(),
		Tags: collect(g.Tags, func(t types.TagDescription) tagResult {
			return tagResult{t, t.Key, aws.ToString(t.Value), t.PropagateAtLaunch, t.ResourceId, t.ResourceType}
		}),
		Instances: collect(g.Instances, asgx.ID), Replaced: c.replaced, Detached: c.detached,
	}
	if t := g.LaunchTemplate; t != nil {
		r.Template = &templateResult{t, t.LaunchTemplateId, t.LaunchTemplateName, t.Version}
	}
	if g.MixedInstancesPolicy != nil {
		r.MixedTypes = collect(g.overrides(), func(o types.LaunchTemplateOverrides) string { return aws.ToString(o.InstanceType) })
	}
	return r, nil
}

// view is one side of the diff, in the options' terms and with sets in order.
func (c *change) view(g *group, after bool) map[string]any {
	v := map[string]any{
		"name": c.Name, "min_size": g.MinSize, "desired_capacity": g.DesiredCapacity, "max_size": g.MaxSize,
		"launch_config_name": g.LaunchConfigurationName, "launch_template": g.LaunchTemplate, "mixed_instances_policy": mixedForDiff(g),
		"vpc_zone_identifier": g.subnets(), "load_balancers": set(g.LoadBalancerNames), "target_group_arns": set(g.TargetGroupARNs),
		"health_check_type": strings.Join(g.healthCheckTypes(), ","), "health_check_period": g.HealthCheckGracePeriod, "default_cooldown": g.DefaultCooldown,
		"default_instance_warmup": nilIf(g.DefaultInstanceWarmup, cleared), "max_instance_lifetime": nilIf(g.MaxInstanceLifetime, 0),
		"capacity_rebalance": aws.ToBool(g.CapacityRebalance), "protected_from_scale_in": aws.ToBool(g.NewInstancesProtectedFromScaleIn),
		"termination_policies": g.TerminationPolicies, "suspend_processes": g.suspended(), "metrics_list": g.metrics(), "tags": g.userTags(),
	}
	if g.PlacementGroup != nil {
		v["placement_group"] = g.PlacementGroup
	}
	if policy := g.maintenance(); policy != nil {
		v["instance_maintenance_policy"] = policy
	}
	if pool := g.pool(); pool != nil {
		v["warm_pool"] = pool
	}
	if g.hooks != nil {
		v["lifecycle_hooks"] = g.sortedHooks()
	}
	if len(g.subnets()) == 0 { // otherwise the subnets decide them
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
