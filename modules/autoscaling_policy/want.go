package autoscalingpolicy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// merge returns the live policy, which may be nil, with the task's options on top.
func (p *params) merge(live *state) (*state, error) {
	want := *cmp.Or(live, &state{AutoScalingGroupName: p.Group, PolicyName: &p.Name, Enabled: new(true)})
	liveType := cmp.Or(aws.ToString(want.PolicyType), scaling.Simple)
	wantType := cmp.Or(aws.ToString(p.Type), liveType)
	if wantType != liveType { // it stays the same policy, but none of its settings apply
		want = state{AutoScalingGroupName: p.Group, PolicyName: &p.Name, PolicyARN: want.PolicyARN, Enabled: want.Enabled}
	}
	want.PolicyType = &wantType

	if wantType == scaling.Simple || wantType == scaling.Step {
		want.AdjustmentType = cmp.Or(p.AdjustmentType, want.AdjustmentType)
		want.MinAdjustmentMagnitude = cmp.Or(p.MinAdjustment, want.MinAdjustmentMagnitude)
		// Only a percentage has a minimum step, and the request knows that rule.
		want.MinAdjustmentMagnitude = scaling.PolicyRequest(want).MinAdjustmentMagnitude
	}
	switch wantType {
	case scaling.Simple:
		want.ScalingAdjustment = cmp.Or(p.Adjustment, want.ScalingAdjustment)
		want.Cooldown = cmp.Or(p.Cooldown, want.Cooldown)
	case scaling.Step:
		want.MetricAggregationType = cmp.Or(p.Aggregation, want.MetricAggregationType, new("Average"))
		want.EstimatedInstanceWarmup = cmp.Or(p.Warmup, want.EstimatedInstanceWarmup)
		if p.Steps != nil {
			want.StepAdjustments = stepsOf(p.Steps)
		}
	case scaling.TargetTracking:
		want.EstimatedInstanceWarmup = cmp.Or(p.Warmup, want.EstimatedInstanceWarmup)
		if p.Tracking != nil {
			want.TargetTrackingConfiguration = p.Tracking.merge(want.TargetTrackingConfiguration)
		}
	case scaling.Predictive:
		if p.Predictive != nil {
			var err error
			want.PredictiveScalingConfiguration, err = p.Predictive.merge(want.PredictiveScalingConfiguration)
			if err != nil {
				return nil, fmt.Errorf("predictive_scaling_configuration: %w", err)
			}
		}
	}
	return &want, nil
}

// warnOfOtherTypes is for a task with no policy_type, whose author may think that the options imply it.
func (p *params) warnOfOtherTypes(ctx context.Context, policyType string) {
	warn := func(given bool, option, itsType string) {
		if given && itsType != policyType {
			ansiblemod.Warnf(ctx, "%s has no effect on a %s policy. To use it, set policy_type: %s.", option, policyType, itsType)
		}
	}
	warn(p.Adjustment != nil, "scaling_adjustment", scaling.Simple)
	warn(len(p.Steps) > 0, "step_adjustments", scaling.Step)
	warn(p.Tracking != nil, "target_tracking_config", scaling.TargetTracking)
	warn(p.Predictive != nil, "predictive_scaling_configuration", scaling.Predictive)
}

// check refuses a request that AWS would.
func check(in *autoscaling.PutScalingPolicyInput) error {
	if aws.ToInt32(in.Cooldown) < 0 || aws.ToInt32(in.EstimatedInstanceWarmup) < 0 {
		return errors.New("cooldown and estimated_instance_warmup cannot be negative")
	}
	switch *in.PolicyType {
	case scaling.Simple:
		if in.AdjustmentType == nil || in.ScalingAdjustment == nil {
			return errors.New("policy_type SimpleScaling needs adjustment_type and scaling_adjustment")
		}
		return checkAdjustments(*in.AdjustmentType, types.StepAdjustment{ScalingAdjustment: in.ScalingAdjustment})
	case scaling.Step:
		if in.AdjustmentType == nil || len(in.StepAdjustments) == 0 {
			return errors.New("policy_type StepScaling needs adjustment_type and step_adjustments")
		}
		if err := checkSteps(in.StepAdjustments); err != nil {
			return fmt.Errorf("step_adjustments: %w", err)
		}
		return checkAdjustments(*in.AdjustmentType, in.StepAdjustments...)
	case scaling.TargetTracking:
		if in.TargetTrackingConfiguration == nil {
			return errors.New("policy_type TargetTrackingScaling needs target_tracking_config")
		}
		return checkTracking(in.TargetTrackingConfiguration)
	case scaling.Predictive:
		if in.PredictiveScalingConfiguration == nil {
			return errors.New("policy_type PredictiveScaling needs predictive_scaling_configuration")
		}
	}
	return nil
}

func checkAdjustments(adjustmentType string, steps ...types.StepAdjustment) error {
	for _, step := range steps {
		if adjustmentType == "ExactCapacity" && aws.ToInt32(step.ScalingAdjustment) < 0 {
			return errors.New("with ExactCapacity, scaling_adjustment cannot be negative")
		}
	}
	return nil
}
