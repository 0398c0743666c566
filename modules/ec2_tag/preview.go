package ec2tag

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// record is a resource as the preview holds it.
type record struct {
	subject preview.Subject
	value   any
	// tags points into value.
	tags *[]types.Tag
}

func imageRecord(image *ec2x.PlannedImage) *record {
	return &record{ec2x.ImageSubject(image.Image), image, &image.Image.Tags}
}

func groupRecord(group *types.SecurityGroup) *record {
	return &record{ec2x.SecurityGroupSubject(*group), group, &group.Tags}
}

func (k *keeper) Subjects(*tags) []preview.Subject {
	if k.params.State == "list" {
		return nil
	}
	return []preview.Subject{{ID: k.params.Resource}}
}

// Pretend passes on the tags of images and security groups, which later tasks look for by their tags.
func (k *keeper) Pretend(ctx context.Context, _, want *tags) (err error) {
	r := k.planned(ctx)
	if r == nil && preview.Carries(ctx) {
		r, err = k.describe(ctx)
	}
	if awsx.IsDenied(err) { // the real run needs no permission for that read
		return nil
	}
	if r != nil {
		*r.tags = ec2x.TagList(*want)
		preview.Keep(ctx, r.subject, r.value)
	}
	return err
}

// planned returns what earlier tasks in check mode would have made of the resource, or nil.
func (k *keeper) planned(ctx context.Context) *record {
	id := k.params.Resource
	if image, _ := ec2x.PlannedImages.Lookup(ctx, id); image != nil {
		return imageRecord(image)
	}
	if group, _ := ec2x.PlannedSecurityGroups.Lookup(ctx, id); group != nil {
		return groupRecord(group)
	}
	if template, _ := ec2x.PlannedTemplates.Lookup(ctx, id); template != nil {
		return &record{ec2x.TemplateSubject(template.Template), template, &template.Template.Tags}
	}
	return nil
}

// describe reads the resource if it is an image or a security group. Otherwise it returns nil.
func (k *keeper) describe(ctx context.Context) (*record, error) {
	switch id := k.params.Resource; {
	case strings.HasPrefix(id, "ami-"):
		images, err := ec2x.Images(ctx, k.client, &ec2.DescribeImagesInput{Filters: []types.Filter{ec2x.Filter("image-id", id)}})
		if len(images) == 0 {
			return nil, err
		}
		return imageRecord(&ec2x.PlannedImage{Image: images[0], OnlyRetagged: true}), nil
	case strings.HasPrefix(id, "sg-") && !ec2x.PlannedSecurityGroups.Deleted(ctx, id):
		out, err := k.client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{Filters: []types.Filter{ec2x.Filter("group-id", id)}})
		if err != nil || len(out.SecurityGroups) == 0 {
			return nil, err
		}
		return groupRecord(&out.SecurityGroups[0]), nil
	}
	return nil, nil
}
