package iamx

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// What check mode carries to later tasks. IAM ignores the case of names, so these are in lower case.
const (
	PlannedRoles    preview.Kind[*PlannedRole]           = "iam-role"
	PlannedProfiles preview.Kind[*types.InstanceProfile] = "iam-instance-profile"
	// PlannedPolicies holds all the inline policies of a role, a user or a group: the documents by their names.
	PlannedPolicies preview.Kind[map[string]string] = "iam-inline-policies"
)

// PlannedRole is a role with its managed policies.
type PlannedRole struct {
	Role     types.Role
	Attached []types.AttachedPolicy
}

// RoleSubject names a role in the preview.
func RoleSubject(name string) preview.Subject { return PlannedRoles.Named(strings.ToLower(name)) }

// ProfileSubject names an instance profile in the preview.
func ProfileSubject(name string) preview.Subject { return PlannedProfiles.Named(strings.ToLower(name)) }

// PoliciesSubject names the inline policies of an identity, whose kind is role, user or group.
func PoliciesSubject(kind, name string) preview.Subject {
	subject := PlannedPolicies.Named(kind + "/" + strings.ToLower(name))
	if kind == "role" {
		return subject.In(RoleSubject(name).Ref())
	}
	return subject
}

// NewPlannedProfile returns an instance profile that a task would have made.
func NewPlannedProfile(name, path string) types.InstanceProfile {
	placeholder := PlannedProfiles.Placeholder(name)
	return types.InstanceProfile{InstanceProfileName: &name, Path: &path, Arn: placeholder, InstanceProfileId: placeholder}
}

func (r Role) planned(ctx context.Context) (*PlannedRole, bool) {
	return PlannedRoles.Lookup(ctx, RoleSubject(r.Name).Name)
}

// isNew reports whether an earlier task has only pretended to create the role, so that IAM knows nothing of it.
func (r Role) isNew(ctx context.Context) bool {
	planned, _ := r.planned(ctx)
	return planned != nil && PlannedRoles.IsPlaceholder(planned.Role.Arn)
}

// withPlannedProfiles returns the role's profiles as they would be after the earlier tasks in check mode.
func (r Role) withPlannedProfiles(ctx context.Context, listed []types.InstanceProfile) []types.InstanceProfile {
	subjectOf := func(p types.InstanceProfile) preview.Subject {
		return ProfileSubject(aws.ToString(p.InstanceProfileName))
	}
	choose := func(p *types.InstanceProfile, _ preview.Match) (types.InstanceProfile, bool) {
		return *p, r.IsNamed(RoleIn(p))
	}
	return preview.Over(ctx, PlannedProfiles, listed, subjectOf, choose)
}

// withoutDeletedRole empties a profile whose role an earlier task in check mode would have deleted. It takes nil.
func withoutDeletedRole(ctx context.Context, profile *types.InstanceProfile) *types.InstanceProfile {
	if profile != nil && PlannedRoles.Deleted(ctx, RoleSubject(RoleIn(profile)).Name) {
		profile.Roles = nil
	}
	return profile
}
