// Package ec2asg is the module ec2_asg, which manages an Auto Scaling group.
//
// Data runs one way through the packages under internal, and each imports only those above it:
//
//	options   what the task says
//	state     what a group is, and how it is read
//	desired   the state with the options on top
//	steps     the writes and waits that lead from one to the other
//	report    the result and the diff
package ec2asg

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/report"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[options.Options, report.Result]{
	Name:     "ec2_asg",
	Aliases:  []string{"autoscaling_group"},
	Replaces: awsx.Collections,
	Summary:  "Manage an Auto Scaling group and replace its instances",
	Description: []string{
		"Creates, updates or deletes an Auto Scaling group. An omitted option leaves a live group alone, and an empty list clears, except for tags and lifecycle hooks.",
		"Replaces instances in batches, without letting healthy capacity fall. A batch that does not serve in the balancers is removed again.",
	},
	Notes: []string{
		"A replacement keeps its state in the group's tag " + rollout.RecordKey + ", so that a rerun can finish one that was killed.",
		"When a batch fails, the group goes back to launching what its old instances run.",
	},
	Examples: `
- name: Keep three web servers behind a target group
  ec2_asg:
    name: web
    launch_template: {launch_template_name: web}
    min_size: 2
    desired_capacity: 3
    max_size: 6
    vpc_zone_identifier: [subnet-0a1b2c3d, subnet-4e5f6a7b]
    target_group_arns: ["{{ web_target_group }}"]
    health_check_type: ELB
    tags:
      - {role: web, propagate_at_launch: true}

- name: Move to a new launch configuration, two instances at a time
  ec2_asg:
    name: web
    launch_config_name: web-2
    replace_all_instances: true
    replace_batch_size: 2
    replace_batch_pause: 60

- name: Keep two instances ready, and give each one five minutes to finish its work
  ec2_asg:
    name: web
    health_check_type: [ELB, EBS]
    warm_pool: {min_size: 2, pool_state: Stopped}
    instance_maintenance_policy: {min_healthy_percentage: 100, max_healthy_percentage: 150}
    lifecycle_hooks:
      - lifecycle_hook_name: finish-work
        lifecycle_transition: autoscaling:EC2_INSTANCE_TERMINATING
        heartbeat_timeout: 300
        default_result: CONTINUE

- name: Count capacity in vCPUs
  ec2_asg:
    name: workers
    max_size: 32
    desired_capacity: 16
    mixed_instances_policy:
      instance_types: [m6i.large, m6i.xlarge]
      weighted_capacity: {m6i.large: 2, m6i.xlarge: 4}

- name: Delete the group and its instances
  ec2_asg:
    name: web
    state: absent
`,
	Permissions: []string{"autoscaling:DescribeAutoScalingGroups"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{
			"autoscaling:DescribeScalingActivities",
			"autoscaling:UpdateAutoScalingGroup",
			"ec2:DescribeLaunchTemplates",
		}},
		{
			If:      "state=present",
			AnyOf:   []string{"launch_config_name", "launch_template"},
			Actions: []string{"autoscaling:CreateAutoScalingGroup", "ec2:DescribeAvailabilityZones", "iam:CreateServiceLinkedRole"},
		},
		{If: "state=present", AnyOf: []string{"launch_config_name"}, Actions: []string{"autoscaling:DescribeLaunchConfigurations"}},
		// AWS checks that the caller could launch from a template, which a launch configuration may be.
		{
			If:      "state=present",
			AnyOf:   []string{"launch_config_name", "launch_template", "mixed_instances_policy"},
			Actions: []string{"ec2:CreateTags", "ec2:DescribeLaunchTemplateVersions", "ec2:RunInstances", "iam:PassRole"},
		},
		// A rollout. A task that sets a size finishes an interrupted one, and may put the old launch template back.
		{
			If:    "state=present",
			AnyOf: []string{"replace_all_instances=true", "replace_instances", "min_size", "max_size", "desired_capacity"},
			Actions: []string{
				"autoscaling:CreateOrUpdateTags",
				"autoscaling:DeleteTags",
				"autoscaling:DescribeWarmPool",
				"autoscaling:PutWarmPool",
				"autoscaling:SetInstanceProtection",
				"autoscaling:TerminateInstanceInAutoScalingGroup",
				"ec2:CreateTags",
				"ec2:DescribeClassicLinkInstances",
				"ec2:DescribeInstances",
				"ec2:RunInstances",
				"elasticloadbalancing:DescribeInstanceHealth",
				"elasticloadbalancing:DescribeTargetHealth",
				"iam:PassRole",
			},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"replace_all_instances=true", "replace_instances"},
			Actions: []string{"autoscaling:DescribeInstanceRefreshes"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"load_balancers"},
			Actions: []string{"autoscaling:AttachLoadBalancers", "autoscaling:DetachLoadBalancers"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"target_group_arns"},
			Actions: []string{"autoscaling:AttachLoadBalancerTargetGroups", "autoscaling:DetachLoadBalancerTargetGroups"},
		},
		// The wait covers all balancers of the group, of both kinds.
		{If: "state=present", AnyOf: []string{"load_balancers", "target_group_arns", "wait_for_balancers"}, Actions: []string{
			"ec2:DescribeClassicLinkInstances",
			"ec2:DescribeInstances",
			"elasticloadbalancing:DescribeInstanceHealth",
			"elasticloadbalancing:DescribeTargetHealth",
		}},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"autoscaling:CreateOrUpdateTags"}},
		{If: "state=present", AnyOf: []string{"purge_tags=true"}, Actions: []string{"autoscaling:DeleteTags"}},
		{If: "state=present", AnyOf: []string{"lifecycle_hooks"}, Actions: []string{
			"autoscaling:DescribeLifecycleHooks",
			"autoscaling:PutLifecycleHook",
			"iam:PassRole",
		}},
		{
			If:      "state=present lifecycle_hooks",
			AnyOf:   []string{"purge_lifecycle_hooks=true", "lifecycle_hooks.state=absent"},
			Actions: []string{"autoscaling:DeleteLifecycleHook"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"warm_pool"},
			Actions: []string{"autoscaling:DescribeWarmPool", "autoscaling:PutWarmPool"},
		},
		{If: "state=present warm_pool.state=absent", Actions: []string{"autoscaling:DeleteWarmPool"}},
		{
			If:      "state=present",
			AnyOf:   []string{"suspend_processes"},
			Actions: []string{"autoscaling:ResumeProcesses", "autoscaling:SuspendProcesses"},
		},
		{
			If:      "state=present",
			AnyOf:   []string{"metrics_collection", "metrics_list"},
			Actions: []string{"autoscaling:DisableMetricsCollection", "autoscaling:EnableMetricsCollection"},
		},
		{If: "state=present", AnyOf: []string{"notification_topic"}, Actions: []string{
			"autoscaling:DeleteNotificationConfiguration",
			"autoscaling:DescribeNotificationConfigurations",
			"autoscaling:PutNotificationConfiguration",
		}},
		{If: "state=present", AnyOf: []string{"detach_instances"}, Actions: []string{"autoscaling:DetachInstances"}},
		{If: "state=absent", Actions: []string{
			"autoscaling:DeleteAutoScalingGroup",
			"autoscaling:DescribeWarmPool",
			"autoscaling:PutWarmPool",
			"autoscaling:ResumeProcesses",
			"autoscaling:TerminateInstanceInAutoScalingGroup",
			"autoscaling:UpdateAutoScalingGroup",
		}},
	},
	Rules: ansiblemod.Rules{MutuallyExclusive: [][]string{
		{"replace_all_instances", "replace_instances"},
		{"launch_config_name", "launch_template"},
		{"replace_all_instances", "detach_instances"},
	}},
	ForgivingLists: true,
	Validate:       validate,
	Lint:           lint,
	Plan:           awsx.Connected(plan),
}
