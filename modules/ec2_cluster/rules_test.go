package ec2cluster

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const terminating = "autoscaling:EC2_INSTANCE_TERMINATING"

func cpuAlarm() args {
	return args{
		"name": "busy", "namespace": "AWS/EC2", "metric_name": "CPUUtilization", "statistic": "Average",
		"period": 60, "evaluation_periods": 2, "comparison": ">", "threshold": 80, "alarm_actions": []string{pager},
	}
}

func burst(alarms ...args) args {
	return args{"name": "burst", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 2, "alarms": alarms}
}

func tracking() args {
	return args{"name": "cpu", "policy_type": "TargetTrackingScaling", "target_tracking_config": args{
		"target_value": 60, "predefined_metric_spec": args{"predefined_metric_type": "ASGAverageCPUUtilization"},
	}}
}

// provisionWithRules makes demo.web.1, with rules of each kind both from the file and by hand.
func (w *world) provisionWithRules() {
	w.web["scaling_policies"] = []args{tracking(), burst(cpuAlarm())}
	w.web["scheduled_actions"] = []args{{"name": "night", "recurrence": "0 22 * * *", "desired_capacity": 1}}
	w.web["lifecycle_hooks"] = []args{{"name": "drain", "transition": terminating, "heartbeat_timeout": 30}}
	w.ok("provision")
	shrink := w.attachPolicy(web1, "shrink", -1)
	w.attachAlarm("idle", web1, shrink, pager)
	w.attachAlarm("queue", web1+"-jobs", shrink)
	w.attachAlarm("sick", web1, pager)
	w.attachAlarm("stranger", "demo.web.10x")
	w.attachSchedule(web1, "sunday", scaling.ScheduledAction{Recurrence: new("0 23 * * 0"), MaxSize: new(int32(7))})
	w.must(w.scaling.PutLifecycleHook(w.t.Context(), &autoscaling.PutLifecycleHookInput{
		AutoScalingGroupName: new(web1), LifecycleHookName: new("logs"), LifecycleTransition: new(terminating), HeartbeatTimeout: new(int32(30)),
	}))
}

const allRules = "burst cpu shrink night sunday drain logs"

// alarmsWith returns the alarms of provisionWithRules, when a group is the only generation.
func alarmsWith(group string) []string {
	return []string{
		"ansiblego/" + group + "/busy: " + group + " -> " + group + "/burst pager",
		"idle: " + group + " -> " + group + "/shrink pager",
		"queue: demo.web.1-jobs -> " + group + "/shrink",
		"sick: " + group + " -> pager",
		"stranger: demo.web.10x ->",
	}
}

// settled checks the state that each action leaves after provisionWithRules.
func (w *world) settled(action string) {
	w.t.Helper()
	switch action {
	case "upgrade":
		w.equal("old rules", w.rules(web1), allRules)
		w.equal("new rules", w.rules(web2), allRules)
		w.equal("old limits", w.limits(web1), "min 1, suspended []")
		w.equal("new limits", w.limits(web2), "min 3, suspended [ScheduledActions]")
		w.hasAlarms(append(alarmsWith(web1),
			"ansiblego/demo.web.2/busy: demo.web.2 -> demo.web.2/burst pager",
			"ansiblego-copy/demo.web.2/idle: demo.web.2 -> demo.web.2/shrink",
			"ansiblego-copy/demo.web.2/queue: demo.web.1-jobs -> demo.web.2/shrink")...)
	case "retire", "destroy demo.web.1":
		w.hasOnly(web2, web1)
	case "rollback", "destroy demo.web.2":
		w.hasOnly(web1, web2)
	case "destroy demo":
		w.hasAlarms("idle: demo.web.1 -> pager", "queue: demo.web.1-jobs ->", "sick: demo.web.1 -> pager", "stranger: demo.web.10x ->")
	}
}

func (w *world) hasOnly(group, gone string) {
	w.t.Helper()
	w.equal(gone+" has gone", w.group(gone) == nil, true)
	w.equal("rules", w.rules(group), allRules)
	w.equal("limits", w.limits(group), "min 1, suspended []")
	w.hasAlarms(alarmsWith(group)...)
}

