// Package ec2ami is the Ansible module that creates, shares and deregisters machine images.
package ec2ami

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_ami",
	Replaces: awsx.Collections,
	Subject:  []string{"name", "image_id"},
	Summary:  "Create, share or deregister a machine image",
	Description: []string{
		"With image_id, sets that image's description, tags and launch permissions, or deregisters it.",
		"Without it, creates an image from instance_id, or registers one from the snapshots in device_mapping. " +
			"If the account already has an image of that name, the task fails and names it, since it may hold old code.",
	},
	Notes: []string{
		"Creating an image reboots a running instance, unless no_reboot is true.",
		"A task that shares a pending image, or changes its description, waits until it is available even without wait.",
		"In check mode, the image_id of a new image is a placeholder.",
	},
	Examples: `
- name: Make an image of a build server
  amazon.aws.ec2_ami:
    name: web-1.4
    instance_id: i-0123456789abcdef0
    tags:
      role: web
    wait: true
  register: image

- name: Share it with one other account
  amazon.aws.ec2_ami:
    image_id: "{{ image.image_id }}"
    launch_permissions:
      user_ids: ["111122223333"]

- name: Remove an old image and its snapshots
  amazon.aws.ec2_ami:
    image_id: ami-0123456789abcdef0
    state: absent
    delete_snapshot: true
`,
	Permissions: []string{"ec2:DescribeImages"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"ec2:DescribeImageAttribute"}},
		{If: "state=present", AnyOf: []string{"instance_id"}, Actions: []string{"ec2:CreateImage"}},
		{If: "state=present", AnyOf: []string{"device_mapping", "image_location"}, Actions: []string{"ec2:RegisterImage"}},
		{If: "state=present", AnyOf: []string{"description", "launch_permissions"}, Actions: []string{"ec2:ModifyImageAttribute"}},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"ec2:CreateTags"}},
		{If: "state=present", AnyOf: []string{"purge_tags=true"}, Actions: []string{"ec2:DeleteTags"}},
		{If: "state=absent", Actions: []string{"ec2:DeregisterImage"}},
		{If: "state=absent", AnyOf: []string{"delete_snapshot=true"}, Actions: []string{"ec2:DeleteSnapshot"}},
	},
	Rules: ansiblemod.Rules{
		RequiredIf: []ansiblemod.Requirement{{Option: "state", Equals: absent, Needs: []string{"image_id"}}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}

func validate(ctx context.Context, p *params) error {
	p.trim()
	return p.check(ctx)
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, &image{options: p, client: client, id: p.ImageID})
}
