// Package ec2cluster is the Ansible module behind the cluster playbooks.
package ec2cluster

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cluster"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	cluster.Request
}

// ownPermissions are for the calls that it makes itself.
var ownPermissions = []string{
	"autoscaling:AttachTrafficSources",
	"autoscaling:CreateOrUpdateTags",
	"autoscaling:DeleteTags",
	"autoscaling:DescribeAutoScalingGroups",
	"autoscaling:DescribeLaunchConfigurations",
	"autoscaling:DescribeLifecycleHooks",
	"autoscaling:DescribePolicies",
	"autoscaling:DescribeScalingActivities",
	"autoscaling:DescribeScheduledActions",
	"autoscaling:PutLifecycleHook",
	"autoscaling:PutScalingPolicy",
	"autoscaling:PutScheduledUpdateGroupAction",
	"autoscaling:ResumeProcesses",
	"autoscaling:SuspendProcesses",
	"autoscaling:UpdateAutoScalingGroup",
	"cloudwatch:DeleteAlarms",
	"cloudwatch:DescribeAlarms",
	"cloudwatch:PutMetricAlarm",
	"ec2:DescribeImages",
	"ec2:DescribeInstances",
	"ec2:DescribeLaunchTemplateVersions",
	"ec2:DescribeLaunchTemplates",
	"ec2:DescribeSecurityGroups",
	"ec2:DescribeSubnets",
	"ec2:DescribeVpcs",
	"elasticloadbalancing:DescribeInstanceHealth",
	"elasticloadbalancing:DescribeTargetHealth",
	"iam:GetRole",
	"iam:GetRolePolicy",
	"iam:ListAttachedRolePolicies",
	"iam:ListInstanceProfilesForRole",
	"iam:ListRoles",
	"iam:TagRole",
	"iam:UntagRole",
}

var Module = ansiblemod.Module[params, cluster.Result]{
	Name:    "ec2_cluster",
	Summary: "Provision, upgrade, retire, roll back or destroy a cluster's node groups",
	Description: []string{
		"Does the work of the collection's playbooks, which check the cluster file and fill the inventory around it. Use those, unless you need a task.",
		"One task makes all the changes of a run, and owns the cluster meanwhile. It deletes a generation only right after it has seen the other one serve.",
	},
	Notes: []string{
		"It makes its changes through ec2_asg, ec2_lc, iam_role, iam_policy and the modules for scaling policies, alarms, schedules and hooks, which are built into it. Its permissions include theirs. It never uses those for the policies of IAM users and groups.",
	},
	Examples: `
- name: Delete the old generation, once the new one serves
  ansiblego.aws.ec2_cluster:
    action: retire
    cluster:
      name: demo
      vpc: demo
      node_groups:
        - name: web
          image: {name: node-*}
          instance_types: [t3.small]
          subnets: [nodes-a, nodes-b]
          security_groups: [nodes]
          min_size: 2
          max_size: 6
`,
	Permissions:    sets.Sorted(ownPermissions, siblingPermissions()),
	ForgivingLists: true,
	Plan:           awsx.Connected(plan),
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[cluster.Result], error) {
	return cluster.Plan(ctx, cfg, siblings(cfg), p.Request)
}
