package iamrole

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// isNamesake compares names as IAM does, without regard to case.
func (r *planner) isNamesake(name string) bool { return strings.EqualFold(name, r.Name) }

// findProfile returns the instance profile of the role's name, or nil.
func (r *planner) findProfile(ctx context.Context) (*types.InstanceProfile, error) {
	out, err := r.Client.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &r.Name})
	if iamx.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read instance profile %s: %w", r.Name, err)
	}
	return out.InstanceProfile, nil
}

// otherRole names the role that the profile holds, unless that is ours or there is none.
func (r *planner) otherRole(profile *types.InstanceProfile) string {
	for _, role := range profile.Roles {
		if name := aws.ToString(role.RoleName); !r.isNamesake(name) {
			return name
		}
	}
	return ""
}

// joinProfile puts the role in its namesake profile. Deleting a role leaves
// that profile behind, empty, so it may exist before the role does.
func (r *planner) joinProfile(ctx context.Context, want *state) error {
	if slices.ContainsFunc(want.Profiles, r.isNamesake) {
		return nil
	}
	profile, err := r.findProfile(ctx)
	// Policies written for the Python module do not allow the read. Creating the profile then tells as much.
	if err != nil && !awsx.IsDenied(err) {
		return err
	}
	name := r.Name
	switch {
	case profile == nil:
		r.write(func(ctx context.Context) error {
			_, err := r.Client.CreateInstanceProfile(ctx, &iam.CreateInstanceProfileInput{InstanceProfileName: &r.Name, Path: &want.Path})
			return awsx.Ignore(err, iamx.Exists) // if it holds another role, the next step says so
		}, "create instance profile %s", name)
	case r.otherRole(profile) != "":
		return fmt.Errorf("instance profile %s holds another role, %s, which instances launched with it would get; "+
			"take that role out, or set create_instance_profile=false", r.Name, r.otherRole(profile))
	default:
		name = aws.ToString(profile.InstanceProfileName)
	}
	if profile == nil || len(profile.Roles) == 0 {
		r.write(func(ctx context.Context) error {
			_, err := r.Client.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &name, RoleName: &r.Name})
			return awsx.PlanAgainOn(err, "LimitExceeded", iamx.Exists) // a profile holds one role, which may be ours by now
		}, "add role %s to instance profile %s", r.Name, name)
	}
	want.Profiles = slices.Sorted(slices.Values(append([]string{name}, want.Profiles...)))
	return nil
}

// leaveProfile reads before it repeats a removal whose reply was lost: the API does not say what a repeat answers.
// doomedID is the profile's id if a later step deletes it.
func (r *planner) leaveProfile(name, doomedID string) {
	r.remove(func(ctx context.Context) error {
		if doomedID != "" {
			if err := r.markLeaving(ctx, doomedID); err != nil {
				return err
			}
		}
		return awsx.Once(ctx, func(ctx context.Context) error {
			_, err := r.Client.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &name, RoleName: &r.Name})
			return err
		}, func(ctx context.Context) (bool, error) {
			profiles, err := r.Profiles(ctx)
			return !slices.ContainsFunc(profiles, func(p types.InstanceProfile) bool { return aws.ToString(p.InstanceProfileName) == name }), err
		})
	}, "remove role %s from instance profile %s", r.Name, name)
}
