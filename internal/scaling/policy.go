package scaling

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// The types of scaling policy.
const (
	Simple         = "SimpleScaling"
	Step           = "StepScaling"
	TargetTracking = "TargetTrackingScaling"
	Predictive     = "PredictiveScaling"
)

// Policies returns the group's policies with these names, or all of them without names.
// With an empty group, it searches every group.
func Policies(ctx context.Context, api *autoscaling.Client, group string, names ...string) ([]types.ScalingPolicy, error) {
	in := &autoscaling.DescribePoliciesInput{AutoScalingGroupName: awsx.NilIfEmpty(&group), PolicyNames: names}
	read := ruleRead[types.ScalingPolicy]{kind: PlannedPolicies, group: group, names: names, identify: identifyPolicy}
	policies, err := read.run(ctx, func() ([]types.ScalingPolicy, error) {
		return awsx.All(ctx, autoscaling.NewDescribePoliciesPaginator(api, in),
			func(page *autoscaling.DescribePoliciesOutput) []types.ScalingPolicy { return page.ScalingPolicies })
	})
	if err != nil {
		return nil, fmt.Errorf("read scaling policies: %w", err)
	}
	return policies, nil
}

// PolicyRequest returns the request that writes a policy. It holds only the fields that the policy's type takes.
func PolicyRequest(policy types.ScalingPolicy) *autoscaling.PutScalingPolicyInput {
	in := &autoscaling.PutScalingPolicyInput{
		AutoScalingGroupName: policy.AutoScalingGroupName,
		PolicyName:           policy.PolicyName,
		PolicyType:           cmp.Or(policy.PolicyType, new(Simple)),
		Enabled:              cmp.Or(policy.Enabled, new(true)),
	}
	switch *in.PolicyType {
	case Simple:
		in.AdjustmentType = policy.AdjustmentType
		in.ScalingAdjustment = policy.ScalingAdjustment
		in.Cooldown = policy.Cooldown
	case Step:
		in.AdjustmentType = policy.AdjustmentType
		in.StepAdjustments = policy.StepAdjustments
		in.MetricAggregationType = cmp.Or(policy.MetricAggregationType, new("Average"))
		in.EstimatedInstanceWarmup = policy.EstimatedInstanceWarmup
	case TargetTracking:
		in.TargetTrackingConfiguration = policy.TargetTrackingConfiguration
		in.EstimatedInstanceWarmup = policy.EstimatedInstanceWarmup
	case Predictive:
		in.PredictiveScalingConfiguration = policy.PredictiveScalingConfiguration
	}
	// A minimum step of 0 is no minimum.
	if aws.ToString(in.AdjustmentType) == "PercentChangeInCapacity" && aws.ToInt32(policy.MinAdjustmentMagnitude) != 0 {
		in.MinAdjustmentMagnitude = policy.MinAdjustmentMagnitude
	}
	return in
}

// DeletePolicy removes a policy, unless it is gone already. AWS also takes it out of its alarms' actions.
func DeletePolicy(ctx context.Context, api *autoscaling.Client, group, name string) error {
	_, err := api.DeletePolicy(ctx, &autoscaling.DeletePolicyInput{AutoScalingGroupName: &group, PolicyName: &name})
	return ignoreNotFound(err)
}
