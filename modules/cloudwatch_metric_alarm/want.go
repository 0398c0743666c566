package cloudwatchmetricalarm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// merge returns the live alarm, which may be nil, with the task's options on top.
func (p *params) merge(live *state) (*state, error) {
	want := *cmp.Or(live, &state{AlarmName: &p.Name, ActionsEnabled: new(true), TreatMissingData: new("missing")})
	want.AlarmDescription = awsx.NilIfEmpty(cmp.Or(p.Description, want.AlarmDescription))

	var err error
	switch {
	case len(p.Metrics) > 0 && p.namesOneMetric():
		err = errors.New("metrics is mutually exclusive with metric_name, namespace, dimensions, period, unit, statistic and extended_statistic")
	case len(p.Metrics) > 0:
		err = p.mergeMetrics(&want)
	case p.namesOneMetric():
		p.mergeOneMetric(&want)
	}
	return &want, errors.Join(
		err,
		p.mergeDimensionsAndUnit(&want),
		p.mergeCondition(&want),
		mergeActions("alarm_actions", p.AlarmActions, &want.AlarmActions),
		mergeActions("ok_actions", p.OKActions, &want.OKActions),
		mergeActions("insufficient_data_actions", p.NoDataActions, &want.InsufficientDataActions),
	)
}

// namesOneMetric reports whether the task gives any option of an alarm on a single metric.
func (p *params) namesOneMetric() bool {
	return p.Namespace != nil || p.MetricName != nil || len(p.Dimensions) > 0 || p.Period != nil ||
		p.Statistic != "" || p.ExtendedStatistic != nil || p.Unit != nil && *p.Unit != ""
}

func (p *params) mergeMetrics(want *state) error {
	queries, err := queriesOf(p.Metrics)
	if err != nil {
		return fmt.Errorf("metrics: %w", err)
	}
	if len(want.Metrics) == 0 {
		want.EvaluateLowSampleCountPercentile = nil
	}
	want.Metrics = queries
	keepsBand := slices.ContainsFunc(p.Metrics, func(query queryOptions) bool { return query.ID == aws.ToString(want.ThresholdMetricId) })
	if !keepsBand {
		dropAnomalyBand(want)
	}
	want.EvaluationCriteria = nil
	want.Namespace = nil
	want.MetricName = nil
	want.Dimensions = nil
	want.Period = nil
	want.Unit = ""
	want.Statistic = ""
	want.ExtendedStatistic = nil
	return nil
}

func (p *params) mergeOneMetric(want *state) {
	want.Metrics = nil
	want.EvaluationCriteria = nil
	dropAnomalyBand(want)

	namespace := cmp.Or(p.Namespace, want.Namespace)
	name := cmp.Or(p.MetricName, want.MetricName)
	if aws.ToString(namespace) != aws.ToString(want.Namespace) || aws.ToString(name) != aws.ToString(want.MetricName) {
		want.Dimensions = nil
		want.Unit = ""
	}
	want.Namespace = namespace
	want.MetricName = name
	want.Period = cmp.Or(p.Period, want.Period)
	if p.Statistic != "" {
		want.Statistic = p.Statistic
		want.ExtendedStatistic = nil
		want.EvaluateLowSampleCountPercentile = nil
	}
	if p.ExtendedStatistic != nil {
		want.Statistic = ""
		want.ExtendedStatistic = p.ExtendedStatistic
	}
}

// mergeDimensionsAndUnit also takes empty values, which remove them.
func (p *params) mergeDimensionsAndUnit(want *state) (err error) {
	if p.Unit != nil {
		want.Unit = *p.Unit
	}
	if p.Dimensions != nil {
		want.Dimensions, err = dimensionsOf(p.Dimensions)
	}
	return err
}

// dropAnomalyBand makes an alarm that compares with a band of expected values ready for a threshold.
func dropAnomalyBand(want *state) {
	if aws.ToString(want.ThresholdMetricId) != "" {
		want.ThresholdMetricId = nil
		want.Threshold = nil
		want.ComparisonOperator = ""
	}
}

func (p *params) mergeCondition(want *state) error {
	givesCondition := p.Comparison != "" || p.Threshold != nil || p.Periods != nil || p.Datapoints != nil
	if givesCondition && want.EvaluationCriteria != nil {
		return errors.New("it is a PromQL alarm, whose query holds its condition: to replace the query, also give metric_name or metrics")
	}
	if p.Comparison != "" || p.Threshold != nil {
		dropAnomalyBand(want)
	}
	want.ComparisonOperator = cmp.Or(operatorOf(p.Comparison), want.ComparisonOperator)
	want.Threshold = cmp.Or(p.Threshold, want.Threshold)
	want.EvaluationPeriods = cmp.Or(p.Periods, want.EvaluationPeriods)
	if aws.ToInt32(want.DatapointsToAlarm) > aws.ToInt32(want.EvaluationPeriods) {
		want.DatapointsToAlarm = nil // "3 out of 3" with 2 periods becomes "2 out of 2"
	}
	want.DatapointsToAlarm = cmp.Or(p.Datapoints, want.DatapointsToAlarm)
	want.TreatMissingData = cmp.Or(p.Missing, want.TreatMissingData)
	want.EvaluateLowSampleCountPercentile = cmp.Or(p.LowSamples, want.EvaluateLowSampleCountPercentile)
	return nil
}

func operatorOf(comparison string) types.ComparisonOperator {
	switch comparison {
	case "<=":
		return types.ComparisonOperatorLessThanOrEqualToThreshold
	case "<":
		return types.ComparisonOperatorLessThanThreshold
	case ">":
		return types.ComparisonOperatorGreaterThanThreshold
	case ">=":
		return types.ComparisonOperatorGreaterThanOrEqualToThreshold
	}
	return types.ComparisonOperator(comparison)
}

// mergeActions refuses an empty item, which is what an unset variable gives: dropping it would disarm the alarm.
func mergeActions(option string, given []string, want *[]string) error {
	if given == nil {
		return nil
	}
	var actions []string
	for _, action := range given {
		action = strings.TrimSpace(action)
		if !strings.HasPrefix(action, "arn:") && !ansiblemod.HasPlaceholder(action) {
			return fmt.Errorf("%s: %q is not an ARN. For a scaling policy, use the arn that autoscaling_policy returns", option, action)
		}
		actions = append(actions, action)
	}
	*want = sets.Distinct(actions)
	if len(*want) > maxActions {
		return fmt.Errorf("%s has %d actions, and AWS allows %d", option, len(*want), maxActions)
	}
	return nil
}
