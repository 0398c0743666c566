package iamrole

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// planner adds the steps for one role.
type planner struct {
	role  iamx.Role
	steps *resource.Steps
}

func (k keeper) Plan(ctx context.Context, steps *resource.Steps, have, want *state) error {
	p := planner{role: k.role, steps: steps}
	steps.ReadBack = resource.ReadBack{
		Name:     "wait for role " + k.role.Name,
		Skip:     !k.options.Wait,
		Timeout:  time.Duration(k.options.WaitTimeout) * time.Second,
		Required: true,
		// A read may still show the old trust policy.
		KeepWanted: true,
	}
	if have == nil && want == nil {
		return nil
	}
	if want == nil {
		return p.deleteRole(ctx, have, k.options.DeleteProfile)
	}
	if have == nil {
		p.createRole(k.options, want)
		// What is left to do starts from the new role, which has all but policies and profiles.
		have = new(*want)
		have.policies = nil
		have.profiles = nil
	}
	if err := p.updateAccess(ctx, have, want); err != nil {
		return err
	}
	for _, name := range sets.Without(want.profiles, have.profiles) {
		p.joinProfile(name, want)
	}
	return nil
}

// createRole adds the step that fills in want.stored.
func (p planner) createRole(options params, want *state) {
	input := &iam.CreateRoleInput{
		RoleName:                 &p.role.Name,
		Path:                     &want.path,
		AssumeRolePolicyDocument: want.trust.Text(),
		Description:              options.Description,
		MaxSessionDuration:       options.SessionDuration,
		Tags:                     iamx.TagList(want.tags),
	}
	if want.boundary != "" {
		input.PermissionsBoundary = &want.boundary
	}
	p.steps.Add(func(ctx context.Context) error {
		var created *types.Role
		err := whilePrincipalUnknown(ctx, func(ctx context.Context) error {
			out, err := p.role.Client.CreateRole(ctx, input)
			if err == nil {
				created = out.Role
			}
			return awsx.PlanAgainOn(err, iamx.Exists)
		})
		if err == nil && created == nil { // the reply was lost
			err = wait.While(ctx, awsx.ReadLag, iamx.IsNotFound, awsx.Into(&created, p.role.Get))
		}
		if err != nil {
			return err
		}
		want.stored = *created
		return nil
	}, "create role %s", p.role.Name)
}

func (p planner) updateTags(have, want map[string]string) {
	set, remove := resource.DiffTags(have, want)
	// Removal comes first: it makes room, and would take a new spelling of the same name with it.
	if len(remove) > 0 {
		iamx.AddWrite(p.steps, func(ctx context.Context) error {
			_, err := p.role.Client.UntagRole(ctx, &iam.UntagRoleInput{RoleName: &p.role.Name, TagKeys: remove})
			return err
		}, "remove the tags %s from role %s", strings.Join(remove, ", "), p.role.Name)
	}
	if len(set) > 0 {
		iamx.AddWrite(p.steps, func(ctx context.Context) error {
			_, err := p.role.Client.TagRole(ctx, &iam.TagRoleInput{RoleName: &p.role.Name, Tags: iamx.TagList(set)})
			return err
		}, "tag role %s", p.role.Name)
	}
}
