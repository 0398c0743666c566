package ec2fake

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// AddInstance adds a running instance that is in no group, and returns its id.
func (s *Service) AddInstance(image, subnet string, tags map[string]string) string {
	id := s.account.NextID("i")
	instance := runningInstance(id, image, tags)
	instance.LaunchTime = new(time.Now())
	place(&instance, s.Subnet(subnet))
	s.Instances = append(s.Instances, instance)
	return id
}

// runningInstance has an address from a range that is kept for tests (RFC 2544).
func runningInstance(id, image string, tags map[string]string) types.Instance {
	host := crc32.ChecksumIEEE([]byte(id))
	return types.Instance{
		InstanceId:       &id,
		ImageId:          &image,
		InstanceType:     types.InstanceTypeT3Small,
		PrivateIpAddress: new(fmt.Sprintf("198.18.%d.%d", host/256%256, host%256)),
		State:            &types.InstanceState{Code: aws.Int32(16), Name: types.InstanceStateNameRunning},
		Tags:             tagList(tags),
	}
}

func place(instance *types.Instance, subnet *types.Subnet) {
	instance.SubnetId = subnet.SubnetId
	instance.VpcId = subnet.VpcId
	instance.Placement = &types.Placement{AvailabilityZone: subnet.AvailabilityZone}
}

// groupInstance is EC2's view of a group's member. It is running for as long as the group lists it.
func (s *Service) groupInstance(g *asgfake.Group, member *asgfake.Instance) types.Instance {
	tags := map[string]string{"aws:autoscaling:groupName": *g.AutoScalingGroupName}
	for _, tag := range g.Tags {
		if aws.ToBool(tag.PropagateAtLaunch) {
			tags[*tag.Key] = aws.ToString(tag.Value)
		}
	}
	instance := runningInstance(member.ID(), member.Image, tags)
	if written := s.memberTags[member.ID()]; written != nil {
		instance.Tags = *written
	}
	instance.InstanceType = cmp.Or(types.InstanceType(aws.ToString(member.InstanceType)), instance.InstanceType)
	instance.LaunchTime = new(member.LaunchTime())
	instance.Placement = &types.Placement{AvailabilityZone: member.AvailabilityZone}
	for id := range strings.SplitSeq(aws.ToString(g.VPCZoneIdentifier), ",") {
		if subnet := s.Subnet(id); subnet != nil && *subnet.AvailabilityZone == *member.AvailabilityZone {
			place(&instance, subnet)
		}
	}
	return instance
}

// findRunning is Auto Scaling's view of an instance that is to be attached.
func (s *Service) findRunning(id string) *asgfake.Instance {
	found := s.Instance(id)
	if found == nil || found.State.Name != types.InstanceStateNameRunning {
		return nil
	}
	i := &asgfake.Instance{Image: *found.ImageId}
	i.InstanceId = &id
	i.InstanceType = new(string(found.InstanceType))
	i.AvailabilityZone = found.Placement.AvailabilityZone
	return i
}

func (s *Service) allInstances() []types.Instance {
	all := slices.Clone(s.Instances)
	for _, name := range slices.Sorted(maps.Keys(s.groups.Groups)) {
		g := s.groups.Groups[name]
		for _, member := range slices.Concat(g.Members, g.Warm) {
			attached := slices.ContainsFunc(s.Instances, func(i types.Instance) bool { return *i.InstanceId == member.ID() })
			if !attached {
				all = append(all, s.groupInstance(g, member))
			}
		}
	}
	return all
}

// Instance returns a copy of the instance with the id, in a group or not, or nil.
func (s *Service) Instance(id string) *types.Instance {
	for _, instance := range s.allInstances() {
		if *instance.InstanceId == id {
			return &instance
		}
	}
	return nil
}

// DescribeInstances gives each instance a reservation of its own.
func (s *Service) DescribeInstances(in *ec2.DescribeInstancesInput) (*ec2.DescribeInstancesOutput, error) {
	return describeInstances(s.allInstances(), in)
}

func describeInstances(all []types.Instance, in *ec2.DescribeInstancesInput) (*ec2.DescribeInstancesOutput, error) {
	// The search is slow, so the ids in a filter narrow it first.
	if len(in.Filters) > 0 && *in.Filters[0].Name == "instance-id" && !hasWildcard(strings.Join(in.Filters[0].Values, "")) {
		all = slices.DeleteFunc(all, func(i types.Instance) bool { return !slices.Contains(in.Filters[0].Values, *i.InstanceId) })
	}
	found, next, err := instanceKind.page(all, in.InstanceIds, in.Filters, in.NextToken, in.MaxResults)
	out := &ec2.DescribeInstancesOutput{NextToken: next}
	for _, instance := range found {
		out.Reservations = append(out.Reservations, types.Reservation{
			ReservationId: new("r" + strings.TrimPrefix(*instance.InstanceId, "i")),
			OwnerId:       new(awstest.AccountID),
			Instances:     []types.Instance{instance},
		})
	}
	return out, err
}

// DescribeInstanceAttribute knows the type, and that no instance is protected from termination.
func (s *Service) DescribeInstanceAttribute(in *ec2.DescribeInstanceAttributeInput) (*ec2.DescribeInstanceAttributeOutput, error) {
	found, err := instanceKind.search(s.allInstances(), []string{*in.InstanceId}, nil)
	if err != nil {
		return nil, err
	}
	out := &ec2.DescribeInstanceAttributeOutput{InstanceId: in.InstanceId}
	switch in.Attribute {
	case types.InstanceAttributeNameInstanceType:
		out.InstanceType = &types.AttributeValue{Value: new(string(found[0].InstanceType))}
	case types.InstanceAttributeNameDisableApiTermination:
		out.DisableApiTermination = &types.AttributeBooleanValue{Value: new(false)}
	default:
		return nil, invalid("The fake has no attribute %s", in.Attribute)
	}
	return out, nil
}
