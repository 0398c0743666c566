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

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// securityGroups is what the option security_groups stands for.
type securityGroups struct {
	ids []string
	// unusable is set when the ids are of several VPCs. AWS would store them, and fail each launch.
	unusable error
}

// findSecurityGroups looks up the names among the security groups, in the one VPC that has them all.
func findSecurityGroups(ctx context.Context, cfg aws.Config, p params) (securityGroups, error) {
	var groups securityGroups
	var items []string
	for _, item := range p.SecurityGroups {
		if given(item) == nil {
			return groups, errors.New("security_groups has an empty item")
		}
		items = append(items, *given(item))
	}
	names := slices.DeleteFunc(slices.Clone(items), ec2x.IsSecurityGroupID)
	found, err := ec2x.SecurityGroupsNamed(ctx, ec2.NewFromConfig(cfg), strings.TrimSpace(p.VpcID), names)
	if err != nil {
		return groups, err
	}
	vpcs := vpcsWithAll(found, names)
	switch {
	case len(vpcs) == 1:
		found = slices.DeleteFunc(found, func(g ec2types.SecurityGroup) bool { return aws.ToString(g.VpcId) != vpcs[0] })
	case len(vpcs) > 1:
		groups.unusable = fmt.Errorf("security_groups: %s each have groups named %s; set vpc_id to one of them", strings.Join(vpcs, " and "), strings.Join(names, ", "))
	case len(names) > 0:
		groups.unusable = fmt.Errorf("security_groups: no one VPC has all of %s, and an instance can use only the groups of its own", strings.Join(names, ", "))
	}
	for _, item := range items {
		ids := idsOf(item, found)
		if len(ids) == 0 {
			return groups, fmt.Errorf("there is no security group named %q in %s", item, cmp.Or(strings.TrimSpace(p.VpcID), cfg.Region))
		}
		groups.ids = append(groups.ids, ids...)
	}
	groups.ids = sets.Distinct(groups.ids)
	return groups, nil
}

// idsOf returns the ids that an item of security_groups stands for.
func idsOf(item string, found []ec2types.SecurityGroup) (ids []string) {
	if ec2x.IsSecurityGroupID(item) {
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
		if len(sets.Without(names, has)) == 0 {
			vpcs = append(vpcs, vpc)
		}
	}
	slices.Sort(vpcs)
	return vpcs
}
