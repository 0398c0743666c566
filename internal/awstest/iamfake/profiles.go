package iamfake

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Profile is a stored instance profile.
type Profile struct {
	types.InstanceProfile
	// Role is the name of the one role that it can hold, or empty.
	Role string
}

func (s State) profile(name *string) (*Profile, error) {
	return find(s.Profiles, "instance profile", name)
}

// shownProfile is the profile as a reply gives it, with its role inside.
func (s State) shownProfile(profile *Profile) *types.InstanceProfile {
	shown := awstest.Copy[types.InstanceProfile](profile.InstanceProfile)
	shown.Roles = []types.Role{}
	if role := s.Roles[key(&profile.Role)]; role != nil {
		shown.Roles = append(shown.Roles, role.listed())
	}
	return &shown
}

func (s State) profilesOf(role *Role) []types.InstanceProfile {
	var profiles []types.InstanceProfile
	for _, profile := range inOrder(s.Profiles) {
		if profile.Role == *role.RoleName {
			profiles = append(profiles, *s.shownProfile(profile))
		}
	}
	return profiles
}

func (s *Service) CreateInstanceProfile(in *iam.CreateInstanceProfileInput) (*iam.CreateInstanceProfileOutput, error) {
	if err := checkName(in.InstanceProfileName, 128); err != nil {
		return nil, err
	}
	name := *in.InstanceProfileName
	if s.State.Profiles[key(&name)] != nil {
		return nil, awstest.Refusal("EntityAlreadyExists", "Instance Profile %s already exists.", name)
	}
	path := cmp.Or(aws.ToString(in.Path), "/")
	profile := &Profile{InstanceProfile: types.InstanceProfile{
		InstanceProfileName: &name,
		InstanceProfileId:   s.nextID("AIPA"),
		Arn:                 arnOf("instance-profile", path, name),
		Path:                &path,
		CreateDate:          new(time.Now().UTC()),
		Tags:                awstest.Copy[[]types.Tag](in.Tags),
	}}
	s.State.Profiles[key(&name)] = profile
	return &iam.CreateInstanceProfileOutput{InstanceProfile: s.State.shownProfile(profile)}, nil
}

func (s *Service) GetInstanceProfile(in *iam.GetInstanceProfileInput) (*iam.GetInstanceProfileOutput, error) {
	state := s.visible()
	profile, err := state.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	return &iam.GetInstanceProfileOutput{InstanceProfile: state.shownProfile(profile)}, nil
}

func (s *Service) ListInstanceProfilesForRole(in *iam.ListInstanceProfilesForRoleInput) (*iam.ListInstanceProfilesForRoleOutput, error) {
	role, err := s.visible().role(in.RoleName)
	if err != nil {
		return nil, err
	}
	page, marker, err := cutPage(s, s.visible().profilesOf(role), in.Marker, in.MaxItems)
	return &iam.ListInstanceProfilesForRoleOutput{InstanceProfiles: page, Marker: marker, IsTruncated: marker != nil}, err
}

// AddRoleToInstanceProfile refuses a profile that is full: it "can contain only one role".
func (s *Service) AddRoleToInstanceProfile(in *iam.AddRoleToInstanceProfileInput) (*iam.AddRoleToInstanceProfileOutput, error) {
	profile, err := s.State.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	role, err := s.State.role(in.RoleName)
	if err != nil {
		return nil, err
	}
	if profile.Role != "" {
		return nil, overQuota("InstanceSessionsPerInstanceProfile", 1)
	}
	profile.Role = *role.RoleName
	return &iam.AddRoleToInstanceProfileOutput{}, nil
}

func (s *Service) RemoveRoleFromInstanceProfile(in *iam.RemoveRoleFromInstanceProfileInput) (*iam.RemoveRoleFromInstanceProfileOutput, error) {
	profile, err := s.State.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	if key(&profile.Role) != key(in.RoleName) {
		return nil, awstest.Refusal("NoSuchEntity", "The role with name %s is not in the instance profile.", *in.RoleName)
	}
	profile.Role = ""
	return &iam.RemoveRoleFromInstanceProfileOutput{}, nil
}

// DeleteInstanceProfile needs the profile to be empty.
func (s *Service) DeleteInstanceProfile(in *iam.DeleteInstanceProfileInput) (*iam.DeleteInstanceProfileOutput, error) {
	profile, err := s.State.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	if profile.Role != "" {
		return nil, awstest.Refusal("DeleteConflict", "Cannot delete entity, must remove roles from instance profile first.")
	}
	delete(s.State.Profiles, key(in.InstanceProfileName))
	return &iam.DeleteInstanceProfileOutput{}, nil
}

// TagInstanceProfile tells tag names apart by case, as IAM does for all but users and roles.
func (s *Service) TagInstanceProfile(in *iam.TagInstanceProfileInput) (*iam.TagInstanceProfileOutput, error) {
	profile, err := s.State.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	tags := slices.Clone(profile.Tags)
	for _, tag := range awstest.Copy[[]types.Tag](in.Tags) {
		tags = slices.DeleteFunc(tags, func(old types.Tag) bool { return *old.Key == *tag.Key })
		tags = append(tags, tag)
	}
	if len(tags) > mostTags {
		return nil, overQuota("TagsPerInstanceProfile", mostTags)
	}
	profile.Tags = tags
	return &iam.TagInstanceProfileOutput{}, nil
}

func (s *Service) UntagInstanceProfile(in *iam.UntagInstanceProfileInput) (*iam.UntagInstanceProfileOutput, error) {
	profile, err := s.State.profile(in.InstanceProfileName)
	if err != nil {
		return nil, err
	}
	profile.Tags = slices.DeleteFunc(profile.Tags, func(tag types.Tag) bool { return slices.Contains(in.TagKeys, *tag.Key) })
	return &iam.UntagInstanceProfileOutput{}, nil
}
