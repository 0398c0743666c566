// Package autoscalingpolicy manages a scaling policy of an Auto Scaling group.
package autoscalingpolicy

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name           string             `arg:"name,required" doc:"Name of the policy."`
	Group          *string            `arg:"asg_name" doc:"Name of the Auto Scaling group. To delete a policy whose name only one group uses, it may be omitted."`
	State          string             `arg:"state" default:"present" choices:"present,absent" doc:"Whether the policy should exist."`
	Type           *string            `arg:"policy_type,omitempty" choices_from:"policy_type" doc:"Type of the policy. A new policy uses SimpleScaling."`
	AdjustmentType *string            `arg:"adjustment_type,omitempty" choices_from:"adjustment_type" doc:"What an adjustment means. Needed for simple and step scaling."`
	Adjustment     *int32             `arg:"scaling_adjustment,omitempty" doc:"By how much to scale. Needed for simple scaling."`
	MinAdjustment  *int32             `arg:"min_adjustment_step,omitempty" doc:"With PercentChangeInCapacity, the fewest instances to add or remove. 0 means no minimum."`
	Cooldown       *int32             `arg:"cooldown,omitempty" doc:"For simple scaling, seconds to wait before scaling again."`
	Aggregation    *string            `arg:"metric_aggregation,omitempty" choices:"Minimum,Maximum,Average" doc:"For step scaling, how the metric's data points are combined. A new policy uses Average."`
	Steps          []stepOptions      `arg:"step_adjustments,omitempty" doc:"The steps, in any order, with no gap or overlap. Needed for step scaling."`
	Warmup         *int32             `arg:"estimated_instance_warmup,omitempty" doc:"For step scaling and target tracking, seconds until a new instance counts towards the metric."`
	Tracking       *trackingOptions   `arg:"target_tracking_config,omitempty" doc:"The metric and its target. Needed for target tracking."`
	Predictive     *predictiveOptions `arg:"predictive_scaling_configuration,omitempty" doc:"What to forecast, and how to act on it. Needed for predictive scaling."`
}

func (params) Choices() map[string][]string {
	return map[string][]string{
		"policy_type":     {"SimpleScaling", "StepScaling", "TargetTrackingScaling", "PredictiveScaling"},
		"adjustment_type": {"ChangeInCapacity", "ExactCapacity", "PercentChangeInCapacity"},
	}
}

var Module = ansiblemod.Module[params, result]{
	Name:     "autoscaling_policy",
	Aliases:  []string{"ec2_scaling_policy"},
	Replaces: awsx.Collections,
	Summary:  "Manage a scaling policy of an Auto Scaling group",
	Description: []string{
		"Creates, changes or deletes a simple, step, target tracking or predictive scaling policy. Options of the other types are ignored.",
		"An omitted option leaves the policy's value alone, unless the policy changes its type. A disabled policy stays disabled.",
	},
	Notes: []string{
		"A simple or step policy acts only when an alarm calls it. Put its arn into alarm_actions of cloudwatch_metric_alarm.",
		"Deleting a policy also takes it out of the actions of its alarms.",
	},
	Examples: `
- name: Keep the average CPU load near 60%
  autoscaling_policy:
    asg_name: web
    name: cpu
    policy_type: TargetTrackingScaling
    target_tracking_config:
      target_value: 60
      predefined_metric_spec:
        predefined_metric_type: ASGAverageCPUUtilization

- name: Add one instance, or three when the alarm's threshold is passed by 20 or more
  autoscaling_policy:
    asg_name: web
    name: scale-out
    policy_type: StepScaling
    adjustment_type: ChangeInCapacity
    step_adjustments:
      - {lower_bound: 0, upper_bound: 20, scaling_adjustment: 1}
      - {lower_bound: 20, scaling_adjustment: 3}

- name: Launch ahead of the daily peak
  autoscaling_policy:
    asg_name: web
    name: forecast
    policy_type: PredictiveScaling
    predictive_scaling_configuration:
      mode: ForecastAndScale
      metric_specifications:
        - target_value: 60
          predefined_metric_pair_specification:
            predefined_metric_type: ASGCPUUtilization
`,
	Permissions: []string{"autoscaling:DescribePolicies"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"autoscaling:PutScalingPolicy"}},
		{If: "state=absent", Actions: []string{"autoscaling:DeletePolicy"}},
	},
	Rules:          ansiblemod.Rules{RequiredIf: []ansiblemod.Requirement{{Option: "state", Equals: "present", Needs: []string{"asg_name"}}}},
	ForgivingLists: true,
	Lint:           lint,
	Plan:           awsx.Connected(plan),
}
