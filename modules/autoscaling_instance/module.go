// Package autoscalinginstance is the Ansible module that moves instances into and out of an Auto Scaling group.
package autoscalinginstance

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "autoscaling_instance",
	Subject:  []string{"group_name"},
	Replaces: awsx.Collections,
	Summary:  "Attach, detach, terminate or protect the instances of an Auto Scaling group",
	Description: []string{
		"Applies state, then protection, then health. An instance that is still on its way into service, into Standby or out of the group is awaited first.",
		"A task that would take the desired capacity past the group's minimum or maximum fails before it changes anything.",
	},
	Notes: []string{
		"Unless decrement_desired_capacity is true, the group launches a new instance for each one that is taken out of service.",
		"Attaching an instance, or ending its Standby, raises the desired capacity.",
	},
	Examples: `
- name: Take an instance out of service for maintenance
  amazon.aws.autoscaling_instance:
    group_name: web
    instance_ids: [i-0123456789abcdef0]
    state: standby
    decrement_desired_capacity: true

- name: Put it back, and protect it from scale-in
  amazon.aws.autoscaling_instance:
    group_name: web
    instance_ids: [i-0123456789abcdef0]
    state: present
    protection: true
`,
	// Check mode reads the group's launch template, to preview the instances that the group would launch.
	Permissions: []string{"autoscaling:DescribeAutoScalingGroups", "ec2:DescribeLaunchTemplates"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state!=terminated,detached,standby", Actions: []string{"autoscaling:AttachInstances", "autoscaling:ExitStandby"}},
		{If: "state=standby", Actions: []string{"autoscaling:EnterStandby"}},
		{If: "state=detached", Actions: []string{"autoscaling:DetachInstances"}},
		{If: "state=terminated", Actions: []string{"autoscaling:TerminateInstanceInAutoScalingGroup"}},
		{If: "purge_instances=true", Actions: []string{
			"autoscaling:TerminateInstanceInAutoScalingGroup",
			"ec2:DescribeClassicLinkInstances",
			"ec2:DescribeInstances",
			"elasticloadbalancing:DescribeInstanceHealth",
			"elasticloadbalancing:DescribeTargetHealth",
		}},
		{If: "health", Actions: []string{"autoscaling:SetInstanceHealth"}},
		{If: "protection", Actions: []string{"autoscaling:SetInstanceProtection"}},
	},
	Rules: ansiblemod.Rules{RequiredIf: []ansiblemod.Requirement{
		{Option: "state", Equals: terminated, Needs: []string{"instance_ids"}},
		{Option: "state", Equals: detached, Needs: []string{"instance_ids"}},
		{Option: "state", Equals: standby, Needs: []string{"instance_ids"}},
	}},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}
