package ec2amicopy

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (c *imageCopy) Subjects(*types.Image) []preview.Subject {
	return []preview.Subject{ec2x.ImageSubject(ec2x.NewPlannedImage(c.options.Name))}
}

func (c *imageCopy) Pretend(ctx context.Context, _, want *types.Image) error {
	kept := ec2x.NewPlannedImage(c.options.Name)
	kept.Description = awsx.NilIfEmpty(&c.options.Description)
	kept.SourceImageId = &c.options.SourceImageID
	kept.Tags = want.Tags
	c.made.ImageID = *kept.ImageId
	preview.Keep(ctx, ec2x.ImageSubject(kept), &ec2x.PlannedImage{Image: kept})
	return nil
}
