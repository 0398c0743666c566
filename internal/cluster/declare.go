package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planRules gives a group of provision or upgrade its rules: first its predecessor's, and then the file's on top.
func (r *run) planRules(ctx context.Context, t *target) error {
	s := t.rules
	live := r.fleet.find(t.name)
	if r.action == Upgrade && (s.needsHold() || live.held()) {
		if err := r.planHold(t.name, s.oldGroup, t.file.MinSize); err != nil {
			return err
		}
	}
	// A rule is in the record before it exists, and until it has gone.
	if live != nil { // a new group is created with it
		r.planRuleRecord(t.name, s.record, t.record)
	}
	if err := r.planCopies(ctx, s); err != nil {
		return err
	}
	r.planDroppedRules(s, s.inTheWay)
	for _, d := range s.file {
		if d.id.kind == hookKind && t.hooksComeWithGroup(r.fleet) {
			continue
		}
		if err := r.planDeclared(ctx, s, d); err != nil {
			return err
		}
	}
	if err := r.planDroppedAlarms(ctx, s); err != nil {
		return err
	}
	r.planDroppedRules(s, func(ru rule) bool { return !s.inTheWay(ru) })
	r.planRuleRecord(t.name, t.record, recordOf(s.file.ids()))
	return nil
}

// planDroppedRules deletes some of the rules that have left the file.
func (r *run) planDroppedRules(s *succession, which func(rule) bool) {
	for _, ru := range s.own.rules {
		if s.record.has(ru.id) && !s.file.has(ru.id) && which(ru) {
			r.before[ru.id.String()+" of "+ru.group] = ru.view()
			r.addModule(ru.id.kind.module, merged(ru.id.args(ru.group), Args{"state": "absent"}), "delete %v of %s", ru.id, ru.group)
		}
	}
}

// inTheWay reports whether a rule must go before the file's are set, as when it has been renamed.
// AWS takes one schedule for a moment, and one tracking policy for a metric.
func (s *succession) inTheWay(ru rule) bool {
	if ru.policy == nil || ru.policy.TargetTrackingConfiguration == nil {
		return ru.schedule != nil
	}
	predefined := ru.policy.TargetTrackingConfiguration.PredefinedMetricSpecification
	return slices.ContainsFunc(s.file, func(d declaration) bool {
		if predefined != nil {
			return mentions(d.options, string(predefined.PredefinedMetricType))
		}
		return mentions(d.options, scaling.TargetTracking)
	})
}

// source returns the group whose live rule a declaration goes on top of.
func (s *succession) source(id ruleID) string {
	if s.own.find(id) == nil && s.old.find(id) != nil {
		return s.old.group
	}
	return s.own.group
}

// dryRunRule has a module check a declaration, and returns what it predicts.
func (r *run) dryRunRule(ctx context.Context, id ruleID, group string, args Args) (gjson.Result, error) {
	label := fmt.Sprintf("%v of %s", id, group)
	result, err := r.modules.dryRun(ctx, id.kind.module, args)
	if err != nil {
		return result, fmt.Errorf("%s: %w", label, err)
	}
	for _, warning := range result.Get("warnings").Array() {
		if warning.Str != scaling.MissingGroupWarning(group) {
			ansiblemod.Warnf(ctx, "%s: %s", label, warning.Str)
		}
	}
	r.addDiff(label, result.Get("diff"))
	return result, nil
}

// isOver reports whether a module refused a scheduled action because its time has passed. That is no fault in a file that lives on.
func isOver(err error) bool {
	failure, failed := errors.AsType[moduleError](err)
	return failed && failure.result.Get(scaling.ExpiredKey).Bool()
}

func (r *run) planDeclared(ctx context.Context, s *succession, d declaration) error {
	name := s.own.group
	source := s.source(d.id)
	predicted, err := r.dryRunRule(ctx, d.id, name, d.args(source))
	if isOver(err) {
		ansiblemod.Warnf(ctx, "Skipping the %v. Take it out of the cluster file.", err)
		return nil
	}
	if err != nil {
		return err
	}
	if predicted.Get("changed").Bool() || source != name {
		r.addStep(func(ctx context.Context, _ fleet) error {
			result, err := r.modules.applyForResult(ctx, d.id.kind.module, d.args(name))
			if isOver(err) {
				return nil
			}
			if err == nil && d.id.kind == policyKind {
				s.own.policyARNs[d.id.name] = result.Get("arn").Str
			}
			return err
		}, "set %v of %s", d.id, name)
	}
	policyType := predicted.Get("policy_type").Str
	if len(d.alarms) > 0 && (policyType == scaling.TargetTracking || policyType == scaling.Predictive) {
		return fmt.Errorf("%v of %s: a %s policy takes no alarms", d.id, name, policyType)
	}
	for _, alarm := range d.alarms {
		if err := r.planDeclaredAlarm(ctx, s, d.id.name, alarm); err != nil {
			return err
		}
	}
	return nil
}

