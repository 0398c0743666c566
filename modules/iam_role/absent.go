package iamrole

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// leavingTag is put on a role just before it leaves the profile that is to be deleted, and holds
// that profile's id. After an interruption, it tells that profile from one that the role was never in.
const leavingTag = "ansiblego:deleting-instance-profile"

// absent deletes the role last, so that a rerun after a failure finds what is left.
// The boundary goes with the role, and so holds to the end.
func (r *planner) absent(ctx context.Context) error {
	var inline []string
	have, err := r.find(ctx, iamx.Into(&inline, r.InlinePolicies))
	if have == nil {
		return err
	}
	r.Before = struct {
		*state
		InlinePolicies []string `json:"inline_policies"`
	}{have, inline}
	if err := r.leaveProfiles(ctx, have); err != nil {
		return err
	}
	if err := r.removePolicies(ctx, have.Policies, inline); err != nil {
		return err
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

// leaveProfiles also deletes the role's own profile, if the task asks for that.
func (r *planner) leaveProfiles(ctx context.Context, have *state) error {
	for _, name := range have.Profiles {
		if r.params.DeleteProfile && r.isNamesake(name) {
			r.leaveProfile(name, have.profileIDs[name])
		} else {
			r.leaveProfile(name, "")
		}
	}
	if !r.params.DeleteProfile {
		return nil
	}
	if own, err := r.ownsProfile(ctx, have); !own {
		return err
	}
	r.remove(func(ctx context.Context) error {
		_, err := r.Client.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &r.Name})
		return err
	}, "delete instance profile %s", r.Name)
	return nil
}

// ownsProfile reports whether the role is in the profile of its name, or left it in a deletion that did not finish.
func (r *planner) ownsProfile(ctx context.Context, have *state) (bool, error) {
	if slices.ContainsFunc(have.Profiles, r.isNamesake) {
		return true, nil
	}
	left := have.Tags[leavingTag]
	if left == "" {
		return false, nil
	}
	profile, err := r.findProfile(ctx)
	if profile == nil {
		return false, err
	}
	return aws.ToString(profile.InstanceProfileId) == left && r.otherRole(profile) == "", nil
}

// markLeaving does without the tag if the caller may not tag roles or the role has
// 50 tags. The cost is only that an interruption then leaves an empty profile behind.
func (r *planner) markLeaving(ctx context.Context, profileID string) error {
	_, err := r.Client.TagRole(ctx, &iam.TagRoleInput{RoleName: &r.Name, Tags: tagList(map[string]string{leavingTag: profileID})})
	if awsx.IsDenied(err) {
		return nil
	}
	return awsx.Ignore(err, "LimitExceeded")
}

// removePolicies takes those that deny away last, since sessions of the role may still be open.
func (r *planner) removePolicies(ctx context.Context, attached, inline []string) (err error) {
	policies := managed(attached)
	for _, name := range inline {
		policies = append(policies, policy{id: name, inline: true})
	}
	if len(policies) > 1 {
		if policies, err = r.readEffects(ctx, policies); err != nil {
			return err
		}
	}
	for _, p := range slices.Backward(policies) {
		if !p.inline {
			r.detach(p.id)
			continue
		}
		r.remove(func(ctx context.Context) error {
			_, err := r.Client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &r.Name, PolicyName: &p.id})
			return err
		}, "delete policy %s of role %s", p.id, r.Name)
	}
	return nil
}

func (r *planner) inlineDocument(ctx context.Context, name string) (*string, error) {
	out, err := r.Client.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &r.Name, PolicyName: &name})
	if err != nil {
		return nil, fmt.Errorf("read policy %s of role %s: %w", name, r.Name, err)
	}
	return out.PolicyDocument, nil
}
