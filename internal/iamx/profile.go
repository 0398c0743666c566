package iamx

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// Profile reads and writes one instance profile.
type Profile struct {
	Client *iam.Client
	Name   string
}

// Find returns nil when there is no such profile.
func (p Profile) Find(ctx context.Context) (*types.InstanceProfile, error) {
	if planned, known := PlannedProfiles.Lookup(ctx, ProfileSubject(p.Name).Name); known {
		return withoutDeletedRole(ctx, planned), nil
	}
	out, err := p.Client.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &p.Name})
	if IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read instance profile %s: %w", p.Name, err)
	}
	return withoutDeletedRole(ctx, out.InstanceProfile), nil
}

// RoleIn names the one role that a profile holds, or is empty.
func RoleIn(profile *types.InstanceProfile) string {
	if len(profile.Roles) == 0 {
		return ""
	}
	return aws.ToString(profile.Roles[0].RoleName)
}

// Create makes the profile, with no role.
func (p Profile) Create(ctx context.Context, path string, tags map[string]string) error {
	_, err := p.Client.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: &p.Name, Path: &path, Tags: TagList(tags)})
	return err
}

// Delete deletes the profile, which must be empty.
func (p Profile) Delete(ctx context.Context) error {
	_, err := p.Client.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &p.Name})
	return err
}

// AddRole has the module plan again if the profile holds a role, which may be this one by now.
func (p Profile) AddRole(ctx context.Context, role string) error {
	_, err := p.Client.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &p.Name, RoleName: &role})
	return awsx.PlanAgainOn(err, "LimitExceeded", Exists)
}

// RemoveRole takes the role out. The API does not say what a repeat answers, so after a lost reply hasLeft reads first.
func (p Profile) RemoveRole(ctx context.Context, role string, hasLeft func(context.Context) (bool, error)) error {
	return awsx.Once(ctx, func(ctx context.Context) error {
		_, err := p.Client.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &p.Name, RoleName: &role})
		return err
	}, hasLeft)
}