// planDeclaredAlarm keeps an alarm that calls a policy of the group.
func (r *run) planDeclaredAlarm(ctx context.Context, s *succession, policy string, d declaration) error {
	alarms, err := r.regionAlarms(ctx)
	if err != nil {
		return err
	}
	source := s.own
	if alarms.find(declaredAlarmName(s.own.group, d.id.name)) == nil && alarms.find(declaredAlarmName(s.old.group, d.id.name)) != nil {
		source = s.old
	}
	// The policy is added to the file's alarm_actions or, without those, to the live ones that are no policy of the group.
	others := d.options["alarm_actions"]
	if live := alarms.find(declaredAlarmName(source.group, d.id.name)); live != nil && others == nil {
		others = redirect(live.AlarmActions, source.group, nil)
	}
	args := func(set *ruleSet) Args {
		arn, exists := set.policyARNs[policy]
		if !exists { // only in the dry run
			arn = "arn:(of the new policy " + policy + ")"
		}
		return merged(d.args(set.group), Args{"alarm_actions": withItem(others, arn)})
	}
	predicted, err := r.dryRunRule(ctx, d.id, s.own.group, args(source))
	if err == nil && (predicted.Get("changed").Bool() || source != s.own) {
		r.addStep(func(ctx context.Context, _ fleet) error {
			return r.modules.apply(ctx, alarmKind.module, args(s.own))
		}, "set %v of %s", d.id, s.own.group)
	}
	return err
}

// withItem adds an item to the value of a list option, which may be text with commas.
func withItem(list any, item string) any {
	switch items := list.(type) {
	case nil:
		return []string{item}
	case []string:
		return slices.Concat(items, []string{item})
	case []any:
		return slices.Concat(items, []any{item})
	}
	return ansiblemod.Text(list) + "," + item
}

// planDroppedAlarms deletes the group's alarms that have left the file.
func (r *run) planDroppedAlarms(ctx context.Context, s *succession) error {
	if len(s.record) == 0 && len(s.file.alarms()) == 0 {
		return nil
	}
	alarms, err := r.regionAlarms(ctx)
	for _, alarm := range alarms {
		name := aws.ToString(alarm.AlarmName)
		short, declared := strings.CutPrefix(name, declaredAlarmName(s.own.group, ""))
		if declared && !s.file.alarms().has(ruleID{alarmKind, short}) {
			r.planAlarmDeletion(alarm)
		}
	}
	return err
}

// hooksComeWithGroup reports whether ec2_asg is given the group's hooks, so that they are there before its first node.
func (t *target) hooksComeWithGroup(f fleet) bool { return f.find(t.name) == nil || t.inherits(f) }

// resolveHooks sets t.hooks to the predecessor's hooks with the file's on top, as options of ec2_asg.
func (r *run) resolveHooks(ctx context.Context, t *target) error {
	s := t.rules
	for _, ru := range s.old.rules {
		if ru.hook != nil && s.passesOn(ru) && !s.file.has(ru.id) {
			t.hooks = append(t.hooks, hookArgs(gjson.ParseBytes(ansiblemod.Marshal(ru.hook)), s.old.group, t.name))
		}
	}
	for _, d := range s.file {
		if d.id.kind != hookKind {
			continue
		}
		predicted, err := r.dryRunRule(ctx, d.id, t.name, d.args(s.source(d.id)))
		if err != nil {
			return err
		}
		t.hooks = append(t.hooks, hookArgs(predicted.Get("lifecycle_hook_info.0"), s.old.group, t.name))
	}
	s.missing = slices.DeleteFunc(s.missing, func(ru rule) bool { return ru.hook != nil })
	return nil
}

// hookArgs turns a hook, as results show it, into an item of ec2_asg's lifecycle_hooks.
func hookArgs(hook gjson.Result, from, to string) Args {
	args := Args{}
	for _, option := range []string{"lifecycle_hook_name", "lifecycle_transition", "heartbeat_timeout", "default_result"} {
		args[option] = hook.Get(option).Value()
	}
	if target := hook.Get("notification_target_arn").Str; target != "" {
		args["notification_target_arn"] = target
		args["role_arn"] = hook.Get("role_arn").Str
	}
	if metadata := hook.Get("notification_metadata").Str; metadata != "" {
		args["notification_metadata"] = retarget(metadata, from, to)
	}
	return args
}
