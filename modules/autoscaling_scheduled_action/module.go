// Package autoscalingscheduledaction manages a scheduled action of an Auto Scaling group.
package autoscalingscheduledaction

import (
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Group      string  `arg:"autoscaling_group_name,required" doc:"Name of the Auto Scaling group."`
	Name       string  `arg:"scheduled_action_name,required" doc:"Name of the action."`
	State      string  `arg:"state" default:"present" choices:"present,absent" doc:"Whether the action should exist."`
	Recurrence *string `arg:"recurrence" doc:"When the action runs, as five cron fields. Without one, a new action runs once, at start_time."`
	TimeZone   *string `arg:"time_zone" doc:"IANA time zone of recurrence, such as Europe/Paris. Empty means UTC."`
	Start      string  `arg:"start_time" doc:"When the action first runs, such as 2030-10-25 08:00, or in seconds since 1970. A time with no offset is in UTC."`
	End        *string `arg:"end_time" doc:"When a recurring action ends, written like start_time. Empty means never."`
	Min        *int32  `arg:"min_size,omitempty" min:"0" doc:"Minimum size to give the group."`
	Max        *int32  `arg:"max_size,omitempty" min:"0" doc:"Maximum size to give the group."`
	Desired    *int32  `arg:"desired_capacity,omitempty" min:"0" doc:"Desired capacity to give the group."`
}

type result struct {
	Name       string     `json:"scheduled_action_name" returned:"when state is present" doc:"Name of the action."`
	Start      *time.Time `json:"start_time" returned:"when state is present" doc:"When it next runs. Null in check mode if AWS has yet to work that out."`
	End        *time.Time `json:"end_time" returned:"when state is present" doc:"When it ends, or null."`
	TimeZone   *string    `json:"time_zone" returned:"when state is present" doc:"Time zone of the recurrence, or null."`
	Recurrence *string    `json:"recurrence" returned:"when state is present" doc:"Its cron fields, or null."`
	Min        *int32     `json:"min_size" returned:"when state is present" doc:"Minimum size that it sets, or null."`
	Max        *int32     `json:"max_size" returned:"when state is present" doc:"Maximum size that it sets, or null."`
	Desired    *int32     `json:"desired_capacity" returned:"when state is present" doc:"Desired capacity that it sets, or null."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "autoscaling_scheduled_action",
	Subject:  []string{"scheduled_action_name"},
	Aliases:  []string{"ec2_asg_scheduled_action"},
	Replaces: awsx.Collections,
	Summary:  "Manage a scheduled action of an Auto Scaling group",
	Description: []string{
		"Creates, changes or deletes an action that sets the group's sizes, once or on a schedule. It must set at least one size.",
		"An omitted option leaves the action's value alone. To stop an action from setting one of the sizes, delete it and create it again.",
	},
	Notes: []string{
		"In a recurring action, AWS moves the start to the next run. So a start_time that has passed counts as omitted, " +
			"and after an edit with no start_time the action next runs when its recurrence says, unless its start was put off beyond that.",
		"A task fails if its action has no run left. The result then has expired: true.",
	},
	Examples: `
- name: Grow before office hours
  autoscaling_scheduled_action:
    autoscaling_group_name: web
    scheduled_action_name: morning
    recurrence: 30 7 * * 1-5
    time_zone: Europe/Paris
    min_size: 4

- name: Remove the action
  autoscaling_scheduled_action:
    autoscaling_group_name: web
    scheduled_action_name: morning
    state: absent
`,
	Permissions: []string{"autoscaling:DescribeScheduledActions"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"autoscaling:PutScheduledUpdateGroupAction"}},
		{If: "state=absent", Actions: []string{"autoscaling:DeleteScheduledAction"}},
	},
	Lint: lint,
	Plan: awsx.Connected(plan),
}
