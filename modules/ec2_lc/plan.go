package ec2lc

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	if want == nil {
		return k.planDeletion(ctx, steps, have)
	}
	if !want.toCreate {
		return nil
	}
	steps.ReadBack.Required = true
	c := creation{options: k.options, cfg: k.cfg, found: have.found, want: want}
	if want.kind == kindTemplate {
		steps.Add(c.createTemplate, "create a launch template for launch configuration %s", k.options.Name)
		return c.checkTemplatePossible()
	}
	steps.Add(c.create, "create launch configuration %s", k.options.Name)
	return nil
}

// planDeletion deletes both kinds, whatever the kind option says, so that the name is gone.
func (k keeper) planDeletion(ctx context.Context, steps *resource.Steps, have *state) error {
	name := k.options.Name
	template := have.found.Template
	if have.config == nil {
		if have.found.Denied != nil && k.options.Kind == kindAuto {
			ansiblemod.Warnf(ctx, "There is no launch configuration %s, but a fallback launch template of that name would not be seen or deleted: "+
				"ec2:DescribeLaunchTemplates is denied. Allow it, or set kind=launch_configuration.", name)
		}
		return nil
	}
	deletion := launchconfig.Deletion{
		Subject: "launch configuration " + name,
		List:    launchconfig.ListUses,
		Breaks: func(use launchconfig.Use) bool {
			return use.Configuration == name || template != nil && use.Names(template.LaunchTemplate)
		},
	}
	guard, err := deletion.Guard(ctx, k.cfg)
	// Auto Scaling guards a real launch configuration itself. Nothing but this guards a template.
	if err != nil && (template != nil || !awsx.IsDenied(err)) {
		return err
	}
	steps.Append(guard...)
	if have.found.Configuration != nil {
		steps.Add(k.deleteConfiguration, "delete launch configuration %s", name)
	}
	if template != nil {
		steps.Add(func(ctx context.Context) error {
			return launchconfig.DeleteTemplate(ctx, ec2.NewFromConfig(k.cfg), template.LaunchTemplateId)
		}, "delete launch template %s", aws.ToString(template.LaunchTemplateName))
	}
	// This takes the place of the read-back, whose Find would read the template's version on each try.
	steps.ReadBack.Skip = true
	steps.Await(k.awaitGone, "wait for launch configuration %s to go", name)
	return nil
}

func (k keeper) deleteConfiguration(ctx context.Context) error {
	// It can count as attached for a moment after its group has gone.
	attached := func(err error) bool { return awsx.IsCode(err, "ResourceInUse") }
	err := wait.While(ctx, awsx.ReadLag, attached, func(ctx context.Context) error {
		input := &autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: &k.options.Name}
		_, err := autoscaling.NewFromConfig(k.cfg).DeleteLaunchConfiguration(ctx, input)
		return err
	})
	if awsx.IsValidation(err, "not found") {
		return nil
	}
	return err
}

// awaitGone keeps a task that creates the name anew from finding the old one.
func (k keeper) awaitGone(ctx context.Context) error {
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		found, err := launchconfig.Find(ctx, k.cfg, k.options.Name)
		if found.Configuration != nil || found.Template != nil {
			return "AWS still lists it", err
		}
		return "", err
	})
}
