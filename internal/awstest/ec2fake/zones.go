package ec2fake

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

var zoneKind = kind[types.AvailabilityZone]{"ZoneName", "InvalidParameterValue", map[string]string{
	"opt-in-status": "OptInStatus",
	"region-name":   "RegionName",
	"state":         "State",
	"zone-id":       "ZoneId",
	"zone-name":     "ZoneName",
	"zone-type":     "ZoneType",
}}

// DescribeAvailabilityZones lists the region's zones, which are all available.
func (s *Service) DescribeAvailabilityZones(in *ec2.DescribeAvailabilityZonesInput) (*ec2.DescribeAvailabilityZonesOutput, error) {
	var zones []types.AvailabilityZone
	for i, name := range awstest.Zones {
		zones = append(zones, types.AvailabilityZone{
			OptInStatus: types.AvailabilityZoneOptInStatusOptInNotRequired,
			RegionName:  new(awstest.Region),
			State:       types.AvailabilityZoneStateAvailable,
			ZoneId:      new(fmt.Sprintf("use1-az%d", i+1)),
			ZoneName:    &name,
			ZoneType:    new("availability-zone"),
		})
	}
	found, err := zoneKind.search(zones, in.ZoneNames, in.Filters)
	return &ec2.DescribeAvailabilityZonesOutput{AvailabilityZones: found}, err
}
