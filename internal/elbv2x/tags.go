package elbv2x

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// Tags returns the tags of each resource that exists, by ARN.
func (c Client) Tags(ctx context.Context, arns ...string) (map[string]map[string]string, error) {
	found, err := existing(ctx, arns, func(ctx context.Context, arns []string) ([]types.TagDescription, error) {
		out, err := c.DescribeTags(ctx, &elbv2.DescribeTagsInput{ResourceArns: arns})
		if err != nil {
			return nil, wrap("read tags", err)
		}
		return out.TagDescriptions, nil
	})
	byARN := map[string]map[string]string{}
	for _, description := range found {
		tags := map[string]string{}
		for _, tag := range description.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		byARN[aws.ToString(description.ResourceArn)] = tags
	}
	for _, arn := range arns {
		if planned, known := PlannedTags.Lookup(ctx, arn); known {
			byARN[arn] = planned
		}
	}
	return byARN, err
}

// TagList returns tags as the API takes them.
func TagList(tags map[string]string) []types.Tag {
	return resource.TagList(tags, func(name, value *string) types.Tag { return types.Tag{Key: name, Value: value} })
}

// PlanTags adds the steps that change the tags of a resource, which subject names.
func (c Client) PlanTags(steps *resource.Steps, arn, subject string, have, want map[string]string) error {
	if err := resource.CheckTagCount("tags", want); err != nil {
		return err
	}
	set, remove := resource.DiffTags(have, want)
	untag := func() {
		Write(steps, func(ctx context.Context) error {
			_, err := c.RemoveTags(ctx, &elbv2.RemoveTagsInput{ResourceArns: []string{arn}, TagKeys: remove})
			return err
		}, "remove tags %s from %s", strings.Join(remove, ", "), subject)
	}
	roomForBoth := resource.CheckTagCount("tags", resource.WantTags(have, set, false)) == nil
	if len(remove) > 0 && !roomForBoth {
		untag()
	}
	if len(set) > 0 {
		Write(steps, func(ctx context.Context) error {
			_, err := c.AddTags(ctx, &elbv2.AddTagsInput{ResourceArns: []string{arn}, Tags: TagList(set)})
			return err
		}, "tag %s", subject)
	}
	if len(remove) > 0 && roomForBoth {
		untag()
	}
	return nil
}
