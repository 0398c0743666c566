// Package ec2groupfacts lists security groups.
package ec2groupfacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	Filters ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeSecurityGroups, each with one value or a list. In a name that does not start with tag:, _ stands for -. An empty list matches nothing."`
}

type result struct {
	SecurityGroups []group `json:"security_groups" doc:"The groups that match."`
}

type group struct {
	types.SecurityGroup
	Tags map[string]string `json:"tags" doc:"The group's tags."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_group_facts",
	Aliases:     []string{"ec2_group_info", "ec2_security_group_info"},
	Replaces:    awsx.Collections,
	Summary:     "List security groups",
	Description: []string{"Returns the security groups of a region that pass every filter, with their rules."},
	Examples: `
- name: Find two groups of one VPC by name
  ec2_group_facts:
    filters:
      vpc-id: vpc-0123456789abcdef0
      group-name: [nodes, web]
  register: found
`,
	Permissions:    []string{"ec2:DescribeSecurityGroups"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewDashedSearch(ctx, p.Filters)
	if err != nil || search.Nothing {
		return &result{}, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	pages := ec2.NewDescribeSecurityGroupsPaginator(client, &ec2.DescribeSecurityGroupsInput{Filters: search.Filters, MaxResults: search.PageSize()})
	found, err := awsx.All(ctx, pages, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	if err != nil {
		return nil, fmt.Errorf("list security groups: %w", err)
	}
	found = ec2x.WithPlannedSecurityGroups(ctx, search, found)
	groups := make([]group, len(found))
	for i, g := range found {
		groups[i] = group{SecurityGroup: g, Tags: ec2x.Tags(g.Tags)}
	}
	return &result{SecurityGroups: groups}, nil
}
