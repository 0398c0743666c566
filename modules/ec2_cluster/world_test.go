package ec2cluster

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = map[string]any

const (
	web1  = "demo.web.1"
	web2  = "demo.web.2"
	pager = "arn:aws:sns:us-east-1:123456789012:pager"
)

// world is a fake account with every service, in which ec2_cluster runs with the real modules.
type world struct {
	*awstest.Account
	t *testing.T
	// web holds the settings of the first node group, and others those of any more.
	web     args
	others  []args
	scaling *autoscaling.Client
	watch   *cloudwatch.Client
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		a := allfakes.New()
		ec2fake.Of(a).Seed()
		operator := a.ConfigFor("operator")
		test(&world{Account: a, t: t, scaling: autoscaling.NewFromConfig(operator), watch: cloudwatchx.New(operator), web: args{
			"name": "web", "min_size": 1, "initial_size": 3, "max_size": 8, "image": args{"name": "node-*"},
			"instance_types": []string{"t3.small"}, "subnets": []string{"nodes-a"}, "security_groups": []string{"nodes"},
		}})
	})
}

func (w *world) module() ansiblemodtest.Module { return w.BindFor("run", Module) }

// task returns the options for an action, or for "destroy NAME".
func (w *world) task(action string) args {
	action, name, _ := strings.Cut(action, " ")
	return args{"action": action, "destroy": name, "cluster": args{"name": "demo", "vpc": "demo", "node_groups": append([]args{w.web}, w.others...)}}
}

func (w *world) ok(action string) gjson.Result {
	w.t.Helper()
	return ansiblemodtest.OK(w.t, w.module(), w.task(action))
}

// converges checks that check mode predicts the steps without a write, and that a second run changes nothing.
func (w *world) converges(action string) gjson.Result {
	w.t.Helper()
	before := w.Writes()
	check := w.task(action)
	check["_ansible_check_mode"] = true
	check["_ansible_diff"] = true
	predicted := ansiblemodtest.OK(w.t, w.module(), check)
	if w.Writes() != before {
		w.t.Errorf("%s wrote in check mode", action)
	}
	result := w.ok(action)
	if !result.Get("changed").Bool() || predicted.Get("steps").Raw != result.Get("steps").Raw {
		w.t.Errorf("%s: predicted %s, and did %s", action, predicted.Get("steps"), result.Get("steps"))
	}
	w.unchanged(action)
	return result
}

func (w *world) unchanged(action string) {
	w.t.Helper()
	before := w.Writes()
	if again := w.ok(action); again.Get("changed").Bool() || w.Writes() != before {
		w.t.Errorf("another %s did %s", action, again.Get("steps"))
	}
}

func (w *world) refuses(action, want string) {
	w.t.Helper()
	before := w.Writes()
	ansiblemodtest.Fails(w.t, w.module(), w.task(action), want)
	if w.Writes() != before {
		w.t.Errorf("%s wrote before it refused with %q", action, want)
	}
}

func (w *world) must(_ any, err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) group(name string) *types.AutoScalingGroup {
	g, err := asgx.Find(w.t.Context(), w.scaling, name)
	w.must(nil, err)
	return g
}

// attachPolicy adds a simple policy by hand, and returns its ARN.
func (w *world) attachPolicy(group, name string, adjustment int32) string {
	out, err := w.scaling.PutScalingPolicy(w.t.Context(), &autoscaling.PutScalingPolicyInput{
		AutoScalingGroupName: &group, PolicyName: &name, AdjustmentType: new("ChangeInCapacity"), ScalingAdjustment: &adjustment,
	})
	w.must(nil, err)
	return *out.PolicyARN
}

