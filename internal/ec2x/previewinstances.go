package ec2x

import (
	"cmp"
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
		InstanceID string
		plannedSource
	}
}

// plannedSource is what an instance would be launched from.
type plannedSource struct {
	LaunchConfigurationName string
	LaunchTemplate          struct{ LaunchTemplateID, LaunchTemplateName, Version string }
	// InstanceType is set by a mixed instances policy.
	InstanceType string
}

// launch is what a new instance gets from its source. What is not known is empty.
type launch struct {
	ImageID, InstanceType string
	tags                  map[string]string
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
	for filter, value := range map[string]string{"image-id": aws.ToString(i.ImageId), "instance-type": string(i.InstanceType)} {
		if !isUnknown(value) {
			fields[filter] = &value
		}
	}
	match := preview.Match{Subject: preview.Subject{ID: aws.ToString(i.InstanceId)}, Listed: listed}
	return s.matches(ctx, match, fields, i.Tags)
}

// newInstances returns the instances that the group would launch.
func (g plannedGroup) newInstances(ctx context.Context, client *ec2.Client) []*types.Instance {
	var instances []*types.Instance
	launches := map[plannedSource]launch{}
	for _, member := range g.Instances {
		if !preview.Members.IsPlaceholder(&member.InstanceID) {
			continue
		}
		from, isRead := launches[member.plannedSource]
		if !isRead {
			from = member.read(ctx, client)
			from.InstanceType = cmp.Or(member.InstanceType, from.InstanceType)
			launches[member.plannedSource] = from
		}
		instances = append(instances, newPlannedInstance(member.InstanceID, from, g.tagsAtLaunch(from)))
	}
	return instances
}

// tagsAtLaunch returns the tags of a new instance. The group's win over the template's.
func (g plannedGroup) tagsAtLaunch(from launch) []types.Tag {
	tags := map[string]string{"aws:autoscaling:groupName": g.AutoScalingGroupName}
	maps.Copy(tags, from.tags)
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

// read knows a launch configuration only if an earlier task would have made it, since a look-up of instances may not call Auto Scaling.
func (s plannedSource) read(ctx context.Context, client *ec2.Client) launch {
	if s.LaunchConfigurationName != "" {
		from, _ := preview.Kind[launch](preview.ConfigurationKind).Lookup(ctx, s.LaunchConfigurationName)
		return from
	}
	id, name := &s.LaunchTemplate.LaunchTemplateID, &s.LaunchTemplate.LaunchTemplateName
	if *id == "" { // EC2 takes only one of the two
		id = nil
	} else {
		name = nil
	}
	out, err := DescribeTemplateVersion(ctx, client, id, name, cmp.Or(s.LaunchTemplate.Version, "$Default"))
	if err != nil {
		ansiblemod.Warnf(ctx, "Check mode cannot tell which tags new instances would get from their launch template: %v", err)
		return launch{}
	}
	if len(out.LaunchTemplateVersions) == 0 {
		return launch{}
	}
	return launchFrom(out.LaunchTemplateVersions[0])
}

func launchFrom(version types.LaunchTemplateVersion) launch {
	data := cmp.Or(version.LaunchTemplateData, &types.ResponseLaunchTemplateData{})
	tags := map[string]string{
		"aws:ec2launchtemplate:id":      aws.ToString(version.LaunchTemplateId),
		"aws:ec2launchtemplate:version": strconv.FormatInt(aws.ToInt64(version.VersionNumber), 10),
	}
	for _, specification := range data.TagSpecifications {
		if specification.ResourceType == types.ResourceTypeInstance {
			maps.Copy(tags, Tags(specification.Tags))
		}
	}
	return launch{ImageID: aws.ToString(data.ImageId), InstanceType: string(data.InstanceType), tags: tags}
}

// The kinds of placeholder for an image and a type that check mode does not know.
const (
	unknownImage = "image-of"
	unknownType  = "type-of"
)

func isUnknown(value string) bool {
	return strings.HasPrefix(value, ansiblemod.Placeholder(unknownImage, "")) || strings.HasPrefix(value, ansiblemod.Placeholder(unknownType, ""))
}

// newPlannedInstance has placeholders for what playbooks commonly read. None of them is a valid address or host name.
func newPlannedInstance(id string, from launch, tags []types.Tag) *types.Instance {
	name := strings.TrimPrefix(id, *preview.Members.Placeholder(""))
	unknown := func(kind string) *string { return new(ansiblemod.Placeholder(kind, name)) }
	if strings.HasPrefix(from.ImageID, "resolve:ssm:") { // only a launch reads the parameter
		from.ImageID = ""
	}
	return &types.Instance{
		InstanceId:       &id,
		State:            &types.InstanceState{Name: types.InstanceStateNameRunning, Code: new(int32(16))},
		Tags:             tags,
		LaunchTime:       preview.CreatedAt(nil),
		PrivateIpAddress: unknown("address"),
		PublicIpAddress:  unknown("address"),
		PrivateDnsName:   unknown("address"),
		PublicDnsName:    unknown("address"),
		ImageId:          new(cmp.Or(from.ImageID, *unknown(unknownImage))),
		InstanceType:     types.InstanceType(cmp.Or(from.InstanceType, *unknown(unknownType))),
		SubnetId:         unknown("subnet-of"),
		VpcId:            unknown("vpc-of"),
		Placement:        &types.Placement{AvailabilityZone: unknown("zone-of")},
	}
}
