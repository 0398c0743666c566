package ec2launchtemplate

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// guardDeletion returns the step that refuses a deletion while a group launches from a doomed version.
//
// An instance refresh counts too. The group launches from its desired
// configuration, but goes on naming the old source until the refresh succeeds.
func (t *task) guardDeletion(ctx context.Context, have *template, subject string, isDoomed func(version string) bool) ([]ansiblemod.Step, error) {
	breaks := func(use launchconfig.Use) bool { return use.Names(have.LaunchTemplate) && isDoomed(use.Version) }
	list := func(ctx context.Context, cfg aws.Config) ([]launchconfig.Use, error) {
		groups, err := launchconfig.ListGroups(ctx, cfg, true)
		if err != nil {
			return nil, err
		}
		uses, err := awsx.Map(ctx, groups, func(ctx context.Context, group astypes.AutoScalingGroup) ([]launchconfig.Use, error) {
			own := launchconfig.UsesOf(group, asgx.SourceOf(&group))
			// Reading refreshes takes a call for each group, so only likely groups are asked.
			if slices.ContainsFunc(own, breaks) || !have.appearsIn(group) {
				return own, nil
			}
			target, err := refreshTarget(ctx, cfg, group)
			return slices.Concat(own, launchconfig.UsesOf(group, target)), err
		})
		return slices.Concat(uses...), err
	}
	deletion := launchconfig.Deletion{Subject: subject, List: list, Breaks: breaks}
	return deletion.Guard(ctx, t.cfg)
}

// appearsIn reports whether the group, or any of its instances, names the template.
func (t *template) appearsIn(group astypes.AutoScalingGroup) bool {
	named := asgx.SourceOf(&group).Templates()
	for _, instance := range group.Instances {
		named = append(named, instance.LaunchTemplate)
	}
	ours := &asgx.Template{LaunchTemplateId: t.LaunchTemplateId, LaunchTemplateName: t.LaunchTemplateName}
	return slices.ContainsFunc(named, func(other *asgx.Template) bool { return asgx.SameTemplate(ours, other) })
}

// refreshTarget returns the desired configuration of the group's running refresh, or an empty source.
func refreshTarget(ctx context.Context, cfg aws.Config, group astypes.AutoScalingGroup) (asgx.Source, error) {
	refresh, err := asgx.RunningRefresh(ctx, autoscaling.NewFromConfig(cfg), aws.ToString(group.AutoScalingGroupName))
	if awsx.IsValidation(err, "not found") { // the group has just gone
		return asgx.Source{}, nil
	}
	if refresh == nil || refresh.DesiredConfiguration == nil {
		return asgx.Source{}, err
	}
	desired := refresh.DesiredConfiguration
	return asgx.Source{Template: desired.LaunchTemplate, Mixed: desired.MixedInstancesPolicy}, nil
}
