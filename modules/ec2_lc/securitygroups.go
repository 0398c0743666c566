package ec2lc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
)

// securityGroups is what the option security_groups stands for.
type securityGroups struct {
	ids []string
	// unusable is set when the ids are of several VPCs. AWS would store them, and fail each launch.
	unusable error
}

// isGroupID relies on EC2's rule that no name starts with sg-.
func isGroupID(group string) bool { return strings.HasPrefix(group, "sg-") }

// findSecurityGroups looks up the names among the security groups, in the one VPC that has them all.
func (t task) findSecurityGroups(ctx context.Context) (securityGroups, error) {
	var groups securityGroups
	var items []string
	for _, item := range t.SecurityGroups {
		if given(item) == nil {
			return groups, errors.New("security_groups has an empty item")
		}
		items = append(items, *given(item))
	}
	names := slices.DeleteFunc(slices.Clone(items), isGroupID)
	found, err := t.describeSecurityGroups(ctx, names)
	if err != nil {
		return groups, err
	}
	if vpcs := vpcsWithAll(found, names); len(vpcs) == 1 {
		found = slices.DeleteFunc(found, func(g ec2types.SecurityGroup) bool { return aws.ToString(g.VpcId) != vpcs[0] })
	} else if len(vpcs) > 1 {
		groups.unusable = fmt.Errorf("security_groups: %s each have groups named %s; set vpc_id to one of them", strings.Join(vpcs, " and "), strings.Join(names, ", "))
	} else if len(names) > 0 {
		groups.unusable = fmt.Errorf("security_groups: no one VPC has all of %s, and an instance can use only the groups of its own", strings.Join(names, ", "))
	}
	for _, item := range items {
		ids := idsOf(item, found)
		if len(ids) == 0 {
			return groups, fmt.Errorf("there is no security group named %q in %s", item, *cmp.Or(given(t.VpcID), &t.cfg.Region))
		}
		for _, id := range ids {
			if !slices.Contains(groups.ids, id) {
				groups.ids = append(groups.ids, id)
			}
		}
	}
	return groups, nil
}

// idsOf compares exact names, so a * in a name matches only itself.
func idsOf(item string, found []ec2types.SecurityGroup) (ids []string) {
	if isGroupID(item) {
		return []string{item}
	}
	for _, group := range found {
		if aws.ToString(group.GroupName) == item {
			ids = append(ids, aws.ToString(group.GroupId))
		}
	}
	return ids
}

// vpcsWithAll returns the VPCs that have a group of each name, sorted.
func vpcsWithAll(found []ec2types.SecurityGroup, names []string) (vpcs []string) {
	namesIn := map[string][]string{}
	for _, group := range found {
		vpc := aws.ToString(group.VpcId)
		namesIn[vpc] = append(namesIn[vpc], aws.ToString(group.GroupName))
	}
	for vpc, has := range namesIn {
		lacks := func(name string) bool { return !slices.Contains(has, name) }
		if !slices.ContainsFunc(names, lacks) {
			vpcs = append(vpcs, vpc)
		}
	}
	slices.Sort(vpcs)
	return vpcs
}

func (t task) describeSecurityGroups(ctx context.Context, names []string) ([]ec2types.SecurityGroup, error) {
	if len(names) == 0 {
		return nil, nil
	}
	filters := []ec2types.Filter{ec2x.Filter("group-name", names...)}
	if vpc := given(t.VpcID); vpc != nil {
		filters = append(filters, ec2x.Filter("vpc-id", *vpc))
	}
	pages := ec2.NewDescribeSecurityGroupsPaginator(ec2.NewFromConfig(t.cfg), &ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: new(int32(1000))})
	groups, err := awsx.All(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []ec2types.SecurityGroup { return page.SecurityGroups })
	if err != nil {
		return nil, fmt.Errorf("look up security groups %s: %w", strings.Join(names, ", "), err)
	}
	return groups, nil
}
