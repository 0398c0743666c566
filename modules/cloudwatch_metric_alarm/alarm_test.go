package cloudwatchmetricalarm

import (
	"reflect"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/cloudwatchfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type (
	args = modtest.Args
	keys = map[string]string
)

const pager, mail = "arn:aws:sns:us-east-1:123456789012:pager", "arn:aws:sns:us-east-1:123456789012:mail"

var (
	busy      = args{"name": "busy"}
	condition = busy.With(args{"comparison": ">=", "threshold": 0, "evaluation_periods": 3})
	cpu       = condition.With(args{"namespace": "AWS/EC2", "metric": "CPUUtilization", "statistic": "Average", "period": 60})
	jobs      = args{"id": "jobs", "return_data": false, "metric_stat": args{"period": 60, "stat": "Sum", "metric": args{"namespace": "Shop", "metric_name": "Jobs"}}}
	double    = args{"id": "double", "expression": "2 * jobs"}
)

func inAccount(t *testing.T, test func(*testing.T, *awstest.Account, modtest.Module)) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		cloudwatchfake.Of(a)
		test(t, a, a.Bind(Module))
	})
}

func TestOrderSpellingAndStateAreNoChange(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.Has(t, modtest.Converges(t, m, cpu, a.Writes), keys{
			"comparison": `"GreaterThanOrEqualToThreshold"`, "threshold": "0.0", "dimensions": "[]", "unit": "null", "metrics": "null", "actions_enabled": "true",
		})
		task := cpu.With(args{"dimensions": args{"Disk": 1, "Host": []string{"a", "b"}}, "alarm_actions": []string{pager, mail}, "unit": "None"})
		modtest.Has(t, modtest.Converges(t, m, task, a.Writes), keys{"dimensions.#": "3", `dimensions.#(Name=="Disk").Value`: `"1"`, "unit": `"None"`})
		cloudwatchfake.Of(a).Alarms["busy"].StateValue = types.StateValueAlarm
		modtest.Unchanged(t, m, task.With(args{"alarm_actions": mail + ", " + pager, "comparison": "GreaterThanOrEqualToThreshold", "metrics": []args{}}))
	})
}

func TestAnEditKeepsWhatItOmitsAndEmptyRemoves(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.OK(t, m, cpu.With(args{"description": "Busy", "ok_actions": pager, "treat_missing_data": "breaching", "unit": "Percent", "dimensions": args{"a": "b"}}))
		stored := cloudwatchfake.Of(a).Alarms["busy"]
		stored.ActionsEnabled = new(false)
		stored.WarmUpConfiguration = &types.WarmUpConfiguration{WarmUpPeriodDurationInMinutes: new(int32(5))}
		want := *stored
		want.Threshold = new(80.0)
		modtest.Converges(t, m, cpu.With(args{"threshold": "80"}), a.Writes)
		if got := *cloudwatchfake.Of(a).Alarms["busy"]; !reflect.DeepEqual(got, want) {
			t.Errorf("more than the threshold changed: %+v", got)
		}
		emptied := modtest.Converges(t, m, busy.With(args{"description": "", "ok_actions": []string{}, "unit": "", "dimensions": args{}}), a.Writes)
		modtest.Has(t, emptied, keys{"description": "null", "ok_actions": "[]", "unit": "null", "dimensions": "[]"})
	})
}

// A newer SDK may bring a setting that every edit would reset.
func TestEverySettingOfTheSDKIsKnown(t *testing.T) {
	const known = 27
	if count := reflect.TypeFor[cloudwatch.PutMetricAlarmInput]().NumField() - 1; count != known {
		t.Errorf("a request has %d settings, not %d: carry the new ones over in cloudwatchx.AlarmRequest", count, known)
	}
}

