package cloudwatchmetricalarm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
)

// AWS's limits.
const (
	maxName        = 255
	maxDescription = 1024
	maxActions     = 5
	maxDimensions  = 30

	hour = 60 * 60
	day  = 24 * hour
	week = 7 * day
)

// check refuses a request that AWS would, so that check mode does too.
func check(in *cloudwatch.PutMetricAlarmInput) error {
	switch {
	case utf8.RuneCountInString(*in.AlarmName) > maxName:
		return fmt.Errorf("name has more than %d characters", maxName)
	case utf8.RuneCountInString(aws.ToString(in.AlarmDescription)) > maxDescription:
		return fmt.Errorf("description has more than %d characters", maxDescription)
	case in.EvaluationCriteria != nil:
		return nil
	}
	if missing := missingOptions(in); missing != nil {
		return fmt.Errorf("it needs %s", strings.Join(missing, ", "))
	}
	threshold := aws.ToFloat64(in.Threshold)
	switch {
	case math.IsNaN(threshold) || math.IsInf(threshold, 0):
		return fmt.Errorf("threshold must be a number, but is %v", threshold)
	case aws.ToInt32(in.DatapointsToAlarm) > *in.EvaluationPeriods:
		return fmt.Errorf("datapoints_to_alarm %d is above evaluation_periods %d", *in.DatapointsToAlarm, *in.EvaluationPeriods)
	case len(in.Dimensions) > maxDimensions:
		return fmt.Errorf("it has %d dimensions, and AWS allows %d", len(in.Dimensions), maxDimensions)
	case len(in.Metrics) > 0:
		return checkResults(in)
	}
	return errors.Join(checkPeriod(int64(*in.Period), int64(*in.EvaluationPeriods)), checkUnit(in.Unit))
}

func missingOptions(in *cloudwatch.PutMetricAlarmInput) (missing []string) {
	need := func(option string, isSet bool) {
		if !isSet {
			missing = append(missing, option)
		}
	}
	if len(in.Metrics) == 0 {
		need("namespace", in.Namespace != nil)
		need("metric_name", in.MetricName != nil)
		need("statistic or extended_statistic", in.Statistic != "" || in.ExtendedStatistic != nil)
		need("period", in.Period != nil)
	}
	need("comparison", in.ComparisonOperator != "")
	need("threshold", in.Threshold != nil || in.ThresholdMetricId != nil)
	need("evaluation_periods", in.EvaluationPeriods != nil)
	return missing
}

// checkResults asks for one item to watch. An anomaly band counts apart, and items that do not say are left to AWS.
func checkResults(in *cloudwatch.PutMetricAlarmInput) error {
	watched, unsaid := 0, 0
	for _, query := range in.Metrics {
		switch {
		case aws.ToString(query.Id) == aws.ToString(in.ThresholdMetricId):
		case query.ReturnData == nil:
			unsaid++
		case *query.ReturnData:
			watched++
		}
	}
	if watched > 1 || watched+unsaid == 0 {
		return fmt.Errorf("exactly one item of metrics must have return_data: true, but %d have", watched)
	}
	return nil
}

func checkPeriod(period, count int64) error {
	switch {
	case period <= 0 || period%60 != 0 && !slices.Contains([]int64{10, 20, 30}, period):
		return fmt.Errorf("period must be 10, 20, 30 or a multiple of 60, but is %d", period)
	case period*count > week:
		return fmt.Errorf("%d periods of %d seconds are more than the week that AWS allows", count, period)
	case period < hour && period*count > day:
		return fmt.Errorf("%d periods of %d seconds are more than the day that AWS allows with periods under an hour", count, period)
	}
	return nil
}

func checkUnit(unit types.StandardUnit) error {
	if unit != "" && !slices.Contains(unit.Values(), unit) {
		return fmt.Errorf("unit must be one of %v, but is %q", unit.Values(), unit)
	}
	return nil
}
