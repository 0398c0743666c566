// Package ec2instance is the Ansible module that launches, updates, stops and terminates instances.
package ec2instance

import (
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_instance",
	Replaces: awsx.Collections,
	Subject:  []string{"name", "instance_ids"},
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
	Permissions: []string{"ec2:DescribeInstances", "ec2:DescribeSubnets"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "launch_template", Actions: []string{"ec2:DescribeLaunchTemplateVersions"}},
		{If: "state!=absent,terminated", Actions: []string{"ec2:CreateTags", "ec2:DescribeSecurityGroups"}},
		// A task that resizes, starts or stops an instance removes the tag of an interrupted resize.
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"state!=present", "purge_tags=true", "instance_type", "ebs_optimized", "network.ebs_optimized"},
			Actions: []string{"ec2:DeleteTags"},
		},
		{If: "state!=absent,terminated", AnyOf: []string{"image_id", "image", "launch_template"}, Actions: []string{"ec2:RunInstances"}},
		// The template may ask for Spot capacity or an instance profile.
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"launch_template"},
			Actions: []string{"iam:CreateServiceLinkedRole", "iam:PassRole"},
		},
		{If: "state!=absent,terminated", AnyOf: []string{"volumes.ebs.kms_key_id"}, Actions: []string{
			"kms:CreateGrant",
			"kms:Decrypt",
			"kms:DescribeKey",
			"kms:GenerateDataKeyWithoutPlaintext",
			"kms:ReEncryptFrom",
			"kms:ReEncryptTo",
		}},
		{AnyOf: []string{"state=absent,terminated", "exact_count"}, Actions: []string{"ec2:TerminateInstances"}},
		{If: "state=started,running,restarted,rebooted", Actions: []string{"ec2:DescribeInstanceStatus", "ec2:StartInstances"}},
		{If: "state=stopped,restarted,rebooted", Actions: []string{"ec2:StopInstances"}},
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"instance_type", "ebs_optimized", "network.ebs_optimized"},
			Actions: []string{"ec2:DescribeInstanceTypes", "ec2:ModifyInstanceAttribute", "ec2:StartInstances", "ec2:StopInstances"},
		},
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"security_group", "security_groups", "network", "network_interfaces.groups"},
			Actions: []string{"ec2:ModifyInstanceAttribute"},
		},
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"termination_protection"},
			Actions: []string{"ec2:DescribeInstanceAttribute", "ec2:ModifyInstanceAttribute"},
		},
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"source_dest_check", "network.source_dest_check"},
			Actions: []string{"ec2:ModifyInstanceAttribute", "ec2:ModifyNetworkInterfaceAttribute"},
		},
		{If: "state!=absent,terminated", AnyOf: []string{"metadata_options"}, Actions: []string{"ec2:ModifyInstanceMetadataOptions"}},
		{
			If:      "state!=absent,terminated",
			AnyOf:   []string{"network_interfaces_ids", "network.interfaces"},
			Actions: []string{"ec2:AttachNetworkInterface"},
		},
		{If: "state!=absent,terminated", AnyOf: []string{"iam_instance_profile"}, Actions: []string{
			"ec2:AssociateIamInstanceProfile",
			"ec2:DescribeIamInstanceProfileAssociations",
			"ec2:DisassociateIamInstanceProfile",
			"ec2:ReplaceIamInstanceProfileAssociation",
			"iam:GetInstanceProfile",
			"iam:PassRole",
		}},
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
	Validate:       validate,
	Plan:           plan,
}