func TestRulesFollowTheGenerations(t *testing.T) {
	for _, ending := range []string{"retire", "rollback", "destroy demo", "destroy demo.web.1", "destroy demo.web.2"} {
		t.Run(ending, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.provisionWithRules()
				w.unchanged("provision")
				w.Before = func(call awstest.Call) error {
					if in, ok := call.Input.(*autoscaling.CreateAutoScalingGroupInput); ok && len(in.LifecycleHookSpecificationList) != 2 {
						t.Errorf("the group starts with %d hooks", len(in.LifecycleHookSpecificationList))
					}
					if call.Service == "cloudwatch" && call.Writes() && strings.Contains(string(ansiblemod.Marshal(call.Input)), "TargetTracking-") {
						t.Errorf("%s touches an alarm of AWS's", call.Operation)
					}
					return nil
				}
				w.equal("warnings", w.converges("upgrade").Get("warnings").Raw, "")
				w.settled("upgrade")
				w.equal("warnings", w.converges(ending).Get("warnings").Raw, "")
				w.settled(ending)
				if ending == "retire" {
					w.unchanged("provision")
				}
			})
		})
	}
}

func TestCopiesKeepWhatNoOptionSays(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		metric := &types.Metric{Namespace: new("App"), MetricName: new("Load"), Dimensions: []types.MetricDimension{{Name: new("Of"), Value: new(web1)}}}
		w.must(w.scaling.PutScalingPolicy(w.t.Context(), &autoscaling.PutScalingPolicyInput{
			AutoScalingGroupName: new(web1), PolicyName: new(web1), PolicyType: new(scaling.TargetTracking), Enabled: new(false),
			TargetTrackingConfiguration: &types.TargetTrackingConfiguration{
				TargetValue: new(5.0),
				CustomizedMetricSpecification: &types.CustomizedMetricSpecification{Metrics: []types.TargetTrackingMetricDataQuery{
					{Id: new("m"), MetricStat: &types.TargetTrackingMetricStat{Metric: metric, Stat: new("Sum")}},
				}},
			},
		}))
		const query = `SELECT AVG(CPUUtilization) FROM "AWS/EC2" WHERE AutoScalingGroupName = '`
		w.must(w.watch.PutMetricAlarm(w.t.Context(), &cloudwatch.PutMetricAlarmInput{
			AlarmName: new("sql"), EvaluationPeriods: new(int32(1)), Threshold: new(1.0), ComparisonOperator: cwtypes.ComparisonOperatorGreaterThanThreshold,
			Metrics: []cwtypes.MetricDataQuery{{Id: new("q"), Period: new(int32(60)), ReturnData: new(true), Expression: new(query + web1 + "'")}},
		}))
		busy, err := cloudwatchx.FindAlarm(w.t.Context(), w.watch, "ansiblego/demo.web.1/busy")
		w.must(nil, err)
		busy.ActionsEnabled = new(false)
		w.must(w.watch.PutMetricAlarm(w.t.Context(), cloudwatchx.AlarmRequest(*busy)))

		w.ok("upgrade")
		w.ok("retire")

		policies, err := scaling.Policies(w.t.Context(), w.scaling, web2, web1)
		w.must(nil, err)
		w.equal("enabled", *policies[0].Enabled, false)
		w.equal("watched", *policies[0].TargetTrackingConfiguration.CustomizedMetricSpecification.Metrics[0].MetricStat.Metric.Dimensions[0].Value, web2)
		w.hasAlarms(append(alarmsWith(web2), "sql: "+query+web2+"' ->")...)
		busy, err = cloudwatchx.FindAlarm(w.t.Context(), w.watch, "ansiblego/demo.web.2/busy")
		w.must(nil, err)
		w.equal("the muted alarm acts", *busy.ActionsEnabled, false)
	})
}

func TestARuleThatLeavesTheFileGoes(t *testing.T) {
	drop := func(w *world) {
		w.web["scaling_policies"] = []args{burst()}
		delete(w.web, "scheduled_actions")
		w.web["lifecycle_hooks"] = []args{}
	}
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		drop(w)
		w.converges("provision")
		w.equal("rules", w.rules(web1), "burst shrink sunday logs")
		w.hasAlarms(alarmsWith(web1)[1:]...)

		// The name is free for a rule by hand, which stays.
		w.attachPolicy(web1, "cpu", 1)
		w.unchanged("provision")
	})
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		drop(w)
		w.converges("upgrade")
		w.equal("old rules", w.rules(web1), allRules)
		w.converges("retire")
		w.equal("new rules", w.rules(web2), "burst shrink sunday logs")
		w.hasAlarms(alarmsWith(web2)[1:]...)
	})
}

func TestRulesAttachedDuringAnUpgrade(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok("provision")
		w.attachPolicy(web1, "edited", 1)
		w.ok("upgrade")
		w.attachPolicy(web1, "edited", 2)
		w.attachAlarm("late", web1, w.attachPolicy(web1, "late", 1))
		w.warned(w.converges("retire"), "scaling policy edited differs")
		w.equal("rules", w.rules(web2), "edited late")
		w.hasAlarms("late: demo.web.2 -> demo.web.2/late")
	})
	inWorld(t, func(w *world) {
		w.ok("provision")
		w.ok("upgrade")
		w.equal("limits without rules", w.limits(web2), "min 1, suspended []")
		w.attachAlarm("trial", "jobs", w.attachPolicy(web2, "trial", 1))
		w.warned(w.converges("rollback"), "scaling policy trial goes with demo.web.2")
		w.hasAlarms("trial: jobs ->")
	})
}

