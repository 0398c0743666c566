package ec2fake

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// index returns the place in Versions of a number, $Latest or $Default, or -1.
func (t *Template) index(version string) int {
	switch version {
	case "$Latest":
		return len(t.Versions) - 1
	case "$Default":
		version = fmt.Sprint(*t.DefaultVersionNumber)
	}
	return slices.IndexFunc(t.Versions, func(v types.LaunchTemplateVersion) bool { return fmt.Sprint(*v.VersionNumber) == version })
}

func noVersion(version string) error {
	return awstest.Refusal("InvalidLaunchTemplateId.VersionNotFound", "There is no version %s.", version)
}

// DescribeLaunchTemplateVersions fails for a version that is named but does not exist ("Error codes for the Amazon EC2 API").
func (s *LaunchTemplates) DescribeLaunchTemplateVersions(in *ec2.DescribeLaunchTemplateVersionsInput) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	t, err := findTemplate(s.visible(), in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	named := map[int]bool{}
	for _, version := range in.Versions {
		i := t.index(version)
		if i < 0 {
			return nil, noVersion(version)
		}
		named[i] = true
	}
	var found []types.LaunchTemplateVersion
	for i, v := range slices.Backward(t.Versions) {
		if len(named) == 0 || named[i] {
			v.DefaultVersion = new(*v.VersionNumber == *t.DefaultVersionNumber)
			found = append(found, v)
		}
	}
	found, next, err := shortPage(found, in.NextToken, in.MaxResults)
	return &ec2.DescribeLaunchTemplateVersionsOutput{LaunchTemplateVersions: found, NextToken: next}, err
}

func (s *LaunchTemplates) CreateLaunchTemplateVersion(in *ec2.CreateLaunchTemplateVersionInput) (*ec2.CreateLaunchTemplateVersionOutput, error) {
	t, err := findTemplate(s.Templates, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	version, err := t.addVersion(in.LaunchTemplateData, in.VersionDescription, in.ClientToken)
	return &ec2.CreateLaunchTemplateVersionOutput{LaunchTemplateVersion: version}, err
}

func (t *Template) addVersion(data *types.RequestLaunchTemplateData, description, token *string) (*types.LaunchTemplateVersion, error) {
	for _, v := range t.Versions {
		if token != nil && *token == t.versionTokens[*v.VersionNumber] {
			return &v, nil
		}
	}
	if p := data.IamInstanceProfile; p != nil && (p.Arn == nil) == (p.Name == nil) {
		return nil, awstest.Refusal("InvalidParameterCombination", "Give the profile's name or its ARN.")
	}
	t.LatestVersionNumber = new(*t.LatestVersionNumber + 1)
	v := types.LaunchTemplateVersion{
		LaunchTemplateId:   t.LaunchTemplateId,
		LaunchTemplateName: t.LaunchTemplateName,
		VersionNumber:      t.LatestVersionNumber,
		VersionDescription: description,
		LaunchTemplateData: awstest.Copy[*types.ResponseLaunchTemplateData](data),
	}
	if m := v.LaunchTemplateData.MetadataOptions; m != nil {
		m.State = types.LaunchTemplateInstanceMetadataOptionsStateApplied
	}
	t.Versions = append(t.Versions, v)
	t.versionTokens[*v.VersionNumber] = aws.ToString(token)
	return &v, nil
}

func (s *LaunchTemplates) ModifyLaunchTemplate(in *ec2.ModifyLaunchTemplateInput) (*ec2.ModifyLaunchTemplateOutput, error) {
	t, err := findTemplate(s.Templates, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	i := t.index(*in.DefaultVersion)
	if i < 0 {
		return nil, noVersion(*in.DefaultVersion)
	}
	t.DefaultVersionNumber = t.Versions[i].VersionNumber
	return &ec2.ModifyLaunchTemplateOutput{}, nil
}

func (s *LaunchTemplates) DeleteLaunchTemplateVersions(in *ec2.DeleteLaunchTemplateVersionsInput) (*ec2.DeleteLaunchTemplateVersionsOutput, error) {
	t, err := findTemplate(s.Templates, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	if len(in.Versions) > 200 || slices.Contains(in.Versions, fmt.Sprint(*t.DefaultVersionNumber)) {
		return nil, invalid("Give at most 200 versions, and not the default one.")
	}
	out := &ec2.DeleteLaunchTemplateVersionsOutput{}
	for _, version := range in.Versions {
		if i := t.index(version); i >= 0 {
			t.Versions = slices.Delete(t.Versions, i, i+1)
			continue
		}
		missing := types.DeleteLaunchTemplateVersionsResponseErrorItem{
			ResponseError: &types.ResponseError{Code: types.LaunchTemplateErrorCodeLaunchTemplateVersionDoesNotExist},
		}
		out.UnsuccessfullyDeletedLaunchTemplateVersions = append(out.UnsuccessfullyDeletedLaunchTemplateVersions, missing)
	}
	return out, nil
}
