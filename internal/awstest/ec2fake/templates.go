package ec2fake

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// LaunchTemplates answers EC2's launch template calls. Unlike moto it checks
// names and limits, pages, deletes versions and lags.
type LaunchTemplates struct {
	Templates []*Template
	// Lag is how long after a write the reads still show the templates as they were.
	Lag time.Duration

	created int
	stale   []*Template
	fresh   time.Time
}

// Template is a stored launch template.
type Template struct {
	types.LaunchTemplate
	Versions []types.LaunchTemplateVersion

	// versionTokens holds the client token that made each version. A repeat of the request makes no other.
	versionTokens map[int64]string
}

// TemplatesOf returns the account's launch templates, which it adds on first use. The account's groups then launch from them.
func TemplatesOf(a *awstest.Account) *LaunchTemplates {
	return awstest.Service(a, func() *LaunchTemplates {
		s := &LaunchTemplates{}
		asgfake.Of(a).FindTemplate = s.findForGroups
		return s
	})
}

// findForGroups gives a template in the form that the Auto Scaling fake launches from, or nil.
func (s *LaunchTemplates) findForGroups(id, name *string) *asgfake.Template {
	t, err := findTemplate(s.Templates, id, name)
	if err != nil {
		return nil
	}
	found := &asgfake.Template{ID: *t.LaunchTemplateId, Name: *t.LaunchTemplateName, Default: int(*t.DefaultVersionNumber)}
	for number := 1; number <= int(*t.LatestVersionNumber); number++ {
		image := ""
		if i := t.index(fmt.Sprint(number)); i >= 0 {
			image = aws.ToString(t.Versions[i].LaunchTemplateData.ImageId)
		} else {
			found.Deleted = append(found.Deleted, number)
		}
		found.Images = append(found.Images, image)
	}
	return found
}

// BeforeWrite keeps the templates as they are, for reads to show until Lag has passed.
func (s *LaunchTemplates) BeforeWrite() {
	s.stale = s.visible()
	s.fresh = time.Now().Add(s.Lag)
}

func (s *LaunchTemplates) visible() []*Template {
	if time.Now().Before(s.fresh) {
		return s.stale
	}
	return awstest.Copy[[]*Template](s.Templates)
}

// findTemplate looks for the id, or without one for the name.
func findTemplate(templates []*Template, id, name *string) (*Template, error) {
	for _, t := range templates {
		if *t.LaunchTemplateId == aws.ToString(id) || id == nil && *t.LaunchTemplateName == aws.ToString(name) {
			return t, nil
		}
	}
	if id == nil {
		return nil, awstest.Refusal("InvalidLaunchTemplateName.NotFoundException", "At least one of the launch templates does not exist.")
	}
	return nil, awstest.Refusal("InvalidLaunchTemplateId.NotFound", "The specified launch template does not exist.")
}

// shortPage returns at most 3 items, as AWS may, so that every listing needs its token.
func shortPage[T any](items []T, token *string, size *int32) ([]T, *string, error) {
	if aws.ToInt32(size) > 200 {
		return nil, nil, invalid("MaxResults is at most 200")
	}
	return awstest.Page(awstest.Paging{Usual: 3, Most: 3, Code: "InvalidParameterValue"}, items, token, nil)
}

func (s *LaunchTemplates) DescribeLaunchTemplates(in *ec2.DescribeLaunchTemplatesInput) (*ec2.DescribeLaunchTemplatesOutput, error) {
	visible := s.visible()
	for _, name := range in.LaunchTemplateNames {
		if _, err := findTemplate(visible, nil, &name); err != nil {
			return nil, err
		}
	}
	var named []types.LaunchTemplate
	for _, t := range visible {
		if len(in.LaunchTemplateNames) == 0 || slices.Contains(in.LaunchTemplateNames, *t.LaunchTemplateName) {
			named = append(named, t.LaunchTemplate)
		}
	}
	found, err := templateKind.search(named, in.LaunchTemplateIds, in.Filters)
	if err != nil {
		return nil, err
	}
	found, next, err := shortPage(found, in.NextToken, in.MaxResults)
	return &ec2.DescribeLaunchTemplatesOutput{LaunchTemplates: found, NextToken: next}, err
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9().\-/_]{3,128}$`)

func (s *LaunchTemplates) CreateLaunchTemplate(in *ec2.CreateLaunchTemplateInput) (*ec2.CreateLaunchTemplateOutput, error) {
	if !validName.MatchString(*in.LaunchTemplateName) {
		return nil, awstest.Refusal("InvalidLaunchTemplateName.MalformedException", "The name is not valid.")
	}
	if t, err := findTemplate(s.Templates, nil, in.LaunchTemplateName); err == nil {
		if in.ClientToken != nil && *in.ClientToken == t.versionTokens[1] {
			return &ec2.CreateLaunchTemplateOutput{LaunchTemplate: new(t.LaunchTemplate)}, nil
		}
		return nil, awstest.Refusal("InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
	}
	s.created++
	t := &Template{versionTokens: map[int64]string{}}
	t.LaunchTemplate = types.LaunchTemplate{
		LaunchTemplateId:     new(fmt.Sprintf("lt-%017x", s.created)),
		LaunchTemplateName:   in.LaunchTemplateName,
		CreateTime:           new(time.Now()),
		CreatedBy:            new("arn:aws:sts::" + awstest.AccountID + ":assumed-role/deploy/session"),
		DefaultVersionNumber: aws.Int64(1),
		LatestVersionNumber:  aws.Int64(0),
	}
	for _, spec := range in.TagSpecifications {
		t.Tags = append(t.Tags, spec.Tags...)
	}
	if _, err := t.addVersion(in.LaunchTemplateData, in.VersionDescription, in.ClientToken); err != nil {
		return nil, err
	}
	s.Templates = append(s.Templates, t)
	return &ec2.CreateLaunchTemplateOutput{LaunchTemplate: new(t.LaunchTemplate)}, nil
}

func (s *LaunchTemplates) DeleteLaunchTemplate(in *ec2.DeleteLaunchTemplateInput) (*ec2.DeleteLaunchTemplateOutput, error) {
	t, err := findTemplate(s.Templates, in.LaunchTemplateId, in.LaunchTemplateName)
	if err != nil {
		return nil, err
	}
	s.Templates = slices.DeleteFunc(s.Templates, func(other *Template) bool { return other == t })
	return &ec2.DeleteLaunchTemplateOutput{}, nil
}
