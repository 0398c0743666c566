package ec2fake

import (
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// AddVPC adds a VPC with a Name tag, and returns its id.
func (s *Service) AddVPC(name, cidr string) string {
	id := s.account.NextID("vpc")
	s.VPCs = append(s.VPCs, types.Vpc{
		VpcId:           &id,
		CidrBlock:       &cidr,
		InstanceTenancy: types.TenancyDefault,
		IsDefault:       new(false),
		OwnerId:         new(awstest.AccountID),
		State:           types.VpcStateAvailable,
		Tags:            tagList(map[string]string{"Name": name}),
	})
	return id
}

// AddSubnet adds a subnet with a Name tag, and returns its id.
func (s *Service) AddSubnet(vpc, name, zone, cidr string) string {
	id := s.account.NextID("subnet")
	s.Subnets = append(s.Subnets, types.Subnet{
		SubnetId:            &id,
		VpcId:               &vpc,
		AvailabilityZone:    &zone,
		CidrBlock:           &cidr,
		DefaultForAz:        new(false),
		MapPublicIpOnLaunch: new(false),
		OwnerId:             new(awstest.AccountID),
		State:               types.SubnetStateAvailable,
		Tags:                tagList(map[string]string{"Name": name}),
	})
	return id
}

// AddSecurityGroup adds a security group with no rules, and returns its id.
func (s *Service) AddSecurityGroup(vpc, name string) string {
	id := s.account.NextID("sg")
	s.SecurityGroups = append(s.SecurityGroups, types.SecurityGroup{
		GroupId:       &id,
		GroupName:     &name,
		Description:   &name,
		IpPermissions: []types.IpPermission{},
		OwnerId:       new(awstest.AccountID),
		VpcId:         &vpc,
	})
	return id
}

// Subnet returns the subnet with the id, or nil.
func (s *Service) Subnet(id string) *types.Subnet {
	for i, subnet := range s.Subnets {
		if *subnet.SubnetId == id {
			return &s.Subnets[i]
		}
	}
	return nil
}

func (s *Service) DescribeVpcs(in *ec2.DescribeVpcsInput) (*ec2.DescribeVpcsOutput, error) {
	found, next, err := vpcKind.page(s.VPCs, in.VpcIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeVpcsOutput{Vpcs: found, NextToken: next}, err
}

// DescribeVpcAttribute gives what a new VPC has: DNS resolution, but no DNS host names.
func (s *Service) DescribeVpcAttribute(in *ec2.DescribeVpcAttributeInput) (*ec2.DescribeVpcAttributeOutput, error) {
	if _, err := vpcKind.search(s.VPCs, []string{*in.VpcId}, nil); err != nil {
		return nil, err
	}
	out := &ec2.DescribeVpcAttributeOutput{VpcId: in.VpcId}
	switch in.Attribute {
	case types.VpcAttributeNameEnableDnsSupport:
		out.EnableDnsSupport = &types.AttributeBooleanValue{Value: new(true)}
	case types.VpcAttributeNameEnableDnsHostnames:
		out.EnableDnsHostnames = &types.AttributeBooleanValue{Value: new(false)}
	default:
		return nil, invalid("The fake has no attribute %s", in.Attribute)
	}
	return out, nil
}

func (s *Service) DescribeSubnets(in *ec2.DescribeSubnetsInput) (*ec2.DescribeSubnetsOutput, error) {
	found, next, err := subnetKind.page(s.Subnets, in.SubnetIds, in.Filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeSubnetsOutput{Subnets: found, NextToken: next}, err
}

func (s *Service) DescribeSecurityGroups(in *ec2.DescribeSecurityGroupsInput) (*ec2.DescribeSecurityGroupsOutput, error) {
	filters := slices.Clone(in.Filters)
	if len(in.GroupNames) > 0 {
		filters = append(filters, types.Filter{Name: new("group-name"), Values: in.GroupNames})
	}
	found, next, err := securityGroupKind.page(s.SecurityGroups, in.GroupIds, filters, in.NextToken, in.MaxResults)
	return &ec2.DescribeSecurityGroupsOutput{SecurityGroups: found, NextToken: next}, err
}
