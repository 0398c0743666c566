package ec2launchtemplate

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// state is a launch template with all its versions, as it is or should be.
type state struct {
	template types.LaunchTemplate
	tags     map[string]string
	versions []types.LaunchTemplateVersion

	// Only a wanted state has these two.
	// added describes the last of versions, if that is yet to be added.
	added *addition
	// userDataChanged lets the diff show a change of what it masks.
	userDataChanged bool
}

// addition is a version to add.
type addition struct {
	data data
	// lookUpProfile says that the name of its instance profile has yet to become an ARN.
	lookUpProfile bool
	// becomesDefault says that it is to be the default, whichever number EC2 gives it.
	becomesDefault bool
}

// blank is what a new template starts from. Its first version will be the default.
func blank(name string) *state {
	return &state{template: types.LaunchTemplate{LaunchTemplateName: &name, DefaultVersionNumber: new(int64(1))}}
}

func (s *state) clone() *state {
	return &state{template: s.template, tags: s.tags, versions: slices.Clone(s.versions)}
}

func (s *state) id() string { return aws.ToString(s.template.LaunchTemplateId) }

func (s *state) defaultNumber() int64 { return aws.ToInt64(s.template.DefaultVersionNumber) }

// latestNumber is the highest version that exists, whether or not EC2 lowers its own number after a deletion.
func (s *state) latestNumber() int64 {
	var highest int64
	for _, v := range s.versions {
		highest = max(highest, number(v))
	}
	return highest
}

// lastNumberUsed is the highest version known to have existed.
func (s *state) lastNumberUsed() int64 {
	return max(s.latestNumber(), aws.ToInt64(s.template.LatestVersionNumber))
}

// version returns nil for a version that does not exist.
func (s *state) version(n int64) *types.LaunchTemplateVersion {
	for i, v := range s.versions {
		if number(v) == n {
			return &s.versions[i]
		}
	}
	return nil
}

// data is empty for a version that does not exist.
func (s *state) data(n int64) data {
	if v := s.version(n); v != nil {
		return convert[data](v.LaunchTemplateData)
	}
	return data{}
}

// existing returns those of the numbers whose versions exist, sorted.
func (s *state) existing(numbers []int64) []int64 {
	return slices.DeleteFunc(sets.Sorted(numbers), func(n int64) bool { return s.version(n) == nil })
}

func number(v types.LaunchTemplateVersion) int64 { return aws.ToInt64(v.VersionNumber) }
