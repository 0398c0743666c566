package iamfake

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Default quotas.
const (
	mostRoles       = 1000
	mostTags        = 50
	largestTrust    = 2048
	defaultDuration = 3600
	longestDuration = 43200
)

// Role is a stored role. Its trust policy is plain JSON.
type Role struct {
	types.Role
	Attached []string // ARNs
	Inline   Inline
}

func (s State) role(name *string) (*Role, error) { return find(s.Roles, "role", name) }

// shown is the role as GetRole gives it.
func (r *Role) shown() *types.Role {
	role := awstest.Copy[types.Role](r.Role)
	role.AssumeRolePolicyDocument = encoded(*r.AssumeRolePolicyDocument)
	return &role
}

// listed leaves out what ListRoles says that lists do not return.
func (r *Role) listed() types.Role {
	role := r.shown()
	role.PermissionsBoundary = nil
	role.RoleLastUsed = nil
	role.Tags = nil
	return *role
}

func checkTrust(document *string) error {
	if documentSize(aws.ToString(document)) > largestTrust {
		return overQuota("ACLSizePerRole", largestTrust)
	}
	return checkDocument(document)
}

// sessionDuration gives one hour when none is stated, on an update too (UpdateRole).
func sessionDuration(given *int32) (*int32, error) {
	if given == nil {
		return new(int32(defaultDuration)), nil
	}
	if *given < defaultDuration || *given > longestDuration {
		return nil, awstest.Refusal("ValidationError", "The requested MaxSessionDuration must be between 1 and 12 hours.")
	}
	return new(*given), nil
}

func (s State) boundary(arn *string) (*types.AttachedPermissionsBoundary, error) {
	policy, err := s.policy(arn)
	if err != nil {
		return nil, err
	}
	return &types.AttachedPermissionsBoundary{
		PermissionsBoundaryArn:  policy.Arn,
		PermissionsBoundaryType: types.PermissionsBoundaryAttachmentTypePolicy,
	}, nil
}

// withTags returns have with more on top. A role's tag names ignore case (the User Guide's "Tags for AWS Identity and Access Management resources").
func withTags(have, more []types.Tag) ([]types.Tag, error) {
	tags := slices.Clone(have)
	given := map[string]bool{}
	for _, tag := range awstest.Copy[[]types.Tag](more) {
		name := key(tag.Key)
		if given[name] || strings.HasPrefix(name, "aws:") {
			return nil, awstest.Refusal("InvalidInput", "The tag key %s is reserved or given twice.", *tag.Key)
		}
		given[name] = true
		tags = slices.DeleteFunc(tags, func(old types.Tag) bool { return key(old.Key) == name })
		tags = append(tags, tag)
	}
	if len(tags) > mostTags {
		return nil, overQuota("TagsPerRole", mostTags)
	}
	return tags, nil
}

func (s *Service) CreateRole(in *iam.CreateRoleInput) (*iam.CreateRoleOutput, error) {
	duration, badDuration := sessionDuration(in.MaxSessionDuration)
	tags, badTags := withTags(nil, in.Tags)
	if err := cmp.Or(checkName(in.RoleName, 64), checkTrust(in.AssumeRolePolicyDocument), badDuration, badTags); err != nil {
		return nil, err
	}
	if s.State.Roles[key(in.RoleName)] != nil {
		return nil, awstest.Refusal("EntityAlreadyExists", "Role with name %s already exists.", *in.RoleName)
	}
	if len(s.State.Roles) >= mostRoles {
		return nil, overQuota("RolesPerAccount", mostRoles)
	}
	in = awstest.Copy[*iam.CreateRoleInput](in)
	path := cmp.Or(aws.ToString(in.Path), "/")
	role := &Role{Inline: Inline{}, Role: types.Role{
		RoleName:                 in.RoleName,
		RoleId:                   s.nextID("AROA"),
		Arn:                      arnOf("role", path, *in.RoleName),
		Path:                     &path,
		CreateDate:               new(time.Now().UTC()),
		AssumeRolePolicyDocument: in.AssumeRolePolicyDocument,
		Description:              in.Description,
		MaxSessionDuration:       duration,
		Tags:                     tags,
	}}
	if in.PermissionsBoundary != nil {
		var err error
		role.PermissionsBoundary, err = s.State.boundary(in.PermissionsBoundary)
		if err != nil {
			return nil, err
		}
	}
	s.State.Roles[key(in.RoleName)] = role
	return &iam.CreateRoleOutput{Role: role.shown()}, nil
}

