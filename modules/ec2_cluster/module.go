// Package ec2cluster is the Ansible module behind the cluster playbooks.
package ec2cluster

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cluster"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	cluster.Request
}

var Module = ansiblemod.Module[params, cluster.Result]{
	Name:    "ec2_cluster",
	Subject: []string{"cluster.name"},
	Summary: "Provision, upgrade, retire, roll back or destroy a cluster's node groups",
	Description: []string{
		"Does the work of the collection's playbooks, which check the cluster file and fill the inventory around it. Use those, unless you need a task.",
		"One task makes all the changes of a run, and owns the cluster meanwhile. It deletes a generation only right after it has seen the other one serve.",
	},
	Notes: []string{
		"It makes its changes through ec2_asg, ec2_lc, iam_role, iam_policy and the modules for scaling policies, alarms, schedules and hooks, which are built into it. Its permissions include theirs.",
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
	PermissionsIf: []ansiblemod.Permission{
		{From: readPermissions},
		{If: "action!=status,inventory,preview", From: writePermissions},
	},
	ForgivingLists: true,
	Plan:           awsx.Connected(plan),
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[cluster.Result], error) {
	return cluster.Plan(ctx, cfg, siblings(cfg), p.Request)
}
