package ec2x

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
)

// mostTagged is how many resources one CreateTags or DeleteTags call takes.
const mostTagged = 1000

// TagWriter is the part of EC2's client that writes tags.
type TagWriter interface {
	CreateTags(context.Context, *ec2.CreateTagsInput, ...func(*ec2.Options)) (*ec2.CreateTagsOutput, error)
	DeleteTags(context.Context, *ec2.DeleteTagsInput, ...func(*ec2.Options)) (*ec2.DeleteTagsOutput, error)
}

// PlanTags adds the steps that turn the tags have into want, on each of the
// resources. The subject names them in the steps: "image ami-123".
// It sets before it removes, unless the resources would hold too many tags in between.
func PlanTags(steps *resource.Steps, client TagWriter, subject string, have, want map[string]string, ids ...string) {
	set, remove := resource.DiffTags(have, want)
	both := resource.WantTags(have, want, false)
	removeFirst := resource.CheckTagCount("tags", both) != nil

	planRemoval := func() {
		if len(remove) > 0 {
			steps.Add(func(ctx context.Context) error { return removeTags(ctx, client, remove, ids) }, "remove tags from %s", subject)
		}
	}
	if removeFirst {
		planRemoval()
	}
	if len(set) > 0 {
		steps.Add(func(ctx context.Context) error { return SetTags(ctx, client, set, ids...) }, "tag %s", subject)
	}
	if !removeFirst {
		planRemoval()
	}
}

// SetTags adds or overwrites tags on the resources. With no tags it makes no call.
func SetTags(ctx context.Context, client TagWriter, tags map[string]string, ids ...string) error {
	if len(tags) == 0 {
		return nil
	}
	for batch := range slices.Chunk(ids, mostTagged) {
		if _, err := client.CreateTags(ctx, &ec2.CreateTagsInput{Resources: batch, Tags: TagList(tags)}); err != nil {
			return err
		}
	}
	return nil
}

// removeTags needs at least one name: with none, EC2 removes every tag.
func removeTags(ctx context.Context, client TagWriter, names, ids []string) error {
	var tags []types.Tag
	for _, name := range names {
		tags = append(tags, types.Tag{Key: &name})
	}
	for batch := range slices.Chunk(ids, mostTagged) {
		if _, err := client.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: batch, Tags: tags}); err != nil {
			return err
		}
	}
	return nil
}

// TagSpecifications puts tags into a request that creates resources of the
// given types, so that they never exist untagged. It is nil for no tags, as EC2 refuses an empty list.
func TagSpecifications(tags map[string]string, resourceTypes ...types.ResourceType) []types.TagSpecification {
	if len(tags) == 0 {
		return nil
	}
	var specifications []types.TagSpecification
	for _, resourceType := range resourceTypes {
		specifications = append(specifications, types.TagSpecification{ResourceType: resourceType, Tags: TagList(tags)})
	}
	return specifications
}
