package scaling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Hook holds the settings of a lifecycle hook. The zero Hook is one that does not exist.
type Hook = types.LifecycleHookSpecification

const (
	maxHookName        = 255
	maxHookMetadata    = 4000
	minHeartbeat       = 30
	maxHeartbeat       = 7200
	hookNameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_/"
)

// Hooks returns the group's hooks with these names, or all of them without names.
func Hooks(ctx context.Context, api *autoscaling.Client, group string, names ...string) ([]types.LifecycleHook, error) {
	read := ruleRead[types.LifecycleHook]{kind: PlannedHooks, group: group, names: names, identify: identifyHook}
	hooks, err := read.run(ctx, func() ([]types.LifecycleHook, error) {
		out, err := api.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: &group, LifecycleHookNames: names})
		if err != nil {
			return nil, err
		}
		return out.LifecycleHooks, nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the lifecycle hooks of group %q: %w", group, err)
	}
	return hooks, nil
}

// HookSettings returns the settings of a hook that was read.
func HookSettings(live types.LifecycleHook) Hook {
	hook := Hook{
		LifecycleHookName:     live.LifecycleHookName,
		LifecycleTransition:   live.LifecycleTransition,
		HeartbeatTimeout:      live.HeartbeatTimeout,
		DefaultResult:         live.DefaultResult,
		NotificationTargetARN: awsx.NilIfEmpty(live.NotificationTargetARN),
		NotificationMetadata:  awsx.NilIfEmpty(live.NotificationMetadata),
	}
	if takesRole(hook) {
		hook.RoleARN = awsx.NilIfEmpty(live.RoleARN)
	}
	return hook
}

// takesRole reports whether the hook notifies a topic or a queue. A Lambda function lets AWS in by its own policy.
func takesRole(hook Hook) bool {
	if hook.NotificationTargetARN == nil {
		return false
	}
	target, err := arn.Parse(*hook.NotificationTargetARN)
	return err != nil || target.Service != "lambda"
}

// HookMetadata returns the text of a metadata option, or nil when it is omitted.
// Before 2.19, Ansible turns JSON text that holds a variable into a dictionary.
func HookMetadata(option any) *string {
	switch option.(type) {
	case nil:
		return nil
	case map[string]any, []any:
		return new(string(ansiblemod.Marshal(option)))
	}
	return new(ansiblemod.Text(option))
}

// MergeHook returns live with the fields of given on top, or says why AWS would refuse that.
// An empty target removes the target and the role. The result is the whole hook,
// since PutLifecycleHook may reset the fields that a request leaves out.
func MergeHook(live, given Hook) (Hook, error) {
	hook := Hook{
		LifecycleHookName:     given.LifecycleHookName,
		LifecycleTransition:   cmp.Or(given.LifecycleTransition, live.LifecycleTransition),
		HeartbeatTimeout:      cmp.Or(given.HeartbeatTimeout, live.HeartbeatTimeout, aws.Int32(3600)),
		DefaultResult:         cmp.Or(given.DefaultResult, live.DefaultResult, aws.String("ABANDON")),
		NotificationTargetARN: awsx.NilIfEmpty(cmp.Or(given.NotificationTargetARN, live.NotificationTargetARN)),
		NotificationMetadata:  awsx.NilIfEmpty(cmp.Or(given.NotificationMetadata, live.NotificationMetadata)),
	}
	if takesRole(hook) {
		hook.RoleARN = awsx.NilIfEmpty(cmp.Or(given.RoleARN, live.RoleARN))
	}
	if hook.NotificationTargetARN == nil && given.NotificationTargetARN == nil && aws.ToString(given.RoleARN) != "" {
		return hook, errors.New("role_arn needs notification_target_arn")
	}
	if reflect.DeepEqual(hook, live) {
		return hook, nil // AWS's own hooks may break the rules of checkHook
	}
	if hook.NotificationMetadata == nil && live.NotificationMetadata != nil {
		return hook, errors.New("AWS takes no empty notification_metadata: remove the hook with state: absent, and add it again")
	}
	return hook, checkHook(hook)
}

func checkHook(hook Hook) error {
	name := aws.ToString(hook.LifecycleHookName)
	switch {
	case name == "" || len(name) > maxHookName || strings.Trim(name, hookNameCharacters) != "":
		return fmt.Errorf("a name has 1 to %d letters, digits, hyphens, underscores and slashes", maxHookName)
	case hook.LifecycleTransition == nil:
		return errors.New("a new hook needs lifecycle_transition")
	case *hook.HeartbeatTimeout < minHeartbeat || *hook.HeartbeatTimeout > maxHeartbeat:
		return fmt.Errorf("heartbeat_timeout must be from %d to %d seconds", minHeartbeat, maxHeartbeat)
	case takesRole(hook) && hook.RoleARN == nil:
		return errors.New("notification_target_arn needs role_arn")
	case utf8.RuneCountInString(aws.ToString(hook.NotificationMetadata)) > maxHookMetadata:
		return fmt.Errorf("notification_metadata has at most %d characters", maxHookMetadata)
	}
	return nil
}

// IsHookRoleUnseen reports whether AWS could not send a hook's test message. It says
// the same of a role that was just created and of one that may not publish.
func IsHookRoleUnseen(err error) bool {
	return awsx.IsValidation(err, "Unable to publish test message")
}

// PutHook turns the hook live into hook. It waits for a new role to work.
func PutHook(ctx context.Context, api *autoscaling.Client, group string, live, hook Hook) error {
	in := &autoscaling.PutLifecycleHookInput{
		AutoScalingGroupName:  &group,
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
	return wait.While(ctx, awsx.ProfileLag, IsHookRoleUnseen, func(ctx context.Context) error {
		_, err := api.PutLifecycleHook(ctx, in)
		return err
	})
}

// DeleteHook removes a hook, unless it is gone already.
func DeleteHook(ctx context.Context, api *autoscaling.Client, group, name string) error {
	_, err := api.DeleteLifecycleHook(ctx, &autoscaling.DeleteLifecycleHookInput{AutoScalingGroupName: &group, LifecycleHookName: &name})
	return ignoreNotFound(err)
}
