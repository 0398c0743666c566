package ec2lc

import (
	"context"
	"encoding/json"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k keeper) Subjects(s *state) []preview.Subject {
	template := ec2x.PlannedTemplates.Named(launchconfig.TemplateName(k.options.Name))
	if s != nil && s.found.Template != nil {
		template = template.WithID(s.found.Template.LaunchTemplateId)
	}
	return []preview.Subject{launchconfig.Planned.Named(k.options.Name), template}
}

// Pretend takes kind=auto for a launch configuration. Only the call that creates one tells whether AWS allows that.
func (k keeper) Pretend(ctx context.Context, _, want *state) error {
	name := k.options.Name
	want.config.LaunchConfigurationARN = launchconfig.Planned.Placeholder(name)
	kept := want.config.LaunchConfiguration
	kept.UserData = launchconfig.UserDataDigest(kept.UserData)
	kept.CreatedTime = preview.CreatedAt(nil)
	if want.kind != kindTemplate {
		preview.FillLists(&kept)
		preview.Keep(ctx, launchconfig.Planned.Named(name), &kept)
		return nil
	}

	templateName := launchconfig.TemplateName(name)
	template := ec2types.LaunchTemplate{
		LaunchTemplateId:     ec2x.PlannedTemplates.Placeholder(templateName),
		LaunchTemplateName:   &templateName,
		DefaultVersionNumber: new(int64(1)),
		LatestVersionNumber:  new(int64(1)),
		CreateTime:           kept.CreatedTime,
		Tags:                 ec2x.TagList(map[string]string{launchconfig.NameTag: name}),
	}
	version := ec2types.LaunchTemplateVersion{
		LaunchTemplateId:   template.LaunchTemplateId,
		LaunchTemplateName: template.LaunchTemplateName,
		CreateTime:         kept.CreatedTime,
		VersionNumber:      new(int64(1)),
	}
	// The request's fields have the names of the reply's.
	data, err := json.Marshal(launchconfig.TemplateData(kept))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &version.LaunchTemplateData); err != nil {
		return err
	}
	want.config.LaunchTemplate = &astypes.LaunchTemplateSpecification{
		LaunchTemplateId:   template.LaunchTemplateId,
		LaunchTemplateName: template.LaunchTemplateName,
		Version:            new("1"),
	}
	preview.Keep(ctx, ec2x.TemplateSubject(template), &ec2x.PlannedTemplate{Template: template, Versions: []ec2types.LaunchTemplateVersion{version}})
	return nil
}
