// Package ec2vpcnetfacts lists VPCs.
package ec2vpcnetfacts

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
	VPCIDs  []string     `arg:"vpc_ids" doc:"Ids of the VPCs. An empty list with no filters matches nothing."`
	Filters ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeVpcs, each with one value or a list. An empty list matches nothing."`
}

type result struct {
	VPCs []vpc `json:"vpcs" doc:"The VPCs that match."`
}

type vpc struct {
	types.Vpc
	ID             string            `json:"id" doc:"The same as vpc_id."`
	Tags           map[string]string `json:"tags" doc:"The VPC's tags."`
	DNSSupport     *bool             `json:"enable_dns_support" doc:"Whether AWS's resolver answers in the VPC. Null when AWS does not say."`
	DNSHostnames   *bool             `json:"enable_dns_hostnames" doc:"Whether instances get public DNS names. Null when AWS does not say."`
	ClassicLink    bool              `json:"classic_link_enabled" doc:"Always false, since ClassicLink is retired."`
	ClassicLinkDNS bool              `json:"classic_link_dns_supported" doc:"Always false, since ClassicLink is retired."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "ec2_vpc_net_facts",
	Aliases:     []string{"ec2_vpc_net_info"},
	Replaces:    awsx.Collections,
	Summary:     "List VPCs",
	Description: []string{"Returns the VPCs of a region that have one of the ids and pass every filter, with their DNS settings."},
	Notes:       []string{"An unknown id fails the task under the name ec2_vpc_net_facts, and is skipped under ec2_vpc_net_info."},
	Examples: `
- name: Find a VPC by its name
  ec2_vpc_net_facts:
    filters:
      tag:Name: production
  register: found
`,
	Permissions:    []string{"ec2:DescribeVpcs", "ec2:DescribeVpcAttribute"},
	ForgivingLists: true,
	Read:           read,
}

const notFound = "InvalidVpcID.NotFound"

func read(ctx context.Context, p params) (*result, error) {
	search, err := ec2x.NewSearch(ctx, p.Filters, "vpc_ids", p.VPCIDs)
	if err != nil {
		return nil, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	support := newSetting(client, types.VpcAttributeNameEnableDnsSupport, search.OnlyID())
	hostnames := newSetting(client, types.VpcAttributeNameEnableDnsHostnames, search.OnlyID())
	var found []types.Vpc
	list := func(ctx context.Context) (err error) {
		found, err = listVPCs(ctx, client, search)
		return err
	}
	isListed := func() bool { return len(found) > 0 }
	err = awsx.Speculate(ctx, list, isListed, support.reader.Start, hostnames.reader.Start)
	if err != nil {
		return nil, fmt.Errorf("list VPCs: %w", err)
	}
	vpcs := make([]vpc, len(found))
	var lookUps []func(context.Context) error
	for i, v := range found {
		vpcs[i] = vpc{Vpc: v, ID: aws.ToString(v.VpcId), Tags: ec2x.Tags(v.Tags)}
		lookUps = append(lookUps,
			support.lookUp(vpcs[i].ID, &vpcs[i].DNSSupport),
			hostnames.lookUp(vpcs[i].ID, &vpcs[i].DNSHostnames))
	}
	return &result{VPCs: vpcs}, awsx.Together(ctx, lookUps...)
}

func listVPCs(ctx context.Context, client *ec2.Client, search ec2x.Search) ([]types.Vpc, error) {
	return ec2x.Find(ctx, search, notFound, func(ctx context.Context, s ec2x.Search) ([]types.Vpc, error) {
		pages := ec2.NewDescribeVpcsPaginator(client, &ec2.DescribeVpcsInput{VpcIds: s.IDs, Filters: s.Filters, MaxResults: s.PageSize()})
		return awsx.All(ctx, pages, func(page *ec2.DescribeVpcsOutput) []types.Vpc { return page.Vpcs })
	})
}

func isMissing(err error) bool { return awsx.IsCode(err, notFound) }

// setting reads one of the two DNS settings. A call reads only one.
type setting struct {
	name   types.VpcAttributeName
	reader *awsx.Prefetch[*ec2.DescribeVpcAttributeOutput]
}

func newSetting(client *ec2.Client, name types.VpcAttributeName, likelyID string) setting {
	describe := func(ctx context.Context, id string) (*ec2.DescribeVpcAttributeOutput, error) {
		return client.DescribeVpcAttribute(ctx, &ec2.DescribeVpcAttributeInput{VpcId: &id, Attribute: name})
	}
	reader := &awsx.Prefetch[*ec2.DescribeVpcAttributeOutput]{Key: likelyID, Read: describe, IsMissing: isMissing}
	return setting{name: name, reader: reader}
}

// lookUp returns the look-up of the setting for one VPC.
func (s setting) lookUp(id string, into **bool) func(context.Context) error {
	return func(ctx context.Context) error {
		out, err := s.reader.Get(ctx, id)
		if isMissing(err) {
			ansiblemod.Warnf(ctx, "The DNS settings of %s are unknown: it was just created or deleted, or belongs to another account.", id)
			return nil
		}
		if err != nil {
			return fmt.Errorf("read %s of VPC %s: %w", s.name, id, err)
		}
		value := out.EnableDnsSupport
		if s.name == types.VpcAttributeNameEnableDnsHostnames {
			value = out.EnableDnsHostnames
		}
		if value != nil {
			*into = value.Value
		}
		return nil
	}
}
