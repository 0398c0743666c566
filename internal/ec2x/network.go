package ec2x

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// ErrNotFound marks a subnet or a security group that does not exist. In check
// mode, an earlier task may only have pretended to create it.
var ErrNotFound = errors.New("does not exist")

// Subnets returns the subnets that have the ids, once each and in that order. They must be in one VPC.
func Subnets(ctx context.Context, client ec2.DescribeSubnetsAPIClient, ids []string) ([]types.Subnet, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ids = sets.Distinct(ids)
	pages := ec2.NewDescribeSubnetsPaginator(client, &ec2.DescribeSubnetsInput{
		Filters:    []types.Filter{Filter("subnet-id", ids...)},
		MaxResults: new(int32(1000)),
	})
	found, err := awsx.All(ctx, pages, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	if err != nil {
		return nil, fmt.Errorf("look up subnets %s: %w", strings.Join(ids, ", "), err)
	}
	var subnets []types.Subnet
	for _, id := range ids {
		i := slices.IndexFunc(found, func(s types.Subnet) bool { return aws.ToString(s.SubnetId) == id })
		if i < 0 {
			return nil, fmt.Errorf("subnet %q %w", id, ErrNotFound)
		}
		subnets = append(subnets, found[i])
		if first, this := aws.ToString(subnets[0].VpcId), aws.ToString(found[i].VpcId); this != first {
			return nil, fmt.Errorf("the subnets must be in one VPC, but %s is in %s and %s is in %s", ids[0], first, id, this)
		}
	}
	return subnets, nil
}

// VPCOfSubnets returns the id of the one VPC that the subnets are in, or "" if none is given.
func VPCOfSubnets(ctx context.Context, client ec2.DescribeSubnetsAPIClient, ids []string) (string, error) {
	subnets, err := Subnets(ctx, client, ids)
	if len(subnets) == 0 {
		return "", err
	}
	return aws.ToString(subnets[0].VpcId), nil
}

// IsSecurityGroupID tells an id from a name, by EC2's rule that no name starts with sg-.
func IsSecurityGroupID(group string) bool {
	return strings.HasPrefix(group, "sg-") || PlannedSecurityGroups.IsPlaceholder(&group)
}

// SecurityGroupIDs returns the ids of groups given by name or by id, once each
// and in their order. Names are looked up in the VPC, or in the whole region if
// vpc is "". Ids are taken as they are, so a list of ids costs no call.
func SecurityGroupIDs(ctx context.Context, client ec2.DescribeSecurityGroupsAPIClient, vpc string, groups []string) ([]string, error) {
	names := slices.DeleteFunc(slices.Clone(groups), IsSecurityGroupID)
	found, err := SecurityGroupsNamed(ctx, client, vpc, names)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, group := range groups {
		if IsSecurityGroupID(group) {
			ids = append(ids, group)
			continue
		}
		var matches []string
		for _, candidate := range found {
			if aws.ToString(candidate.GroupName) == group {
				matches = append(matches, aws.ToString(candidate.GroupId))
			}
		}
		switch {
		case len(matches) > 1:
			return nil, fmt.Errorf("several security groups are named %q (%s): give the id of one", group, strings.Join(sets.Sorted(matches), ", "))
		case len(matches) == 0 && vpc == "":
			return nil, fmt.Errorf("security group %q %w", group, ErrNotFound)
		case len(matches) == 0:
			return nil, fmt.Errorf("security group %q %w in %s", group, ErrNotFound, vpc)
		}
		ids = append(ids, matches[0])
	}
	return sets.Distinct(ids), nil
}

// SecurityGroupsNamed returns the groups that have exactly one of the names, in
// the VPC, or in the whole region if vpc is "".
func SecurityGroupsNamed(ctx context.Context, client ec2.DescribeSecurityGroupsAPIClient, vpc string, names []string) ([]types.SecurityGroup, error) {
	if len(names) == 0 {
		return nil, nil
	}
	if slices.Contains(names, "") {
		return nil, errors.New("the list of security groups has an empty item")
	}
	filters := []types.Filter{Filter("group-name", names...)}
	if vpc != "" {
		filters = append(filters, Filter("vpc-id", vpc))
	}
	pages := ec2.NewDescribeSecurityGroupsPaginator(client, &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: new(int32(1000))})
	groups, err := awsx.All(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	if err != nil {
		return nil, fmt.Errorf("look up security groups %s: %w", strings.Join(names, ", "), err)
	}
	groups = WithPlannedSecurityGroups(ctx, Search{Filters: filters}, groups)
	// The filter reads * and ? as wildcards, so it may have let other names through.
	hasOtherName := func(g types.SecurityGroup) bool { return !slices.Contains(names, aws.ToString(g.GroupName)) }
	return slices.DeleteFunc(groups, hasOtherName), nil
}

// ConnectAhead opens a connection to EC2, for a module that calls another service first.
func ConnectAhead(ctx context.Context, cfg aws.Config) {
	awsx.ConnectAhead(ctx, cfg, func(ctx context.Context, cfg aws.Config) {
		_, _ = ec2.NewFromConfig(cfg).DescribeSubnets(ctx, nil)
	})
}
