package ec2launchtemplate

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

func (k keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	steps.ReadBack.Required = true
	switch {
	case have == nil && want == nil:
		return nil
	case have == nil:
		steps.Create("InvalidLaunchTemplateName.AlreadyExistsException", func(ctx context.Context) error {
			return k.create(ctx, want)
		}, "create %s", k.subject())
		return nil
	case want == nil:
		return k.planDeletion(ctx, steps, have)
	case k.options.absent():
		if err := k.planVersionDeletion(ctx, steps, have, want); err != nil {
			return err
		}
	default:
		if want.added != nil {
			steps.Add(func(ctx context.Context) error { return k.addVersion(ctx, want) }, "add a version to %s", k.subject())
		}
		k.planDefault(steps, have, want)
		ec2x.PlanTags(steps, k.ec2, k.subject(), have.tags, want.tags, have.id())
	}
	return k.checkFollowers(ctx, have, want)
}

func (k keeper) planDefault(steps *resource.Steps, have, want *state) {
	if want.defaultNumber() == have.defaultNumber() {
		return
	}
	steps.Add(func(ctx context.Context) error {
		// The number is read only now, since adding a version may have corrected it.
		_, err := k.ec2.ModifyLaunchTemplate(ctx, &ec2.ModifyLaunchTemplateInput{
			LaunchTemplateId: have.template.LaunchTemplateId,
			DefaultVersion:   new(strconv.FormatInt(want.defaultNumber(), 10)),
		})
		return err
	}, "change the default version of %s", k.subject())
}
