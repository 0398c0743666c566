package desired

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

const (
	maxHookName        = 255
	maxHookMetadata    = 4000
	hookNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_/"
)

// applyHooks keeps the hooks that the task does not list, since services such as CodeDeploy add their own.
func applyHooks(o *options.Options, want *state.Group) error {
	if o.Hooks == nil {
		return nil
	}
	live := want.Hooks
	want.Hooks = map[string]state.Hook{}
	if !o.PurgeHooks {
		maps.Copy(want.Hooks, live)
	}
	seen := map[string]bool{}
	for _, given := range o.Hooks {
		if seen[given.Name] {
			return fmt.Errorf("lifecycle_hooks lists %q twice", given.Name)
		}
		seen[given.Name] = true
		if given.State == "absent" {
			delete(want.Hooks, given.Name)
			continue
		}
		hook := mergeHook(given, live[given.Name])
		if err := checkHook(given, live[given.Name], hook); err != nil {
			return fmt.Errorf("lifecycle hook %q: %w", given.Name, err)
		}
		want.Hooks[given.Name] = hook
	}
	if len(want.Hooks) > max(state.MaxHooks, len(live)) {
		return fmt.Errorf("the group would have %d lifecycle hooks, and AWS allows %d", len(want.Hooks), state.MaxHooks)
	}
	return nil
}

// mergeHook returns the whole hook, since PutLifecycleHook may reset the fields that a request leaves out.
func mergeHook(given options.LifecycleHook, live state.Hook) state.Hook {
	hook := state.Hook{
		LifecycleHookName:     &given.Name,
		LifecycleTransition:   cmp.Or(given.Transition, live.LifecycleTransition),
		HeartbeatTimeout:      cmp.Or(given.Timeout, live.HeartbeatTimeout, aws.Int32(3600)),
		DefaultResult:         cmp.Or(given.DefaultResult, live.DefaultResult, aws.String("ABANDON")),
		NotificationTargetARN: awsx.NilIfEmpty(cmp.Or(given.Target, live.NotificationTargetARN)),
		NotificationMetadata:  awsx.NilIfEmpty(cmp.Or(given.MetadataText(), live.NotificationMetadata)),
	}
	if hook.NotificationTargetARN != nil {
		hook.RoleARN = awsx.NilIfEmpty(cmp.Or(given.Role, live.RoleARN))
	}
	return hook
}

func checkHook(given options.LifecycleHook, live, want state.Hook) error {
	notifies := want.NotificationTargetARN != nil
	switch {
	case state.Same(want, live): // AWS's own hooks may break the rules below
	case given.Name == "" || len(given.Name) > maxHookName || strings.Trim(given.Name, hookNameCharacters) != "":
		return fmt.Errorf("a name has 1 to %d letters, digits, hyphens, underscores and slashes", maxHookName)
	case want.LifecycleTransition == nil:
		return errors.New("a new hook needs lifecycle_transition")
	case notifies && want.RoleARN == nil:
		return errors.New("notification_target_arn needs role_arn")
	case utf8.RuneCountInString(aws.ToString(want.NotificationMetadata)) > maxHookMetadata:
		return fmt.Errorf("notification_metadata has at most %d characters", maxHookMetadata)
	case want.NotificationMetadata == nil && live.NotificationMetadata != nil:
		return errors.New("AWS takes no empty notification_metadata: remove the hook with state: absent, and add it again")
	}
	if !notifies && given.Target == nil && aws.ToString(given.Role) != "" {
		return errors.New("role_arn needs notification_target_arn")
	}
	return nil
}
