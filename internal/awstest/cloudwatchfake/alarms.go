// Package cloudwatchfake is a strict, in-memory CloudWatch with metric alarms. It evaluates none of them.
//
// It is written from AWS's documents. [G] marks a comment in the AWS SDK for Go, and [M] the
// API model. The wording of errors is mostly our own.
package cloudwatchfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Service holds an account's alarms.
type Service struct {
	Alarms map[string]*types.MetricAlarm
}

// Of returns the account's service, which it adds on first use.
func Of(a *awstest.Account) *Service {
	return awstest.Service(a, func() *Service { return &Service{Alarms: map[string]*types.MetricAlarm{}} })
}

// copyAlarm copies an alarm or its request. The two unions cannot pass through JSON, and nothing edits them.
func copyAlarm(from any, criteria types.EvaluationCriteria, window types.EvaluationWindow) types.MetricAlarm {
	fields := awstest.Copy[map[string]any](from)
	delete(fields, "EvaluationCriteria")
	delete(fields, "EvaluationWindow")
	alarm := awstest.Copy[types.MetricAlarm](fields)
	alarm.EvaluationCriteria = criteria
	alarm.EvaluationWindow = window
	return alarm
}

// PutMetricAlarm "completely overwrites the previous configuration", and leaves the state unchanged [G].
func (s *Service) PutMetricAlarm(in *cloudwatch.PutMetricAlarmInput) (*cloudwatch.PutMetricAlarmOutput, error) {
	if problem := problemWith(in); problem != "" {
		return nil, awstest.Refusal("ValidationError", "%s", problem)
	}
	alarm := copyAlarm(in, in.EvaluationCriteria, in.EvaluationWindow)
	alarm.AlarmArn = new(fmt.Sprintf("arn:aws:cloudwatch:%s:%s:alarm:%s", awstest.Region, awstest.AccountID, *in.AlarmName))
	alarm.AlarmConfigurationUpdatedTimestamp = new(time.Now())
	alarm.ActionsEnabled = cmp.Or(alarm.ActionsEnabled, new(true))
	for i := range alarm.Metrics {
		alarm.Metrics[i].ReturnData = cmp.Or(alarm.Metrics[i].ReturnData, new(true)) // MetricDataQuery [G]
	}
	// No order is promised for these.
	slices.Reverse(alarm.Dimensions)
	slices.Reverse(alarm.AlarmActions)

	alarm.StateValue = types.StateValueInsufficientData
	alarm.StateReason = new("Unchecked: Initial alarm creation")
	if old := s.Alarms[*in.AlarmName]; old != nil {
		alarm.StateValue = old.StateValue
		alarm.StateReason = old.StateReason
	}
	s.Alarms[*in.AlarmName] = &alarm
	return &cloudwatch.PutMetricAlarmOutput{}, nil
}

// problemWith follows the comments on PutMetricAlarmInput [G], and its limits [M].
func problemWith(in *cloudwatch.PutMetricAlarmInput) string {
	single := in.MetricName != nil || in.Namespace != nil || len(in.Dimensions) > 0 || in.Period != nil ||
		in.Unit != "" || in.Statistic != "" || in.ExtendedStatistic != nil
	condition := in.Threshold != nil || in.ThresholdMetricId != nil || in.ComparisonOperator != "" || in.EvaluationPeriods != nil
	band := strings.Contains(string(in.ComparisonOperator), "Lower") || strings.Contains(string(in.ComparisonOperator), "Upper")
	period := aws.ToInt32(in.Period)
	switch {
	case max(len(in.AlarmActions), len(in.OKActions), len(in.InsufficientDataActions)) > 5:
		return "a list of actions has at most 5 items"
	case (in.EvaluationCriteria == nil) != (in.EvaluationInterval == nil):
		return "EvaluationCriteria and EvaluationInterval go together"
	case in.EvaluationCriteria != nil && (single || condition || len(in.Metrics) > 0):
		return "EvaluationCriteria excludes the metric and the condition"
	case in.EvaluationCriteria != nil:
		return ""
	case in.ComparisonOperator == "" || in.EvaluationPeriods == nil:
		return "ComparisonOperator and EvaluationPeriods are required"
	case band != (in.ThresholdMetricId != nil) || band == (in.Threshold != nil):
		return "a band's operator needs ThresholdMetricId, and any other needs Threshold"
	case aws.ToInt32(in.DatapointsToAlarm) > *in.EvaluationPeriods:
		return "DatapointsToAlarm must be less than or equal to EvaluationPeriods"
	case len(in.Metrics) > 0 && single:
		return "Metrics excludes the fields of a single metric"
	case len(in.Metrics) > 0:
		return problemWithMetrics(in)
	case in.MetricName == nil || in.Namespace == nil || (in.Statistic == "") == (in.ExtendedStatistic == nil):
		return "MetricName, Namespace, and either Statistic or ExtendedStatistic are required"
	case period <= 0 || period%60 != 0 && !slices.Contains([]int32{10, 20, 30}, period):
		return "Period must be 10, 20, 30 or a multiple of 60"
	case len(in.Dimensions) > 30:
		return "Dimensions has at most 30 items"
	}
	return ""
}

