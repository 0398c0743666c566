package autoscalingpolicy

import (
	"cmp"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/metric"
)

type trackingOptions struct {
	Target         float64            `arg:"target_value,required" doc:"Value at which to keep the metric."`
	DisableScaleIn *bool              `arg:"disable_scalein,omitempty" doc:"Whether the policy only adds instances. A new policy also removes them."`
	Predefined     *predefinedOptions `arg:"predefined_metric_spec,omitempty" doc:"One of AWS's metrics. It wins over customized_metric_spec."`
	Customized     *customizedOptions `arg:"customized_metric_spec,omitempty" doc:"Any CloudWatch metric."`
}

type predefinedOptions struct {
	Type  types.MetricType `arg:"predefined_metric_type,required" choices_from:"predefined_metric_type" doc:"The metric."`
	Label *string          `arg:"resource_label,omitempty" doc:"For ALBRequestCountPerTarget, the ends of the two ARNs: app/BALANCER/ID/targetgroup/GROUP/ID."`
}

func (predefinedOptions) Choices() map[string][]string {
	return map[string][]string{
		"predefined_metric_type": {"ASGAverageCPUUtilization", "ASGAverageCPUUtilizationHighResolution", "ASGAverageNetworkIn", "ASGAverageNetworkOut", "ALBRequestCountPerTarget"},
	}
}

type customizedOptions struct {
	Name       string                `arg:"metric_name,required" doc:"Name of the metric."`
	Namespace  string                `arg:"namespace,required" doc:"Its namespace."`
	Statistic  types.MetricStatistic `arg:"statistic,required" choices:"Average,Minimum,Maximum,SampleCount,Sum" doc:"How its data points are combined."`
	Dimensions []metric.Dimension    `arg:"dimensions,omitempty" doc:"Its dimensions."`
	Unit       *string               `arg:"unit" doc:"Its unit. Empty means any."`
}

// merge returns live, which may be nil, with the options on top.
func (o *trackingOptions) merge(live *types.TargetTrackingConfiguration) *types.TargetTrackingConfiguration {
	want := *cmp.Or(live, &types.TargetTrackingConfiguration{})
	want.TargetValue = &o.Target
	want.DisableScaleIn = cmp.Or(o.DisableScaleIn, want.DisableScaleIn, new(false))
	switch {
	case o.Predefined != nil:
		want.PredefinedMetricSpecification = o.Predefined.merge(want.PredefinedMetricSpecification)
		want.CustomizedMetricSpecification = nil
	case o.Customized != nil:
		want.CustomizedMetricSpecification = o.Customized.merge(want.CustomizedMetricSpecification)
		want.PredefinedMetricSpecification = nil
	}
	return &want
}

func (o *predefinedOptions) merge(live *types.PredefinedMetricSpecification) *types.PredefinedMetricSpecification {
	want := &types.PredefinedMetricSpecification{PredefinedMetricType: o.Type, ResourceLabel: o.Label}
	if live != nil && live.PredefinedMetricType == o.Type {
		want.ResourceLabel = cmp.Or(o.Label, live.ResourceLabel)
	}
	return want
}

// merge keeps the dimensions, unit and period only if the metric stays the same.
func (o *customizedOptions) merge(live *types.CustomizedMetricSpecification) *types.CustomizedMetricSpecification {
	want := types.CustomizedMetricSpecification{MetricName: &o.Name, Namespace: &o.Namespace}
	if live != nil && aws.ToString(live.MetricName) == o.Name && aws.ToString(live.Namespace) == o.Namespace {
		want = *live
	}
	want.Statistic = o.Statistic
	want.Unit = awsx.NilIfEmpty(cmp.Or(o.Unit, want.Unit))
	if o.Dimensions != nil {
		want.Dimensions = dimensionsOf(o.Dimensions)
	}
	return &want
}

func checkTracking(config *types.TargetTrackingConfiguration) error {
	predefined := config.PredefinedMetricSpecification
	switch {
	case predefined == nil && config.CustomizedMetricSpecification == nil:
		return errors.New("target_tracking_config needs predefined_metric_spec or customized_metric_spec")
	case predefined != nil && predefined.PredefinedMetricType == types.MetricTypeALBRequestCountPerTarget && predefined.ResourceLabel == nil:
		return errors.New("ALBRequestCountPerTarget needs resource_label")
	}
	return nil
}

// viewTracking fills in AWS's default, and sorts what has no order.
func viewTracking(config types.TargetTrackingConfiguration) *types.TargetTrackingConfiguration {
	config.DisableScaleIn = cmp.Or(config.DisableScaleIn, new(false))
	if config.CustomizedMetricSpecification != nil {
		customized := *config.CustomizedMetricSpecification
		customized.Dimensions = sortedDimensions(customized.Dimensions)
		if len(customized.Metrics) == 0 {
			customized.Metrics = nil
		}
		config.CustomizedMetricSpecification = &customized
	}
	return &config
}
