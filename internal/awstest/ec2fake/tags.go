package ec2fake

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// Taggable is a kind of resource on which CreateTags, DeleteTags and DescribeTags work.
type Taggable struct {
	Type types.ResourceType
	// Prefix starts each id, as "snap-" does.
	Prefix string
	// NotFound is the code for an id that does not exist.
	NotFound string
	// Tags returns where the tags of each resource are kept, by its id.
	Tags func() map[string]*[]types.Tag
	// BeforeWrite, if set, runs before tags are written, so that lagging reads can keep the old ones.
	BeforeWrite func()
}

// JoinTags adds a kind of resource, or replaces the one with the same prefix.
func (s *Service) JoinTags(kind Taggable) { s.taggable[kind.Prefix] = kind }

// TagsIn makes a [Taggable]'s Tags from a list, and a function that gives an item's id and tags.
func TagsIn[T any](list *[]T, fields func(*T) (id *string, tags *[]types.Tag)) func() map[string]*[]types.Tag {
	return func() map[string]*[]types.Tag {
		byID := make(map[string]*[]types.Tag, len(*list))
		for i := range *list {
			id, tags := fields(&(*list)[i])
			byID[*id] = tags
		}
		return byID
	}
}

func (s *Service) joinOwnTags(templates *LaunchTemplates) {
	s.JoinTags(Taggable{
		Type: types.ResourceTypeVpc, Prefix: "vpc-", NotFound: vpcKind.notFound,
		Tags: TagsIn(&s.VPCs, func(v *types.Vpc) (*string, *[]types.Tag) { return v.VpcId, &v.Tags }),
	})
	s.JoinTags(Taggable{
		Type: types.ResourceTypeSubnet, Prefix: "subnet-", NotFound: subnetKind.notFound,
		Tags: TagsIn(&s.Subnets, func(n *types.Subnet) (*string, *[]types.Tag) { return n.SubnetId, &n.Tags }),
	})
	s.JoinTags(Taggable{
		Type: types.ResourceTypeSecurityGroup, Prefix: "sg-", NotFound: securityGroupKind.notFound,
		Tags: TagsIn(&s.SecurityGroups, func(g *types.SecurityGroup) (*string, *[]types.Tag) { return g.GroupId, &g.Tags }),
	})
	s.JoinTags(Taggable{
		Type: types.ResourceTypeImage, Prefix: "ami-", NotFound: imageKind.notFound,
		Tags: TagsIn(&s.Images, func(i *types.Image) (*string, *[]types.Tag) { return i.ImageId, &i.Tags }),
	})
	s.JoinTags(Taggable{
		Type: types.ResourceTypeLaunchTemplate, Prefix: "lt-", NotFound: templateKind.notFound,
		Tags:        TagsIn(&templates.Templates, func(t **Template) (*string, *[]types.Tag) { return (*t).LaunchTemplateId, &(*t).Tags }),
		BeforeWrite: templates.BeforeWrite,
	})
	s.JoinTags(Taggable{Type: types.ResourceTypeInstance, Prefix: "i-", NotFound: instanceKind.notFound, Tags: s.instanceTags})
}

// instanceTags includes the groups' instances, whose tags are kept here from their first use on.
func (s *Service) instanceTags() map[string]*[]types.Tag {
	byID := TagsIn(&s.Instances, func(i *types.Instance) (*string, *[]types.Tag) { return i.InstanceId, &i.Tags })()
	for _, member := range s.allInstances()[len(s.Instances):] {
		s.memberTags[*member.InstanceId] = &member.Tags
		byID[*member.InstanceId] = &member.Tags
	}
	return byID
}

// CreateTags adds or overwrites tags.
func (s *Service) CreateTags(in *ec2.CreateTagsInput) (*ec2.CreateTagsOutput, error) {
	if len(in.Tags) == 0 {
		return nil, awstest.Refusal("MissingParameter", "The request must contain the parameter tagSet")
	}
	return &ec2.CreateTagsOutput{}, s.retag(in.Resources, in.Tags, func(tags map[string]string) {
		for _, tag := range in.Tags {
			tags[*tag.Key] = aws.ToString(tag.Value)
		}
	})
}

// DeleteTags follows the SDK's comment on its input: a tag with a value goes only
// if that is its value, and with no tags at all, every tag but AWS's own goes.
func (s *Service) DeleteTags(in *ec2.DeleteTagsInput) (*ec2.DeleteTagsOutput, error) {
	return &ec2.DeleteTagsOutput{}, s.retag(in.Resources, in.Tags, func(tags map[string]string) {
		if len(in.Tags) == 0 {
			maps.DeleteFunc(tags, func(key, _ string) bool { return !isReserved(key) })
		}
		for _, tag := range in.Tags {
			if tag.Value == nil || *tag.Value == tags[*tag.Key] {
				delete(tags, *tag.Key)
			}
		}
	})
}

