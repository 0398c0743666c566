package ec2launchtemplate

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k keeper) Subjects(s *state) []preview.Subject {
	if s == nil {
		return []preview.Subject{ec2x.PlannedTemplates.Named(k.options.TemplateName)}
	}
	return []preview.Subject{ec2x.TemplateSubject(s.template)}
}

func (k keeper) Pretend(ctx context.Context, have, want *state) error {
	if have == nil {
		want.template.LaunchTemplateId = ec2x.PlannedTemplates.Placeholder(k.options.TemplateName)
		want.versions[0].LaunchTemplateId = want.template.LaunchTemplateId
	}
	kept := ec2x.PlannedTemplate{Template: want.template, LastNumberUsed: want.lastNumberUsed()}
	kept.Template.Tags = ec2x.TagList(want.tags)
	kept.Template.LatestVersionNumber = new(want.latestNumber())
	kept.Versions = withUserData(want, launchconfig.UserDataDigest).versions
	kept.Template.CreateTime = preview.CreatedAt(kept.Template.CreateTime)
	for i, version := range kept.Versions {
		kept.Versions[i].CreateTime = preview.CreatedAt(version.CreateTime)
	}
	preview.Keep(ctx, ec2x.TemplateSubject(want.template), &kept)
	return nil
}
