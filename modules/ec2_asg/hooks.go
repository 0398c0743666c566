package ec2asg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type lifecycleHook struct {
	Name          string  `arg:"lifecycle_hook_name,required" aliases:"name" doc:"Name of the hook."`
	State         string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether the hook should exist. Removing it abandons the launches that wait for it, and lets the terminations go on."`
	Transition    *string `arg:"lifecycle_transition" aliases:"transition" choices:"autoscaling:EC2_INSTANCE_LAUNCHING,autoscaling:EC2_INSTANCE_TERMINATING" doc:"When instances wait for the hook. Needed for a new hook."`
	Timeout       *int32  `arg:"heartbeat_timeout" min:"30" max:"7200" doc:"Seconds that an instance waits without a heartbeat. A new hook uses 3600."`
	DefaultResult *string `arg:"default_result" choices:"ABANDON,CONTINUE" doc:"What happens when that time is up. A new hook uses ABANDON."`
	Target        *string `arg:"notification_target_arn" doc:"SNS topic or SQS queue to notify; empty removes it, and the role with it."`
	Role          *string `arg:"role_arn" doc:"Role that may publish to the target."`
	Metadata      any     `arg:"notification_metadata" doc:"Text to send with each notification; a dictionary or list is sent as JSON. To remove it, remove the hook and add it again."`
}

type hookSpec = types.LifecycleHookSpecification

const (
	maxHooks           = 50
	maxHookName        = 255
	maxHookMetadata    = 4000
	hookNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_/"
)

// readHooks fills in the hooks of have, for a task that gives lifecycle_hooks.
func (c *change) readHooks(ctx context.Context) error {
	if c.Hooks == nil {
		return nil
	}
	out, err := c.api.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: c.name})
	if err != nil {
		return fmt.Errorf("read the lifecycle hooks of group %q: %w", c.Name, err)
	}
	c.have.hooks = map[string]hookSpec{}
	for _, live := range out.LifecycleHooks {
		hook := hookSpec{
			LifecycleHookName:     live.LifecycleHookName,
			LifecycleTransition:   live.LifecycleTransition,
			HeartbeatTimeout:      live.HeartbeatTimeout,
			DefaultResult:         live.DefaultResult,
			NotificationTargetARN: nilIfEmpty(live.NotificationTargetARN),
			NotificationMetadata:  nilIfEmpty(live.NotificationMetadata),
		}
		if hook.NotificationTargetARN != nil { // a role means nothing without a target
			hook.RoleARN = nilIfEmpty(live.RoleARN)
		}
		c.have.hooks[aws.ToString(live.LifecycleHookName)] = hook
	}
	return nil
}

// sortedHooks returns the group's hooks by name, or nil when they were not read.
func (g *group) sortedHooks() []hookSpec {
	if g.hooks == nil {
		return nil
	}
	return collect(slices.Sorted(maps.Keys(g.hooks)), func(name string) hookSpec { return g.hooks[name] })
}

// overlayHooks keeps the hooks that the task does not list, since services such as CodeDeploy add their own.
func (p *params) overlayHooks(want *group) error {
	if p.Hooks == nil {
		return nil
	}
	live := want.hooks
	want.hooks = map[string]hookSpec{}
	if !p.PurgeHooks {
		maps.Copy(want.hooks, live)
	}
	seen := map[string]bool{}
	for _, given := range p.Hooks {
		if seen[given.Name] {
			return fmt.Errorf("lifecycle_hooks lists %q twice", given.Name)
		}
		seen[given.Name] = true
		if given.State == "absent" {
			delete(want.hooks, given.Name)
			continue
		}
		hook, err := given.overlay(live[given.Name])
		if err != nil {
			return fmt.Errorf("lifecycle hook %q: %w", given.Name, err)
		}
		want.hooks[given.Name] = hook
	}
	if len(want.hooks) > max(maxHooks, len(live)) {
		return fmt.Errorf("the group would have %d lifecycle hooks, and AWS allows %d", len(want.hooks), maxHooks)
	}
	return nil
}

// metadata is nil when omitted. Before 2.19, Ansible turns JSON text that holds a variable into a dictionary.
func (h lifecycleHook) metadata() *string {
	switch h.Metadata.(type) {
	case nil:
		return nil
	case map[string]any, []any:
		return new(string(ansiblemod.Marshal(h.Metadata)))
	}
	return new(ansiblemod.Text(h.Metadata))
}

