// Package iaminstanceprofile manages an instance profile and the role in it.
package iaminstanceprofile

import (
	"context"
	"errors"
	"strings"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name      string            `arg:"name,required" aliases:"instance_profile_name" doc:"Name of the profile."`
	Path      string            `arg:"path" aliases:"path_prefix,prefix" doc:"Path of a new profile, which starts and ends with /. It is / when omitted, and cannot be changed later."`
	State     string            `arg:"state" default:"present" choices:"absent,present" doc:"Whether the profile should exist. Deleting it keeps its role."`
	Tags      map[string]string `arg:"tags" aliases:"resource_tags" doc:"Tags of the profile. Left alone when omitted."`
	PurgeTags bool              `arg:"purge_tags" default:"true" doc:"Whether to remove the tags that a given tags does not list."`
	Role      *string           `arg:"role" doc:"Name of the one role in the profile. An empty text takes the role out. Left alone when omitted."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "iam_instance_profile",
	Replaces: awsx.Collections,
	Summary:  "Manage an instance profile",
	Description: []string{
		"Creates, updates or deletes the profile through which instances get a role.",
		"A profile holds one role, so the old one has to leave before a new one joins. The new one is looked up first, and the old one is put back if IAM refuses it.",
	},
	Examples: `
- name: Give the nodes a profile
  iam_instance_profile:
    name: nodes
    role: production-nodes

- name: Delete the profile, and keep its role
  iam_instance_profile:
    name: nodes
    state: absent
`,
	Permissions: []string{"iam:GetInstanceProfile"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "state=present", Actions: []string{"iam:CreateInstanceProfile"}},
		{
			If:      "state=present",
			AnyOf:   []string{"role"},
			Actions: []string{"iam:AddRoleToInstanceProfile", "iam:GetRole", "iam:PassRole", "iam:RemoveRoleFromInstanceProfile"},
		},
		{If: "state=present", AnyOf: []string{"tags"}, Actions: []string{"iam:TagInstanceProfile", "iam:UntagInstanceProfile"}},
		{If: "state=absent", Actions: []string{"iam:DeleteInstanceProfile", "iam:RemoveRoleFromInstanceProfile"}},
	},
	Validate: validate,
	Plan:     plan,
}

// keeper is the resource.Resource for one task's profile.
type keeper struct {
	options params
	profile iamx.Profile
}

func (p params) absent() bool { return p.State == "absent" }

func (p params) check() error {
	badName := iamx.CheckName("name", p.Name, 128)
	if p.absent() {
		return badName
	}
	var badRole error
	if p.Role != nil && *p.Role != "" {
		badRole = iamx.CheckName("role", strings.TrimSpace(*p.Role), 64)
	}
	return errors.Join(badName, badRole, iamx.CheckPath("path", p.Path), resource.CheckTags("tags", p.Tags))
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
	return resource.Plan(ctx, keeper{options: p, profile: iamx.Profile{Client: client, Name: p.Name}})
}
