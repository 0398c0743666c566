package main

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// absent deletes the role last, so that a rerun after a failure finds what is left.
func (r *planner) absent(ctx context.Context) error {
	var inline []string
	have, err := r.find(ctx, iamx.Into(&inline, r.InlinePolicies))
	if err != nil {
		return err
	}
	if have == nil {
		return r.deleteProfile(ctx, nil)
	}
	r.Before = struct {
		*state
		InlinePolicies []string `json:"inline_policies"`
	}{have, inline}
	for _, profile := range have.Profiles {
		r.leaveProfile(profile)
	}
	if err := r.deleteProfile(ctx, have.Profiles); err != nil {
		return err
	}
	r.updatePolicies(have.Policies, nil)
	for _, policy := range inline {
		r.remove(func(ctx context.Context) error {
			_, err := r.Client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &r.Name, PolicyName: &policy})
			return err
		}, "delete policy %s of role %s", policy, r.Name)
	}
	r.remove(func(ctx context.Context) error {
		_, err := r.Client.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &r.Name})
		return err
	}, "delete role %s", r.Name)
	r.await(func(ctx context.Context) (string, error) {
		if _, err := r.Get(ctx); err != nil {
			return "", awsx.Ignore(err, iamx.NotFound)
		}
		return "IAM still shows the role", nil
	})
	return nil
}

// deleteProfile deletes the namesake profile, if the task asks for that and it holds no other role.
func (r *planner) deleteProfile(ctx context.Context, holders []string) error {
	if !r.params.DeleteProfile {
		return nil
	}
	if !slices.ContainsFunc(holders, r.isNamesake) {
		if profile, err := r.findProfile(ctx); profile == nil || r.isTaken(ctx, profile) {
			return err
		}
	}
	if r.Before == nil {
		r.Before = map[string][]string{"instance_profiles": {r.Name}}
	}
	r.remove(func(ctx context.Context) error {
		_, err := r.Client.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &r.Name})
		return err
	}, "delete instance profile %s", r.Name)
	return nil
}
