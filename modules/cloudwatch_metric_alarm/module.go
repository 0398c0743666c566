// Package cloudwatchmetricalarm manages a CloudWatch alarm on a metric or on a metric math expression.
package cloudwatchmetricalarm

import (
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name        string  `arg:"name,required" doc:"Name of the alarm."`
	State       string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether the alarm should exist."`
	Description *string `arg:"description" doc:"What the alarm is for. Empty removes it."`

	Namespace         *string             `arg:"namespace,omitempty" doc:"Namespace of the metric, such as AWS/EC2."`
	MetricName        *string             `arg:"metric_name,omitempty" aliases:"metric" doc:"Name of the metric."`
	Dimensions        map[string]any      `arg:"dimensions,omitempty" doc:"All the metric's dimensions, by name. A list of values gives one dimension each."`
	Statistic         types.Statistic     `arg:"statistic,omitempty" choices:"SampleCount,Average,Sum,Minimum,Maximum" doc:"How the data points of a period are combined."`
	ExtendedStatistic *string             `arg:"extended_statistic,omitempty" doc:"A statistic such as p99, in place of statistic."`
	Period            *int32              `arg:"period,omitempty" doc:"Seconds in a period: 10, 20, 30 or a multiple of 60."`
	Unit              *types.StandardUnit `arg:"unit" doc:"Unit of the metric, such as Percent or Bytes/Second. Empty means any, which is safest: with a wrong one the alarm never gets data."`
	Metrics           []queryOptions      `arg:"metrics,omitempty" doc:"Metrics and expressions to watch, in place of one metric and its statistic, period and unit."`

	Comparison string   `arg:"comparison,omitempty" choices_from:"comparison" doc:"How the metric is compared with the threshold."`
	Threshold  *float64 `arg:"threshold,omitempty" doc:"Value that the metric is compared with."`
	Periods    *int32   `arg:"evaluation_periods,omitempty" min:"1" doc:"How many of the latest periods count."`
	Datapoints *int32   `arg:"datapoints_to_alarm,omitempty" min:"1" doc:"How many of those must pass the threshold. A new alarm needs all of them to."`
	Missing    *string  `arg:"treat_missing_data,omitempty" choices:"breaching,notBreaching,ignore,missing" doc:"How a period with no data counts. A new alarm uses missing."`
	LowSamples *string  `arg:"evaluate_low_sample_count_percentile,omitempty" choices:"ignore,evaluate" doc:"Whether a percentile of too few data points counts."`

	AlarmActions  []string `arg:"alarm_actions,omitempty" doc:"ARNs to call when the alarm goes off, such as a scaling policy's. An empty list removes them."`
	OKActions     []string `arg:"ok_actions,omitempty" doc:"ARNs to call when the alarm clears. An empty list removes them."`
	NoDataActions []string `arg:"insufficient_data_actions,omitempty" doc:"ARNs to call when the alarm lacks data. An empty list removes them."`
}

func (params) Choices() map[string][]string {
	return map[string][]string{
		"comparison": {"LessThanOrEqualToThreshold", "LessThanThreshold", "GreaterThanThreshold", "GreaterThanOrEqualToThreshold", "<=", "<", ">", ">="},
	}
}

var Module = ansiblemod.Module[params, result]{
	Name:     "cloudwatch_metric_alarm",
	Aliases:  []string{"ec2_metric_alarm"},
	Replaces: awsx.Collections,
	Summary:  "Manage a CloudWatch metric alarm",
	Description: []string{
		"Creates, changes or deletes an alarm. A new one needs comparison, threshold and evaluation_periods, " +
			"and either metrics or all of namespace, metric_name, period and a statistic.",
		"An omitted option leaves the alarm's value alone, and so do settings that have no option here: a muted alarm stays muted. " +
			"An alarm that gets another metric keeps neither its dimensions nor its unit.",
	},
	Examples: `
- name: Call a scaling policy when the group is busy
  cloudwatch_metric_alarm:
    name: web-busy
    namespace: AWS/EC2
    metric_name: CPUUtilization
    dimensions: {AutoScalingGroupName: web}
    statistic: Average
    period: 60
    evaluation_periods: 3
    comparison: GreaterThanThreshold
    threshold: 70
    alarm_actions: ["{{ scale_out.arn }}"]

- name: Remove the alarm
  cloudwatch_metric_alarm:
    name: web-busy
    state: absent
`,
	Permissions: []string{"cloudwatch:DescribeAlarms"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"cloudwatch:PutMetricAlarm"}},
		// CloudWatch makes a role for an account's first alarm that acts on an instance.
		{
			If:      "state=present",
			AnyOf:   []string{"alarm_actions", "ok_actions", "insufficient_data_actions"},
			Actions: []string{"iam:CreateServiceLinkedRole"},
		},
		{If: "state=absent", Actions: []string{"cloudwatch:DeleteAlarms"}},
	},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"statistic", "extended_statistic"}}},
	ForgivingLists: true,
	Lint:           lint,
	Plan:           awsx.Connected(plan),
}
