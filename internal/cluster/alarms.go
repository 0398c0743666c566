package cluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// Alarm names are unique in a region, so each alarm of ours has its group's name in its own, and goes with that group.
//
// One that the file declares is ansiblego/demo.web.2/NAME. Anyone else's alarm keeps its name, and is
// not touched while there are two generations. If it calls a policy of the old one, the new one gets a
// temporary copy, ansiblego-copy/demo.web.2/NAME. The alarm itself moves over when the old group is deleted.
const (
	declaredAlarmPrefix = "ansiblego/"
	alarmCopyPrefix     = "ansiblego-copy/"
	maxAlarmName        = 255
)

func declaredAlarmName(group, name string) string { return declaredAlarmPrefix + group + "/" + name }

func alarmCopyName(group, original string) string {
	name := []rune(alarmCopyPrefix + group + "/" + original)
	if len(name) <= maxAlarmName {
		return string(name)
	}
	ending := "-" + shortDigest(original)
	return string(name[:maxAlarmName-len(ending)]) + ending
}

// alarmOwner returns the group that an alarm of ours belongs to, and "" for anyone else's.
func alarmOwner(alarm types.MetricAlarm) string {
	parts := strings.SplitN(aws.ToString(alarm.AlarmName), "/", 3)
	if len(parts) == 3 && (parts[0]+"/" == declaredAlarmPrefix || parts[0]+"/" == alarmCopyPrefix) {
		return parts[1]
	}
	return ""
}

func isCopyFor(alarm types.MetricAlarm, group string) bool {
	return strings.HasPrefix(aws.ToString(alarm.AlarmName), alarmCopyName(group, ""))
}

var (
	// trackingAlarmPattern matches the alarms that AWS makes and deletes with a target tracking policy.
	trackingAlarmPattern = regexp.MustCompile(`^TargetTracking-.*-Alarm(High|Low)-`)
	policyARNPattern     = regexp.MustCompile(`^arn:[^:]+:autoscaling:.*?:autoScalingGroupName/([^:]+):policyName/(.+)$`)
)

// alarmList is metric alarms.
type alarmList []types.MetricAlarm

// find returns nil if there is no such alarm.
func (alarms alarmList) find(name string) *types.MetricAlarm {
	for i := range alarms {
		if aws.ToString(alarms[i].AlarmName) == name {
			return &alarms[i]
		}
	}
	return nil
}

// listAlarms lists the region's alarms, since AWS cannot search their metric queries. It leaves out those that AWS manages.
func (a *account) listAlarms(ctx context.Context) (alarmList, error) {
	pages := cloudwatch.NewDescribeAlarmsPaginator(cloudwatchx.New(a.cfg), &cloudwatch.DescribeAlarmsInput{MaxRecords: new(int32(100))})
	alarms, err := awsx.All(ctx, pages, func(page *cloudwatch.DescribeAlarmsOutput) []types.MetricAlarm { return page.MetricAlarms })
	if err != nil {
		return nil, explainDenial(fmt.Errorf("list alarms: %w", err))
	}
	return slices.DeleteFunc(alarms, func(alarm types.MetricAlarm) bool {
		return trackingAlarmPattern.MatchString(aws.ToString(alarm.AlarmName))
	}), nil
}

// regionAlarms returns the alarms as they were when the run was planned.
func (r *run) regionAlarms(ctx context.Context) (alarmList, error) {
	if r.alarms == nil {
		alarms, err := r.account.listAlarms(ctx)
		if err != nil {
			return nil, err
		}
		r.alarms = &alarms
	}
	return *r.alarms, nil
}

func (a *account) putAlarm(ctx context.Context, alarm types.MetricAlarm) error {
	if _, err := cloudwatchx.New(a.cfg).PutMetricAlarm(ctx, cloudwatchx.AlarmRequest(alarm)); err != nil {
		return fmt.Errorf("write the alarm %s: %w", aws.ToString(alarm.AlarmName), err)
	}
	return nil
}

func (a *account) deleteAlarm(ctx context.Context, name string) error {
	if err := cloudwatchx.DeleteAlarm(ctx, cloudwatchx.New(a.cfg), name); err != nil {
		return fmt.Errorf("delete the alarm %s: %w", name, err)
	}
	return nil
}

func (r *run) planAlarmDeletion(alarm types.MetricAlarm) {
	name := aws.ToString(alarm.AlarmName)
	r.before["alarm "+name] = cloudwatchx.AlarmRequest(alarm)
	r.addStep(func(ctx context.Context, _ fleet) error { return r.account.deleteAlarm(ctx, name) }, "delete alarm %s", name)
}

// policyCalled returns the policy of a group that an action calls, or "" if it does something else.
func policyCalled(action, group string) string {
	if parts := policyARNPattern.FindStringSubmatch(action); parts != nil && parts[1] == group {
		return parts[2]
	}
	return ""
}

