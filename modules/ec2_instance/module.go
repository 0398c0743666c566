// Package ec2instance is the Ansible module that launches, updates, stops and terminates instances.
package ec2instance

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_instance",
	Replaces: awsx.Collections,
	Summary:  "Launch, update, start, stop or terminate instances",
	Description: []string{
		"Selects instances by instance_ids and filters. With neither, it selects by name, subnet and image together, so a new image launches a new instance.",
		"If none matches, it launches one. A rerun after an interruption launches none twice, except with count.",
		"It changes an instance only if an id, a name, a network interface or a filter on more than the state selects it.",
	},
	Notes: []string{
		"On instances that exist, it keeps the tags, type, security groups, instance profile, metadata options, attached interfaces, termination_protection, ebs_optimized and source_dest_check. The other options apply only at launch.",
		"A new instance_type stops and starts each running instance in turn. The task fails first if that would wipe an instance store, or if the instance is in an Auto Scaling group.",
	},
	Examples: `
- name: Keep one bastion
  amazon.aws.ec2_instance:
    name: bastion
    image_id: ami-0123456789abcdef0
    instance_type: t3.small
    vpc_subnet_id: subnet-0123456789abcdef0
    security_groups: [ssh]
  register: bastion

- name: Stop the test machines
  amazon.aws.ec2_instance:
    state: stopped
    filters:
      tag:stage: test
`,
	Permissions: []string{
		"ec2:AssociateIamInstanceProfile", "ec2:AttachNetworkInterface", "ec2:CreateTags", "ec2:DeleteTags",
		"ec2:DescribeIamInstanceProfileAssociations", "ec2:DescribeInstanceAttribute", "ec2:DescribeInstanceStatus",
		"ec2:DescribeInstanceTypes", "ec2:DescribeInstances", "ec2:DescribeLaunchTemplateVersions", "ec2:DescribeSecurityGroups",
		"ec2:DescribeSubnets", "ec2:DisassociateIamInstanceProfile", "ec2:ModifyInstanceAttribute", "ec2:ModifyInstanceMetadataOptions",
		"ec2:ModifyNetworkInterfaceAttribute", "ec2:ReplaceIamInstanceProfileAssociation", "ec2:RunInstances", "ec2:StartInstances",
		"ec2:StopInstances", "ec2:TerminateInstances", "iam:GetInstanceProfile", "iam:PassRole",
	},
	Rules: ansiblemod.Rules{MutuallyExclusive: [][]string{
		{"security_groups", "security_group"},
		{"availability_zone", "vpc_subnet_id"},
		{"aap_callback", "user_data"},
		{"image_id", "image"},
		{"exact_count", "count"},
		{"exact_count", "instance_ids"},
		{"network", "network_interfaces"},
		{"network", "network_interfaces_ids"},
		{"security_group", "network_interfaces_ids"},
		{"security_groups", "network_interfaces_ids"},
	}},
	ForgivingLists: true,
	Plan:           plan,
}
