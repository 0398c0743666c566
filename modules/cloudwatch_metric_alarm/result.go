package cloudwatchmetricalarm

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// result has every key when state is present, with null for what is not set, and none otherwise.
type result struct {
	Name        *string `json:"name" doc:"Name of the alarm."`
	ARN         *string `json:"alarm_arn" doc:"Its ARN. In check mode, a new alarm has a placeholder."`
	Description *string `json:"description" doc:"What it is for."`

	Namespace         *string                  `json:"namespace" doc:"Namespace of the metric."`
	MetricName        *string                  `json:"metric_name" doc:"Name of the metric."`
	Metric            *string                  `json:"metric" doc:"The same as metric_name."`
	Dimensions        []dimension              `json:"dimensions" doc:"Dimensions of the metric."`
	Statistic         *string                  `json:"statistic" doc:"How the data points of a period are combined."`
	ExtendedStatistic *string                  `json:"extended_statistic" doc:"A statistic such as p99."`
	Period            *int32                   `json:"period" doc:"Seconds in a period."`
	Unit              *string                  `json:"unit" doc:"Unit of the metric."`
	Metrics           *[]types.MetricDataQuery `json:"metrics" doc:"The metrics and expressions of an alarm that has them."`

	Comparison *string  `json:"comparison" doc:"The comparison, by its long name."`
	Threshold  *float64 `json:"threshold" doc:"Value that the metric is compared with."`
	Periods    *int32   `json:"evaluation_periods" doc:"How many of the latest periods count."`
	Datapoints *int32   `json:"datapoints_to_alarm" doc:"How many of those must pass the threshold."`
	Missing    *string  `json:"treat_missing_data" doc:"How a period with no data counts."`
	LowSamples *string  `json:"evaluate_low_sample_count_percentile" doc:"Whether a percentile of too few data points counts."`

	ActionsEnabled *bool    `json:"actions_enabled" doc:"False if the alarm is muted."`
	AlarmActions   []string `json:"alarm_actions" doc:"ARNs that it calls when it goes off."`
	OKActions      []string `json:"ok_actions" doc:"ARNs that it calls when it clears."`
	NoDataActions  []string `json:"insufficient_data_actions" doc:"ARNs that it calls when it lacks data."`

	Updated     *time.Time `json:"last_updated" doc:"When its settings last changed."`
	StateValue  *string    `json:"state_value" doc:"OK, ALARM or INSUFFICIENT_DATA."`
	StateReason *string    `json:"state_reason" doc:"Why it is in that state."`
}

type dimension struct {
	Name  string `json:"Name" doc:"Name of the dimension."`
	Value string `json:"Value" doc:"Its value."`
}

func resultOf(alarm *state) *result {
	r := &result{
		Name:              alarm.AlarmName,
		ARN:               alarm.AlarmArn,
		Description:       alarm.AlarmDescription,
		Namespace:         alarm.Namespace,
		MetricName:        alarm.MetricName,
		Metric:            alarm.MetricName,
		Statistic:         awsx.NilIfEmpty(new(string(alarm.Statistic))),
		ExtendedStatistic: alarm.ExtendedStatistic,
		Period:            alarm.Period,
		Unit:              awsx.NilIfEmpty(new(string(alarm.Unit))),
		Comparison:        awsx.NilIfEmpty(new(string(alarm.ComparisonOperator))),
		Threshold:         alarm.Threshold,
		Periods:           alarm.EvaluationPeriods,
		Datapoints:        alarm.DatapointsToAlarm,
		Missing:           alarm.TreatMissingData,
		LowSamples:        alarm.EvaluateLowSampleCountPercentile,
		ActionsEnabled:    alarm.ActionsEnabled,
		AlarmActions:      alarm.AlarmActions,
		OKActions:         alarm.OKActions,
		NoDataActions:     alarm.InsufficientDataActions,
		Updated:           alarm.AlarmConfigurationUpdatedTimestamp,
		StateValue:        awsx.NilIfEmpty(new(string(alarm.StateValue))),
		StateReason:       alarm.StateReason,
	}
	if alarm.Metrics != nil {
		r.Metrics = &alarm.Metrics
	}
	for _, d := range alarm.Dimensions {
		r.Dimensions = append(r.Dimensions, dimension{Name: aws.ToString(d.Name), Value: aws.ToString(d.Value)})
	}
	return r
}
