// Package autoscalinglifecyclehook manages a lifecycle hook of an Auto Scaling group.
package autoscalinglifecyclehook

import (
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Group         string  `arg:"autoscaling_group_name,required" doc:"Name of the Auto Scaling group."`
	Name          string  `arg:"lifecycle_hook_name,required" doc:"Name of the hook."`
	State         string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether the hook should exist."`
	Transition    *string `arg:"transition,omitempty" aliases:"lifecycle_transition" choices_from:"transition" doc:"When instances wait for the hook. Needed for a new hook."`
	Timeout       int32   `arg:"heartbeat_timeout,omitempty" doc:"Seconds that an instance waits without a heartbeat, from 30 to 7200. A new hook uses 3600."`
	DefaultResult *string `arg:"default_result,omitempty" choices:"ABANDON,CONTINUE" doc:"What happens when that time is up. A new hook uses ABANDON."`
	Target        string  `arg:"notification_target_arn" doc:"SNS topic, SQS queue or Lambda function to notify."`
	Role          string  `arg:"role_arn" doc:"Role that may publish to the topic or queue. It is ignored for a function."`
	Metadata      any     `arg:"notification_meta_data,omitempty" aliases:"notification_metadata" doc:"Text to send with each notification. A dictionary or list is sent as JSON."`
}

func (params) Choices() map[string][]string {
	return map[string][]string{
		"transition": {"autoscaling:EC2_INSTANCE_LAUNCHING", "autoscaling:EC2_INSTANCE_TERMINATING"},
	}
}

type result struct {
	Info    []types.LifecycleHook `json:"lifecycle_hook_info,omitempty" returned:"when state is present" doc:"The hook, as a list of one."`
	Removed *removed              `json:"lifecycle_hook_removed,omitempty" returned:"when the hook was deleted" doc:"The hook that was deleted."`
	Msg     string                `json:"msg,omitempty" returned:"when changed" doc:"What became of the hook."`
}

type removed struct {
	Name  string `json:"lifecycle_hook_name" doc:"Name of the hook."`
	Group string `json:"auto_scaling_group_name" doc:"Name of its group."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "autoscaling_lifecycle_hook",
	Subject:  []string{"lifecycle_hook_name"},
	Aliases:  []string{"ec2_asg_lifecycle_hook"},
	Replaces: awsx.Collections,
	Summary:  "Manage a lifecycle hook of an Auto Scaling group",
	Description: []string{
		"Creates, changes or deletes a hook, which holds instances while they launch or terminate.",
		"An option that is omitted, empty or 0 leaves the hook's value alone.",
	},
	Notes: []string{
		"A new group launches its first instances before a later task can add a hook. To hold those too, use lifecycle_hooks in ec2_asg.",
		"Deleting a hook abandons the launches that wait for it, and lets the terminations go on.",
		"AWS sends a test message to the target. Since a new role takes a while to work, a refusal is tried again for two minutes.",
	},
	Examples: `
- name: Give instances five minutes to finish their work
  autoscaling_lifecycle_hook:
    autoscaling_group_name: web
    lifecycle_hook_name: drain
    transition: autoscaling:EC2_INSTANCE_TERMINATING
    heartbeat_timeout: 300
    default_result: CONTINUE

- name: Remove the hook
  autoscaling_lifecycle_hook:
    autoscaling_group_name: web
    lifecycle_hook_name: drain
    state: absent
`,
	Permissions: []string{"autoscaling:DescribeLifecycleHooks"},
	PermissionsIf: []ansiblemod.Permission{
		// An update sends the hook's role again, even if the task names none.
		{If: "state=present", Actions: []string{"autoscaling:PutLifecycleHook", "iam:PassRole"}},
		{If: "state=absent", Actions: []string{"autoscaling:DeleteLifecycleHook"}},
	},
	Plan: awsx.Connected(plan),
}
