package scaling

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// The rules that check mode carries to later tasks. Each is in its group.
const (
	PlannedPolicies preview.Kind[*types.ScalingPolicy] = preview.PolicyKind
	PlannedActions  preview.Kind[*ScheduledAction]     = "scheduled-action"
	PlannedHooks    preview.Kind[*types.LifecycleHook] = "lifecycle-hook"
)

// Subject names a rule in the preview. With an empty group, it means that name in any group.
func Subject[T any](kind preview.Kind[T], group, name string) preview.Subject {
	if group == "" {
		return kind.Named(name)
	}
	return kind.Named(name).In(asgx.GroupRef(group))
}

// ruleRead is a read of the rules of one kind that have some names, or of all of them without names.
type ruleRead[Rule any] struct {
	kind  preview.Kind[*Rule]
	group string
	names []string
	// identify returns a rule's group and name.
	identify func(Rule) (group, name *string)
}

// run returns what list gives, as it would be after the earlier tasks in check mode.
func (r ruleRead[Rule]) run(ctx context.Context, list func() ([]Rule, error)) ([]Rule, error) {
	listed, err := asgx.ListInGroup(ctx, r.group, list)
	if err != nil {
		return nil, err
	}
	subjectOf := func(rule Rule) preview.Subject {
		group, name := r.identify(rule)
		return Subject(r.kind, aws.ToString(group), aws.ToString(name))
	}
	choose := func(rule *Rule, m preview.Match) (Rule, bool) {
		inGroup := r.group == "" || m.Parent == asgx.GroupRef(r.group)
		return *rule, inGroup && (len(r.names) == 0 || slices.Contains(r.names, m.Name))
	}
	return preview.Over(ctx, r.kind, listed, subjectOf, choose), nil
}

func identifyPolicy(p types.ScalingPolicy) (group, name *string) {
	return p.AutoScalingGroupName, p.PolicyName
}

func identifyAction(a ScheduledAction) (group, name *string) {
	return a.AutoScalingGroupName, a.ScheduledActionName
}

func identifyHook(h types.LifecycleHook) (group, name *string) {
	return h.AutoScalingGroupName, h.LifecycleHookName
}

// Described returns a hook as AWS would describe it.
func Described(group string, hook Hook) *types.LifecycleHook {
	return &types.LifecycleHook{
		AutoScalingGroupName:  &group,
		LifecycleHookName:     hook.LifecycleHookName,
		LifecycleTransition:   hook.LifecycleTransition,
		HeartbeatTimeout:      hook.HeartbeatTimeout,
		DefaultResult:         hook.DefaultResult,
		NotificationTargetARN: hook.NotificationTargetARN,
		RoleARN:               hook.RoleARN,
		NotificationMetadata:  hook.NotificationMetadata,
		// A hundred heartbeats, and at most 48 hours.
		GlobalTimeout: new(min(100*aws.ToInt32(hook.HeartbeatTimeout), 48*60*60)),
	}
}
