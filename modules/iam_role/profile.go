package iamrole

import (
	"context"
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

// namesake is the instance profile of the role's name.
func namesake(role iamx.Role) iamx.Profile { return iamx.Profile(role) }

// otherRole names the role that the profile holds, unless that is ours or there is none.
func otherRole(profile *types.InstanceProfile, ours iamx.Role) string {
	if name := iamx.RoleIn(profile); !ours.IsNamed(name) {
		return name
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
	profile, err := namesake(role).Find(ctx)
	if profile == nil {
		return false, err
	}
	return aws.ToString(profile.InstanceProfileId) == leftID && otherRole(profile, role) == "", nil
}

// joinProfile puts the role in a profile, which it creates if need be.
func (p planner) joinProfile(name string, want *state) {
	profile := iamx.Profile{Client: p.role.Client, Name: name}
	existing := want.profileToJoin
	if existing == nil {
		iamx.AddWrite(p.steps, func(ctx context.Context) error {
			return awsx.Ignore(profile.Create(ctx, want.path, nil), iamx.Exists) // if it holds another role, the next step says so
		}, "create instance profile %s", name)
	}
	if existing == nil || len(existing.Roles) == 0 {
		iamx.AddWrite(p.steps, func(ctx context.Context) error {
			return profile.AddRole(ctx, p.role.Name)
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
	iamx.AddRemoval(p.steps, namesake(p.role).Delete, "delete instance profile %s", p.role.Name)
	return nil
}

// leaveProfile takes the role out of one profile. idToDelete is the profile's id if a later step deletes it.
func (p planner) leaveProfile(name, idToDelete string) {
	hasLeft := func(ctx context.Context) (bool, error) {
		profiles, err := p.role.Profiles(ctx)
		isThisOne := func(profile types.InstanceProfile) bool { return aws.ToString(profile.InstanceProfileName) == name }
		return !slices.ContainsFunc(profiles, isThisOne), err
	}
	iamx.AddRemoval(p.steps, func(ctx context.Context) error {
		if idToDelete != "" {
			if err := markLeaving(ctx, p.role, idToDelete); err != nil {
				return err
			}
		}
		return iamx.Profile{Client: p.role.Client, Name: name}.RemoveRole(ctx, p.role.Name, hasLeft)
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
