package ec2lc

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// creation holds the steps that make one kind or the other. A fallback to a template sets want.kind.
type creation struct {
	options params
	cfg     aws.Config
	found   launchconfig.Found
	want    *state
}

// create tries a launch configuration, and falls back on a launch template if AWS refuses that kind.
func (c creation) create(ctx context.Context) error {
	err := c.createConfiguration(ctx)
	if err == nil {
		return nil
	}
	var reason string
	switch {
	case awsx.IsCode(err, "UnsupportedOperation", "UnsupportedOperationException"):
		reason = "AWS does not let this account create launch configurations"
	case awsx.IsValidation(err, "instance type") && awsx.IsValidation(err, "not valid", "not supported"):
		if unknown := c.checkInstanceType(ctx); unknown != nil {
			return fmt.Errorf("%w; %w", err, unknown)
		}
		reason = "AWS does not allow this instance type in launch configurations"
	default:
		return err
	}
	if c.options.Kind == kindConfiguration {
		return fmt.Errorf("%w. With kind=auto, the task would fall back to a launch template", err)
	}
	err = c.checkTemplatePossible()
	if err == nil {
		err = c.createTemplate(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s, and creating a launch template instead failed: %w", reason, err)
	}
	ansiblemod.Warnf(ctx, "%s, so launch template %s was created as a fallback. Keep using it as the launch configuration %s.",
		reason, launchconfig.TemplateName(c.options.Name), c.options.Name)
	return nil
}

func (c creation) createConfiguration(ctx context.Context) error {
	w := c.want.config
	input := &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName:      w.LaunchConfigurationName,
		InstanceId:                   given(c.options.InstanceID),
		ImageId:                      w.ImageId,
		InstanceType:                 w.InstanceType,
		KeyName:                      w.KeyName,
		KernelId:                     w.KernelId,
		RamdiskId:                    w.RamdiskId,
		SecurityGroups:               w.SecurityGroups,
		UserData:                     w.UserData,
		IamInstanceProfile:           w.IamInstanceProfile,
		BlockDeviceMappings:          w.BlockDeviceMappings,
		MetadataOptions:              w.MetadataOptions,
		SpotPrice:                    w.SpotPrice,
		EbsOptimized:                 w.EbsOptimized,
		InstanceMonitoring:           w.InstanceMonitoring,
		AssociatePublicIpAddress:     w.AssociatePublicIpAddress,
		PlacementTenancy:             w.PlacementTenancy,
		ClassicLinkVPCId:             w.ClassicLinkVPCId,
		ClassicLinkVPCSecurityGroups: w.ClassicLinkVPCSecurityGroups,
	}
	err := wait.While(ctx, awsx.ProfileLag, awsx.IsProfileUnseen, func(ctx context.Context) error {
		_, err := autoscaling.NewFromConfig(c.cfg).CreateLaunchConfiguration(ctx, input)
		return err
	})
	if awsx.IsProfileUnseen(err) {
		return fmt.Errorf("%w. Check instance_profile_name: it names an instance profile, not a role", err)
	}
	return awsx.PlanAgainOn(err, "AlreadyExists")
}

// checkInstanceType tells a type that is too new from a mistyped one, which Auto Scaling refuses in the same words.
func (c creation) checkInstanceType(ctx context.Context) error {
	if c.want.config.InstanceType == nil { // it is that of a real instance
		return nil
	}
	name := *c.want.config.InstanceType
	input := &ec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{ec2types.InstanceType(name)}}
	out, err := ec2.NewFromConfig(c.cfg).DescribeInstanceTypes(ctx, input)
	switch {
	case awsx.IsCode(err, "InvalidInstanceType", "InvalidInstanceType.NotFound"), err == nil && len(out.InstanceTypes) == 0:
		return fmt.Errorf("EC2 does not know instance type %s in %s either", name, c.cfg.Region)
	case err != nil:
		return fmt.Errorf("look up instance type %s, to see whether a launch template could use it: %w", name, err)
	}
	return nil
}

func (c creation) checkTemplatePossible() error {
	if c.found.Taken {
		return errors.New("launch template " + launchconfig.TemplateName(c.options.Name) + " exists, but lacks the tag " + launchconfig.NameTag +
			" that ec2_lc puts on its own; delete that template, or use another name")
	}
	return c.found.Denied
}

func (c creation) createTemplate(ctx context.Context) error {
	want, err := withInstance(ctx, c.cfg, given(c.options.InstanceID), c.want.config.LaunchConfiguration)
	if err != nil {
		return err
	}
	if want.ClassicLinkVPCId != nil || want.ClassicLinkVPCSecurityGroups != nil {
		ansiblemod.Warnf(ctx, "Launch templates have no ClassicLink, so the classic_link options have no effect.")
	}
	c.want.kind = kindTemplate
	out, err := ec2.NewFromConfig(c.cfg).CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new(launchconfig.TemplateName(c.options.Name)),
		LaunchTemplateData: launchconfig.TemplateData(want),
		// Tagged in the same call, so that it never exists without being ours.
		TagSpecifications: []ec2types.TagSpecification{{
			ResourceType: ec2types.ResourceTypeLaunchTemplate,
			Tags:         []ec2types.Tag{{Key: aws.String(launchconfig.NameTag), Value: &c.options.Name}},
		}},
	})
	if err == nil {
		launchconfig.WarnInvalid(ctx, out.Warning)
	}
	return awsx.PlanAgainOn(err, "InvalidLaunchTemplateName.AlreadyExistsException")
}
