package ec2cluster

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// runSchedule does what AWS does when a schedule falls due. The fake keeps schedules, and runs none.
func (w *world) runSchedule(group string, minSize, maxSize int32) {
	g := w.group(group)
	if strings.Contains(w.limits(group), "ScheduledActions") {
		return
	}
	have := asgx.SizesOf(g)
	w.must(nil, asgx.Resize(w.t.Context(), w.scaling, group, have, asgx.Sizes{Min: minSize, Desired: max(have.Desired, minSize), Max: maxSize}))
}

// failAt runs an action that AWS stops at the first call of an operation.
func (w *world) failAt(action, operation string) {
	w.t.Helper()
	w.Before = func(call awstest.Call) error {
		if call.Operation == operation {
			return awstest.Denied
		}
		return nil
	}
	ansiblemodtest.Fails(w.t, w.module(), w.task(action), "")
	w.Before = nil
}

func TestAScheduleThatFallsDueBeforeRetire(t *testing.T) {
	inWorld(t, func(w *world) {
		w.web["scheduled_actions"] = []args{{"name": "morning", "recurrence": "0 7 * * *", "min_size": 2, "max_size": 12}}
		w.ok("provision")
		w.ok("upgrade")
		w.runSchedule(web1, 2, 12)
		w.converges("retire")
		w.equal("sizes", asgx.SizesOf(w.group(web2)), asgx.Sizes{Min: 2, Desired: 3, Max: 12})
	})
}

func TestAScheduleThatFallsDueWhileTheOldGroupDrains(t *testing.T) {
	for _, scheduled := range []int32{3, 5} { // the group is held at 3
		inWorld(t, func(w *world) {
			due := time.Now().Add(time.Hour)
			w.web["scheduled_actions"] = []args{{"name": "sale", "start_time": due.UTC().Format(time.RFC3339), "min_size": scheduled}}
			w.ok("provision")
			w.ok("upgrade")
			asgfake.Of(w.Account).Drain = 3 * time.Minute
			time.Sleep(time.Until(due) - time.Minute)
			time.AfterFunc(time.Minute, func() { w.runSchedule(web2, scheduled, 8) })
			w.ok("retire")
			w.equal("limits", w.limits(web2), fmt.Sprintf("min %d, suspended []", scheduled))
		})
	}
}

func TestAScheduleThatFallsDueAfterAFailedRetire(t *testing.T) {
	for due, want := range map[bool]string{true: "min 5, suspended []", false: "min 1, suspended []"} {
		inWorld(t, func(w *world) {
			w.ok("provision")
			w.attachSchedule(web1, "morning", scaling.ScheduledAction{Recurrence: new("0 7 * * *"), MinSize: new(int32(5))})
			w.ok("upgrade")
			w.failAt("retire", "DeleteAutoScalingGroup")
			if due {
				w.runSchedule(web2, 5, 8)
			}
			w.ok("retire")
			w.equal("limits", w.limits(web2), want)
		})
	}
}

func TestWhatASingleScheduleHasRaisedOutlastsIt(t *testing.T) {
	inWorld(t, func(w *world) {
		soon := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
		w.web["scheduled_actions"] = []args{{"name": "sale", "start_time": soon, "min_size": "6", "max_size": 20}}
		w.ok("provision")
		time.Sleep(2 * time.Hour)
		w.runSchedule(web1, 6, 20)
		w.unchanged("provision")
		w.ok("upgrade")
		w.ok("retire")
		w.equal("sizes", asgx.SizesOf(w.group(web2)), asgx.Sizes{Min: 6, Desired: 6, Max: 20})

		delete(w.web, "scheduled_actions")
		w.ok("provision")
		w.equal("sizes without it", asgx.SizesOf(w.group(web2)), asgx.Sizes{Min: 1, Desired: 6, Max: 8})
	})
}

// AWS takes one schedule for a moment, and one tracking policy for a metric.
func TestARuleCanBeRenamed(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		renamed := tracking()
		renamed["name"] = "load"
		w.web["scaling_policies"] = []args{renamed, burst(cpuAlarm())}
		w.web["scheduled_actions"] = []args{{"name": "evening", "recurrence": "0 22 * * *", "desired_capacity": 1}}
		w.equal("second step", w.converges("provision").Get("steps.1").Str, "delete scaling policy cpu of demo.web.1")
		w.equal("rules", w.rules(web1), "burst load shrink evening sunday drain logs")
	})
}

