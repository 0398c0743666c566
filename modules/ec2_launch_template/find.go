package ec2launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// Find returns nil when there is no such template.
func (k keeper) Find(ctx context.Context) (*state, error) {
	var found *state
	err := wait.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
		found, err = k.describe(ctx)
		if found != nil && found.version(found.defaultNumber()) == nil {
			pending = "EC2 does not list its default version" // the two reads can disagree just after a write
		}
		return pending, err
	})
	if launchconfig.IsTemplateMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("describe %s: %w", k.subject(), err)
	}
	if found == nil {
		return nil, nil
	}
	name := aws.ToString(found.template.LaunchTemplateName)
	if k.options.TemplateName != "" && k.options.TemplateName != name {
		return nil, fmt.Errorf("launch template %s is named %s, not %s", k.options.TemplateID, name, k.options.TemplateName)
	}
	return found, nil
}

// describe asks for the template and its versions at once.
func (k keeper) describe(ctx context.Context) (*state, error) {
	if planned, known := ec2x.PlannedTemplates.Lookup(ctx, cmp.Or(k.options.TemplateID, k.options.TemplateName)); known {
		if planned == nil {
			return nil, nil
		}
		found := &state{template: planned.Template, tags: ec2x.Tags(planned.Template.Tags), versions: planned.Versions}
		if planned.LastNumberUsed > found.latestNumber() {
			found.template.LatestVersionNumber = &planned.LastNumberUsed
		}
		return found, nil
	}
	var (
		template    *types.LaunchTemplate
		versions    []types.LaunchTemplateVersion
		versionsErr error
	)
	readVersions := func(ctx context.Context) (err error) {
		versions, err = k.describeVersions(ctx, k.options.TemplateID)
		return err
	}
	exists := func() bool { return template != nil }
	err := awsx.Speculate(ctx, awsx.Into(&template, k.describeTemplate), exists, awsx.KeepError(&versionsErr, readVersions))
	if err != nil || template == nil {
		return nil, err
	}
	// The versions may be from just before a change that the template shows. Then they are read again.
	if launchconfig.IsTemplateMissing(versionsErr) || versionsErr == nil && !holdsLatest(versions, template) {
		versions, versionsErr = k.describeVersions(ctx, aws.ToString(template.LaunchTemplateId))
	}
	if versionsErr != nil {
		return nil, versionsErr
	}
	return &state{template: *template, tags: ec2x.Tags(template.Tags), versions: versions}, nil
}

// holdsLatest reports whether the versions are of this very template, and include its latest.
func holdsLatest(versions []types.LaunchTemplateVersion, template *types.LaunchTemplate) bool {
	return slices.ContainsFunc(versions, func(v types.LaunchTemplateVersion) bool {
		sameTemplate := aws.ToString(v.LaunchTemplateId) == aws.ToString(template.LaunchTemplateId)
		return sameTemplate && number(v) == aws.ToInt64(template.LatestVersionNumber)
	})
}

// describeTemplate returns nil when there is no such template.
func (k keeper) describeTemplate(ctx context.Context) (*types.LaunchTemplate, error) {
	input := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{k.options.TemplateName}}
	if k.options.TemplateID != "" {
		input = &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{k.options.TemplateID}}
	}
	out, err := k.ec2.DescribeLaunchTemplates(ctx, input)
	if launchconfig.IsTemplateMissing(err) {
		return nil, nil
	}
	if err != nil || len(out.LaunchTemplates) == 0 {
		return nil, err
	}
	return &out.LaunchTemplates[0], nil
}

// describeVersions goes by the id, or without one by the task's name for the template.
func (k keeper) describeVersions(ctx context.Context, id string) ([]types.LaunchTemplateVersion, error) {
	input := &ec2.DescribeLaunchTemplateVersionsInput{MaxResults: new(int32(200))}
	if id != "" {
		input.LaunchTemplateId = &id
	} else {
		input.LaunchTemplateName = &k.options.TemplateName
	}
	pages := ec2.NewDescribeLaunchTemplateVersionsPaginator(k.ec2, input)
	return awsx.All(ctx, pages, func(page *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
		return page.LaunchTemplateVersions
	})
}

func (k keeper) Pending(have, want, now *state) string {
	var shown bool
	switch {
	case want == nil:
		shown = now == nil || now.id() != have.id()
	case k.options.absent():
		shown = now == nil || len(now.existing(k.options.VersionsToDelete)) == 0
	case have == nil:
		shown = showsUpdate(blank(k.options.TemplateName), want, now)
	default:
		shown = showsUpdate(have, want, now)
	}
	if shown {
		return ""
	}
	return k.notShown()
}

func (k keeper) notShown() string { return "EC2 does not show the change to " + k.subject() + " yet" }

// showsUpdate takes any move away from have for our change. The same task may
// be running for other hosts, and have moved the default further on.
func showsUpdate(have, want, now *state) bool {
	if now == nil || now.latestNumber() < want.latestNumber() {
		return false
	}
	defaultShown := want.defaultNumber() == have.defaultNumber() || now.defaultNumber() != have.defaultNumber()
	tagsShown := maps.Equal(now.tags, want.tags) || !maps.Equal(now.tags, have.tags)
	return defaultShown && tagsShown
}