// policiesCalled returns those of a group's policies that an alarm calls.
func policiesCalled(alarm types.MetricAlarm, group string) []string {
	var names []string
	for _, action := range slices.Concat(alarm.AlarmActions, alarm.OKActions, alarm.InsufficientDataActions) {
		if name := policyCalled(action, group); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// redirect replaces each call of a group's policy with the ARN for its name, or drops it if there is none.
func redirect(actions []string, group string, arns map[string]string) []string {
	var result []string
	for _, action := range actions {
		if name := policyCalled(action, group); name != "" {
			action = arns[name]
		}
		if action != "" {
			result = append(result, action)
		}
	}
	return sets.Distinct(result)
}

func withActions(alarm types.MetricAlarm, change func([]string) []string) types.MetricAlarm {
	alarm.AlarmActions = change(alarm.AlarmActions)
	alarm.OKActions = change(alarm.OKActions)
	alarm.InsufficientDataActions = change(alarm.InsufficientDataActions)
	return alarm
}

// watches reports whether an alarm's metric, dimensions or queries name a group.
func watches(alarm types.MetricAlarm, set *ruleSet) bool {
	queries := slices.DeleteFunc(slices.Clone(alarm.Metrics), set.isElsewhere)
	return mentions([]any{alarm.Namespace, alarm.MetricName, alarm.Dimensions, queries, alarm.EvaluationCriteria}, set.group)
}

// isElsewhere reports whether a query reads another account, whose cluster may well have the same name.
func (s *ruleSet) isElsewhere(query types.MetricDataQuery) bool {
	return query.AccountId != nil && *query.AccountId != s.accountID
}

// movedAlarm returns an alarm that watches and calls the group to in place of from. With a nil to, it only stops calling from.
func movedAlarm(alarm types.MetricAlarm, from string, to *ruleSet) types.MetricAlarm {
	if to == nil {
		return withActions(alarm, func(actions []string) []string { return redirect(actions, from, nil) })
	}
	moved := retarget(alarm, from, to.group)
	moved.AlarmName = alarm.AlarmName
	for i, query := range alarm.Metrics {
		if to.isElsewhere(query) {
			moved.Metrics[i] = query
		}
	}
	return withActions(moved, func(actions []string) []string { return redirect(actions, from, to.policyARNs) })
}

// alarmCopy returns an alarm that does for the policies of to what another does for those of from.
// It has none of the other's remaining actions, so that nobody is paged twice.
func alarmCopy(alarm types.MetricAlarm, from string, to *ruleSet) types.MetricAlarm {
	scalingOnly := withActions(alarm, func(actions []string) []string { return sets.Without(actions, redirect(actions, from, nil)) })
	copied := movedAlarm(scalingOnly, from, to)
	copied.AlarmName = new(alarmCopyName(to.group, aws.ToString(alarm.AlarmName)))
	return copied
}

// planAlarmCopies gives a new group the alarms that call its predecessor's policies.
func (r *run) planAlarmCopies(ctx context.Context, s *succession) error {
	alarms, err := r.regionAlarms(ctx)
	if err != nil {
		return err
	}
	var wanted []string
	for _, alarm := range alarms {
		called := sets.Without(policiesCalled(alarm, s.old.group), policiesCalled(alarm, s.own.group))
		carried := slices.DeleteFunc(called, func(name string) bool {
			id := ruleID{policyKind, name}
			return !slices.Contains(s.ids(), id) && (r.action != Upgrade || !s.file.has(id))
		})
		short, declared := strings.CutPrefix(aws.ToString(alarm.AlarmName), declaredAlarmName(s.old.group, ""))
		switch {
		case declared:
			r.planDeclaredAlarmCopy(s, alarm, short, alarms)
		case len(carried) > 0 && alarmOwner(alarm) != s.old.group:
			want := alarmCopy(alarm, s.old.group, s.own)
			wanted = append(wanted, *want.AlarmName)
			awaitsPolicy := slices.ContainsFunc(carried, func(name string) bool { return s.own.policyARNs[name] == "" })
			if have := alarms.find(*want.AlarmName); awaitsPolicy || have == nil || !sameAlarm(*have, want) {
				r.after["alarm "+*want.AlarmName] = cloudwatchx.AlarmRequest(want)
				r.addStep(func(ctx context.Context, _ fleet) error {
					return r.account.putAlarm(ctx, alarmCopy(alarm, s.old.group, s.own))
				}, "copy alarm %s for %s", *alarm.AlarmName, s.own.group)
			}
		}
	}
	for _, alarm := range alarms {
		if r.action == Upgrade && isCopyFor(alarm, s.own.group) && !slices.Contains(wanted, *alarm.AlarmName) {
			r.planAlarmDeletion(alarm)
		}
	}
	return nil
}

// planDeclaredAlarmCopy starts a declared alarm from its predecessor, so that it inherits what the file does not say.
func (r *run) planDeclaredAlarmCopy(s *succession, old types.MetricAlarm, short string, alarms alarmList) {
	name := declaredAlarmName(s.own.group, short)
	if !s.file.alarms().has(ruleID{alarmKind, short}) || alarms.find(name) != nil {
		return
	}
	r.addStep(func(ctx context.Context, _ fleet) error {
		copied := movedAlarm(old, s.old.group, s.own)
		copied.AlarmName = &name
		return r.account.putAlarm(ctx, copied)
	}, "copy alarm %s to %s", short, s.own.group)
}

func sameAlarm(a, b types.MetricAlarm) bool {
	return resource.Same(cloudwatchx.AlarmRequest(a), cloudwatchx.AlarmRequest(b))
}