// overlay returns the whole hook, since PutLifecycleHook may reset the fields that a request leaves out.
func (h lifecycleHook) overlay(live hookSpec) (hookSpec, error) {
	hook := hookSpec{
		LifecycleHookName:     &h.Name,
		LifecycleTransition:   cmp.Or(h.Transition, live.LifecycleTransition),
		HeartbeatTimeout:      cmp.Or(h.Timeout, live.HeartbeatTimeout, aws.Int32(3600)),
		DefaultResult:         cmp.Or(h.DefaultResult, live.DefaultResult, aws.String("ABANDON")),
		NotificationTargetARN: nilIfEmpty(cmp.Or(h.Target, live.NotificationTargetARN)),
		NotificationMetadata:  nilIfEmpty(cmp.Or(h.metadata(), live.NotificationMetadata)),
	}
	notifies := hook.NotificationTargetARN != nil
	if notifies {
		hook.RoleARN = nilIfEmpty(cmp.Or(h.Role, live.RoleARN))
	}
	switch {
	case same(hook, live): // AWS's own hooks may break the rules below
	case h.Name == "" || len(h.Name) > maxHookName || strings.Trim(h.Name, hookNameCharacters) != "":
		return hook, fmt.Errorf("a name has 1 to %d letters, digits, hyphens, underscores and slashes", maxHookName)
	case hook.LifecycleTransition == nil:
		return hook, errors.New("a new hook needs lifecycle_transition")
	case notifies && hook.RoleARN == nil:
		return hook, errors.New("notification_target_arn needs role_arn")
	case utf8.RuneCountInString(aws.ToString(hook.NotificationMetadata)) > maxHookMetadata:
		return hook, fmt.Errorf("notification_metadata has at most %d characters", maxHookMetadata)
	case hook.NotificationMetadata == nil && live.NotificationMetadata != nil:
		return hook, errors.New("AWS takes no empty notification_metadata: remove the hook with state: absent, and add it again")
	}
	if !notifies && h.Target == nil && nilIfEmpty(h.Role) != nil {
		return hook, errors.New("role_arn needs notification_target_arn")
	}
	return hook, nil
}

// planHooks sets hooks before it removes any, so that no instance passes
// between a hook and its successor. Only a full group makes room first.
func (c *change) planHooks() {
	have, want := c.have.hooks, c.want.hooks
	removed := without(slices.Sorted(maps.Keys(have)), slices.Collect(maps.Keys(want)))
	room := min(max(len(want)+len(removed)-maxHooks, 0), len(removed))
	c.planHookRemoval(removed[:room])
	for _, hook := range c.want.sortedHooks() {
		name := *hook.LifecycleHookName
		if live := have[name]; !same(hook, live) {
			c.add(func(ctx context.Context) error { return c.putHook(ctx, hook, live) }, "set lifecycle hook %s on", name)
		}
	}
	c.planHookRemoval(removed[room:])
}

func (c *change) planHookRemoval(names []string) {
	for _, name := range names {
		c.add(func(ctx context.Context) error {
			_, err := c.api.DeleteLifecycleHook(ctx, &autoscaling.DeleteLifecycleHookInput{AutoScalingGroupName: c.name, LifecycleHookName: &name})
			return awsx.IgnoreAfterLostReply(err, "ValidationError") // "No Lifecycle Hook found"
		}, "remove lifecycle hook %s from", name)
	}
}

// hookRoleUnseen is what AWS says of a role that was just created, and also of one that may not publish.
func hookRoleUnseen(err error) bool {
	return awsx.IsValidation(err, "Unable to publish test message")
}

func (c *change) putHook(ctx context.Context, hook, live hookSpec) error {
	in := &autoscaling.PutLifecycleHookInput{
		AutoScalingGroupName:  c.name,
		LifecycleHookName:     hook.LifecycleHookName,
		LifecycleTransition:   hook.LifecycleTransition,
		HeartbeatTimeout:      hook.HeartbeatTimeout,
		DefaultResult:         hook.DefaultResult,
		NotificationTargetARN: hook.NotificationTargetARN,
		RoleARN:               hook.RoleARN,
		NotificationMetadata:  hook.NotificationMetadata,
	}
	if hook.NotificationTargetARN == nil && live.NotificationTargetARN != nil {
		in.NotificationTargetARN = aws.String("") // removes it
	}
	return wait.While(ctx, awsx.ProfileLag, hookRoleUnseen, func(ctx context.Context) error {
		_, err := c.api.PutLifecycleHook(ctx, in)
		return err
	})
}
