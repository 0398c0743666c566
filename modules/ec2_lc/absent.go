package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// groupDeletion bounds the wait for groups that are already being deleted.
const groupDeletion = 5 * time.Minute

// planAbsent deletes both kinds, whatever the kind option says, so that the name is gone.
func (t task) planAbsent(ctx context.Context) (*ansiblemod.Plan[result], error) {
	found, have, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	if found.Denied != nil && t.Kind == kindTemplate {
		return nil, found.Denied
	}
	plan := &ansiblemod.Plan[result]{}
	if have == nil {
		if found.Denied != nil && t.Kind == kindAuto {
			ansiblemod.Warnf(ctx, "There is no launch configuration %s, but a launch template that stands in for it would not be seen or deleted: "+
				"ec2:DescribeLaunchTemplates is denied. Allow it, or set kind=launch_configuration.", t.Name)
		}
		return plan, nil
	}
	plan.Before = view(have).diffSide()

	live, leaving, err := t.users(ctx, found)
	// Auto Scaling guards a real launch configuration itself. Nothing but this guards a template.
	if err != nil && (found.Template != nil || !awsx.IsDenied(err)) {
		return nil, err
	}
	if len(live) > 0 {
		// The refusal is a step, because in check mode an earlier task may only have pretended to delete the group.
		ansiblemod.Warnf(ctx, "Launch configuration %s cannot be deleted while a group uses it: %s.", t.Name, strings.Join(live, ", "))
	}
	if len(live)+len(leaving) > 0 {
		plan.Await(func(ctx context.Context) error { return t.awaitUnused(ctx, found) }, "delete launch configuration %s", t.Name)
	}
	if found.Configuration != nil {
		plan.Add(t.deleteConfiguration, "delete launch configuration %s", t.Name)
	}
	if template := found.Template; template != nil {
		plan.Add(func(ctx context.Context) error {
			return launchconfig.DeleteTemplate(ctx, ec2.NewFromConfig(t.cfg), template.LaunchTemplateId)
		}, "delete launch template %s", aws.ToString(template.LaunchTemplateName))
	}
	plan.Await(t.awaitGone, "wait for launch configuration %s to go", t.Name)
	return plan, nil
}

// users names the groups that launch from either kind, apart from those that are being deleted.
func (t task) users(ctx context.Context, found launchconfig.Found) (live, leaving []string, err error) {
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(autoscaling.NewFromConfig(t.cfg),
		&autoscaling.DescribeAutoScalingGroupsInput{MaxRecords: new(int32(100)), IncludeInstances: new(false)})
	groups, err := awsx.All(ctx, pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) []astypes.AutoScalingGroup {
		return page.AutoScalingGroups
	})
	if err != nil {
		return nil, nil, fmt.Errorf("look for groups that use launch configuration %s: %w", t.Name, err)
	}
	for _, g := range groups {
		switch name := aws.ToString(g.AutoScalingGroupName); {
		case aws.ToString(g.LaunchConfigurationName) != t.Name && !usesTemplate(g, found.Template):
		case aws.ToString(g.Status) == "":
			live = append(live, name)
		default:
			leaving = append(leaving, name)
		}
	}
	return live, leaving, nil
}

func usesTemplate(g astypes.AutoScalingGroup, template *launchconfig.Template) bool {
	specs := []*astypes.LaunchTemplateSpecification{g.LaunchTemplate}
	if mixed := g.MixedInstancesPolicy; mixed != nil && mixed.LaunchTemplate != nil {
		specs = append(specs, mixed.LaunchTemplate.LaunchTemplateSpecification)
		for _, override := range mixed.LaunchTemplate.Overrides {
			specs = append(specs, override.LaunchTemplateSpecification)
		}
	}
	return template != nil && slices.ContainsFunc(specs, func(spec *astypes.LaunchTemplateSpecification) bool {
		return spec != nil && (aws.ToString(spec.LaunchTemplateId) == aws.ToString(template.LaunchTemplateId) ||
			aws.ToString(spec.LaunchTemplateName) == aws.ToString(template.LaunchTemplateName))
	})
}

// inUseError has the code that Auto Scaling gives, since playbooks that prune old configurations match on it.
type inUseError struct{ name, groups string }

func (e inUseError) message() string {
	return fmt.Sprintf("Cannot delete launch configuration %s because it is attached to AutoScalingGroup %s", e.name, e.groups)
}

func (e inUseError) Error() string {
	return "ResourceInUse: " + e.message() + ". Give the group another one, or delete the group, first"
}

func (e inUseError) ResultFields() map[string]any {
	return map[string]any{"error": map[string]string{"code": "ResourceInUse", "message": e.message()}}
}

func (t task) awaitUnused(ctx context.Context, found launchconfig.Found) error {
	return wait.Until(ctx, groupDeletion, func(ctx context.Context) (string, error) {
		live, leaving, err := t.users(ctx, found)
		switch {
		case len(live) > 0:
			return "", inUseError{t.Name, strings.Join(live, ", ")}
		case len(leaving) > 0:
			return "still being deleted: group " + strings.Join(leaving, ", "), nil
		}
		return "", err
	})
}

func (t task) deleteConfiguration(ctx context.Context) error {
	// It can count as attached for a moment after its group has gone.
	attached := func(err error) bool { return awsx.IsCode(err, "ResourceInUse") }
	err := wait.While(ctx, awsx.ReadLag, attached, func(ctx context.Context) error {
		_, err := autoscaling.NewFromConfig(t.cfg).DeleteLaunchConfiguration(ctx, &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: &t.Name})
		return err
	})
	if awsx.IsValidation(err, "not found") {
		return nil
	}
	return err
}

// awaitGone keeps a task that creates the name anew from finding the old one.
func (t task) awaitGone(ctx context.Context) error {
	return wait.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		found, err := launchconfig.Find(ctx, t.cfg, t.Name)
		if found.Configuration != nil || found.Template != nil {
			return "AWS still lists it", err
		}
		return "", err
	})
}
