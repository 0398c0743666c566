package ec2lc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (t task) planPresent(ctx context.Context) (*ansiblemod.Plan[result], error) {
	want, err := t.request(ctx)
	if err != nil {
		return nil, err
	}
	var found launchconfig.Found
	var have *launchconfig.Configuration
	var groups securityGroups
	err = awsx.Together(ctx, func(ctx context.Context) (err error) {
		groups, err = t.findSecurityGroups(ctx)
		return err
	}, func(ctx context.Context) (err error) {
		found, have, err = t.find(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := t.checkDenial(ctx, found); err != nil {
		return nil, err
	}
	want.SecurityGroups = groups.ids
	if have != nil && (t.Kind != kindTemplate || have.LaunchTemplate != nil) {
		return &ansiblemod.Plan[result]{Result: t.existing(ctx, have, want), Before: t.diffSide(view(have))}, nil
	}
	// These stop only a creation. What exists may date from before they arose.
	if err := errors.Join(groups.unusable, checkIgnoredKeys(t.Volumes)); err != nil {
		return nil, err
	}
	if !t.complete() && given(t.InstanceID) == nil {
		return nil, fmt.Errorf("creating launch configuration %s needs image_id and instance_type, or instance_id", t.Name)
	}

	c := &creation{task: t, want: want, found: found}
	predicted := view(&launchconfig.Configuration{LaunchConfiguration: want})
	predicted.Kind = nil // only the attempt tells which kind AWS allows
	if t.Kind != kindAuto {
		predicted.Kind = &t.Kind
	}
	plan := &ansiblemod.Plan[result]{Result: predicted, After: t.diffSide(predicted), Reread: c.read}
	if have != nil {
		plan.Before = t.diffSide(view(have))
		if drift := t.drift(have.LaunchConfiguration, want); len(drift) > 0 {
			ansiblemod.Warnf(ctx, "The launch template for %s follows this task, and differs from the launch configuration of that name in: %s.", t.Name, strings.Join(drift, ", "))
		}
	}
	if t.Kind != kindTemplate {
		plan.Add(c.create, "create launch configuration %s", t.Name)
		return plan, nil
	}
	plan.Add(c.createTemplate, "create a launch template for launch configuration %s", t.Name)
	return plan, c.templateObstacle()
}

// complete reports whether the options alone describe a whole launch configuration.
func (p params) complete() bool {
	return given(p.ImageID) != nil && given(p.InstanceType) != nil && given(p.InstanceID) == nil
}

// find also returns the kind that a group would get, or nil.
func (t task) find(ctx context.Context) (found launchconfig.Found, have *launchconfig.Configuration, err error) {
	if found, err = launchconfig.Find(ctx, t.cfg, t.Name); err == nil && found.Template != nil {
		have, err = found.Template.Read(ctx, t.cfg)
	}
	if have == nil && found.Configuration != nil {
		have = &launchconfig.Configuration{LaunchConfiguration: *found.Configuration}
	}
	return found, have, err
}

// checkDenial decides whether a task that may not look for a stand-in can go on without.
func (t task) checkDenial(ctx context.Context, found launchconfig.Found) error {
	if found.Denied == nil || t.Kind == kindTemplate {
		return found.Denied
	}
	return launchconfig.CheckNoStandIn(ctx, t.cfg, []string{t.Name}, found.Denied)
}

func (t task) existing(ctx context.Context, have *launchconfig.Configuration, want astypes.LaunchConfiguration) *result {
	r := view(have)
	if have.LaunchTemplate != nil {
		want.ClassicLinkVPCId, want.ClassicLinkVPCSecurityGroups = nil, nil
	}
	r.Drift = t.drift(have.LaunchConfiguration, want)
	if t.Kind != kindAuto && t.Kind != *r.Kind {
		r.Drift = append(r.Drift, "kind")
	}
	if len(r.Drift) > 0 {
		ansiblemod.Warnf(ctx, "Launch configuration %s exists and cannot be changed, but differs from this task in: %s. Use a new name to apply them.", t.Name, strings.Join(r.Drift, ", "))
	}
	return r
}

// creation makes one kind or the other, and remembers how that went.
type creation struct {
	task
	want  astypes.LaunchConfiguration
	found launchconfig.Found
	// asTemplate is the kind that was made.
	asTemplate bool
}

func (c *creation) create(ctx context.Context) error {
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
	if c.Kind == kindConfiguration {
		return fmt.Errorf("%w. With kind=auto, a launch template would stand in for it", err)
	}
	if err = c.templateObstacle(); err == nil {
		err = c.createTemplate(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s, and creating a launch template instead failed: %w", reason, err)
	}
	ansiblemod.Warnf(ctx, "%s, so launch template %s stands in for %s. Keep using it as a launch configuration, under that name.", reason, launchconfig.TemplateName(c.Name), c.Name)
	return nil
}

func (c *creation) createConfiguration(ctx context.Context) error {
	w := c.want
	input := &autoscaling.CreateLaunchConfigurationInput{
		LaunchConfigurationName: w.LaunchConfigurationName, InstanceId: given(c.InstanceID), ImageId: w.ImageId, InstanceType: w.InstanceType,
		KeyName: w.KeyName, KernelId: w.KernelId, RamdiskId: w.RamdiskId, SecurityGroups: w.SecurityGroups, UserData: w.UserData,
		IamInstanceProfile: w.IamInstanceProfile, BlockDeviceMappings: w.BlockDeviceMappings, MetadataOptions: w.MetadataOptions,
		SpotPrice: w.SpotPrice, EbsOptimized: w.EbsOptimized, InstanceMonitoring: w.InstanceMonitoring,
		AssociatePublicIpAddress: w.AssociatePublicIpAddress, PlacementTenancy: w.PlacementTenancy,
		ClassicLinkVPCId: w.ClassicLinkVPCId, ClassicLinkVPCSecurityGroups: w.ClassicLinkVPCSecurityGroups,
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
func (c *creation) checkInstanceType(ctx context.Context) error {
	if c.want.InstanceType == nil { // it is that of a real instance
		return nil
	}
	name := *c.want.InstanceType
	out, err := ec2.NewFromConfig(c.cfg).DescribeInstanceTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{ec2types.InstanceType(name)}})
	switch {
	case awsx.IsCode(err, "InvalidInstanceType", "InvalidInstanceType.NotFound"), err == nil && len(out.InstanceTypes) == 0:
		return fmt.Errorf("EC2 does not know instance type %s in %s either", name, c.cfg.Region)
	case err != nil:
		return fmt.Errorf("look up instance type %s, to see whether a launch template could use it: %w", name, err)
	}
	return nil
}

func (c *creation) templateObstacle() error {
	if c.found.Taken {
		return errors.New("launch template " + launchconfig.TemplateName(c.Name) + " exists, but lacks the tag " + launchconfig.NameTag +
			" that ec2_lc puts on its own; delete that template, or use another name")
	}
	return c.found.Denied
}

func (c *creation) createTemplate(ctx context.Context) error {
	want, err := c.withInstance(ctx, c.want)
	if err != nil {
		return err
	}
	if want.ClassicLinkVPCId != nil || want.ClassicLinkVPCSecurityGroups != nil {
		ansiblemod.Warnf(ctx, "Launch templates have no ClassicLink, so the classic_link options have no effect.")
	}
	c.asTemplate = true
	out, err := ec2.NewFromConfig(c.cfg).CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: new(launchconfig.TemplateName(c.Name)),
		LaunchTemplateData: launchconfig.TemplateData(want),
		// Tagged in the same call, so that it never exists without being ours.
		TagSpecifications: []ec2types.TagSpecification{{
			ResourceType: ec2types.ResourceTypeLaunchTemplate,
			Tags:         []ec2types.Tag{{Key: aws.String(launchconfig.NameTag), Value: &c.Name}},
		}},
	})
	if err == nil {
		launchconfig.WarnInvalid(ctx, out.Warning)
	}
	return awsx.PlanAgainOn(err, "InvalidLaunchTemplateName.AlreadyExistsException")
}

// read waits for what was created to show, so that the next task finds it too.
func (c *creation) read(ctx context.Context) (*result, error) {
	var have *launchconfig.Configuration
	err := awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
		if _, have, err = c.find(ctx); have == nil || c.asTemplate && have.LaunchTemplate == nil {
			pending = "AWS does not list launch configuration " + c.Name + " yet"
		}
		return pending, err
	})
	if err != nil {
		return nil, err
	}
	return view(have), nil
}