func TestTimesThatHavePassed(t *testing.T) {
	inWorld(t, func(w *world) {
		soon := time.Now().Add(time.Hour).UTC()
		later := soon.Add(240 * time.Hour)
		w.web["scheduled_actions"] = []args{
			{"name": "sale", "start_time": soon.Format(time.RFC3339), "desired_capacity": 3},
			{"name": "daily", "start_time": soon.Add(time.Minute).Format(time.RFC3339), "recurrence": "0 9 * * *", "desired_capacity": 3},
		}
		w.converges("provision")
		w.attachSchedule(web1, "done", scaling.ScheduledAction{StartTime: new(soon.Add(2 * time.Minute)), DesiredCapacity: new(int32(3))})
		w.attachSchedule(web1, "launch", scaling.ScheduledAction{StartTime: &later, DesiredCapacity: new(int32(5))})
		time.Sleep(2 * time.Hour)

		w.unchanged("provision")
		w.warned(w.converges("upgrade"), "Skipping the scheduled action sale")
		w.ok("retire")
		w.equal("rules", w.rules(web2), "daily launch")
		actions, err := scaling.ScheduledActions(w.t.Context(), w.scaling, web2, "launch")
		w.must(nil, err)
		w.equal("start", actions[0].StartTime.Unix(), later.Unix())
	})
}

func TestAMinimumThatAScheduleHasRaisedStays(t *testing.T) {
	inWorld(t, func(w *world) {
		w.web["scheduled_actions"] = []args{{"name": "morning", "recurrence": "0 7 * * *", "min_size": 2, "max_size": 12}}
		w.ok("provision")
		w.must(nil, asgx.Resize(w.t.Context(), w.scaling, web1, asgx.Sizes{}, asgx.Sizes{Min: 2, Desired: 10, Max: 12}))
		w.unchanged("provision")
		w.converges("upgrade")
		w.converges("retire")
		w.equal("sizes", asgx.SizesOf(w.group(web2)), asgx.Sizes{Min: 2, Desired: 10, Max: 12})
	})
}

func TestAHeldGroupKeepsUpWithItsPredecessor(t *testing.T) {
	inWorld(t, func(w *world) {
		w.web["canary"] = true
		w.provisionWithRules()
		w.converges("upgrade")
		w.settled("upgrade")
		w.must(nil, asgx.Resize(w.t.Context(), w.scaling, web1, asgx.SizesOf(w.group(web1)), asgx.Sizes{Min: 1, Desired: 5, Max: 8}))
		w.converges("upgrade")
		w.equal("limits", w.limits(web2), "min 5, suspended [ScheduledActions]")
		w.ok("retire")
		w.settled("retire")
	})
}

func TestRulesThatWereSwitchedOffStayOff(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		w.must(w.scaling.SuspendProcesses(w.t.Context(), &autoscaling.SuspendProcessesInput{
			AutoScalingGroupName: new(web1), ScalingProcesses: []string{"AlarmNotification", "ScheduledActions"},
		}))
		w.converges("upgrade")
		w.converges("retire")
		w.equal("limits", w.limits(web2), "min 1, suspended [AlarmNotification ScheduledActions]")
	})
}

func TestALongAlarmNameIsCopied(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok("provision")
		policy := w.attachPolicy(web1, "grow", 1)
		long := strings.Repeat("x", 254)
		w.attachAlarm(long+"a", web1, policy)
		w.attachAlarm(long+"b", web1, policy)
		w.converges("upgrade")
		w.equal("alarms", len(w.alarms()), 4)
	})
}

