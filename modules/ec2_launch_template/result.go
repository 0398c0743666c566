package ec2launchtemplate

import (
	"context"
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type result struct {
	Template        *templateView                 `json:"template,omitempty" returned:"state is present" doc:"The template."`
	Versions        []types.LaunchTemplateVersion `json:"versions,omitempty" returned:"state is present" doc:"All its versions, with their user data masked."`
	DefaultTemplate *types.LaunchTemplateVersion  `json:"default_template,omitempty" returned:"state is present" doc:"The default version."`
	LatestTemplate  *types.LaunchTemplateVersion  `json:"latest_template,omitempty" returned:"state is present" doc:"The latest version."`
	DefaultVersion  int64                         `json:"default_version,omitempty" returned:"state is present" doc:"Number of the default version."`
	LatestVersion   int64                         `json:"latest_version,omitempty" returned:"state is present" doc:"Number of the latest version."`
	DeletedTemplate *templateView                 `json:"deleted_template,omitempty" returned:"state is absent" doc:"The template that was deleted, or an empty dictionary."`
	DeletedVersions []deletedVersion              `json:"deleted_versions,omitempty" returned:"state is absent" doc:"The versions that were deleted. A deleted template's default version is not among them."`
}

type deletedVersion = types.DeleteLaunchTemplateVersionsResponseSuccessItem

type templateView struct {
	types.LaunchTemplate
	Tags map[string]string `json:"tags,omitempty" doc:"The template's own tags."`
}

func (k keeper) Result(_ context.Context, before, after *state) (*result, error) {
	if k.options.absent() {
		return k.deletionResult(before), nil
	}
	shown := withUserData(after, launchconfig.MaskUserData)
	return &result{
		Template:        &templateView{LaunchTemplate: shown.template, Tags: shown.tags},
		Versions:        shown.versions,
		DefaultVersion:  shown.defaultNumber(),
		LatestVersion:   shown.latestNumber(),
		DefaultTemplate: shown.version(shown.defaultNumber()),
		LatestTemplate:  shown.version(shown.latestNumber()),
	}, nil
}

func (k keeper) deletionResult(before *state) *result {
	r := &result{DeletedTemplate: &templateView{}, DeletedVersions: []deletedVersion{}}
	if before == nil {
		return r
	}
	if k.options.VersionsToDelete != nil {
		for _, n := range before.existing(k.options.VersionsToDelete) {
			r.DeletedVersions = append(r.DeletedVersions, convert[deletedVersion](before.version(n)))
		}
		return r
	}
	r.DeletedTemplate = &templateView{LaunchTemplate: before.template, Tags: before.tags}
	for _, v := range before.versions {
		if number(v) != before.defaultNumber() { // the default version counts as the template itself
			r.DeletedVersions = append(r.DeletedVersions, convert[deletedVersion](v))
		}
	}
	return r
}

// withUserData returns a copy whose user data is replaced, and in which each version says whether it is the default.
func withUserData(s *state, replace func(encoded *string) *string) *state {
	shown := s.clone()
	for i := range shown.versions {
		v := &shown.versions[i]
		v.DefaultVersion = new(number(*v) == s.defaultNumber())
		if v.LaunchTemplateData != nil {
			content := *v.LaunchTemplateData
			content.UserData = replace(content.UserData)
			v.LaunchTemplateData = &content
		}
	}
	return shown
}

// side is one side of the diff. Its description and data are those of the latest version.
type side struct {
	Name               *string
	Tags               map[string]string
	Versions           []int64
	DefaultVersion     int64
	VersionDescription string
	Data               data
}

func (keeper) View(s *state) any {
	newest := s.latestNumber()
	view := side{
		Name:               s.template.LaunchTemplateName,
		Tags:               s.tags,
		DefaultVersion:     s.defaultNumber(),
		VersionDescription: aws.ToString(s.version(newest).VersionDescription),
		Data:               withoutEmpty(s.data(newest)),
	}
	view.Data.UserData = launchconfig.MaskUserData(view.Data.UserData)
	if view.Data.UserData != nil && s.userDataChanged {
		view.Data.UserData = new(ansiblemod.Masked + " (changed)")
	}
	// A profile given by name gets its ARN only when the version is added, so both sides show the name.
	if profile := view.Data.IamInstanceProfile; profile != nil && profile.Arn != nil {
		profile.Name = new(path.Base(*profile.Arn))
		profile.Arn = nil
	}
	for _, v := range s.versions {
		view.Versions = append(view.Versions, number(v))
	}
	slices.Sort(view.Versions)
	return view
}
