package autoscalingpolicy

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type (
	args = modtest.Args
	keys = map[string]string
)

var (
	out    = args{"asg_name": "web", "name": "out"}
	simple = out.With(args{"adjustment_type": "ChangeInCapacity", "scaling_adjustment": 1})
	cpu    = args{"predefined_metric_type": "ASGAverageCPUUtilization"}
	pair   = []args{{"target_value": 60, "predefined_metric_pair_specification": args{"predefined_metric_type": "ASGCPUUtilization"}}}
)

func steps(list ...args) args {
	return out.With(args{"policy_type": "StepScaling", "adjustment_type": "ChangeInCapacity", "step_adjustments": list})
}

func step(lower, upper any) args {
	return args{"lower_bound": lower, "upper_bound": upper, "scaling_adjustment": 1}
}

func tracking(config args) args {
	return out.With(args{"policy_type": "TargetTrackingScaling", "target_tracking_config": config})
}

func predictive(config args) args {
	return out.With(args{"policy_type": "PredictiveScaling", "predictive_scaling_configuration": config})
}

func inAccount(t *testing.T, test func(*testing.T, *awstest.Account, modtest.Module)) {
	synctest.Test(t, func(t *testing.T) {
		a := scalingfake.NewAccount("web", "api")
		test(t, a, a.Bind(Module))
	})
}

func TestZeroIsAValueAndOmittedOptionsStay(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		made := modtest.Converges(t, m, simple.With(args{"scaling_adjustment": "0", "cooldown": 0, "min_adjustment_step": -1}), a.Writes)
		modtest.Has(t, made, keys{"scaling_adjustment": "0", "cooldown": "0", "min_adjustment_step": "null", "step_adjustments": "[]"})
		scalingfake.Of(a).Rules("web").Policies["out"].Enabled = new(false)

		percent := out.With(args{"adjustment_type": "PercentChangeInCapacity", "min_adjustment_step": 2, "cooldown": ""})
		modtest.Has(t, modtest.Converges(t, m, percent, a.Writes), keys{"cooldown": "0", "min_adjustment_step": "2", "enabled": "false"})
		modtest.Has(t, modtest.OK(t, m, simple), keys{"min_adjustment_step": "null", "diff.before.scaling_adjustment": "0", "diff.after.scaling_adjustment": "1"})
		modtest.Has(t, modtest.Unchanged(t, m, out), keys{"arn": made.Get("policy_arn").Raw})
	})
}

func TestStepsKeepABoundOfZeroAndHaveNoOrder(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		task := steps(step(0, 10), step(10, nil)).With(args{"estimated_instance_warmup": 0, "metric_aggregation": "Maximum", "cooldown": 60})
		modtest.Has(t, modtest.Converges(t, m, task, a.Writes), keys{
			"step_adjustments.#(metric_interval_upper_bound==10).metric_interval_lower_bound": "0.0", "estimated_instance_warmup": "0", "cooldown": "null",
		})
		modtest.Unchanged(t, m, steps(step("10", ""), step("0", "10.0")))
	})
}

func TestANewTypeKeepsTheARNAndNoSettings(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		arn := modtest.OK(t, m, steps(step(0, nil)).With(args{"estimated_instance_warmup": 90})).Get("arn").Raw
		task := tracking(args{"target_value": 50, "predefined_metric_spec": cpu})
		modtest.Has(t, modtest.Converges(t, m, task, a.Writes), keys{"arn": arn, "estimated_instance_warmup": "", "adjustment_type": "null"})
		if result := modtest.Unchanged(t, m, simple); !strings.Contains(result.Get("warnings").Raw, "set policy_type: SimpleScaling") {
			t.Errorf("no warning that the options were ignored: %s", result)
		}
		modtest.Fails(t, m, out.With(args{"policy_type": "SimpleScaling"}), "needs adjustment_type")
	})
}

func TestTargetTracking(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		const custom = "target_tracking_configuration.customized_metric_specification"
		queue := args{"metric_name": "Backlog", "namespace": "Shop", "statistic": "Sum"}
		given := queue.With(args{"unit": "Count", "dimensions": []args{{"Name": "b", "Value": 2}, {"Name": "a", "Value": "1"}}})
		modtest.Converges(t, m, tracking(args{"target_value": 5, "disable_scalein": true, "customized_metric_spec": given}), a.Writes)
		reordered := queue.With(args{"dimensions": []args{{"name": "a", "value": 1}, {"name": "b", "value": 2}}})
		modtest.Unchanged(t, m, tracking(args{"target_value": "5", "customized_metric_spec": reordered}))

		result := modtest.Converges(t, m, tracking(args{"target_value": 6}), a.Writes)
		modtest.Has(t, result, keys{custom + ".dimensions.#": "2", "target_tracking_configuration.disable_scale_in": "true"})
		result = modtest.Converges(t, m, tracking(args{"target_value": 6, "customized_metric_spec": queue.With(args{"metric_name": "Age"})}), a.Writes)
		modtest.Has(t, result, keys{custom + ".dimensions": "", custom + ".unit": ""})
		result = modtest.Converges(t, m, tracking(args{"target_value": 6, "customized_metric_spec": queue, "predefined_metric_spec": cpu}), a.Writes)
		modtest.Has(t, result, keys{custom: ""})
	})
}