func TestBadRulesAreRefusedBeforeAnyChange(t *testing.T) {
	with := func(base args, option string, value any) args {
		base[option] = value
		return base
	}
	for want, settings := range map[string]args{
		"scaling_adjustmnt":              {"scaling_policies": []args{with(burst(), "scaling_adjustmnt", 1)}},
		"needs adjustment_type":          {"scaling_policies": []args{{"name": "empty"}}},
		"has no name":                    {"scaling_policies": []args{{"cooldown": 1}}},
		"policy burst is there twice":    {"scaling_policies": []args{burst(), burst()}},
		"alarm busy is there twice":      {"scaling_policies": []args{burst(cpuAlarm(), cpuAlarm())}},
		"takes no asg_name":              {"scaling_policies": []args{with(burst(), "asg_name", "other")}},
		"takes no region":                {"scaling_policies": []args{with(burst(), "region", "eu-west-1")}},
		"takes no state":                 {"scaling_policies": []args{with(burst(), "state", "absent")}},
		"takes no alarms":                {"scaling_policies": []args{with(tracking(), "alarms", []args{cpuAlarm()})}},
		"must be a list":                 {"scaling_policies": []args{with(burst(), "alarms", cpuAlarm())}},
		"alarm busy of demo.web.":        {"scaling_policies": []args{burst(with(cpuAlarm(), "period", 61))}},
		"recurrence needs five fields":   {"scheduled_actions": []args{{"name": "a", "recurrence": "0 7 * *", "min_size": 1}}},
		"heartbeat_timeout must be from": {"lifecycle_hooks": []args{{"name": "a", "transition": terminating, "heartbeat_timeout": 1}}},
	} {
		for _, action := range []string{"provision", "upgrade"} {
			inWorld(t, func(w *world) {
				if action == "upgrade" {
					w.ok("provision")
				}
				for key, value := range settings {
					w.web[key] = value
				}
				w.refuses(action, want)
			})
		}
	}
}

func TestRecordsOfALaterReleaseAreRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		w.ok("upgrade")
		w.must(nil, asgx.PutTag(w.t.Context(), w.scaling, web2, "ansiblego:held", `{"version": 2}`))
		w.refuses("retire", "a later release wrote it")
		w.must(nil, asgx.PutTag(w.t.Context(), w.scaling, web1, "ansiblego:rules:0", "v2 abc"))
		w.refuses("upgrade", "ansiblego:rules:0 of demo.web.1")
	})
}

func TestACallerWhoMayNotReadRules(t *testing.T) {
	for _, denied := range []string{"DescribePolicies", "DescribeScheduledActions", "DescribeAlarms"} {
		inWorld(t, func(w *world) {
			deny := func(call awstest.Call) error {
				if call.Operation == denied {
					return awstest.Denied
				}
				return nil
			}
			w.Before = deny
			w.converges("provision")
			w.refuses("upgrade", "allow the caller autoscaling:DescribePolicies")
			w.Before = nil
			w.ok("upgrade")
			w.Before = deny
			w.refuses("retire", "allow the caller autoscaling:DescribePolicies")
			w.warned(w.ok("rollback"), "Alarms were not looked after")
			w.warned(w.ok("destroy demo"), "Alarms were not looked after")
		})
	}
}

func TestAnAlarmThatCallsBothGenerationsIsNotCopied(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok("provision")
		old := w.attachPolicy(web1, "grow", 1)
		w.ok("upgrade")
		w.attachAlarm("queue", "jobs", old, w.attachPolicy(web2, "grow", 1))
		w.unchanged("upgrade")
		w.converges("retire")
		w.hasAlarms("queue: jobs -> demo.web.2/grow")
	})
}

func TestMoreRulesThanOneTagRecords(t *testing.T) {
	inWorld(t, func(w *world) {
		var policies []args
		for n := range 40 {
			policies = append(policies, args{"name": fmt.Sprint("p", n), "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 1})
		}
		w.web["scaling_policies"] = policies
		w.converges("provision")
		w.web["scaling_policies"] = policies[:2]
		w.converges("provision")
		w.equal("rules", w.rules(web1), "p0 p1")
	})
}

func TestOneAlarmServesTwoNodeGroups(t *testing.T) {
	inWorld(t, func(w *world) {
		worker := maps.Clone(w.web)
		worker["name"] = "worker"
		w.others = []args{worker}
		w.ok("provision")
		w.attachAlarm("load", web1, w.attachPolicy(web1, "grow", 1), w.attachPolicy("demo.worker.1", "grow", 1), pager)
		w.converges("upgrade")
		w.converges("retire")
		w.hasAlarms("load: demo.web.2 -> demo.web.2/grow demo.worker.2/grow pager")
	})
}

func TestTheFileCanReplaceAPolicyThatCannotBeCopied(t *testing.T) {
	inWorld(t, func(w *world) {
		w.provisionWithRules()
		w.Before = func(call awstest.Call) error { // as AWS refuses a policy on a target group that the group lacks
			in, ok := call.Input.(*autoscaling.PutScalingPolicyInput)
			if ok && *in.PolicyName == "cpu" && *in.TargetTrackingConfiguration.TargetValue == 60 {
				return awstest.Refusal("ValidationError", "the old settings do not suit the new group")
			}
			return nil
		}
		changed := tracking()
		changed["target_tracking_config"].(args)["target_value"] = 50
		w.web["scaling_policies"] = []args{changed, burst(cpuAlarm())}
		w.converges("upgrade")
		w.settled("upgrade")
	})
}
