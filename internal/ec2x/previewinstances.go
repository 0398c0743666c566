package ec2x

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// plannedGroup is the part of an Auto Scaling group's record that says what it would launch.
type plannedGroup struct {
	AutoScalingGroupName string
	Tags                 []struct {
		Key, Value        string
		PropagateAtLaunch bool
	}
	Instances []struct {
		InstanceID     string
		LaunchTemplate *plannedSource
	}
}

type plannedSource struct {
	LaunchTemplateID, LaunchTemplateName *string
	Version                              string
}

// InstancesWithPlanned is [Instances] for the modules that list them.
//
// In check mode it shows the instances that groups would have launched and terminated, but only to a task that
// waits for them or names one. Any other task gets those that exist, since the playbook may go on to connect to them.
func InstancesWithPlanned(ctx context.Context, client *ec2.Client, s Search) ([]*types.Instance, error) {
	listed, err := Instances(ctx, client, s)
	isAsked := ansiblemod.Retried(ctx) || slices.ContainsFunc(s.IDs, ansiblemod.HasPlaceholder) || s.filtersByPlaceholderID()
	if err != nil || s.Nothing || !isAsked {
		return listed, err
	}
	var instances []*types.Instance
	for _, i := range listed {
		if preview.Members.Deleted(ctx, aws.ToString(i.InstanceId)) {
			i.State = &types.InstanceState{Name: types.InstanceStateNameTerminated, Code: new(int32(48))}
			if !s.matchesInstance(ctx, i, true) {
				continue
			}
		}
		instances = append(instances, i)
	}
	for _, group := range preview.Kind[plannedGroup](preview.GroupKind).All(ctx) {
		for _, i := range group.newInstances(ctx, client) {
			if s.matchesInstance(ctx, i, false) {
				instances = append(instances, i)
			}
		}
	}
	return instances, nil
}

func (s Search) filtersByPlaceholderID() bool {
	return slices.ContainsFunc(s.Filters, func(f types.Filter) bool {
		return aws.ToString(f.Name) == "instance-id" && slices.ContainsFunc(f.Values, ansiblemod.HasPlaceholder)
	})
}

func (s Search) matchesInstance(ctx context.Context, i *types.Instance, listed bool) bool {
	fields := map[string]*string{
		"instance-id":         i.InstanceId,
		"instance-state-name": new(string(i.State.Name)),
		"instance-state-code": new(strconv.Itoa(int(aws.ToInt32(i.State.Code)))),
	}
	match := preview.Match{Subject: preview.Subject{ID: aws.ToString(i.InstanceId)}, Listed: listed}
	return s.matches(ctx, match, fields, i.Tags)
}

// newInstances returns the instances that the group would launch.
func (g plannedGroup) newInstances(ctx context.Context, client *ec2.Client) []*types.Instance {
	var instances []*types.Instance
	var tags []types.Tag
	for _, member := range g.Instances {
		if !preview.Members.IsPlaceholder(&member.InstanceID) {
			continue
		}
		if tags == nil {
			tags = g.tagsAtLaunch(ctx, client, member.LaunchTemplate)
		}
		instances = append(instances, newPlannedInstance(member.InstanceID, tags))
	}
	return instances
}

// tagsAtLaunch returns the tags of a new instance. The group's win over the template's.
func (g plannedGroup) tagsAtLaunch(ctx context.Context, client *ec2.Client, source *plannedSource) []types.Tag {
	tags := map[string]string{"aws:autoscaling:groupName": g.AutoScalingGroupName}
	if source != nil {
		maps.Copy(tags, source.instanceTags(ctx, client))
	}
	for _, tag := range g.Tags {
		if tag.PropagateAtLaunch {
			tags[tag.Key] = tag.Value
		}
	}
	var list []types.Tag
	for key, value := range tags {
		list = append(list, types.Tag{Key: &key, Value: &value})
	}
	return list
}

func (s plannedSource) instanceTags(ctx context.Context, client *ec2.Client) map[string]string {
	if s.LaunchTemplateID != nil {
		s.LaunchTemplateName = nil // EC2 takes only one of the two
	}
	out, err := DescribeTemplateVersion(ctx, client, s.LaunchTemplateID, s.LaunchTemplateName, s.Version)
	if err != nil {
		ansiblemod.Warnf(ctx, "Check mode cannot tell which tags new instances would get from their launch template: %v", err)
		return nil
	}
	for _, version := range out.LaunchTemplateVersions {
		if version.LaunchTemplateData == nil {
			continue
		}
		for _, specification := range version.LaunchTemplateData.TagSpecifications {
			if specification.ResourceType == types.ResourceTypeInstance {
				return Tags(specification.Tags)
			}
		}
	}
	return nil
}

// newPlannedInstance has placeholders for what playbooks commonly read. None of them is a valid address or host name.
func newPlannedInstance(id string, tags []types.Tag) *types.Instance {
	name := strings.TrimPrefix(id, *preview.Members.Placeholder(""))
	unknown := func(kind string) *string { return new(ansiblemod.Placeholder(kind, name)) }
	return &types.Instance{
		InstanceId:       &id,
		State:            &types.InstanceState{Name: types.InstanceStateNameRunning, Code: new(int32(16))},
		Tags:             tags,
		LaunchTime:       preview.CreatedAt(nil),
		PrivateIpAddress: unknown("address"),
		PublicIpAddress:  unknown("address"),
		PrivateDnsName:   unknown("address"),
		PublicDnsName:    unknown("address"),
		ImageId:          unknown("image-of"),
		InstanceType:     types.InstanceType(*unknown("type-of")),
		SubnetId:         unknown("subnet-of"),
		VpcId:            unknown("vpc-of"),
		Placement:        &types.Placement{AvailabilityZone: unknown("zone-of")},
	}
}
