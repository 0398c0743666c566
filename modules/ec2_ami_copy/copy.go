package ec2amicopy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// imageCopy is one task's view of the copy.
type imageCopy struct {
	options params
	client  *ec2.Client
	// made is filled in by the step that copies.
	made result
}

func validate(_ context.Context, p *params) error {
	p.SourceImageID = strings.TrimSpace(p.SourceImageID)
	p.SourceRegion = strings.TrimSpace(p.SourceRegion)
	p.Name = strings.TrimSpace(p.Name)
	return p.check()
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, &imageCopy{options: p, client: client})
}

func (p params) check() error {
	switch {
	case p.SourceRegion == "":
		return errors.New("source_region is empty")
	case p.Name == "":
		return errors.New("name is empty")
	case p.TagEquality && len(p.Tags) == 0:
		return ansiblemod.Missingf("tag_equality needs tags: with none, any image would count as the copy")
	case p.KMSKeyID != nil && !p.Encrypted:
		return ansiblemod.Missingf("kms_key_id needs encrypted: true")
	}
	return resource.CheckTags("tags", p.Tags)
}

// Find returns the newest image that counts as the copy.
func (c *imageCopy) Find(ctx context.Context) (*types.Image, error) {
	if !c.options.TagEquality {
		return nil, nil
	}
	// A filter reads these characters as a pattern. So it matches loosely there, and isCopy compares exactly.
	loosen := strings.NewReplacer(`\`, "*", "?", "*")
	filters := []types.Filter{ec2x.Filter("state", "available", "pending")}
	for _, tag := range ec2x.TagList(c.options.Tags) {
		filters = append(filters, ec2x.Filter("tag:"+*tag.Key, loosen.Replace(*tag.Value)))
	}
	found, err := ec2x.OwnImages(ctx, c.client, filters...)
	for _, image := range slices.Backward(found) {
		if c.isCopy(image) {
			return &image, nil
		}
	}
	return nil, err
}

func (c *imageCopy) isCopy(image types.Image) bool {
	differing, _ := resource.DiffTags(ec2x.Tags(image.Tags), c.options.Tags)
	if len(differing) > 0 || aws.ToString(image.ImageId) == c.options.SourceImageID {
		return false
	}
	return !c.options.Encrypted || !isUnencrypted(image)
}

// isUnencrypted is false for a pending image, whose volumes may not be described yet.
func isUnencrypted(image types.Image) bool {
	return image.State == types.ImageStateAvailable && slices.ContainsFunc(image.BlockDeviceMappings, func(device types.BlockDeviceMapping) bool {
		return device.Ebs != nil && device.Ebs.SnapshotId != nil && device.Ebs.Encrypted != nil && !*device.Ebs.Encrypted
	})
}

func (c *imageCopy) Want(ctx context.Context, have *types.Image) (*types.Image, error) {
	p := c.options
	if have == nil {
		return &types.Image{Name: &p.Name, Tags: ec2x.TagList(p.Tags)}, nil
	}
	if source := aws.ToString(have.SourceImageId); source != "" && source != p.SourceImageID {
		ansiblemod.Warnf(ctx, "The image %s has the tags, but was made from %s, not %s. Add a tag that differs for each source.", *have.ImageId, source, p.SourceImageID)
	}
	return new(*have), nil
}

func (c *imageCopy) Plan(ctx context.Context, steps *resource.Steps, have, want *types.Image) error {
	p := c.options
	// Only a later run with tag_equality needs the copy to be listed.
	steps.ReadBack.Skip = !p.TagEquality || p.Wait
	if have == nil {
		if p.SourceImageID == "" {
			// In check mode, an earlier task has only pretended to create the source.
			steps.Append(resource.Require(ctx, errors.New("source_image_id is empty"), nil))
		}
		steps.Add(func(ctx context.Context) error {
			err := c.send(ctx)
			want.ImageId = &c.made.ImageID
			return err
		}, "copy image %s from %s as %s", p.SourceImageID, p.SourceRegion, p.Name)
	}
	if p.Wait && want.State != types.ImageStateAvailable {
		steps.Await(func(ctx context.Context) error {
			available, err := ec2x.AwaitImage(ctx, c.client, *want.ImageId, time.Duration(p.WaitTimeout)*time.Second)
			if err != nil {
				return err
			}
			if have != nil && p.Encrypted && isUnencrypted(*available) {
				return fmt.Errorf("the image %s has the tags, but is not encrypted. Run the task again to make an encrypted copy", *want.ImageId)
			}
			*want = *available
			return nil
		}, "wait until the copy is available")
	}
	return nil
}

func (c *imageCopy) send(ctx context.Context) error {
	p := c.options
	out, err := c.client.CopyImage(ctx, &ec2.CopyImageInput{
		ClientToken:       new(rand.Text()), // every retry repeats it, so AWS copies once
		SourceRegion:      &p.SourceRegion,
		SourceImageId:     &p.SourceImageID,
		Name:              &p.Name,
		Description:       awsx.NilIfEmpty(&p.Description),
		Encrypted:         &p.Encrypted,
		KmsKeyId:          p.KMSKeyID,
		TagSpecifications: ec2x.TagSpecifications(p.Tags, types.ResourceTypeImage),
	})
	if err != nil {
		return err
	}
	c.made = result{ImageID: aws.ToString(out.ImageId), ResponseMetadata: awsx.ResponseMetadata(out.ResultMetadata)}
	ansiblemod.Attach(ctx, "image_id", c.made.ImageID) // for a rescue task, if the wait fails
	return nil
}

func (*imageCopy) Pending(_, _, now *types.Image) string {
	if now == nil {
		return "the copy is not listed yet"
	}
	return ""
}

func (*imageCopy) View(image *types.Image) any {
	return map[string]any{"name": aws.ToString(image.Name), "tags": ec2x.Tags(image.Tags)}
}

func (c *imageCopy) Result(_ context.Context, before, after *types.Image) (*result, error) {
	if before == nil {
		return &c.made, nil
	}
	return &result{Image: after, ImageID: aws.ToString(after.ImageId)}, nil
}