func (s *Service) GetRole(in *iam.GetRoleInput) (*iam.GetRoleOutput, error) {
	role, err := s.visible().role(in.RoleName)
	if err != nil {
		return nil, err
	}
	return &iam.GetRoleOutput{Role: role.shown()}, nil
}

func (s *Service) ListRoles(in *iam.ListRolesInput) (*iam.ListRolesOutput, error) {
	var roles []types.Role
	for _, role := range inOrder(s.visible().Roles) {
		if strings.HasPrefix(*role.Path, aws.ToString(in.PathPrefix)) {
			roles = append(roles, role.listed())
		}
	}
	page, marker, err := cutPage(s, roles, in.Marker, in.MaxItems)
	return &iam.ListRolesOutput{Roles: page, Marker: marker, IsTruncated: marker != nil}, err
}

func (s *Service) UpdateRole(in *iam.UpdateRoleInput) (*iam.UpdateRoleOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	duration, err := sessionDuration(in.MaxSessionDuration)
	if err != nil {
		return nil, err
	}
	role.MaxSessionDuration = duration
	if in.Description != nil {
		role.Description = new(*in.Description)
	}
	return &iam.UpdateRoleOutput{}, nil
}

func (s *Service) UpdateAssumeRolePolicy(in *iam.UpdateAssumeRolePolicyInput) (*iam.UpdateAssumeRolePolicyOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	if err := checkTrust(in.PolicyDocument); err != nil {
		return nil, err
	}
	role.AssumeRolePolicyDocument = new(*in.PolicyDocument)
	return &iam.UpdateAssumeRolePolicyOutput{}, nil
}

func (s *Service) PutRolePermissionsBoundary(in *iam.PutRolePermissionsBoundaryInput) (*iam.PutRolePermissionsBoundaryOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	boundary, err := s.State.boundary(in.PermissionsBoundary)
	if err != nil {
		return nil, err
	}
	role.PermissionsBoundary = boundary
	return &iam.PutRolePermissionsBoundaryOutput{}, nil
}

func (s *Service) DeleteRolePermissionsBoundary(in *iam.DeleteRolePermissionsBoundaryInput) (*iam.DeleteRolePermissionsBoundaryOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	role.PermissionsBoundary = nil
	return &iam.DeleteRolePermissionsBoundaryOutput{}, nil
}

func (s *Service) TagRole(in *iam.TagRoleInput) (*iam.TagRoleOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	tags, err := withTags(role.Tags, in.Tags)
	if err != nil {
		return nil, err
	}
	role.Tags = tags
	return &iam.TagRoleOutput{}, nil
}

func (s *Service) UntagRole(in *iam.UntagRoleInput) (*iam.UntagRoleOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	for _, name := range in.TagKeys {
		role.Tags = slices.DeleteFunc(role.Tags, func(tag types.Tag) bool { return key(tag.Key) == key(&name) })
	}
	return &iam.UntagRoleOutput{}, nil
}

// DeleteRole needs the role's policies and instance profiles to be gone.
func (s *Service) DeleteRole(in *iam.DeleteRoleInput) (*iam.DeleteRoleOutput, error) {
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	if len(role.Attached) > 0 || len(role.Inline) > 0 || len(s.State.profilesOf(role)) > 0 {
		return nil, awstest.Refusal("DeleteConflict", "Cannot delete entity, must remove its policies and instance profiles first.")
	}
	delete(s.State.Roles, key(in.RoleName))
	return &iam.DeleteRoleOutput{}, nil
}