// attachAlarm adds an alarm by hand, on a metric with one dimension.
func (w *world) attachAlarm(name, watched string, actions ...string) {
	w.must(w.watch.PutMetricAlarm(w.t.Context(), &cloudwatch.PutMetricAlarmInput{
		AlarmName: &name, Namespace: new("App"), MetricName: new("Load"), Statistic: cwtypes.StatisticAverage,
		Dimensions: []cwtypes.Dimension{{Name: new("Of"), Value: &watched}}, AlarmActions: actions,
		Period: new(int32(60)), EvaluationPeriods: new(int32(1)), Threshold: new(1.0), ComparisonOperator: cwtypes.ComparisonOperatorGreaterThanThreshold,
	}))
}

func (w *world) attachSchedule(group, name string, action scaling.ScheduledAction) {
	action.AutoScalingGroupName = &group
	action.ScheduledActionName = &name
	w.must(nil, scaling.PutScheduledAction(w.t.Context(), w.scaling, action))
}

// rules lists a group's rules by name: its policies, then its schedules, then its hooks.
func (w *world) rules(group string) string {
	policies, err := scaling.Policies(w.t.Context(), w.scaling, group)
	w.must(nil, err)
	schedules, err := scaling.ScheduledActions(w.t.Context(), w.scaling, group)
	w.must(nil, err)
	hooks, err := scaling.Hooks(w.t.Context(), w.scaling, group)
	w.must(nil, err)
	return strings.Join(slices.Concat(
		sortedNames(policies, func(p types.ScalingPolicy) *string { return p.PolicyName }),
		sortedNames(schedules, func(s scaling.ScheduledAction) *string { return s.ScheduledActionName }),
		sortedNames(hooks, func(h types.LifecycleHook) *string { return h.LifecycleHookName }),
	), " ")
}

func sortedNames[T any](items []T, name func(T) *string) []string {
	var names []string
	for _, item := range items {
		names = append(names, *name(item))
	}
	slices.Sort(names)
	return names
}

var actionPattern = regexp.MustCompile(`arn:\S*autoScalingGroupName/(\S+):policyName/|arn:aws:sns:\S*:`)

// alarms describes each alarm but AWS's own, as "NAME: WATCHED -> ACTIONS", with policies as GROUP/NAME.
func (w *world) alarms() []string {
	out, err := w.watch.DescribeAlarms(w.t.Context(), &cloudwatch.DescribeAlarmsInput{})
	w.must(nil, err)
	lines := map[string]bool{}
	for _, alarm := range out.MetricAlarms {
		if strings.HasPrefix(*alarm.AlarmName, "TargetTracking-") {
			continue
		}
		var watched, actions []string
		for _, dimension := range alarm.Dimensions {
			watched = append(watched, *dimension.Value)
		}
		for _, query := range alarm.Metrics {
			watched = append(watched, aws.ToString(query.Expression))
		}
		for _, action := range alarm.AlarmActions {
			actions = append(actions, strings.TrimPrefix(actionPattern.ReplaceAllString(action, "$1/"), "/"))
		}
		slices.Sort(actions)
		lines[strings.TrimSpace(fmt.Sprintf("%s: %s -> %s", *alarm.AlarmName, strings.Join(watched, " "), strings.Join(actions, " ")))] = true
	}
	return slices.Sorted(maps.Keys(lines))
}

func (w *world) hasAlarms(want ...string) {
	w.t.Helper()
	w.equal("alarms", strings.Join(w.alarms(), "\n"), strings.Join(slices.Sorted(slices.Values(want)), "\n"))
}

// limits describes what bounds a group's scaling, such as "min 3, suspended [ScheduledActions]".
func (w *world) limits(group string) string {
	g := w.group(group)
	return fmt.Sprintf("min %d, suspended %v", *g.MinSize, sortedNames(g.SuspendedProcesses, func(p types.SuspendedProcess) *string { return p.ProcessName }))
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("%s: got\n%v\nwant\n%v", what, got, want)
	}
}

func (w *world) warned(result gjson.Result, want string) {
	w.t.Helper()
	if !strings.Contains(result.Get("warnings").Raw, want) {
		w.t.Errorf("want a warning with %q, got %s", want, result.Get("warnings"))
	}
}