func problemWithMetrics(in *cloudwatch.PutMetricAlarmInput) string {
	watched := 0
	for _, query := range in.Metrics {
		if (query.Expression == nil) == (query.MetricStat == nil) {
			return "a query has either Expression or MetricStat"
		}
		if *query.Id != aws.ToString(in.ThresholdMetricId) && (query.ReturnData == nil || *query.ReturnData) {
			watched++
		}
	}
	if watched != 1 {
		return "Exactly one element of the metrics list should return data."
	}
	return ""
}

// DescribeAlarms ignores unknown names, and sends an empty list for one that is not set.
func (s *Service) DescribeAlarms(in *cloudwatch.DescribeAlarmsInput) (*cloudwatch.DescribeAlarmsOutput, error) {
	if len(in.AlarmNames) > 100 || len(in.AlarmNames) > 0 && in.AlarmNamePrefix != nil {
		return nil, awstest.Refusal("ValidationError", "AlarmNames has at most 100 items, and excludes AlarmNamePrefix")
	}
	callsPrefix := func(action string) bool { return strings.HasPrefix(action, aws.ToString(in.ActionPrefix)) }
	alarms := []types.MetricAlarm{}
	for _, name := range slices.Sorted(maps.Keys(s.Alarms)) {
		stored := s.Alarms[name]
		actions := slices.Concat(stored.AlarmActions, stored.OKActions, stored.InsufficientDataActions)
		switch {
		case len(in.AlarmNames) > 0 && !slices.Contains(in.AlarmNames, name):
		case !strings.HasPrefix(name, aws.ToString(in.AlarmNamePrefix)):
		case in.ActionPrefix != nil && !slices.ContainsFunc(actions, callsPrefix):
		default:
			alarm := copyAlarm(stored, stored.EvaluationCriteria, stored.EvaluationWindow)
			alarm.Dimensions = append([]types.Dimension{}, alarm.Dimensions...)
			alarm.AlarmActions = append([]string{}, alarm.AlarmActions...)
			alarm.OKActions = append([]string{}, alarm.OKActions...)
			alarm.InsufficientDataActions = append([]string{}, alarm.InsufficientDataActions...)
			alarms = append(alarms, alarm)
		}
	}
	page, next, err := awstest.Page(awstest.Paging{Usual: 50, Most: 100, Code: "ValidationError"}, alarms, in.NextToken, in.MaxRecords)
	return &cloudwatch.DescribeAlarmsOutput{MetricAlarms: page, NextToken: next}, err
}

// DeleteAlarms deletes those that exist even if another name is wrong [G], and can answer ResourceNotFound [M].
func (s *Service) DeleteAlarms(in *cloudwatch.DeleteAlarmsInput) (*cloudwatch.DeleteAlarmsOutput, error) {
	if len(in.AlarmNames) > 100 {
		return nil, awstest.Refusal("ValidationError", "AlarmNames has at most 100 items")
	}
	var err error
	for _, name := range in.AlarmNames {
		if s.Alarms[name] == nil {
			err = awstest.Refusal("ResourceNotFound", "alarm %s does not exist", name)
		}
		delete(s.Alarms, name)
	}
	return &cloudwatch.DeleteAlarmsOutput{}, err
}
