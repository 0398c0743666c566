package asgx

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const tagResourceType = "auto-scaling-group"

// Tag is the value of one of a group's tags.
type Tag struct {
	Value string `json:"value"`
	// Propagate says whether new instances get the tag too.
	Propagate bool `json:"propagate_at_launch"`
}

// TagsOf returns a group's tags by name.
func TagsOf(g *types.AutoScalingGroup) map[string]Tag {
	tags := map[string]Tag{}
	for _, tag := range g.Tags {
		tags[aws.ToString(tag.Key)] = Tag{Value: aws.ToString(tag.Value), Propagate: aws.ToBool(tag.PropagateAtLaunch)}
	}
	return tags
}

// LookUpTag returns the text of one tag, and whether the group has it.
func LookUpTag(g *types.AutoScalingGroup, name string) (value string, found bool) {
	for _, tag := range g.Tags {
		if aws.ToString(tag.Key) == name {
			return aws.ToString(tag.Value), true
		}
	}
	return "", false
}

// TagList returns a group's tags as the API takes them, sorted by name.
func TagList(group string, tags map[string]Tag) []types.Tag {
	var list []types.Tag
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, types.Tag{
			ResourceType:      new(tagResourceType),
			ResourceId:        &group,
			Key:               &name,
			Value:             new(tags[name].Value),
			PropagateAtLaunch: new(tags[name].Propagate),
		})
	}
	return list
}

// PutTags writes tags in one call.
func PutTags(ctx context.Context, api *autoscaling.Client, group string, tags map[string]Tag) error {
	_, err := api.CreateOrUpdateTags(ctx, &autoscaling.CreateOrUpdateTagsInput{Tags: TagList(group, tags)})
	return err
}

// PutTag writes one tag that instances do not get.
func PutTag(ctx context.Context, api *autoscaling.Client, group, name, value string) error {
	return PutTags(ctx, api, group, map[string]Tag{name: {Value: value}})
}

// DeleteTags removes tags in one call, whatever their values.
func DeleteTags(ctx context.Context, api *autoscaling.Client, group string, names ...string) error {
	var list []types.Tag
	for _, name := range names {
		list = append(list, types.Tag{ResourceType: new(tagResourceType), ResourceId: &group, Key: &name})
	}
	_, err := api.DeleteTags(ctx, &autoscaling.DeleteTagsInput{Tags: list})
	return err
}
