package state

import (
	"maps"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
)

// MaxTags is how many tags one group can have.
const MaxTags = 50

// Tags returns all tags by name.
func (g *Group) Tags() map[string]asgx.Tag { return asgx.TagsOf(&g.ASG) }

// UserTags returns the tags without those of a rollout, which change as it runs.
func (g *Group) UserTags() map[string]asgx.Tag {
	tags := g.Tags()
	maps.DeleteFunc(tags, func(name string, _ asgx.Tag) bool { return rollout.Reserved(name) })
	return tags
}

// SetTags replaces all tags.
func (g *Group) SetTags(tags map[string]asgx.Tag) {
	g.ASG.Tags = []types.TagDescription{}
	for _, tag := range asgx.TagList(aws.ToString(g.ASG.AutoScalingGroupName), tags) {
		g.ASG.Tags = append(g.ASG.Tags, types.TagDescription{
			Key:               tag.Key,
			Value:             tag.Value,
			PropagateAtLaunch: tag.PropagateAtLaunch,
			ResourceId:        tag.ResourceId,
			ResourceType:      tag.ResourceType,
		})
	}
}

// IsReservedTag reports whether a tag is AWS's or a rollout's, and so is not the task's to set or remove.
func IsReservedTag(name string) bool { return resource.IsReservedTag(name) || rollout.Reserved(name) }

// CountTags counts the tags that count towards MaxTags. AWS's own do not.
func CountTags(tags map[string]asgx.Tag) int {
	count := 0
	for name := range tags {
		if !resource.IsReservedTag(name) {
			count++
		}
	}
	return count
}
