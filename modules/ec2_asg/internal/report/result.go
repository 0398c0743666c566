// Package report shapes a group for the result and the diff of ec2_asg.
package report

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// Result lays the forms of amazon.aws 10 over the view that amazon.aws 12 returns.
type Result struct {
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
	Hooks       []state.Hook                     `json:"lifecycle_hooks,omitempty" returned:"when the task gives lifecycle_hooks" doc:"All its lifecycle hooks, sorted by name."`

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

// ResultOf returns the result for a group that was read, or that check mode predicts.
func ResultOf(ctx context.Context, cfg aws.Config, name string, group *state.Group) (*Result, error) {
	g, err := withOriginalNames(ctx, cfg, group.AfterTask())
	if err != nil {
		return nil, err
	}
	asg := &g.ASG
	result := &Result{
		View:                asgx.ViewOf(asg),
		Name:                name,
		ARN:                 asg.AutoScalingGroupARN,
		CreatedTime:         asg.CreatedTime,
		MinSize:             asg.MinSize,
		MaxSize:             asg.MaxSize,
		DesiredCapacity:     asg.DesiredCapacity,
		Zones:               asg.AvailabilityZones,
		Subnets:             aws.ToString(asg.VPCZoneIdentifier),
		PlacementGroup:      asg.PlacementGroup,
		LoadBalancers:       asg.LoadBalancerNames,
		CheckType:           asg.HealthCheckType,
		CheckPeriod:         asg.HealthCheckGracePeriod,
		DefaultCooldown:     asg.DefaultCooldown,
		InstanceWarmup:      g.InstanceWarmup(),
		MaxInstanceLifetime: g.MaxInstanceLifetime(),
		CapacityRebalance:   aws.ToBool(asg.CapacityRebalance),
		Protected:           aws.ToBool(asg.NewInstancesProtectedFromScaleIn),
		TerminationPolicies: asg.TerminationPolicies,
		Maintenance:         g.Maintenance(),
		WarmPool:            g.Pool(),
		Hooks:               g.SortedHooks(),
		Instances:           asgx.IDs(asg.Instances),
		Replaced:            g.Effects.Replaced,
		Detached:            g.Effects.Detached,
	}
	for _, tag := range asg.Tags {
		result.Tags = append(result.Tags, tagResult{
			TagDescription: tag,
			CamelKey:       tag.Key,
			CamelValue:     aws.ToString(tag.Value),
			CamelPropagate: tag.PropagateAtLaunch,
			CamelID:        tag.ResourceId,
			CamelType:      tag.ResourceType,
		})
	}
	if template := asg.LaunchTemplate; template != nil {
		result.Template = &templateResult{
			LaunchTemplateSpecification: template,
			CamelID:                     template.LaunchTemplateId,
			CamelName:                   template.LaunchTemplateName,
			CamelVersion:                template.Version,
		}
	}
	if asg.MixedInstancesPolicy != nil {
		result.MixedTypes = state.InstanceTypes(g.Overrides())
	}
	return result, nil
}

// withOriginalNames returns a copy in which a template that was made in place
// of a launch configuration shows as that launch configuration.
func withOriginalNames(ctx context.Context, cfg aws.Config, g *state.Group) (*state.Group, error) {
	shown := []types.AutoScalingGroup{g.ASG}
	shown[0].Instances = slices.Clone(g.ASG.Instances)
	if err := launchconfig.Present(ctx, cfg, shown); err != nil {
		return nil, err
	}
	renamed := *g
	renamed.ASG = shown[0]
	return &renamed, nil
}
