package ec2lc

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planAbsent deletes both kinds, whatever the kind option says, so that the name is gone.
func (t task) planAbsent(ctx context.Context) (*ansiblemod.Plan[result], error) {
	found, have, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.checkDenial(ctx, found); err != nil {
		return nil, err
	}
	plan := &ansiblemod.Plan[result]{}
	if have == nil {
		if found.Denied != nil && t.Kind == kindAuto {
			ansiblemod.Warnf(ctx, "There is no launch configuration %s, but a launch template that stands in for it would not be seen or deleted: "+
				"ec2:DescribeLaunchTemplates is denied. Allow it, or set kind=launch_configuration.", t.Name)
		}
		return plan, nil
	}
	plan.Before = t.diffSide(view(have))

	deletion := launchconfig.Deletion{
		Subject: "launch configuration " + t.Name,
		List:    launchconfig.ListUses,
		Breaks: func(use launchconfig.Use) bool {
			return use.Configuration == t.Name || found.Template != nil && use.Names(found.Template.LaunchTemplate)
		},
	}
	plan.Steps, err = deletion.Guard(ctx, t.cfg)
	// Auto Scaling guards a real launch configuration itself. Nothing but this guards a template.
	if err != nil && (found.Template != nil || !awsx.IsDenied(err)) {
		return nil, err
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
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		found, err := launchconfig.Find(ctx, t.cfg, t.Name)
		if found.Configuration != nil || found.Template != nil {
			return "AWS still lists it", err
		}
		return "", err
	})
}
