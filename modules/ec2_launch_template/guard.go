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
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// guardDeletion adds the step that refuses a deletion while a group launches from a version that would go.
//
// An instance refresh counts too. The group launches from its desired
// configuration, but goes on naming the old source until the refresh succeeds.
func (k keeper) guardDeletion(ctx context.Context, steps *resource.Steps, have *state, subject string, isDeleted func(version string) bool) error {
	breaks := func(use launchconfig.Use) bool { return use.Names(have.template) && isDeleted(use.Version) }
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
	guard, err := deletion.Guard(ctx, k.cfg)
	steps.Append(guard...)
	return err
}

// appearsIn reports whether the group, or any of its instances, names the template.
func (s *state) appearsIn(group astypes.AutoScalingGroup) bool {
	named := asgx.SourceOf(&group).Templates()
	for _, instance := range group.Instances {
		named = append(named, instance.LaunchTemplate)
	}
	ours := &asgx.Template{LaunchTemplateId: s.template.LaunchTemplateId, LaunchTemplateName: s.template.LaunchTemplateName}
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