func TestRetireRefusesAGroupThatLacksTheFilesRules(t *testing.T) {
	renamedAlarm := cpuAlarm()
	renamedAlarm["name"] = "hot"
	for _, change := range []struct {
		refused, lacks string
		policy         args
	}{
		{"PutScalingPolicy", "scaling policy cpu", tracking()},
		{"PutMetricAlarm", "alarm hot", burst(renamedAlarm)},
	} {
		inWorld(t, func(w *world) {
			w.web["scaling_policies"] = []args{burst(cpuAlarm())}
			w.ok("provision")
			w.web["scaling_policies"] = []args{change.policy}
			w.failAt("upgrade", change.refused)
			w.refuses("retire", "demo.web.2 lacks the "+change.lacks)
			w.ok("upgrade")
			w.converges("retire")
		})
	}
}

func TestAnAlarmOnAnotherAccountsGroupIsLeftAlone(t *testing.T) {
	for account, want := range map[string]string{"999999999999": web1, "123456789012": web2} {
		inWorld(t, func(w *world) {
			w.ok("provision")
			metric := &cwtypes.Metric{Namespace: new("AWS/EC2"), MetricName: new("CPUUtilization"),
				Dimensions: []cwtypes.Dimension{{Name: new("AutoScalingGroupName"), Value: new(web1)}}}
			w.must(w.watch.PutMetricAlarm(w.t.Context(), &cloudwatch.PutMetricAlarmInput{
				AlarmName: new("cpu"), EvaluationPeriods: new(int32(1)), Threshold: new(1.0), ComparisonOperator: cwtypes.ComparisonOperatorGreaterThanThreshold,
				Metrics: []cwtypes.MetricDataQuery{{Id: new("m"), AccountId: &account, ReturnData: new(true),
					MetricStat: &cwtypes.MetricStat{Metric: metric, Period: new(int32(60)), Stat: new("Average")}}},
			}))
			w.ok("upgrade")
			w.ok("retire")
			alarm, err := cloudwatchx.FindAlarm(w.t.Context(), w.watch, "cpu")
			w.must(nil, err)
			w.equal("watched", aws.ToString(alarm.Metrics[0].MetricStat.Metric.Dimensions[0].Value), want)
		})
	}
}

func TestARenamedNodeGroupKeepsItsRules(t *testing.T) {
	const site2 = "demo.site.2"
	for _, ending := range [][]string{
		{"retire", "destroy demo.web"},
		{"destroy demo.web", "retire"},
		{"retire", "upgrade", "retire", "destroy demo.web"},
		{"rollback"},
	} {
		inWorld(t, func(w *world) {
			w.web["target_group_arns"] = []string{w.targetGroup()}
			w.provisionWithRules()
			w.web["name"] = "site"
			w.converges("upgrade")
			w.equal("rules", w.rules(site2), allRules)
			w.equal("limits", w.limits(site2), "min 3, suspended [ScheduledActions]")
			for _, action := range ending {
				w.converges(action)
			}
			switch len(ending) {
			case 1:
				w.hasOnly(web1, site2)
			case 2:
				w.hasOnly(site2, web1)
			default:
				w.hasOnly("demo.site.3", web1)
			}
		})
	}
}

func TestDestroyingANodeGroupShowsTheRulesThatNoFileHas(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		w.web["name"] = "site" // with no balancer to share, nothing says that it is web under a new name
		w.ok("upgrade")
		w.ok("retire")
		w.warned(w.converges("destroy demo.web"), "scaling policy shrink goes with demo.web.1")
	})
}

// targetGroup creates one, and returns its ARN.
func (w *world) targetGroup() string {
	client := elbv2.NewFromConfig(w.ConfigFor("operator"))
	out, err := client.CreateTargetGroup(w.t.Context(), &elbv2.CreateTargetGroupInput{
		Name: new("front"), Protocol: "HTTP", Port: new(int32(80)), VpcId: ec2fake.Of(w.Account).VPCs[0].VpcId,
	})
	w.must(nil, err)
	return *out.TargetGroups[0].TargetGroupArn
}
