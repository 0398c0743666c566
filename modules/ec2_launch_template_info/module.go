// Package ec2launchtemplateinfo is the Ansible module that lists launch templates with their versions.
package ec2launchtemplateinfo

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const (
	notFound = "InvalidLaunchTemplateId.NotFound"
	// largestPage holds for templates and for their versions.
	largestPage = 200
)

type params struct {
	awsx.Connection
	IDs     []string     `arg:"launch_template_ids" doc:"The templates to list. An unknown id is left out, and an empty list without filters matches nothing."`
	Filters ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeLaunchTemplates, such as launch-template-name, each with one value or a list."`
}

type result struct {
	Templates []*template `json:"launch_templates" doc:"The templates that match."`
}

type template struct {
	types.LaunchTemplate
	Tags     map[string]string             `json:"tags" doc:"The template's own tags."`
	Versions []types.LaunchTemplateVersion `json:"versions" doc:"All its versions. Their user_data is in base64, and is not masked."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_launch_template_info",
	Replaces:    awsx.Collections,
	Summary:     "List launch templates",
	Description: []string{"Returns the launch templates of a region that have one of the ids and pass every filter, each with all its versions."},
	Notes:       []string{"The result holds user data. Set no_log on the task if that holds secrets."},
	Examples: `
- name: Find a template by name
  amazon.aws.ec2_launch_template_info:
    filters:
      launch-template-name: web
  register: found
`,
	Permissions:    []string{"ec2:DescribeLaunchTemplateVersions", "ec2:DescribeLaunchTemplates"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewSearch(ctx, p.Filters, "launch_template_ids", p.IDs)
	if err != nil || search.Nothing {
		return &result{}, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	reader := newVersionReader(client, search.OnlyID())
	var found []types.LaunchTemplate
	list := func(ctx context.Context) (err error) {
		found, err = ec2x.Find(ctx, search, notFound, func(ctx context.Context, s ec2x.Search) ([]types.LaunchTemplate, error) {
			return listTemplates(ctx, client, s)
		})
		return err
	}
	isListed := func() bool { return len(found) > 0 }
	err = awsx.Speculate(ctx, list, isListed, reader.Start)
	if err != nil {
		return nil, fmt.Errorf("list launch templates: %w", err)
	}
	found = ec2x.WithPlannedTemplates(ctx, search, found)
	templates, err := awsx.Map(ctx, found, func(ctx context.Context, t types.LaunchTemplate) (*template, error) {
		return withVersions(ctx, reader, t)
	})
	if err != nil {
		return nil, err
	}
	return &result{slices.DeleteFunc(templates, func(t *template) bool { return t == nil })}, nil
}

func listTemplates(ctx context.Context, client *ec2.Client, s ec2x.Search) ([]types.LaunchTemplate, error) {
	input := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: s.IDs, Filters: s.Filters}
	if len(s.IDs) == 0 { // EC2 refuses a page size beside ids
		input.MaxResults = aws.Int32(largestPage)
	}
	pages := ec2.NewDescribeLaunchTemplatesPaginator(client, input)
	return awsx.All(ctx, pages, func(page *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return page.LaunchTemplates })
}

func isMissing(err error) bool { return awsx.IsCode(err, notFound) }

// versionReader lists versions by the id of their template.
type versionReader = awsx.Prefetch[[]types.LaunchTemplateVersion]

func newVersionReader(client *ec2.Client, likelyID string) *versionReader {
	list := func(ctx context.Context, id string) ([]types.LaunchTemplateVersion, error) {
		input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, MaxResults: aws.Int32(largestPage)}
		pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(client, input)
		return awsx.All(ctx, pages, func(page *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
			return page.LaunchTemplateVersions
		})
	}
	return &versionReader{Key: likelyID, Read: list, IsMissing: isMissing}
}

// withVersions returns nil for a template that was deleted after it was listed.
func withVersions(ctx context.Context, reader *versionReader, t types.LaunchTemplate) (*template, error) {
	if planned, _ := ec2x.PlannedTemplates.Lookup(ctx, aws.ToString(t.LaunchTemplateId)); planned != nil {
		return &template{LaunchTemplate: t, Tags: ec2x.Tags(t.Tags), Versions: planned.Versions}, nil
	}
	versions, err := reader.Get(ctx, aws.ToString(t.LaunchTemplateId))
	if isMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("list the versions of launch template %q: %w", aws.ToString(t.LaunchTemplateName), err)
	}
	return &template{LaunchTemplate: t, Tags: ec2x.Tags(t.Tags), Versions: versions}, nil
}