func TestWhatAnEditExcludesIsNotKept(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		edit := func(task args, want keys) {
			t.Helper()
			modtest.Has(t, modtest.Converges(t, m, busy.With(task), a.Writes), want)
		}
		modtest.OK(t, m, cpu.With(args{"unit": "Percent", "dimensions": args{"a": "b"}, "datapoints_to_alarm": 3}))
		edit(args{"metric_name": "NetworkIn"}, keys{"unit": "null", "dimensions": "[]", "period": "60"})
		edit(args{"evaluation_periods": 2}, keys{"datapoints_to_alarm": "null"})
		edit(args{"extended_statistic": "p99", "evaluate_low_sample_count_percentile": "ignore"}, keys{"statistic": "null"})
		edit(args{"statistic": "Sum"}, keys{"extended_statistic": "null", "evaluate_low_sample_count_percentile": "null"})
		edit(args{"metrics": []args{jobs, double}}, keys{"metric": "null", "metrics.#": "2", "evaluation_periods": "2"})
		modtest.Unchanged(t, m, busy.With(args{"metrics": []args{double, jobs}}))
		edit(cpu, keys{"metrics": "null"})
	})
}

func TestAlarmsThatNoOptionDescribesCanGetActions(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		alarms := cloudwatchfake.Of(a).Alarms
		modtest.OK(t, m, condition.With(args{"metrics": []args{jobs, double}}))
		band := alarms["busy"]
		band.Metrics = append(band.Metrics, types.MetricDataQuery{Id: new("band"), Expression: new("ANOMALY_DETECTION_BAND(double)")})
		band.ThresholdMetricId = new("band")
		band.Threshold = nil
		band.ComparisonOperator = types.ComparisonOperatorGreaterThanUpperThreshold
		modtest.Has(t, modtest.Converges(t, m, busy.With(args{"alarm_actions": pager}), a.Writes), keys{"comparison": `"GreaterThanUpperThreshold"`})

		criteria := &types.EvaluationCriteriaMemberPromQLCriteria{Value: types.AlarmPromQLCriteria{Query: new("up == 0")}}
		alarms["busy"] = &types.MetricAlarm{AlarmName: new("busy"), EvaluationCriteria: criteria, EvaluationInterval: new(int32(60))}
		modtest.Converges(t, m, busy.With(args{"alarm_actions": pager}), a.Writes)
		modtest.Fails(t, m, condition, "PromQL")
		modtest.Converges(t, m, cpu, a.Writes)
	})
}

func TestBadInputIsRefusedInCheckMode(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		for message, task := range map[string]args{
			"name is empty":                {"name": " ", "state": "absent"},
			"needs namespace, metric_name": condition,
			"multiple of 60":               cpu.With(args{"period": 45}),
			"more than the day":            cpu.With(args{"evaluation_periods": 2000}),
			"above evaluation_periods":     cpu.With(args{"datapoints_to_alarm": 4}),
			"unit must be one of":          cpu.With(args{"unit": "percent"}),
			`"" is not an ARN`:             cpu.With(args{"alarm_actions": []string{""}}),
			"Group has no value":           cpu.With(args{"dimensions": args{"Group": nil}}),
			"mutually exclusive":           cpu.With(args{"metrics": []args{double}}),
			"used twice":                   condition.With(args{"metrics": []args{double, double}}),
			"exactly one item":             condition.With(args{"metrics": []args{jobs}}),
			"expression, metric_stat":      condition.With(args{"metrics": []args{{"id": "a"}}}),
		} {
			modtest.Fails(t, m, task.Check(), message)
		}
	})
}

func TestOnlyCheckModeTakesAPolicyFromCheckMode(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		for _, option := range []string{"alarm_actions", "ok_actions", "insufficient_data_actions"} {
			task := cpu.With(args{option: "made-in-check-mode:scaling-policy/web/grow"})
			modtest.OK(t, m, task.Check())
			modtest.Fails(t, m, task, "comes from check mode")
		}
		if a.Writes() > 0 {
			t.Error("the alarm was written")
		}
	})
}
