package autoscalingpolicy

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type breachBehavior = types.PredictiveScalingMaxCapacityBreachBehavior

const (
	honorMax    = types.PredictiveScalingMaxCapacityBreachBehaviorHonorMaxCapacity
	increaseMax = types.PredictiveScalingMaxCapacityBreachBehaviorIncreaseMaxCapacity
)

type predictiveOptions struct {
	Metrics    []forecastOptions           `arg:"metric_specifications,omitempty" doc:"What to forecast, as a list of one. It replaces the policy's own as a whole."`
	Mode       types.PredictiveScalingMode `arg:"mode,omitempty" choices:"ForecastOnly,ForecastAndScale" doc:"Whether to scale by the forecast. A new policy uses ForecastOnly."`
	BufferTime *int32                      `arg:"scheduling_buffer_time,omitempty" min:"0" max:"3599" doc:"Seconds by which to launch ahead of the forecast. A new policy uses 300."`
	Breach     breachBehavior              `arg:"max_capacity_breach_behavior,omitempty" choices:"HonorMaxCapacity,IncreaseMaxCapacity" doc:"Whether a forecast may raise the group's maximum size. A new policy uses HonorMaxCapacity."`
	Buffer     *int32                      `arg:"max_capacity_buffer,omitempty" min:"0" max:"100" doc:"With IncreaseMaxCapacity, by what percentage the maximum may exceed the forecast."`
}

type forecastOptions struct {
	Target         float64         `arg:"target_value,required" doc:"Value at which to keep the scaling metric."`
	Pair           *pairOptions    `arg:"predefined_metric_pair_specification,omitempty" doc:"One of AWS's pairs of a load metric and a scaling metric."`
	Load           *loadOptions    `arg:"predefined_load_metric_specification,omitempty" doc:"One of AWS's metrics for the group's total load."`
	Scaling        *scalingOptions `arg:"predefined_scaling_metric_specification,omitempty" doc:"One of AWS's metrics for the load of an average instance."`
	CustomLoad     *queriesOptions `arg:"customized_load_metric_specification,omitempty" doc:"Your own metric for the group's total load."`
	CustomScaling  *queriesOptions `arg:"customized_scaling_metric_specification,omitempty" doc:"Your own metric for the load of an average instance."`
	CustomCapacity *queriesOptions `arg:"customized_capacity_metric_specification,omitempty" doc:"Your own metric for the group's capacity."`
}

// Rules asks for one load metric and one scaling metric. A pair is both.
func (forecastOptions) Rules() ansiblemod.Rules {
	const pair = "predefined_metric_pair_specification"
	oneOfEach := [][]string{
		{pair, "predefined_load_metric_specification", "customized_load_metric_specification"},
		{pair, "predefined_scaling_metric_specification", "customized_scaling_metric_specification"},
	}
	return ansiblemod.Rules{MutuallyExclusive: oneOfEach, RequiredOneOf: oneOfEach}
}

type labelOption struct {
	Label *string `arg:"resource_label,omitempty" doc:"For a balancer's metric, the ends of the two ARNs: app/BALANCER/ID/targetgroup/GROUP/ID."`
}

type pairOptions struct {
	Type types.PredefinedMetricPairType `arg:"predefined_metric_type,required" choices:"ASGCPUUtilization,ASGNetworkIn,ASGNetworkOut,ALBRequestCount" doc:"The pair."`
	labelOption
}

type loadOptions struct {
	Type types.PredefinedLoadMetricType `arg:"predefined_metric_type,required" choices_from:"predefined_metric_type" doc:"The metric."`
	labelOption
}

func (loadOptions) Choices() map[string][]string {
	return map[string][]string{
		"predefined_metric_type": {"ASGTotalCPUUtilization", "ASGTotalNetworkIn", "ASGTotalNetworkOut", "ALBTargetGroupRequestCount"},
	}
}

type scalingOptions struct {
	Type types.PredefinedScalingMetricType `arg:"predefined_metric_type,required" choices_from:"predefined_metric_type" doc:"The metric."`
	labelOption
}

func (scalingOptions) Choices() map[string][]string {
	return map[string][]string{
		"predefined_metric_type": {"ASGAverageCPUUtilization", "ASGAverageNetworkIn", "ASGAverageNetworkOut", "ALBRequestCountPerTarget"},
	}
}

