package ec2ami

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (r *image) Subjects(*state) []preview.Subject {
	id := cmp.Or(awsx.NilIfEmpty(&r.id), ec2x.PlannedImages.Placeholder(r.options.Name))
	return []preview.Subject{ec2x.ImageSubject(types.Image{ImageId: id})}
}

func (r *image) Pretend(ctx context.Context, have, want *state) error {
	kept := want.stored
	if have == nil {
		kept = ec2x.NewPlannedImage(want.Name)
		r.id = *kept.ImageId
	}
	kept.Description = awsx.NilIfEmpty(&want.Description)
	kept.Tags = ec2x.TagList(want.Tags)
	preview.Keep(ctx, ec2x.ImageSubject(kept), &ec2x.PlannedImage{Image: kept, Permissions: permissions(want.Grantees)})
	return nil
}
