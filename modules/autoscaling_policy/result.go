package autoscalingpolicy

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// result is the policy as AWS describes it, and the keys that Ansible 2.9 returned.
type result struct {
	types.ScalingPolicy
	Name              string  `json:"name" returned:"when state is present" doc:"Name of the policy."`
	ARN               string  `json:"arn" returned:"when state is present" doc:"ARN of the policy, for an alarm's actions. In check mode, a new policy has a placeholder."`
	Group             string  `json:"as_name" returned:"when state is present" doc:"Name of its group."`
	AdjustmentType    *string `json:"adjustment_type" returned:"when state is present" doc:"What an adjustment means, or null."`
	ScalingAdjustment *int32  `json:"scaling_adjustment" returned:"when state is present" doc:"By how much a simple policy scales, or null."`
	Cooldown          *int32  `json:"cooldown" returned:"when state is present" doc:"Seconds that a simple policy waits, or null."`
	MinAdjustmentStep *int32  `json:"min_adjustment_step" returned:"when state is present" doc:"The fewest instances that a percentage adds or removes, or null."`
	Diff              *diff   `json:"diff,omitempty" returned:"when an existing policy changed" doc:"The policy's settings, with or without --diff."`
}

type diff struct {
	Before any `json:"before" doc:"The settings before the task."`
	After  any `json:"after" doc:"The settings after it."`
}

func resultOf(policy state) *result {
	name, group := aws.ToString(policy.PolicyName), aws.ToString(policy.AutoScalingGroupName)
	policy.StepAdjustments = append([]types.StepAdjustment{}, policy.StepAdjustments...)
	policy.Alarms = append([]types.Alarm{}, policy.Alarms...)
	return &result{
		ScalingPolicy:     policy,
		Name:              name,
		ARN:               aws.ToString(policy.PolicyARN),
		Group:             group,
		AdjustmentType:    policy.AdjustmentType,
		ScalingAdjustment: policy.ScalingAdjustment,
		Cooldown:          policy.Cooldown,
		MinAdjustmentStep: policy.MinAdjustmentMagnitude,
	}
}
