// Package ec2vpcsubnetfacts lists subnets.
package ec2vpcsubnetfacts

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	SubnetIDs []string     `arg:"subnet_ids" aliases:"subnet_id" doc:"Ids of the subnets. An empty list with no filters matches nothing."`
	Filters   ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeSubnets, each with one value or a list. An empty list matches nothing."`
}

type result struct {
	Subnets []subnet `json:"subnets" doc:"The subnets that match."`
}

type subnet struct {
	types.Subnet
	ID   string            `json:"id" doc:"The same as subnet_id."`
	Tags map[string]string `json:"tags" doc:"The subnet's tags."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_vpc_subnet_facts",
	Aliases:     []string{"ec2_vpc_subnet_info"},
	Replaces:    awsx.Collections,
	Summary:     "List subnets",
	Description: []string{"Returns the subnets of a region that have one of the ids and pass every filter."},
	Notes:       []string{"An unknown id fails the task under the name ec2_vpc_subnet_facts, and is skipped under ec2_vpc_subnet_info."},
	Examples: `
- name: Find a VPC's subnets in one zone
  ec2_vpc_subnet_facts:
    filters:
      vpc-id: vpc-0123456789abcdef0
      availability-zone: us-east-1b
  register: found
`,
	Permissions:    []string{"ec2:DescribeSubnets"},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewSearch(ctx, p.Filters, "subnet_ids", p.SubnetIDs)
	if err != nil {
		return nil, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	found, err := ec2x.Find(ctx, search, "InvalidSubnetID.NotFound", func(ctx context.Context, s ec2x.Search) ([]types.Subnet, error) {
		pages := ec2.NewDescribeSubnetsPaginator(client, &ec2.DescribeSubnetsInput{SubnetIds: s.IDs, Filters: s.Filters, MaxResults: s.PageSize()})
		return awsx.All(ctx, pages, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	})
	if err != nil {
		return nil, fmt.Errorf("list subnets: %w", err)
	}
	subnets := make([]subnet, len(found))
	for i, s := range found {
		subnets[i] = subnet{Subnet: s, ID: aws.ToString(s.SubnetId), Tags: ec2x.Tags(s.Tags)}
	}
	return &result{Subnets: subnets}, nil
}