// merge returns live, which may be nil, with the options on top.
func (o *predictiveOptions) merge(live *types.PredictiveScalingConfiguration) (*types.PredictiveScalingConfiguration, error) {
	want := *cmp.Or(live, &types.PredictiveScalingConfiguration{})
	want.Mode = cmp.Or(o.Mode, want.Mode)
	want.SchedulingBufferTime = cmp.Or(o.BufferTime, want.SchedulingBufferTime)
	want.MaxCapacityBreachBehavior = cmp.Or(o.Breach, want.MaxCapacityBreachBehavior)
	want.MaxCapacityBuffer = cmp.Or(o.Buffer, want.MaxCapacityBuffer)
	if want.MaxCapacityBreachBehavior != increaseMax {
		if o.Buffer != nil {
			return nil, errors.New("max_capacity_buffer needs max_capacity_breach_behavior: IncreaseMaxCapacity")
		}
		want.MaxCapacityBuffer = nil
	} else if want.MaxCapacityBuffer == nil {
		return nil, errors.New("IncreaseMaxCapacity needs max_capacity_buffer")
	}

	if o.Metrics != nil {
		want.MetricSpecifications = nil
	}
	for _, given := range o.Metrics {
		if err := errors.Join(given.CustomLoad.check(), given.CustomScaling.check(), given.CustomCapacity.check()); err != nil {
			return nil, err
		}
		want.MetricSpecifications = append(want.MetricSpecifications, given.specification())
	}
	if len(want.MetricSpecifications) != 1 {
		return nil, errors.New("metric_specifications must have exactly one item")
	}
	return &want, nil
}

func (o *forecastOptions) specification() types.PredictiveScalingMetricSpecification {
	spec := types.PredictiveScalingMetricSpecification{TargetValue: &o.Target}
	if o.Pair != nil {
		spec.PredefinedMetricPairSpecification = &types.PredictiveScalingPredefinedMetricPair{PredefinedMetricType: o.Pair.Type, ResourceLabel: o.Pair.Label}
	}
	if o.Load != nil {
		spec.PredefinedLoadMetricSpecification = &types.PredictiveScalingPredefinedLoadMetric{PredefinedMetricType: o.Load.Type, ResourceLabel: o.Load.Label}
	}
	if o.Scaling != nil {
		spec.PredefinedScalingMetricSpecification = &types.PredictiveScalingPredefinedScalingMetric{PredefinedMetricType: o.Scaling.Type, ResourceLabel: o.Scaling.Label}
	}
	if o.CustomLoad != nil {
		spec.CustomizedLoadMetricSpecification = &types.PredictiveScalingCustomizedLoadMetric{MetricDataQueries: o.CustomLoad.queries()}
	}
	if o.CustomScaling != nil {
		spec.CustomizedScalingMetricSpecification = &types.PredictiveScalingCustomizedScalingMetric{MetricDataQueries: o.CustomScaling.queries()}
	}
	if o.CustomCapacity != nil {
		spec.CustomizedCapacityMetricSpecification = &types.PredictiveScalingCustomizedCapacityMetric{MetricDataQueries: o.CustomCapacity.queries()}
	}
	return spec
}

// viewPredictive fills in AWS's defaults, and sorts what has no order.
func viewPredictive(config types.PredictiveScalingConfiguration) *types.PredictiveScalingConfiguration {
	config.Mode = cmp.Or(config.Mode, types.PredictiveScalingModeForecastOnly)
	config.SchedulingBufferTime = cmp.Or(config.SchedulingBufferTime, new(int32(300)))
	config.MaxCapacityBreachBehavior = cmp.Or(config.MaxCapacityBreachBehavior, honorMax)
	if config.MaxCapacityBreachBehavior != increaseMax {
		config.MaxCapacityBuffer = nil
	}
	config.MetricSpecifications = slices.Clone(config.MetricSpecifications)
	for i := range config.MetricSpecifications {
		spec := &config.MetricSpecifications[i]
		if custom := spec.CustomizedLoadMetricSpecification; custom != nil {
			spec.CustomizedLoadMetricSpecification = &types.PredictiveScalingCustomizedLoadMetric{MetricDataQueries: viewQueries(custom.MetricDataQueries)}
		}
		if custom := spec.CustomizedScalingMetricSpecification; custom != nil {
			spec.CustomizedScalingMetricSpecification = &types.PredictiveScalingCustomizedScalingMetric{MetricDataQueries: viewQueries(custom.MetricDataQueries)}
		}
		if custom := spec.CustomizedCapacityMetricSpecification; custom != nil {
			spec.CustomizedCapacityMetricSpecification = &types.PredictiveScalingCustomizedCapacityMetric{MetricDataQueries: viewQueries(custom.MetricDataQueries)}
		}
	}
	return &config
}
