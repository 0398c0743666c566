package ec2asginstancerefresh

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (r *refresher) subject() preview.Subject {
	return asgx.PlannedRefreshes.Named(r.options.Name).In(asgx.GroupRef(r.options.Name))
}

// pretend takes the place of the steps in check mode. refresh is the one that the task starts or cancels.
func (r *refresher) pretend(ctx context.Context, refresh *types.InstanceRefresh) error {
	kept := *refresh
	if r.options.State == "cancelled" {
		kept.Status = types.InstanceRefreshStatusCancelled
		preview.Keep(ctx, r.subject(), &kept)
		return nil
	}
	refresh.InstanceRefreshId = asgx.PlannedRefreshes.Placeholder(r.options.Name)
	kept.InstanceRefreshId = refresh.InstanceRefreshId
	if r.options.Wait {
		kept.Status = types.InstanceRefreshStatusSuccessful
	}
	preview.Keep(ctx, r.subject(), &kept)
	if !preview.Carries(ctx) {
		return nil
	}
	// The task itself may not need these reads, and so may lack the permissions for them.
	err := r.keepRefreshedGroup(ctx)
	if awsx.IsDenied(err) || errors.Is(err, asgx.ErrNoTemplate) {
		return nil
	}
	return err
}

// keepRefreshedGroup passes the group on as the refresh would leave it, even if the task does not wait for that.
func (r *refresher) keepRefreshedGroup(ctx context.Context) error {
	g, err := asgx.Find(ctx, r.api, r.options.Name)
	if g == nil || r.options.preferences().partial() {
		return err
	}
	found, err := r.assess(ctx, g)
	if err != nil {
		return err
	}
	replaced := found.outdated
	if !aws.ToBool(r.options.preferences().SkipMatching) {
		notIgnored := asgx.Select(g.Instances, func(i types.Instance) bool { return !r.options.preferences().ignores(i) })
		replaced = slices.Concat(replaced, asgx.IDs(notIgnored))
	}
	g.LaunchConfigurationName = found.source.Configuration
	g.LaunchTemplate = found.source.Template
	g.MixedInstancesPolicy = found.source.Mixed
	if err := r.identifyTemplates(ctx, g); err != nil {
		return err
	}
	asgx.KeepGroup(ctx, r.cfg, *g, *g, asgx.Departures{Terminated: replaced})
	return nil
}

// identifyTemplates gives each of the group's templates both its id and its name, as AWS shows them.
func (r *refresher) identifyTemplates(ctx context.Context, g *types.AutoScalingGroup) error {
	for _, t := range asgx.SourceOf(g).Templates() {
		if t.LaunchTemplateId != nil && t.LaunchTemplateName != nil {
			continue
		}
		found, err := asgx.DescribeTemplate(ctx, r.cfg, t)
		if err != nil {
			return err
		}
		t.LaunchTemplateId = found.LaunchTemplateId
		t.LaunchTemplateName = found.LaunchTemplateName
	}
	return nil
}
