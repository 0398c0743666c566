// Package ec2 is the module ec2 of Ansible 2.x, which launches, counts, stops and terminates instances.
package ec2

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2",
	Replaces: awsx.Collections,
	Summary:  "Launch, count, start, stop or terminate instances, as Ansible 2.9 did",
	Description: []string{
		"Serves playbooks written for the module of this name, which amazon.aws 4.0 removed. New ones should use ec2_instance.",
		"With state=present, each run launches count instances, unless the task gives exact_count or id. It never updates an instance that exists.",
		"With exact_count, it launches what is lacking, or terminates the instances with the lowest ids. A rerun after an interruption launches none twice.",
	},
	Notes: []string{
		"Stopped instances count towards exact_count. Those that are shutting down do not.",
		"The options of a launch are accepted, and have no effect, in the other states.",
	},
	Examples: `
- name: Keep three masters in a subnet
  ec2:
    image: ami-0123456789abcdef0
    instance_type: m5.large
    vpc_subnet_id: subnet-0123456789abcdef0
    instance_tags: {host-type: master}
    count_tag: {host-type: master}
    exact_count: 3
    wait: true
  register: masters

- name: Terminate them
  ec2:
    state: absent
    instance_ids: "{{ masters.tagged_instances | map(attribute='id') | list }}"
`,
	Permissions: []string{
		"ec2:CreateTags", "ec2:DescribeInstanceAttribute", "ec2:DescribeInstances", "ec2:DescribeSecurityGroups", "ec2:DescribeSubnets",
		"ec2:ModifyInstanceAttribute", "ec2:ModifyNetworkInterfaceAttribute", "ec2:RebootInstances", "ec2:RunInstances",
		"ec2:StartInstances", "ec2:StopInstances", "ec2:TerminateInstances", "iam:PassRole",
	},
	Rules: ansiblemod.Rules{MutuallyExclusive: [][]string{
		{"exact_count", "count"},
		{"exact_count", "instance_ids"},
		{"network_interfaces", "assign_public_ip"},
		{"network_interfaces", "group"},
		{"network_interfaces", "group_id"},
		{"network_interfaces", "private_ip"},
		{"network_interfaces", "vpc_subnet_id"},
	}},
	ForgivingLists: true,
	Plan:           plan,
}
