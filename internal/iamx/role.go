package iamx

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// IAM's codes for an entity that is missing, and for one that is there already.
const (
	NotFound = "NoSuchEntity"
	Exists   = "EntityAlreadyExists"
)

// PageSize is the largest MaxItems.
func PageSize() *int32 { return new(int32(1000)) }

// Connect returns a client for a module's connection options.
func Connect(ctx context.Context, c awsx.Connection) (*iam.Client, error) {
	cfg, err := c.LoadGlobal(ctx)
	if err != nil {
		return nil, err
	}
	return iam.NewFromConfig(cfg), nil
}

// IsNotFound reports whether IAM answered that the entity does not exist.
func IsNotFound(err error) bool { return awsx.IsCode(err, NotFound) }

// Role reads one role and what belongs to it. For a missing role, the error of each method but Find [IsNotFound].
type Role struct {
	Client *iam.Client
	Name   string
}

// IsNamed compares a name with the role's as IAM does, without regard to case.
func (r Role) IsNamed(name string) bool { return strings.EqualFold(name, r.Name) }

func (r Role) explain(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s role %s: %w", what, r.Name, err)
}

// Get reads the role itself.
func (r Role) Get(ctx context.Context) (*types.Role, error) {
	if planned, known := r.planned(ctx); known {
		if planned == nil {
			return nil, r.explain("read", awsx.UnmadeError{})
		}
		return &planned.Role, nil
	}
	out, err := r.Client.GetRole(ctx, &iam.GetRoleInput{RoleName: &r.Name})
	if err != nil {
		return nil, r.explain("read", err)
	}
	if out.Role == nil {
		return nil, fmt.Errorf("read role %s: the reply holds no role", r.Name)
	}
	return out.Role, nil
}

// Find is Get that returns nil, and no error, when there is no such role.
func (r Role) Find(ctx context.Context) (*types.Role, error) {
	role, err := r.Get(ctx)
	return role, awsx.Ignore(err, NotFound)
}

// AttachedPolicies lists the role's managed policies.
func (r Role) AttachedPolicies(ctx context.Context) ([]types.AttachedPolicy, error) {
	if planned, _ := r.planned(ctx); planned != nil {
		return planned.Attached, nil
	}
	pages := iam.NewListAttachedRolePoliciesPaginator(r.Client, &iam.ListAttachedRolePoliciesInput{RoleName: &r.Name, MaxItems: PageSize()})
	policies, err := awsx.All(ctx, pages, func(page *iam.ListAttachedRolePoliciesOutput) []types.AttachedPolicy { return page.AttachedPolicies })
	return policies, r.explain("list the managed policies of", err)
}

// InlinePolicies lists the names of the role's inline policies.
func (r Role) InlinePolicies(ctx context.Context) ([]string, error) {
	if planned, known := PlannedPolicies.Lookup(ctx, PoliciesSubject("role", r.Name).Name); known || r.isNew(ctx) {
		return slices.Sorted(maps.Keys(planned)), nil
	}
	if PlannedRoles.Deleted(ctx, RoleSubject(r.Name).Name) {
		return nil, r.explain("list the inline policies of", awsx.UnmadeError{})
	}
	pages := iam.NewListRolePoliciesPaginator(r.Client, &iam.ListRolePoliciesInput{RoleName: &r.Name, MaxItems: PageSize()})
	names, err := awsx.All(ctx, pages, func(page *iam.ListRolePoliciesOutput) []string { return page.PolicyNames })
	return names, r.explain("list the inline policies of", err)
}

// Profiles lists the instance profiles that hold the role.
func (r Role) Profiles(ctx context.Context) ([]types.InstanceProfile, error) {
	if r.isNew(ctx) {
		return r.withPlannedProfiles(ctx, nil), nil
	}
	pages := iam.NewListInstanceProfilesForRolePaginator(r.Client, &iam.ListInstanceProfilesForRoleInput{RoleName: &r.Name, MaxItems: PageSize()})
	profiles, err := awsx.All(ctx, pages, func(page *iam.ListInstanceProfilesForRoleOutput) []types.InstanceProfile {
		return page.InstanceProfiles
	})
	return r.withPlannedProfiles(ctx, profiles), r.explain("list the instance profiles of", err)
}

// Trust returns the role's trust policy.
func Trust(role *types.Role) (Document, error) {
	d, err := Decode(aws.ToString(role.AssumeRolePolicyDocument))
	if err != nil {
		return d, fmt.Errorf("read the trust policy of role %s: %w", aws.ToString(role.RoleName), err)
	}
	return d, nil
}

// RoleView is a role as a result shows it.
type RoleView struct {
	*types.Role
	Document    any             `json:"assume_role_policy_document" doc:"The trust policy. In the form of Ansible 2.x, its keys are in snake_case."`
	RawDocument json.RawMessage `json:"assume_role_policy_document_raw" doc:"The trust policy, with its keys as written."`
	Tags        any             `json:"tags,omitempty" doc:"The tags, as a dictionary. In the form of Ansible 2.x, a list of key and value, when AWS sends any."`
}

// View shows a role in today's form, or in that of Ansible 2.x.
func View(role *types.Role, legacy bool) (RoleView, error) {
	v := RoleView{Role: role, Tags: TagsView(role.Tags, legacy)}
	if role.AssumeRolePolicyDocument == nil {
		return v, nil
	}
	trust, err := Trust(role)
	v.Document = trust.JSON
	v.RawDocument = trust.JSON
	if legacy {
		v.Document = snakeCased(trust.tree)
	}
	return v, err
}

// TagsView shows tags in today's form, or in that of Ansible 2.x.
func TagsView(tags []types.Tag, legacy bool) any {
	switch {
	case !legacy:
		return Tags(tags)
	case tags == nil:
		return nil
	}
	return tags
}

// Tags turns IAM's list of tags into a dictionary.
func Tags(tags []types.Tag) map[string]string {
	dict := map[string]string{}
	for _, tag := range tags {
		dict[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	return dict
}

// TagList turns a dictionary into IAM's list of tags.
func TagList(tags map[string]string) []types.Tag {
	return resource.TagList(tags, func(name, value *string) types.Tag { return types.Tag{Key: name, Value: value} })
}