func TestPredictiveScaling(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		const config = "predictive_scaling_configuration."
		modtest.Has(t, modtest.Converges(t, m, predictive(args{"metric_specifications": pair}), a.Writes), keys{config + "mode": `"ForecastOnly"`})
		modtest.Converges(t, m, predictive(args{"max_capacity_breach_behavior": "IncreaseMaxCapacity", "max_capacity_buffer": 0, "scheduling_buffer_time": 0}), a.Writes)
		result := modtest.Converges(t, m, predictive(args{"max_capacity_breach_behavior": "HonorMaxCapacity"}), a.Writes)
		modtest.Has(t, result, keys{config + "max_capacity_buffer": "", config + "scheduling_buffer_time": "0"})

		jobs := args{"id": "jobs", "return_data": false, "metric_stat": args{"stat": "Sum", "metric": args{"namespace": "Shop", "metric_name": "Jobs"}}}
		double := args{"id": "double", "expression": "2 * jobs"}
		custom := func(queries ...args) args {
			return predictive(args{"metric_specifications": []args{{
				"target_value": 60,
				"predefined_scaling_metric_specification": cpu,
				"customized_load_metric_specification":    args{"metric_data_queries": queries},
			}}})
		}
		result = modtest.Converges(t, m, custom(jobs, double), a.Writes)
		modtest.Has(t, result, keys{config + "metric_specifications.0.customized_load_metric_specification.metric_data_queries.#.id": `["jobs","double"]`})
		modtest.Unchanged(t, m, custom(double.With(args{"return_data": true}), jobs))
	})
}

func TestOneNameInTwoGroups(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.OK(t, m, simple)
		modtest.Converges(t, m, simple.With(args{"asg_name": "api"}), a.Writes)
		anywhere := args{"name": "out", "state": "absent"}
		modtest.Fails(t, m, anywhere, `["api" "web"] each have`)
		modtest.Converges(t, m, anywhere.With(args{"asg_name": "web"}), a.Writes)
		modtest.Unchanged(t, m, simple.With(args{"asg_name": "api"}))
		modtest.Converges(t, m, anywhere, a.Writes)
	})
}

func TestAMissingGroup(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		task := simple.With(args{"asg_name": "new"})
		modtest.Has(t, modtest.OK(t, m, task.Check()), keys{"changed": "true", "warnings.#": "1", "arn": `"made-in-check-mode:scaling-policy/new/out"`})
		modtest.Fails(t, m, task, "not found")
		modtest.Unchanged(t, m, task.With(args{"state": "absent"}))
	})
}

func TestTheARNIsReturnedHoweverLongReadsLag(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		a.Answer = func(input any) (any, error) {
			if _, reads := input.(*autoscaling.DescribePoliciesInput); reads {
				return &autoscaling.DescribePoliciesOutput{}, nil
			}
			return nil, nil
		}
		result := modtest.OK(t, m, simple)
		if want := *scalingfake.Of(a).Rules("web").Policies["out"].PolicyARN; result.Get("arn").Str != want || a.Writes() != 1 {
			t.Errorf("%d writes gave %s", a.Writes(), result)
		}
	})
}

func TestBadInputIsRefusedInCheckMode(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		for message, task := range map[string]args{
			"asg_name is empty":             out.With(args{"asg_name": " ", "state": "absent"}),
			"name is empty":                 simple.With(args{"name": ""}),
			"cannot be negative":            simple.With(args{"adjustment_type": "ExactCapacity", "scaling_adjustment": -1}),
			"gap from 10 to 20":             steps(step(0, 10), step(20, nil)),
			"overlap from 5 to 10":          steps(step(0, 10), step(5, nil)),
			"lies above 10":                 steps(step(0, 10)),
			"lies below -10":                steps(step(-10, 0)),
			"needs lower_bound or":          steps(step(nil, nil)),
			"needs predefined_metric_spec":  tracking(args{"target_value": 1}),
			"needs resource_label":          tracking(args{"target_value": 1, "predefined_metric_spec": args{"predefined_metric_type": "ALBRequestCountPerTarget"}}),
			"exactly one item":              predictive(args{"mode": "ForecastOnly"}),
			"max_capacity_buffer needs":     predictive(args{"metric_specifications": pair, "max_capacity_buffer": 5}),
			"predefined_load_metric_specif": predictive(args{"metric_specifications": []args{{"target_value": 1}}}),
		} {
			modtest.Fails(t, m, task.Check(), message)
		}
	})
}
