// Package iamrolefacts lists IAM roles.
package iamrolefacts

import (
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Name       *string `arg:"name" aliases:"role_name" doc:"Name of one role. An unknown or empty name matches nothing."`
	PathPrefix *string `arg:"path_prefix" aliases:"path,prefix" doc:"Only roles at or below this path. A missing / is added at either end. An empty path matches nothing."`
}

type result struct {
	Roles []role `json:"iam_roles" doc:"The roles that match."`
}

type role struct {
	iamx.RoleView
	InlinePolicies  []string               `json:"inline_policies" doc:"Names of the inline policies."`
	ManagedPolicies []types.AttachedPolicy `json:"managed_policies" doc:"The attached policies."`
	Profiles        []profile              `json:"instance_profiles" doc:"The instance profiles that hold the role."`
}

type profile struct {
	types.InstanceProfile
	Roles []iamx.RoleView `json:"roles" doc:"The role in the profile."`
	Tags  any             `json:"tags,omitempty" doc:"The profile's tags, in the same form as the role's."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "iam_role_facts",
	Aliases:     []string{"iam_role_info"},
	Replaces:    awsx.Collections,
	Summary:     "List IAM roles",
	Description: []string{"Returns one role, those under a path, or all, each with its policies and instance profiles."},
	Notes: []string{
		"Under the name iam_role_facts, trust policies and tags have the form of Ansible 2.x. Under iam_role_info, they have today's.",
		"AWS sends a role's tags, permissions boundary and last use only when it is looked up by name.",
	},
	Examples: `
- name: Look at one role
  iam_role_facts:
    name: production-nodes
  register: found

- name: List the roles under a path
  iam_role_facts:
    path_prefix: /clusters/
  register: found
`,
	Permissions:    []string{"iam:GetRole", "iam:ListRoles", "iam:ListRolePolicies", "iam:ListAttachedRolePolicies", "iam:ListInstanceProfilesForRole"},
	Rules:          ansiblemod.Rules{MutuallyExclusive: [][]string{{"name", "path_prefix"}}},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	if query.Blank(ctx, "name", p.Name) || query.Blank(ctx, "path_prefix", p.PathPrefix) {
		return &result{}, nil
	}
	client, err := iamx.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	if p.Name != nil {
		return readNamed(ctx, iamx.Role{Client: client, Name: strings.TrimSpace(*p.Name)})
	}
	return readUnder(ctx, client, aws.ToString(p.PathPrefix))
}

// readNamed makes all four calls at once, since each needs only the name.
func readNamed(ctx context.Context, source iamx.Role) (*result, error) {
	var (
		found   *types.Role
		lists   roleLists
		listErr error
	)
	readLists := func(ctx context.Context) error { return lists.read(ctx, source) }
	exists := func() bool { return found != nil }
	err := awsx.Speculate(ctx, awsx.Into(&found, source.Find), exists, awsx.KeepError(&listErr, readLists))
	if err != nil || found == nil {
		return &result{}, err
	}
	if iamx.IsNotFound(listErr) { // it was just created, or just deleted
		listErr = readLists(ctx)
	}
	if listErr != nil {
		return &result{}, awsx.Ignore(listErr, iamx.NotFound)
	}
	described, err := describe(ctx, found, lists)
	if err != nil {
		return nil, err
	}
	return &result{Roles: []role{*described}}, nil
}

func readUnder(ctx context.Context, client *iam.Client, prefix string) (*result, error) {
	found, err := listRoles(ctx, client, prefix)
	if err != nil {
		return nil, err
	}
	// Each role takes three calls at once.
	roles := make([]*role, len(found))
	err = ansiblemod.ForEach(ctx, len(found), awsx.Concurrency/3, func(ctx context.Context, i int) error {
		var lists roleLists
		err := lists.read(ctx, iamx.Role{Client: client, Name: aws.ToString(found[i].RoleName)})
		if err != nil {
			return awsx.Ignore(err, iamx.NotFound) // deleted since it was listed
		}
		roles[i], err = describe(ctx, &found[i], lists)
		return err
	})
	r := &result{}
	for _, described := range roles {
		if described != nil {
			r.Roles = append(r.Roles, *described)
		}
	}
	return r, err
}

func listRoles(ctx context.Context, client *iam.Client, prefix string) ([]types.Role, error) {
	path := "/"
	if inner := strings.Trim(prefix, "/ "); inner != "" {
		path += inner + "/"
	}
	pages := iam.NewListRolesPaginator(client, &iam.ListRolesInput{PathPrefix: &path, MaxItems: iamx.PageSize()})
	found, err := awsx.All(ctx, pages, func(page *iam.ListRolesOutput) []types.Role { return page.Roles })
	if err != nil {
		return nil, fmt.Errorf("list the roles under %s: %w", path, err)
	}
	return found, nil
}

// roleLists is what belongs to a role, and takes calls of its own.
type roleLists struct {
	inline   []string
	managed  []types.AttachedPolicy
	profiles []types.InstanceProfile
}

func (l *roleLists) read(ctx context.Context, source iamx.Role) error {
	return awsx.RunAll(ctx,
		awsx.Into(&l.inline, source.InlinePolicies),
		awsx.Into(&l.managed, source.AttachedPolicies),
		awsx.Into(&l.profiles, source.Profiles))
}

func describe(ctx context.Context, found *types.Role, lists roleLists) (*role, error) {
	r := role{InlinePolicies: lists.inline, ManagedPolicies: lists.managed}
	legacy := query.Legacy(ctx)
	var err error
	if r.RoleView, err = iamx.View(found, legacy); err != nil {
		return nil, err
	}
	for _, p := range lists.profiles {
		shown := profile{InstanceProfile: p, Roles: make([]iamx.RoleView, len(p.Roles)), Tags: iamx.TagsView(p.Tags, legacy)}
		for i := range p.Roles {
			if shown.Roles[i], err = iamx.View(&p.Roles[i], legacy); err != nil {
				return nil, err
			}
		}
		r.Profiles = append(r.Profiles, shown)
	}
	return &r, nil
}
