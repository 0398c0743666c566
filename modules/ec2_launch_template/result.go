package ec2launchtemplate

import (
	"path"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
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

func (t *template) view() *templateView { return &templateView{t.LaunchTemplate, ec2x.Tags(t.Tags)} }

// masked returns a copy that is fit to show.
func (t *template) masked() *template {
	shown := t.clone()
	for i := range shown.versions {
		v := &shown.versions[i]
		v.DefaultVersion = new(number(*v) == t.current())
		if v.LaunchTemplateData != nil {
			v.LaunchTemplateData = new(*v.LaunchTemplateData)
			v.LaunchTemplateData.UserData = launchconfig.MaskUserData(v.LaunchTemplateData.UserData)
		}
	}
	return shown
}

func (t *template) result() *result {
	t = t.masked()
	return &result{
		Template: t.view(), Versions: t.versions, DefaultVersion: t.current(), LatestVersion: t.latest(),
		DefaultTemplate: t.version(t.current()), LatestTemplate: t.version(t.latest()),
	}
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

func (t *template) side() *side {
	if t == nil {
		return nil
	}
	s := &side{
		Name: t.LaunchTemplateName, Tags: ec2x.Tags(t.Tags), DefaultVersion: t.current(),
		VersionDescription: aws.ToString(t.version(t.latest()).VersionDescription), Data: withoutEmpty(t.data(t.latest())),
	}
	s.Data.UserData = launchconfig.MaskUserData(s.Data.UserData)
	// A profile given by name gets its ARN only when the version is added, so both sides show the name.
	if profile := s.Data.IamInstanceProfile; profile != nil && profile.Arn != nil {
		profile.Name, profile.Arn = new(path.Base(*profile.Arn)), nil
	}
	for _, v := range t.versions {
		s.Versions = append(s.Versions, number(v))
	}
	slices.Sort(s.Versions)
	return s
}

func diff(have, want *template) (before, after *side) {
	before, after = have.side(), want.side()
	if before != nil && after != nil && before.Data.UserData != nil && after.Data.UserData != nil {
		userData := func(t *template) string { return fingerprint(data{UserData: t.data(t.latest()).UserData}) }
		if userData(have) != userData(want) {
			after.Data.UserData = new(ansiblemod.Masked + " (changed)")
		}
	}
	return before, after
}
