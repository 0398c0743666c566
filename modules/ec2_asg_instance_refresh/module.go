// Package ec2asginstancerefresh starts, follows and cancels an instance refresh.
package ec2asginstancerefresh

import (
	"cmp"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name        string                `arg:"name,required" aliases:"group_name" doc:"Name of the Auto Scaling group."`
	State       string                `arg:"state,required" choices:"started,cancelled" doc:"With started, a refresh is started unless one is in progress. With cancelled, one in progress is cancelled."`
	Strategy    string                `arg:"strategy" default:"Rolling" doc:"How AWS replaces the instances."`
	Preferences *preferences          `arg:"preferences" doc:"Settings of a new refresh."`
	Desired     *desiredConfiguration `arg:"desired_configuration" doc:"What a new refresh launches. The group takes it over once the refresh has succeeded. What it omits stays as the group has it."`
	Wait        bool                  `arg:"wait" default:"false" doc:"Whether to wait for the refresh to end. With state=started, the task then succeeds only if the refresh does and no instance is outdated."`
	WaitTimeout int32                 `arg:"wait_timeout" default:"3600" min:"0" doc:"Seconds to wait for a refresh, on top of the task's checkpoint delays and bake time. The refresh goes on after a timeout, and a rerun joins it."`
}

type result struct {
	Refresh *types.InstanceRefresh `json:"instance_refreshes,omitempty" returned:"when there is a refresh" doc:"The one refresh that the task started, joined or cancelled, or else the group's last."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_asg_instance_refresh",
	Aliases:  []string{"autoscaling_instance_refresh"},
	Replaces: awsx.Collections,
	Summary:  "Start, follow or cancel an Auto Scaling group's instance refresh",
	Description: []string{
		"Has AWS replace the instances of an Auto Scaling group. While a refresh is in progress, running the task again joins it and changes nothing.",
		"Once that refresh has ended, state=started starts another. With preferences.skip_matching it does so only if there is something to change.",
	},
	Notes: []string{
		"An instance is outdated if the group would not launch it now: it has another launch configuration, template, version or instance type. Instances in a warm pool count too.",
		"With wait, a task that joins a refresh starts another if the first leaves outdated instances. Check mode cannot foresee that. If the task's own refresh leaves some, as when the group is changed meanwhile, it fails.",
		"Outdated instances cause only a warning if the task asks to leave them: with Ignore, or with a last checkpoint below 100.",
		"A refresh towards another desired_configuration is not joined. With wait, the task starts its own after that one. Without wait, it fails, as it does while AWS rolls a refresh back.",
		"A refresh leaves the group's sizes alone, so desired_configuration may not change the weight of a running instance. Do that with ec2_asg.",
		"AWS judges new instances by the group's health checks alone. Without the ELB check, a refresh goes on even if they fail in the load balancer.",
		"ec2:DescribeLaunchTemplates is used for a $Latest or $Default version, and autoscaling:DescribeWarmPool for a group with a warm pool, when the task has wait or skip_matching.",
	},
	Examples: `
- name: Replace the outdated instances, and wait
  ec2_asg_instance_refresh:
    name: web
    state: started
    preferences: {min_healthy_percentage: 100, max_healthy_percentage: 150, skip_matching: true}
    wait: true

- name: Move to version 8, pausing after a fifth of the group, and go back if that fails
  ec2_asg_instance_refresh:
    name: web
    state: started
    desired_configuration:
      launch_template: {launch_template_name: web, version: 8}
    preferences:
      skip_matching: true
      auto_rollback: true
      alarm_specification: {alarms: [web-errors]}
      checkpoint_percentages: [20, 100]
      checkpoint_delay: 600
    wait: true
    wait_timeout: 7200

- name: Stop a refresh
  ec2_asg_instance_refresh:
    name: web
    state: cancelled
`,
	Permissions: []string{"autoscaling:DescribeInstanceRefreshes"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=started", Actions: []string{
			"autoscaling:DescribeAutoScalingGroups",
			"autoscaling:DescribeWarmPool",
			"autoscaling:StartInstanceRefresh",
			"ec2:DescribeLaunchTemplates",
		}},
		// AWS checks that the caller could launch from the template.
		{
			If:      "state=started",
			AnyOf:   []string{"desired_configuration"},
			Actions: []string{"ec2:CreateTags", "ec2:DescribeLaunchTemplateVersions", "ec2:RunInstances", "iam:PassRole"},
		},
		{If: "state=cancelled", Actions: []string{"autoscaling:CancelInstanceRefresh"}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           awsx.Connected(planRefresh),
}

func (p *params) check() error {
	switch {
	case strings.TrimSpace(p.Name) == "":
		return errors.New("name is empty")
	case p.State == "cancelled" && p.Preferences != nil:
		return errors.New("preferences cannot be given with state=cancelled")
	case p.State == "cancelled" && p.Desired != nil:
		return errors.New("desired_configuration cannot be given with state=cancelled")
	case aws.ToBool(p.preferences().AutoRollback) && p.Desired == nil:
		return ansiblemod.Missingf("preferences.auto_rollback needs desired_configuration: without it, AWS has nothing to go back to")
	}
	return cmp.Or(p.preferences().check(), p.Desired.check())
}

// preferences is never nil.
func (p *params) preferences() *preferences { return cmp.Or(p.Preferences, &preferences{}) }