// retag edits the tags of all the resources, or of none if one is refused.
func (s *Service) retag(ids []string, named []types.Tag, edit func(map[string]string)) error {
	if len(ids) == 0 || len(ids) > 1000 {
		return invalid("Give from 1 to 1000 resource ids")
	}
	if err := checkTags(named); err != nil {
		return err
	}
	stores := map[string]map[string]*[]types.Tag{} // by prefix
	edited := map[*[]types.Tag][]types.Tag{}
	for _, id := range ids {
		prefix := id[:strings.LastIndex(id, "-")+1]
		kind, known := s.taggable[prefix]
		if !known {
			return awstest.Refusal("InvalidID", "The ID '%s' is not valid", id)
		}
		if stores[prefix] == nil {
			if kind.BeforeWrite != nil {
				kind.BeforeWrite()
			}
			stores[prefix] = kind.Tags()
		}
		stored := stores[prefix][id]
		if stored == nil {
			return awstest.Refusal(kind.NotFound, "The ID '%s' does not exist", id)
		}
		tags := tagMap(*stored)
		edit(tags)
		edited[stored] = tagList(tags)
		if err := checkTagCount(edited[stored]); err != nil {
			return err
		}
	}
	for stored, tags := range edited {
		*stored = tags
	}
	return nil
}

// SpecifiedTags returns the tags that a request to create something gives to resources of one type.
func SpecifiedTags(specifications []types.TagSpecification, of types.ResourceType) ([]types.Tag, error) {
	var tags []types.Tag
	for _, specification := range specifications {
		if len(specification.Tags) == 0 {
			return nil, invalid("Tag specification must have at least one tag")
		}
		if specification.ResourceType == of {
			tags = append(tags, specification.Tags...)
		}
	}
	if err := checkTags(tags); err != nil {
		return nil, err
	}
	return tagList(tagMap(tags)), checkTagCount(tags)
}

// checkTags and checkTagCount keep "Tag restrictions" in EC2's guide.
func checkTags(tags []types.Tag) error {
	for _, tag := range tags {
		key := aws.ToString(tag.Key)
		switch {
		case isReserved(key):
			return invalid("Tag keys starting with 'aws:' are reserved for internal use")
		case key == "" || utf8.RuneCountInString(key) > 128 || utf8.RuneCountInString(aws.ToString(tag.Value)) > 256:
			return invalid("The tag '%s' is empty or too long", key)
		}
	}
	return nil
}

func checkTagCount(tags []types.Tag) error {
	own := slices.DeleteFunc(slices.Clone(tags), func(tag types.Tag) bool { return isReserved(*tag.Key) })
	if len(own) > 50 {
		return awstest.Refusal("TagLimitExceeded", "The maximum number of tags for this resource has been reached")
	}
	return nil
}

func isReserved(key string) bool { return strings.HasPrefix(strings.ToLower(key), "aws:") }

func tagMap(tags []types.Tag) map[string]string {
	dict := map[string]string{}
	for _, tag := range tags {
		dict[*tag.Key] = aws.ToString(tag.Value)
	}
	return dict
}

var tagKind = kind[types.TagDescription]{"ResourceId", "", map[string]string{
	"key":           "Key",
	"resource-id":   "ResourceId",
	"resource-type": "ResourceType",
	"value":         "Value",
}}

// DescribeTags lists nothing for a resource that does not exist. Its pages are short, as AWS's may be.
func (s *Service) DescribeTags(in *ec2.DescribeTagsInput) (*ec2.DescribeTagsOutput, error) {
	var all []types.TagDescription
	for _, prefix := range slices.Sorted(maps.Keys(s.taggable)) {
		kind := s.taggable[prefix]
		byID := kind.Tags()
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			for _, tag := range *byID[id] {
				all = append(all, types.TagDescription{ResourceId: &id, ResourceType: kind.Type, Key: tag.Key, Value: tag.Value})
			}
		}
	}
	found, err := tagKind.search(all, nil, in.Filters)
	if err != nil {
		return nil, err
	}
	found, next, err := awstest.Page(awstest.Paging{Usual: 20, Most: 20, Code: "InvalidParameterValue"}, found, in.NextToken, nil)
	return &ec2.DescribeTagsOutput{Tags: found, NextToken: next}, err
}
