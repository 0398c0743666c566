package scalingfake

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// PutScalingPolicy replaces the whole policy, keeps its ARN, and fills in the defaults of PutScalingPolicyInput [G].
func (s *Service) PutScalingPolicy(in *as.PutScalingPolicyInput) (*as.PutScalingPolicyOutput, error) {
	rules, err := s.find(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	policy := awstest.Copy[types.ScalingPolicy](in)
	policy.PolicyType = cmp.Or(policy.PolicyType, new("SimpleScaling"))
	if problem := problemWithPolicy(&policy); problem != "" {
		return nil, invalid("%s", problem)
	}
	switch old := rules.Policies[*in.PolicyName]; {
	case old != nil:
		policy.PolicyARN = old.PolicyARN
	case len(rules.Policies) >= 50: // [U]
		return nil, awstest.Refusal("LimitExceeded", "A group can have 50 scaling policies")
	default:
		policy.PolicyARN = s.newARN("scalingPolicy", *in.AutoScalingGroupName, "policyName", *in.PolicyName)
	}

	policy.Enabled = cmp.Or(policy.Enabled, new(true))
	policy.StepAdjustments = append([]types.StepAdjustment{}, policy.StepAdjustments...)
	slices.Reverse(policy.StepAdjustments) // no order is promised
	if *policy.PolicyType == "StepScaling" {
		policy.MetricAggregationType = cmp.Or(policy.MetricAggregationType, new("Average"))
	}
	if tracking := policy.TargetTrackingConfiguration; tracking != nil {
		tracking.DisableScaleIn = cmp.Or(tracking.DisableScaleIn, new(false))
	}
	if predictive := policy.PredictiveScalingConfiguration; predictive != nil {
		predictive.Mode = cmp.Or(predictive.Mode, "ForecastOnly")
		predictive.MaxCapacityBreachBehavior = cmp.Or(predictive.MaxCapacityBreachBehavior, "HonorMaxCapacity")
		predictive.SchedulingBufferTime = cmp.Or(predictive.SchedulingBufferTime, aws.Int32(300))
	}
	rules.Policies[*in.PolicyName] = &policy
	return &as.PutScalingPolicyOutput{PolicyARN: new(*policy.PolicyARN), Alarms: s.alarmsOf(&policy)}, nil
}

// problemWithPolicy follows each "Required if" and "Valid only if" of PutScalingPolicyInput [G].
func problemWithPolicy(p *types.ScalingPolicy) string {
	simple, step := *p.PolicyType == "SimpleScaling", *p.PolicyType == "StepScaling"
	tracking, predictive := p.TargetTrackingConfiguration, p.PredictiveScalingConfiguration
	switch {
	case (p.AdjustmentType != nil) != (simple || step):
		return "AdjustmentType is for simple and step scaling, which need it"
	case (p.ScalingAdjustment != nil) != simple || p.Cooldown != nil && !simple:
		return "ScalingAdjustment and Cooldown are for simple scaling, which needs the first"
	case (len(p.StepAdjustments) > 0) != step || p.MetricAggregationType != nil && !step:
		return "StepAdjustments and MetricAggregationType are for step scaling, which needs the first"
	case (tracking != nil) != (*p.PolicyType == "TargetTrackingScaling"), (predictive != nil) != (*p.PolicyType == "PredictiveScaling"):
		return "the configuration does not fit the policy type"
	case p.EstimatedInstanceWarmup != nil && !step && tracking == nil:
		return "EstimatedInstanceWarmup is for step scaling and target tracking"
	case p.MinAdjustmentMagnitude != nil && aws.ToString(p.AdjustmentType) != "PercentChangeInCapacity":
		return "MinAdjustmentMagnitude is not supported by the specified adjustment type"
	case tracking != nil && (tracking.PredefinedMetricSpecification == nil) == (tracking.CustomizedMetricSpecification == nil):
		return "target tracking needs either a predefined or a customized metric"
	case predictive != nil && len(predictive.MetricSpecifications) != 1:
		return "predictive scaling takes a single metric specification"
	case predictive != nil && (predictive.MaxCapacityBuffer != nil) != (predictive.MaxCapacityBreachBehavior == "IncreaseMaxCapacity"):
		return "MaxCapacityBuffer is for IncreaseMaxCapacity, which needs it"
	case step && !stepsFit(p.StepAdjustments):
		return "the steps overlap or leave a gap"
	}
	return ""
}

// stepsFit follows StepAdjustment [G]: each step ends where exactly one other starts, but for the last.
func stepsFit(steps []types.StepAdjustment) bool {
	ends := map[float64]float64{}
	for _, step := range steps {
		lower := *cmp.Or(step.MetricIntervalLowerBound, new(math.Inf(-1)))
		upper := *cmp.Or(step.MetricIntervalUpperBound, new(math.Inf(1)))
		if lower >= upper || math.IsInf(lower, 0) && math.IsInf(upper, 0) {
			return false
		}
		ends[lower] = upper
	}
	first := slices.Min(slices.Collect(maps.Keys(ends)))
	last := first
	for range steps {
		next, found := ends[last]
		if !found {
			return false
		}
		last = next
	}
	return (first >= 0 || math.IsInf(first, 0)) && (last <= 0 || math.IsInf(last, 0))
}

// alarmsOf lists the alarms that call a policy.
func (s *Service) alarmsOf(policy *types.ScalingPolicy) []types.Alarm {
	alarms := []types.Alarm{}
	for _, name := range slices.Sorted(maps.Keys(s.alarms.Alarms)) {
		alarm := s.alarms.Alarms[name]
		if slices.Contains(slices.Concat(alarm.AlarmActions, alarm.OKActions, alarm.InsufficientDataActions), *policy.PolicyARN) {
			alarms = append(alarms, types.Alarm{AlarmName: &name, AlarmARN: new(*alarm.AlarmArn)})
		}
	}
	return alarms
}

// detach takes a policy out of its alarms' actions, and keeps the alarms (DeletePolicy [G]).
func (s *Service) detach(policy *types.ScalingPolicy) {
	isPolicy := func(action string) bool { return action == *policy.PolicyARN }
	for _, alarm := range s.alarms.Alarms {
		alarm.AlarmActions = slices.DeleteFunc(alarm.AlarmActions, isPolicy)
		alarm.OKActions = slices.DeleteFunc(alarm.OKActions, isPolicy)
		alarm.InsufficientDataActions = slices.DeleteFunc(alarm.InsufficientDataActions, isPolicy)
	}
}

func (s *Service) DeletePolicy(in *as.DeletePolicyInput) (*as.DeletePolicyOutput, error) {
	rules, err := s.find(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	policy := rules.Policies[*in.PolicyName]
	if policy == nil {
		return nil, invalid("Policy %s not found", *in.PolicyName)
	}
	s.detach(policy)
	delete(rules.Policies, *in.PolicyName)
	return &as.DeletePolicyOutput{}, nil
}

func (s *Service) DescribePolicies(in *as.DescribePoliciesInput) (*as.DescribePoliciesOutput, error) {
	policies, err := list(s, in.AutoScalingGroupName, in.PolicyNames, func(r *Rules) map[string]*types.ScalingPolicy { return r.Policies })
	if err != nil {
		return nil, err
	}
	policies = slices.DeleteFunc(policies, func(policy types.ScalingPolicy) bool {
		return len(in.PolicyTypes) > 0 && !slices.Contains(in.PolicyTypes, *policy.PolicyType)
	})
	page, next, err := awstest.Page(paging, policies, in.NextToken, in.MaxRecords)
	for i := range page {
		page[i].Alarms = s.alarmsOf(&page[i])
	}
	return &as.DescribePoliciesOutput{ScalingPolicies: page, NextToken: next}, err
}
