package cloudwatchx

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// FindAlarm returns the metric alarm with exactly this name, or nil.
func FindAlarm(ctx context.Context, api *cloudwatch.Client, name string) (*types.MetricAlarm, error) {
	alarm, known := PlannedAlarms.Lookup(ctx, name)
	if !known {
		var err error
		alarm, err = describeAlarm(ctx, api, name)
		if err != nil {
			return nil, err
		}
	}
	if alarm != nil {
		dropDeletedPolicies(ctx, alarm)
	}
	return alarm, nil
}

func describeAlarm(ctx context.Context, api *cloudwatch.Client, name string) (*types.MetricAlarm, error) {
	alarms, err := awsx.All(ctx,
		cloudwatch.NewDescribeAlarmsPaginator(api, &cloudwatch.DescribeAlarmsInput{AlarmNames: []string{name}}),
		func(page *cloudwatch.DescribeAlarmsOutput) []types.MetricAlarm { return page.MetricAlarms })
	if err != nil {
		return nil, fmt.Errorf("read alarm %q: %w", name, err)
	}
	for _, alarm := range alarms {
		if aws.ToString(alarm.AlarmName) == name {
			return &alarm, nil
		}
	}
	return nil, nil
}

// AlarmRequest returns the request that writes an alarm. AWS resets whatever a request
// leaves out, so it holds every setting, except those that the kind of alarm excludes.
func AlarmRequest(alarm types.MetricAlarm) *cloudwatch.PutMetricAlarmInput {
	in := &cloudwatch.PutMetricAlarmInput{
		AlarmName:               alarm.AlarmName,
		AlarmDescription:        awsx.NilIfEmpty(alarm.AlarmDescription),
		ActionsEnabled:          cmp.Or(alarm.ActionsEnabled, new(true)),
		ActionConfiguration:     alarm.ActionConfiguration,
		AlarmActions:            nilIfNone(alarm.AlarmActions),
		OKActions:               nilIfNone(alarm.OKActions),
		InsufficientDataActions: nilIfNone(alarm.InsufficientDataActions),
		WarmUpConfiguration:     alarm.WarmUpConfiguration,
	}
	if alarm.EvaluationCriteria != nil { // a PromQL query, which holds its own condition
		in.EvaluationCriteria = alarm.EvaluationCriteria
		in.EvaluationInterval = alarm.EvaluationInterval
		return in
	}

	in.ComparisonOperator = alarm.ComparisonOperator
	in.EvaluationPeriods = alarm.EvaluationPeriods
	in.DatapointsToAlarm = alarm.DatapointsToAlarm
	in.EvaluationWindow = alarm.EvaluationWindow
	in.TreatMissingData = cmp.Or(awsx.NilIfEmpty(alarm.TreatMissingData), new("missing"))
	in.EvaluateLowSampleCountPercentile = awsx.NilIfEmpty(alarm.EvaluateLowSampleCountPercentile)
	in.ThresholdMetricId = awsx.NilIfEmpty(alarm.ThresholdMetricId)
	if in.ThresholdMetricId == nil {
		in.Threshold = alarm.Threshold
	}
	if len(alarm.Metrics) > 0 {
		in.Metrics = alarm.Metrics
		return in
	}

	in.Namespace = alarm.Namespace
	in.MetricName = alarm.MetricName
	in.Dimensions = nilIfNone(alarm.Dimensions)
	in.Period = alarm.Period
	in.Unit = alarm.Unit
	in.Statistic = alarm.Statistic
	in.ExtendedStatistic = awsx.NilIfEmpty(alarm.ExtendedStatistic)
	return in
}

func nilIfNone[T any](items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return items
}

// DeleteAlarm removes an alarm, unless it is gone already.
func DeleteAlarm(ctx context.Context, api *cloudwatch.Client, name string) error {
	_, err := api.DeleteAlarms(ctx, &cloudwatch.DeleteAlarmsInput{AlarmNames: []string{name}})
	return awsx.Ignore(err, "ResourceNotFound")
}
