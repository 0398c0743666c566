package iamrole

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k keeper) Subjects(s *state) []preview.Subject {
	p := k.options
	subjects := []preview.Subject{iamx.RoleSubject(p.Name)}
	deletesProfile := p.absent() && p.DeleteProfile && s != nil && slices.ContainsFunc(s.profiles, k.role.IsNamed)
	if deletesProfile || !p.absent() && p.CreateProfile {
		subjects = append(subjects, iamx.ProfileSubject(p.Name))
	}
	return subjects
}

func (k keeper) Pretend(ctx context.Context, have, want *state) error {
	name := k.options.Name
	if have == nil {
		have = &state{}
		want.stored.Arn = iamx.PlannedRoles.Placeholder(name)
		want.stored.RoleId = want.stored.Arn
	}
	role := *asRole(want)
	role.CreateDate = preview.CreatedAt(role.CreateDate)
	preview.Keep(ctx, iamx.RoleSubject(name), &iamx.PlannedRole{Role: role, Attached: attachedPolicies(want)})

	if len(want.profiles) > len(have.profiles) {
		profile := *cmp.Or(want.profileToJoin, new(iamx.NewPlannedProfile(name, want.path)))
		profile.Roles = []types.Role{role}
		preview.Keep(ctx, iamx.ProfileSubject(name), &profile)
	}
	return nil
}
