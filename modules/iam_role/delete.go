package iamrole

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
)

// deleteRole deletes the role last, so that a rerun after a failure finds what is left.
// The boundary goes with the role, and so holds to the end.
func (p planner) deleteRole(ctx context.Context, have *state, deleteProfile bool) error {
	if err := p.leaveProfiles(ctx, have, deleteProfile); err != nil {
		return err
	}
	if err := p.removePolicies(ctx, have); err != nil {
		return err
	}
	iamx.AddRemoval(p.steps, func(ctx context.Context) error {
		_, err := p.role.Client.DeleteRole(ctx, &iam.DeleteRoleInput{RoleName: &p.role.Name})
		return err
	}, "delete role %s", p.role.Name)

	// This takes the place of the read-back, whose Find would list the policies and profiles on each try.
	readBack := p.steps.ReadBack
	p.steps.ReadBack.Skip = true
	if !readBack.Skip {
		p.steps.Await(func(ctx context.Context) error {
			return awsx.Until(ctx, readBack.Timeout, p.stillShown)
		}, "%s", readBack.Name)
	}
	return nil
}

func (p planner) stillShown(ctx context.Context) (pending string, err error) {
	if _, err := p.role.Get(ctx); err != nil {
		return "", awsx.Ignore(err, iamx.NotFound)
	}
	return "IAM still shows the role", nil
}

// removePolicies takes those that deny away last, since sessions of the role may still be open.
func (p planner) removePolicies(ctx context.Context, have *state) error {
	policies := managedPolicies(have.policies)
	for _, name := range have.inlinePolicies {
		policies = append(policies, policy{id: name, inline: true})
	}
	if len(policies) > 1 {
		var err error
		policies, err = readEffects(ctx, p.role, policies)
		if err != nil {
			return err
		}
	}
	for _, policy := range slices.Backward(policies) {
		if policy.inline {
			p.deleteInlinePolicy(policy.id)
		} else {
			p.detach(policy.id)
		}
	}
	return nil
}

func (p planner) deleteInlinePolicy(name string) {
	iamx.AddRemoval(p.steps, func(ctx context.Context) error {
		_, err := p.role.Client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &p.role.Name, PolicyName: &name})
		return err
	}, "delete policy %s of role %s", name, p.role.Name)
}
