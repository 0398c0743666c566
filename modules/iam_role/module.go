// Package iamrole manages an IAM role and the instance profile of the same name.
package iamrole

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name            string            `arg:"name,required" aliases:"role_name" doc:"Name of the role."`
	State           string            `arg:"state" default:"present" choices:"present,absent" doc:"Whether the role should exist."`
	Trust           ansiblemod.JSON   `arg:"assume_role_policy_document" doc:"The trust policy, as JSON text or a dictionary. It is compared by meaning, not by layout or order."`
	Path            string            `arg:"path" aliases:"path_prefix,prefix" doc:"Path of a new role, which starts and ends with /. It is / when omitted, and cannot be changed later."`
	Description     *string           `arg:"description" doc:"Description of the role. Left alone when omitted."`
	SessionDuration *int32            `arg:"max_session_duration" min:"3600" max:"43200" doc:"Longest session, from 3600 to 43200 seconds. Left alone when omitted."`
	Boundary        *string           `arg:"boundary" aliases:"boundary_policy_arn" doc:"ARN of the policy that bounds the role's permissions. An empty text removes the boundary. Left alone when omitted."`
	ManagedPolicies []any             `arg:"managed_policies" aliases:"managed_policy" doc:"Names or ARNs of the managed policies to attach. Left alone when omitted."`
	PurgePolicies   bool              `arg:"purge_policies" aliases:"purge_policy,purge_managed_policies" default:"true" doc:"Whether to detach the policies that a given managed_policies does not list."`
	Tags            map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the role. Left alone when omitted."`
	PurgeTags       bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list. Those that start with aws: stay."`
	CreateProfile   bool              `arg:"create_instance_profile" default:"true" doc:"Whether to put the role in an instance profile of the same name, which is created if need be. The task fails if that profile holds another role."`
	DeleteProfile   bool              `arg:"delete_instance_profile" default:"false" doc:"Whether state=absent also deletes the instance profile of the same name, if the role is in it."`
	Wait            bool              `arg:"wait" default:"true" doc:"Whether to wait until IAM shows the change."`
	WaitTimeout     int32             `arg:"wait_timeout" default:"120" min:"0" doc:"Longest wait, in seconds."`
}

type result struct {
	roleView
	IAMRole roleView `json:"iam_role" returned:"when state is present" doc:"The role, in today's form. Its keys are repeated at the top level, in the form of Ansible 2.x."`
}

type roleView struct {
	iamx.RoleView
	AttachedPolicies []types.AttachedPolicy `json:"attached_policies" doc:"The attached managed policies."`
	Predicted        bool                   `json:"made_in_check_mode,omitempty" returned:"when check mode would create the role" doc:"True, and then the role has no ARN or id yet."`
}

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
	Permissions: []string{
		"iam:GetRole", "iam:CreateRole", "iam:UpdateRole", "iam:UpdateAssumeRolePolicy", "iam:DeleteRole", "iam:TagRole", "iam:UntagRole",
		"iam:PutRolePermissionsBoundary", "iam:DeleteRolePermissionsBoundary",
		"iam:ListPolicies", "iam:GetPolicy", "iam:GetPolicyVersion", "iam:ListAttachedRolePolicies", "iam:AttachRolePolicy", "iam:DetachRolePolicy",
		"iam:ListRolePolicies", "iam:GetRolePolicy", "iam:DeleteRolePolicy",
		"iam:ListInstanceProfilesForRole", "iam:GetInstanceProfile", "iam:CreateInstanceProfile", "iam:DeleteInstanceProfile",
		"iam:AddRoleToInstanceProfile", "iam:RemoveRoleFromInstanceProfile", "iam:PassRole",
	},
	Rules: ansiblemod.Rules{
		RequiredIf: []ansiblemod.Requirement{{Option: "state", Equals: "present", Needs: []string{"assume_role_policy_document"}}},
	},
	ForgivingLists: true,
	Plan:           plan,
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	p.Name = strings.TrimSpace(p.Name)
	if err := p.check(); err != nil {
		return nil, err
	}
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return planWith(ctx, client, p)
}

func planWith(ctx context.Context, client *iam.Client, p params) (*ansiblemod.Plan[result], error) {
	r := &planner{Role: iamx.Role{Client: client, Name: p.Name}, params: p}
	if p.State == "absent" {
		return &r.Plan, r.absent(ctx)
	}
	return &r.Plan, r.present(ctx)
}

// check refuses bad options before anything is written.
func (p params) check() error {
	problems := []error{iamx.CheckName("name", p.Name, 64)}
	if p.State == "absent" {
		return problems[0]
	}
	refuse := func(format string, args ...any) { problems = append(problems, fmt.Errorf(format, args...)) }
	if _, err := iamx.Parse(string(p.Trust)); err != nil {
		refuse("assume_role_policy_document is no policy document: %w", err)
	}
	if p.Path != "" && (len(p.Path) > 512 || !strings.HasPrefix(p.Path, "/") || !strings.HasSuffix(p.Path, "/")) {
		refuse("path must start and end with / and have at most 512 characters, but is %q", p.Path)
	}
	if boundary := aws.ToString(p.Boundary); boundary != "" && !isPolicyARN(boundary) {
		refuse("boundary must be the ARN of an IAM policy, but is %q", boundary)
	}
	if description := aws.ToString(p.Description); utf8.RuneCountInString(description) > 1000 || strings.ContainsFunc(description, isBeyondLatin1) {
		refuse("description can have up to 1000 characters, and only those of Latin-1")
	}
	for _, policy := range p.ManagedPolicies {
		// Taken for an empty list, it would detach everything.
		if policy != nil && strings.TrimSpace(ansiblemod.Text(policy)) == "" {
			refuse("managed_policies holds an empty name; to detach every policy, give []")
		}
	}
	spelling := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Tags)) {
		if other, taken := spelling[strings.ToLower(name)]; taken {
			refuse("tags: IAM takes %q and %q for the same name", other, name)
		}
		spelling[strings.ToLower(name)] = name
	}
	return errors.Join(append(problems, resource.CheckTags("tags", p.Tags))...)
}

func isBeyondLatin1(r rune) bool { return r > unicode.MaxLatin1 }
