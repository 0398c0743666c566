package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
)

// ruleKind describes scaling policies, scheduled actions or lifecycle hooks, which together are a group's rules.
type ruleKind struct {
	// setting is its key in the cluster file, and label what messages call it.
	setting string
	label   string
	// module keeps one such rule, and takes the two names in these options.
	module      string
	nameOption  string
	groupOption string
}

var (
	policyKind   = ruleKind{"scaling_policies", "scaling policy", "autoscaling_policy", "name", "asg_name"}
	scheduleKind = ruleKind{"scheduled_actions", "scheduled action", "autoscaling_scheduled_action", "scheduled_action_name", "autoscaling_group_name"}
	hookKind     = ruleKind{"lifecycle_hooks", "lifecycle hook", "autoscaling_lifecycle_hook", "lifecycle_hook_name", "autoscaling_group_name"}
)

// ruleID tells a rule from the others of its group.
type ruleID struct {
	kind ruleKind
	name string
}

func (id ruleID) String() string { return id.kind.label + " " + id.name }

// rule is one rule as AWS holds it. Of the three pointers, the one for its kind is set.
type rule struct {
	id       ruleID
	group    string
	policy   *types.ScalingPolicy
	schedule *scaling.ScheduledAction
	hook     *scaling.Hook
}

// ruleSet is the rules of one group. A group that does not exist has none.
type ruleSet struct {
	group     string
	accountID string
	rules     []rule
	// policyARNs is by the policy's name. A step that puts a policy adds to it, since a read may lag.
	policyARNs map[string]string
}

// find returns nil if the group has no such rule.
func (s *ruleSet) find(id ruleID) *rule {
	for i := range s.rules {
		if s.rules[i].id == id {
			return &s.rules[i]
		}
	}
	return nil
}

// rulesOf returns a group's rules as they were when the run was planned.
func (r *run) rulesOf(ctx context.Context, group string) (*ruleSet, error) {
	if set := r.ruleSets[group]; set != nil {
		return set, nil
	}
	set := &ruleSet{group: group, accountID: r.fleet.accountID(), policyARNs: map[string]string{}}
	if r.fleet.find(group) != nil {
		if err := r.account.readRules(ctx, set); err != nil && !scaling.IsNotFound(err) {
			return nil, explainDenial(err)
		}
	}
	r.ruleSets[group] = set
	return set, nil
}

func (a *account) readRules(ctx context.Context, set *ruleSet) error {
	policies, err := scaling.Policies(ctx, a.scaling, set.group)
	if err != nil {
		return err
	}
	schedules, err := scaling.ScheduledActions(ctx, a.scaling, set.group)
	if err != nil {
		return err
	}
	hooks, err := scaling.Hooks(ctx, a.scaling, set.group)
	if err != nil {
		return err
	}
	for _, policy := range policies {
		name := aws.ToString(policy.PolicyName)
		set.rules = append(set.rules, rule{id: ruleID{policyKind, name}, group: set.group, policy: &policy})
		set.policyARNs[name] = aws.ToString(policy.PolicyARN)
	}
	for _, schedule := range schedules {
		set.rules = append(set.rules, rule{id: ruleID{scheduleKind, aws.ToString(schedule.ScheduledActionName)}, group: set.group, schedule: &schedule})
	}
	for _, hook := range hooks {
		set.rules = append(set.rules, rule{id: ruleID{hookKind, aws.ToString(hook.LifecycleHookName)}, group: set.group, hook: new(scaling.HookSettings(hook))})
	}
	return nil
}

// explainDenial is for a caller whose IAM policy was written for a release that did not read rules.
func explainDenial(err error) error {
	if !awsx.IsDenied(err) {
		return err
	}
	return fmt.Errorf("%w. To keep a group's scaling rules, the playbooks must read them: allow the caller autoscaling:DescribePolicies, "+
		"autoscaling:DescribeScheduledActions, autoscaling:DescribeLifecycleHooks and cloudwatch:DescribeAlarms", err)
}

// portable reports whether the rule is of use to another group.
func (ru rule) portable() bool {
	// CodeDeploy and ECS answer only for the groups that they were told of, and add their rules to those themselves.
	if strings.HasPrefix(ru.id.name, "CodeDeploy-managed-") || strings.HasPrefix(ru.id.name, "ECSManagedAutoScalingPolicy-") {
		return false
	}
	if ru.schedule == nil {
		return true
	}
	last := ru.schedule.EndTime
	if aws.ToString(ru.schedule.Recurrence) == "" {
		last = cmp.Or(ru.schedule.StartTime, ru.schedule.Time)
	}
	return last == nil || stillToCome(*last)
}

// stillToCome leaves a moment for the request to reach AWS, which refuses a time in the past.
func stillToCome(moment time.Time) bool { return time.Until(moment) > 10*time.Second }

// settingsFor returns what the rule would be in a generation of its node group. Equal rules give equal values.
func (ru rule) settingsFor(group string) rule {
	result := rule{id: ru.id, group: group}
	switch {
	case ru.policy != nil:
		result.policy = retarget(ru.policy, ru.group, group)
		result.policy.PolicyName = &ru.id.name
		result.policy.PolicyARN = nil
		result.policy.Alarms = nil
	case ru.schedule != nil:
		result.schedule = retarget(ru.schedule, ru.group, group)
		result.schedule.ScheduledActionName = &ru.id.name
		result.schedule.ScheduledActionARN = nil
		result.schedule.Time = nil
		if start := ru.schedule.StartTime; start != nil && !stillToCome(*start) {
			result.schedule.StartTime = nil
		}
	default:
		result.hook = new(*ru.hook)
		result.hook.NotificationMetadata = retarget(ru.hook.NotificationMetadata, ru.group, group)
	}
	return result
}

// view returns the rule's side of a diff.
func (ru rule) view() any {
	switch {
	case ru.policy != nil:
		return scaling.PolicyRequest(*ru.policy)
	case ru.schedule != nil:
		return ru.schedule
	}
	return ru.hook
}

// copyRule gives a group a rule of another generation, with every field.
func (a *account) copyRule(ctx context.Context, original rule, to *ruleSet) error {
	if !original.portable() { // its time may have come since the run was planned
		return nil
	}
	copied := original.settingsFor(to.group)
	switch {
	case copied.schedule != nil:
		return scaling.PutScheduledAction(ctx, a.scaling, *copied.schedule)
	case copied.hook != nil:
		return scaling.PutHook(ctx, a.scaling, to.group, scaling.Hook{}, *copied.hook)
	}
	if _, err := a.scaling.PutScalingPolicy(ctx, scaling.PolicyRequest(*copied.policy)); err != nil {
		return err
	}
	// Reading it back gives its ARN, and keeps a lagging read from making the next step or run take it for missing.
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		policies, err := scaling.Policies(ctx, a.scaling, to.group, original.id.name)
		if len(policies) == 0 {
			return "AWS does not show it", err
		}
		to.policyARNs[original.id.name] = aws.ToString(policies[0].PolicyARN)
		return "", nil
	})
}

// resizes reports whether any of the rules changes a group's size.
func resizes(ids []ruleID) bool {
	return slices.ContainsFunc(ids, func(id ruleID) bool { return id.kind != hookKind })
}
