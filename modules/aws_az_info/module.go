// Package awsazinfo lists a region's Availability Zones.
package awsazinfo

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
	Filters ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeAvailabilityZones, each with one value or a list. In a name, _ may stand for -. An empty list matches nothing."`
}

type result struct {
	Zones []types.AvailabilityZone `json:"availability_zones" doc:"The zones that match, in AWS's order, which may vary."`
}

var Module = ansiblemod.Module[params, result]{
	Name:        "aws_az_info",
	Aliases:     []string{"aws_az_facts"},
	Replaces:    awsx.Collections,
	Summary:     "List Availability Zones",
	Description: []string{"Returns the zones of a region that pass every filter."},
	Notes:       []string{"Local Zones and Wavelength Zones that the account has opted into are listed too. The filter zone-type leaves them out."},
	Examples: `
- name: Find the region's ordinary zones
  amazon.aws.aws_az_info:
    filters:
      zone-type: availability-zone
  register: found
`,
	Permissions: []string{"ec2:DescribeAvailabilityZones"},
	Read:        read,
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
	out, err := client.DescribeAvailabilityZones(ctx, &ec2.DescribeAvailabilityZonesInput{Filters: search.Filters})
	if err != nil {
		return nil, fmt.Errorf("list zones: %w", err)
	}
	return &result{Zones: out.AvailabilityZones}, nil
}
