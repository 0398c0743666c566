// Package iamrole manages an IAM role and the instance profile of the same name.
package iamrole

import (
	"context"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

var Module = ansiblemod.Module[params, result]{
	Name:     "iam_role",
	Replaces: awsx.Collections,
	Summary:  "Manage IAM roles",
	Description: []string{
		"Creates, updates or deletes a role, with its managed policies, its tags and an instance profile of the same name.",
		"Deleting a role takes it out of its instance profiles, detaches its managed policies and deletes its inline ones.",
		"The steps are ordered so that, even after a failure, nobody can do with the role what they could do neither before the task nor after it. " +
			"When several policies change, their documents are read so that a Deny is attached first and detached last; without iam:GetPolicyVersion and iam:GetRolePolicy that part of the order is lost.",
	},
	Notes: []string{
		"With create_instance_profile, the task fails if the profile of the role's name holds another role.",
	},
	Examples: `
- name: Give the nodes a role and an instance profile
  iam_role:
    name: production-nodes
    assume_role_policy_document:
      Version: "2012-10-17"
      Statement:
        - Effect: Allow
          Principal: {Service: ec2.amazonaws.com}
          Action: sts:AssumeRole
    managed_policies: [AmazonSSMManagedInstanceCore]
  register: role

- name: Delete both
  iam_role:
    name: production-nodes
    state: absent
    delete_instance_profile: true
`,
	Permissions: []string{"iam:GetRole", "iam:ListAttachedRolePolicies"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"iam:CreateRole", "iam:UpdateAssumeRolePolicy"}},
		{If: "state=present", AnyOf: []string{"description", "max_session_duration"}, Actions: []string{"iam:UpdateRole"}},
		{If: "state=present boundary", Actions: []string{"iam:GetPolicy", "iam:PutRolePermissionsBoundary"}},
		{If: "state=present boundary=", Actions: []string{"iam:DeleteRolePermissionsBoundary"}},
		{If: "state=present", AnyOf: []string{"managed_policies"}, Actions: []string{
			"iam:AttachRolePolicy",
			"iam:GetPolicy",
			"iam:GetPolicyVersion",
			"iam:ListPolicies",
		}},
		{If: "state=present managed_policies purge_policies=true", Actions: []string{"iam:DetachRolePolicy"}},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"iam:TagRole", "iam:UntagRole"}},
		{If: "state=present", AnyOf: []string{"create_instance_profile=true"}, Actions: []string{
			"iam:AddRoleToInstanceProfile",
			"iam:CreateInstanceProfile",
			"iam:GetInstanceProfile",
			"iam:ListInstanceProfilesForRole",
			"iam:PassRole",
		}},
		{If: "state=absent", Actions: []string{
			"iam:DeleteRole",
			"iam:DeleteRolePolicy",
			"iam:DetachRolePolicy",
			"iam:GetPolicy",
			"iam:GetPolicyVersion",
			"iam:GetRolePolicy",
			"iam:ListInstanceProfilesForRole",
			"iam:ListRolePolicies",
			"iam:RemoveRoleFromInstanceProfile",
		}},
		{
			If:      "state=absent",
			AnyOf:   []string{"delete_instance_profile=true"},
			Actions: []string{"iam:DeleteInstanceProfile", "iam:GetInstanceProfile", "iam:TagRole"},
		},
	},
	Rules: ansiblemod.Rules{
		RequiredIf: []ansiblemod.Requirement{{Option: "state", Equals: "present", Needs: []string{"assume_role_policy_document"}}},
	},
	ForgivingLists: true,
	Validate:       validate,
	Plan:           plan,
}

// keeper is the resource.Resource for one task's role.
type keeper struct {
	options params
	role    iamx.Role
}

func validate(_ context.Context, p *params) error {
	p.Name = strings.TrimSpace(p.Name)
	return p.check()
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, keeper{options: p, role: iamx.Role{Client: client, Name: p.Name}})
}
