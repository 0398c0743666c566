package ec2securitygroup

import (
	"cmp"
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (k *keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	steps.ReadBack.Timeout = time.Minute
	if want == nil {
		if have != nil {
			steps.Delete(notFound, func(ctx context.Context) error {
				_, err := k.client.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: have.stored.GroupId})
				return err
			}, "delete security group %s", aws.ToString(have.stored.GroupName))
		}
		return nil
	}
	name := k.options.Name
	for _, err := range k.unmet {
		steps.Append(resource.Require(ctx, err, nil))
	}
	if have == nil {
		k.planCreation(steps, name, k.options.Description, want)
	}
	for _, other := range k.toCreate {
		k.planCreation(steps, other, k.groupDescriptions[other], &state{})
	}
	// In a VPC with IPv6, a new group has a second outbound rule, which only a read will show.
	mayHaveStrayRule := have == nil && k.given[outbound] != nil && k.options.PurgeEgress
	if mayHaveStrayRule || k.rulesDiffer(cmp.Or(have, k.newGroup())) {
		steps.Add(func(ctx context.Context) error { return k.changeRules(ctx, have) }, "change the rules of security group %s", name)
	}
	if have != nil {
		ec2x.PlanTags(steps, k.client, "security group "+name, have.tags, want.tags, have.id())
	}
	return nil
}

// planCreation adds the step that creates a group with the task's tags, and notes its id in k.ids and in made.
func (k *keeper) planCreation(steps *resource.Steps, name, description string, made *state) {
	steps.Add(func(ctx context.Context) error {
		out, err := k.client.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
			GroupName:         &name,
			Description:       &description,
			VpcId:             awsx.NilIfEmpty(&k.vpc),
			TagSpecifications: ec2x.TagSpecifications(k.options.Tags, types.ResourceTypeSecurityGroup),
		})
		if awsx.IsCode(err, "InvalidGroup.Duplicate") {
			// Another run was quicker, or our first reply was lost. Either way, a new read finds the group.
			return ansiblemod.PlanAgain(err)
		}
		if err != nil {
			return err
		}
		k.ids[name] = aws.ToString(out.GroupId)
		made.stored.GroupId = out.GroupId
		return nil
	}, "create security group %s", name)
}

// changeRules reads a new group first (have is then nil), since AWS gives it one outbound rule or, with IPv6, two.
func (k *keeper) changeRules(ctx context.Context, have *state) error {
	w := writer{client: k.client, group: k.ids[k.options.Name], read: k.readOwn}
	if have == nil {
		err := awsx.Until(ctx, awsx.ReadLag, func(ctx context.Context) (pending string, err error) {
			have, err = k.readOwn(ctx)
			if have == nil {
				pending = "the new group is not listed"
			}
			return pending, err
		})
		if err != nil {
			return err
		}
	}
	return w.apply(ctx, k.differences(have))
}

// readOwn reads the task's group by its id. It returns nil if that is not listed.
func (k *keeper) readOwn(ctx context.Context) (*state, error) {
	found, err := groupsWithID(ctx, k.client, k.ids[k.options.Name])
	if len(found) == 0 {
		return nil, err
	}
	return k.newState(found[0]), nil
}
