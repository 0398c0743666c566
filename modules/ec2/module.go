// Package ec2 is the module ec2 of Ansible 2.x, which launches, counts, stops and terminates instances.
package ec2

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2",
	Replaces: awsx.Collections,
	Subject:  []string{"instance_ids", "id"},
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
	Permissions: []string{"ec2:DescribeInstances"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"ec2:RunInstances"}},
		{If: "state=present", AnyOf: []string{"instance_tags"}, Actions: []string{"ec2:CreateTags"}},
		{If: "state=present", AnyOf: []string{"instance_profile_name"}, Actions: []string{"iam:PassRole"}},
		{If: "state=present", AnyOf: []string{"spot_price"}, Actions: []string{"iam:CreateServiceLinkedRole"}},
		{AnyOf: []string{"state=absent", "exact_count"}, Actions: []string{"ec2:TerminateInstances"}},
		{If: "state=running", Actions: []string{"ec2:StartInstances"}},
		{If: "state=stopped", Actions: []string{"ec2:StopInstances"}},
		{If: "state=restarted", Actions: []string{"ec2:RebootInstances"}},
		{
			If:      "state!=absent",
			AnyOf:   []string{"group", "group_id"},
			Actions: []string{"ec2:DescribeSecurityGroups", "ec2:DescribeSubnets"},
		},
		{If: "state=running,stopped", AnyOf: []string{"group", "group_id"}, Actions: []string{"ec2:ModifyInstanceAttribute"}},
		{
			If:      "state!=absent",
			AnyOf:   []string{"termination_protection"},
			Actions: []string{"ec2:DescribeInstanceAttribute", "ec2:ModifyInstanceAttribute"},
		},
		{
			If:      "state!=absent",
			AnyOf:   []string{"source_dest_check"},
			Actions: []string{"ec2:ModifyInstanceAttribute", "ec2:ModifyNetworkInterfaceAttribute"},
		},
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
	Validate:       validate,
	Plan:           plan,
}
