package ec2launchtemplate

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k keeper) create(ctx context.Context, want *state) error {
	content, err := k.withProfileARN(ctx, want.added)
	if err != nil {
		return err
	}
	input := &ec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &k.options.TemplateName,
		LaunchTemplateData: content,
		VersionDescription: &k.options.VersionDescription,
	}
	if len(want.tags) > 0 {
		input.TagSpecifications = []types.TagSpecification{{ResourceType: types.ResourceTypeLaunchTemplate, Tags: ec2x.TagList(want.tags)}}
	}
	out, err := k.ec2.CreateLaunchTemplate(ctx, input)
	if err != nil {
		return err
	}
	launchconfig.WarnInvalid(ctx, out.Warning)
	return nil
}

// addVersion puts the number that EC2 gives into want. It is safe to retry, since the SDK repeats its client token.
func (k keeper) addVersion(ctx context.Context, want *state) error {
	content, err := k.withProfileARN(ctx, want.added)
	if err != nil {
		return err
	}
	out, err := k.ec2.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId:   want.template.LaunchTemplateId,
		LaunchTemplateData: content,
		VersionDescription: &k.options.VersionDescription,
	})
	if err != nil {
		return err
	}
	version := out.LaunchTemplateVersion
	if version == nil {
		return errors.New("EC2 did not say which version it added")
	}
	if out.Warning != nil && len(out.Warning.Errors) > 0 {
		return k.deleteInvalid(ctx, want.id(), number(*version), out.Warning.Errors)
	}
	// The number is higher than planned if versions were added or deleted by others.
	want.versions[len(want.versions)-1] = *version
	if want.added.becomesDefault {
		want.template.DefaultVersionNumber = version.VersionNumber
	}
	return nil
}

// deleteInvalid deletes a version that EC2 stored although it found it invalid.
// Groups that follow $Latest would launch from it, and a rerun would make it the default.
func (k keeper) deleteInvalid(ctx context.Context, id string, version int64, problems []types.ValidationError) error {
	var reasons []error
	for _, problem := range problems {
		reasons = append(reasons, fmt.Errorf("%s (%s)", aws.ToString(problem.Message), aws.ToString(problem.Code)))
	}
	err := k.deleteVersions(ctx, id, []int64{version})
	if err == nil {
		err = k.awaitVersionGone(ctx, version)
	}
	if err != nil {
		ansiblemod.Didf(ctx, "add the invalid version %d to %s", version, k.subject())
		return fmt.Errorf("EC2 finds version %d invalid: %w; deleting it failed: %w", version, errors.Join(reasons...), err)
	}
	return fmt.Errorf("EC2 finds the version invalid, so it was deleted again: %w", errors.Join(reasons...))
}

func (k keeper) awaitVersionGone(ctx context.Context, version int64) error {
	return awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (string, error) {
		now, err := k.Find(ctx)
		if now != nil && now.version(version) != nil {
			return k.notShown(), nil
		}
		return "", err
	})
}

// withProfileARN returns the data to send. The look-up catches a mistyped name, which EC2 would
// store unchecked. It is part of a step, because in check mode an earlier task has not made the profile.
func (k keeper) withProfileARN(ctx context.Context, added *addition) (*data, error) {
	content := added.data
	if !added.lookUpProfile {
		return &content, nil
	}
	name := content.IamInstanceProfile.Name
	notFound := func(err error) bool { return awsx.IsCode(err, "NoSuchEntity") }
	err := wait.While(ctx, awsx.ReadLag, notFound, func(ctx context.Context) error {
		out, err := iam.NewFromConfig(k.cfg).GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: name})
		if err == nil && out.InstanceProfile != nil {
			content.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: out.InstanceProfile.Arn}
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("look up instance profile %s: %w", *name, err)
	}
	return &content, nil
}
