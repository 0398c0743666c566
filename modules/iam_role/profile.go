package main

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
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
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

// isTaken reports, with a warning, whether the profile holds another role.
func (r *planner) isTaken(ctx context.Context, profile *types.InstanceProfile) bool {
	for _, role := range profile.Roles {
		if name := aws.ToString(role.RoleName); !r.isNamesake(name) {
			ansiblemod.Warnf(ctx, "The instance profile %s holds another role, %s, and is left alone.", r.Name, name)
			return true
		}
	}
	return false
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
	case r.isTaken(ctx, profile):
		return nil
	default:
		name = aws.ToString(profile.InstanceProfileName)
	}
	if profile == nil || len(profile.Roles) == 0 {
		r.write(func(ctx context.Context) error {
			_, err := r.Client.AddRoleToInstanceProfile(ctx, &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &name, RoleName: &r.Name})
			return awsx.Settle(err, "LimitExceeded", iamx.Exists) // a profile holds one role
		}, "add role %s to instance profile %s", r.Name, name)
	}
	want.Profiles = slices.Sorted(slices.Values(append([]string{name}, want.Profiles...)))
	return nil
}

// leaveProfile reads before it repeats a removal whose reply was lost: the API does not say what a repeat answers.
func (r *planner) leaveProfile(name string) {
	r.remove(func(ctx context.Context) error {
		return awsx.Once(ctx, func(ctx context.Context) error {
			_, err := r.Client.RemoveRoleFromInstanceProfile(ctx, &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &name, RoleName: &r.Name})
			return err
		}, func(ctx context.Context) (bool, error) {
			profiles, err := r.Profiles(ctx)
			return !slices.ContainsFunc(profiles, func(p types.InstanceProfile) bool { return aws.ToString(p.InstanceProfileName) == name }), err
		})
	}, "remove role %s from instance profile %s", r.Name, name)
}
