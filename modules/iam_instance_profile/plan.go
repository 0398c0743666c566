package iaminstanceprofile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	name := k.profile.Name
	if want == nil {
		if have != nil {
			k.planRole(steps, have.role, "")
			iamx.AddRemoval(steps, k.profile.Delete, "delete instance profile %s", name)
		}
		return nil
	}
	start := cmp.Or(have, &state{tags: want.tags})
	if want.role != "" && want.role != start.role {
		if err := k.checkRole(ctx, steps, want.role, start.role != ""); err != nil {
			return err
		}
	}
	if have == nil {
		steps.Create(iamx.Exists, func(ctx context.Context) error {
			return k.profile.Create(ctx, aws.ToString(want.stored.Path), want.tags)
		}, "create instance profile %s", name)
	}
	k.planRole(steps, start.role, want.role)
	k.planTags(steps, start.tags, want.tags)
	return nil
}

// checkRole looks the new role up. A caller who may not read roles can still fill an empty profile.
func (k keeper) checkRole(ctx context.Context, steps *resource.Steps, name string, displaces bool) error {
	err := wait.While(ctx, iamx.NameLag, iamx.IsNotFound, func(ctx context.Context) error {
		_, err := iamx.Role{Client: k.profile.Client, Name: name}.Get(ctx)
		return err
	})
	switch {
	case iamx.IsNotFound(err):
		steps.Append(resource.Require(ctx, fmt.Errorf("the role %s does not exist", name), nil))
		return nil
	case awsx.IsDenied(err) && !displaces:
		return nil
	}
	return err
}

func (k keeper) planRole(steps *resource.Steps, old, next string) {
	name := k.profile.Name
	switch {
	case old == next:
	case next == "":
		iamx.AddRemoval(steps, func(ctx context.Context) error { return k.removeRole(ctx, old) }, "remove role %s from instance profile %s", old, name)
	case old == "":
		steps.Add(func(ctx context.Context) error { return k.addRole(ctx, next) }, "add role %s to instance profile %s", next, name)
	default:
		steps.Add(func(ctx context.Context) error { return k.exchangeRole(ctx, old, next) }, "put role %s in instance profile %s", next, name)
	}
}

func (k keeper) addRole(ctx context.Context, role string) error {
	return wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, func(ctx context.Context) error { return k.profile.AddRole(ctx, role) })
}

func (k keeper) removeRole(ctx context.Context, role string) error {
	return k.profile.RemoveRole(ctx, role, func(ctx context.Context) (bool, error) {
		now, err := k.Find(ctx)
		return now == nil || now.role != role, err
	})
}

func (k keeper) exchangeRole(ctx context.Context, old, next string) error {
	ctx = context.WithoutCancel(ctx) // an interruption must not leave the instances without a role
	if err := awsx.Ignore(k.removeRole(ctx, old), iamx.NotFound); err != nil {
		return err
	}
	ansiblemod.Didf(ctx, "remove role %s from instance profile %s", old, k.profile.Name)
	err := k.addRole(ctx, next)
	if err == nil || errors.Is(err, ansiblemod.ErrPlanAgain) {
		return err
	}
	if lost := k.addRole(ctx, old); lost != nil {
		return fmt.Errorf("%w. Putting the role %s back failed too, so the profile may be empty: %s", err, old, lost.Error())
	}
	return fmt.Errorf("%w. The role %s was put back", err, old)
}

// planTags removes first, which makes room.
func (k keeper) planTags(steps *resource.Steps, have, want map[string]string) {
	client, name := k.profile.Client, k.profile.Name
	set, remove := resource.DiffTags(have, want)
	if len(remove) > 0 {
		iamx.AddWrite(steps, func(ctx context.Context) error {
			_, err := client.UntagInstanceProfile(ctx, &iam.UntagInstanceProfileInput{InstanceProfileName: &name, TagKeys: remove})
			return err
		}, "remove the tags %s from instance profile %s", strings.Join(remove, ", "), name)
	}
	if len(set) > 0 {
		iamx.AddWrite(steps, func(ctx context.Context) error {
			_, err := client.TagInstanceProfile(ctx, &iam.TagInstanceProfileInput{InstanceProfileName: &name, Tags: iamx.TagList(set)})
			return err
		}, "tag instance profile %s", name)
	}
}
