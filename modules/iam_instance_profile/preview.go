package iaminstanceprofile

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/iamx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (k keeper) Subjects(*state) []preview.Subject {
	return []preview.Subject{iamx.ProfileSubject(k.profile.Name)}
}

func (k keeper) Pretend(ctx context.Context, have, want *state) error {
	if have == nil {
		want.stored = iamx.NewPlannedProfile(k.profile.Name, aws.ToString(want.stored.Path))
	}
	kept := want.stored
	kept.Tags = iamx.TagList(want.tags)
	if iamx.RoleIn(&kept) != want.role {
		kept.Roles = rolesNamed(want.role)
	}
	preview.Keep(ctx, iamx.ProfileSubject(k.profile.Name), &kept)
	return nil
}
