package iamrole

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// leavingTag is put on a role just before it leaves the profile that is to be deleted, and holds
// that profile's id. After an interruption, it tells that profile from one that the role was never in.
const leavingTag = "ansiblego:deleting-instance-profile"

// findProfile returns the instance profile of the role's name, or nil.
func findProfile(ctx context.Context, role iamx.Role) (*types.InstanceProfile, error) {
	out, err := role.Client.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &role.Name})
	if iamx.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read instance profile %s: %w", role.Name, err)
	}
	return out.InstanceProfile, nil
}

// otherRole names the role that the profile holds, unless that is ours or there is none.
func otherRole(profile *types.InstanceProfile, ours iamx.Role) string {
	for _, role := range profile.Roles {
		if name := aws.ToString(role.RoleName); !ours.IsNamed(name) {
			return name
		}
	}
	return ""
}

// ownsProfile reports whether the role is in the profile of its name, or left it in a deletion that did not finish.
func ownsProfile(ctx context.Context, role iamx.Role, have *state) (bool, error) {
	if slices.ContainsFunc(have.profiles, role.IsNamed) {
		return true, nil
	}
	leftID := have.tags[leavingTag]
	if leftID == "" {
		return false, nil
	}
	profile, err := findProfile(ctx, role)
	if profile == nil {
		return false, err
	}
	return aws.ToString(profile.InstanceProfileId) == leftID && otherRole(profile, role) == "", nil
}

// joinProfile puts the role in a profile, which it creates if need be.
func (p planner) joinProfile(name string, want *state) {
	existing := want.profileToJoin
	if existing == nil {
		p.addWrite(func(ctx context.Context) error {
			input := &iam.CreateInstanceProfileInput{InstanceProfileName: &name, Path: &want.path}
			_, err := p.role.Client.CreateInstanceProfile(ctx, input)
			return awsx.Ignore(err, iamx.Exists) // if it holds another role, the next step says so
		}, "create instance profile %s", name)
	}
	if existing == nil || len(existing.Roles) == 0 {
		p.addWrite(func(ctx context.Context) error {
			input := &iam.AddRoleToInstanceProfileInput{InstanceProfileName: &name, RoleName: &p.role.Name}
			_, err := p.role.Client.AddRoleToInstanceProfile(ctx, input)
			return awsx.PlanAgainOn(err, "LimitExceeded", iamx.Exists) // a profile holds one role, which may be ours by now
		}, "add role %s to instance profile %s", p.role.Name, name)
	}
}

// leaveProfiles takes the role out of every profile. With deleteOwn, it then deletes the one of the role's name.
func (p planner) leaveProfiles(ctx context.Context, have *state, deleteOwn bool) error {
	for _, name := range have.profiles {
		var idToDelete string
		if deleteOwn && p.role.IsNamed(name) {
			idToDelete = have.profileIDs[name]
		}
		p.leaveProfile(name, idToDelete)
	}
	if !deleteOwn {
		return nil
	}
	owns, err := ownsProfile(ctx, p.role, have)
	if err != nil || !owns {
		return err
	}
	p.addRemoval(func(ctx context.Context) error {
		_, err := p.role.Client.DeleteInstanceProfile(ctx, &iam.DeleteInstanceProfileInput{InstanceProfileName: &p.role.Name})
		return err
	}, "delete instance profile %s", p.role.Name)
	return nil
}

// leaveProfile takes the role out of one profile. idToDelete is the profile's id if a later step deletes it.
func (p planner) leaveProfile(name, idToDelete string) {
	leave := func(ctx context.Context) error {
		input := &iam.RemoveRoleFromInstanceProfileInput{InstanceProfileName: &name, RoleName: &p.role.Name}
		_, err := p.role.Client.RemoveRoleFromInstanceProfile(ctx, input)
		return err
	}
	hasLeft := func(ctx context.Context) (bool, error) {
		profiles, err := p.role.Profiles(ctx)
		isThisOne := func(profile types.InstanceProfile) bool { return aws.ToString(profile.InstanceProfileName) == name }
		return !slices.ContainsFunc(profiles, isThisOne), err
	}
	p.addRemoval(func(ctx context.Context) error {
		if idToDelete != "" {
			if err := markLeaving(ctx, p.role, idToDelete); err != nil {
				return err
			}
		}
		// The API does not say what a repeat answers, so after a lost reply we read first.
		return awsx.Once(ctx, leave, hasLeft)
	}, "remove role %s from instance profile %s", p.role.Name, name)
}

// markLeaving does without the tag if the caller may not tag roles or the role has
// 50 tags. The cost is only that an interruption then leaves an empty profile behind.
func markLeaving(ctx context.Context, role iamx.Role, profileID string) error {
	tags := iamx.TagList(map[string]string{leavingTag: profileID})
	_, err := role.Client.TagRole(ctx, &iam.TagRoleInput{RoleName: &role.Name, Tags: tags})
	if awsx.IsDenied(err) {
		return nil
	}
	return awsx.Ignore(err, "LimitExceeded")
}
