package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func (r planner) request(ctx context.Context) (*ec2.RunInstancesInput, error) {
	p := r.params
	userData, badUserData := instances.UserData(ctx, p.UserData)
	devices, badVolumes := p.devices(ctx)
	market, badMarket := p.market(ctx)
	if err := errors.Join(badUserData, badVolumes, badMarket, resource.CheckTags("instance_tags", p.Tags)); err != nil {
		return nil, err
	}
	request := &ec2.RunInstancesInput{
		ClientToken:                       instances.Given(p.ID),
		ImageId:                           new(strings.TrimSpace(p.Image)),
		InstanceType:                      types.InstanceType(p.InstanceType),
		KeyName:                           instances.Given(p.KeyName),
		KernelId:                          instances.Given(p.Kernel),
		RamdiskId:                         instances.Given(p.Ramdisk),
		UserData:                          userData,
		IamInstanceProfile:                instances.Profile(p.InstanceProfile),
		Monitoring:                        &types.RunInstancesMonitoringEnabled{Enabled: &p.Monitoring},
		InstanceInitiatedShutdownBehavior: types.ShutdownBehavior(p.ShutdownBehavior),
		BlockDeviceMappings:               devices,
		InstanceMarketOptions:             market,
		TagSpecifications:                 ec2x.TagSpecifications(p.Tags, types.ResourceTypeInstance),
	}
	if p.EBSOptimized {
		request.EbsOptimized = new(true)
	}
	if aws.ToBool(p.TerminationProtection) {
		request.DisableApiTermination = new(true)
	}
	placement := types.Placement{AvailabilityZone: instances.Given(p.Zone), GroupName: instances.Given(p.PlacementGroup)}
	if p.Tenancy != "default" {
		placement.Tenancy = types.Tenancy(p.Tenancy)
	}
	if placement != (types.Placement{}) {
		request.Placement = &placement
	}
	return request, r.addNetwork(ctx, request)
}

func (r planner) addNetwork(ctx context.Context, request *ec2.RunInstancesInput) error {
	p := r.params
	if aws.ToBool(p.AssignPublicIP) && p.Subnet == "" {
		return errors.New("assign_public_ip needs vpc_subnet_id")
	}
	groups, err := r.fleet.GroupIDsFor(ctx, p.Subnet, p.groups())
	if err != nil {
		return err
	}
	for n, id := range p.NetworkInterfaces {
		existing := types.InstanceNetworkInterfaceSpecification{NetworkInterfaceId: &id, DeviceIndex: new(int32(n))}
		request.NetworkInterfaces = append(request.NetworkInterfaces, existing)
	}
	if p.AssignPublicIP == nil {
		request.SubnetId = instances.Given(p.Subnet)
		request.PrivateIpAddress = instances.Given(p.PrivateIP)
		request.SecurityGroupIds = groups
		return nil
	}
	// Only an interface can say whether it gets a public address, and the rest must then go into it.
	request.NetworkInterfaces = []types.InstanceNetworkInterfaceSpecification{{
		DeviceIndex:              new(int32(0)),
		DeleteOnTermination:      new(true),
		AssociatePublicIpAddress: p.AssignPublicIP,
		SubnetId:                 instances.Given(p.Subnet),
		PrivateIpAddress:         instances.Given(p.PrivateIP),
		Groups:                   groups,
	}}
	return nil
}

func (p *params) devices(ctx context.Context) ([]types.BlockDeviceMapping, error) {
	volumes, err := launchconfig.ParseVolumes(ctx, p.Volumes)
	var devices []types.BlockDeviceMapping
	for _, volume := range volumes {
		device := types.BlockDeviceMapping{DeviceName: volume.DeviceName, VirtualName: volume.VirtualName}
		if aws.ToBool(volume.NoDevice) {
			device.NoDevice = new("")
		}
		if ebs := volume.Ebs; ebs != nil {
			device.Ebs = &types.EbsBlockDevice{
				SnapshotId:          ebs.SnapshotId,
				VolumeSize:          ebs.VolumeSize,
				VolumeType:          types.VolumeType(aws.ToString(ebs.VolumeType)),
				Iops:                ebs.Iops,
				Throughput:          ebs.Throughput,
				Encrypted:           ebs.Encrypted,
				DeleteOnTermination: cmp.Or(ebs.DeleteOnTermination, new(false)),
			}
		}
		devices = append(devices, device)
	}
	return devices, errors.Join(err, launchconfig.CheckVolumeKeys(p.Volumes))
}

// market asks for Spot instances in the launch itself, which then carries their tags and its token.
func (p *params) market(ctx context.Context) (*types.InstanceMarketOptionsRequest, error) {
	price := strings.TrimSpace(p.SpotPrice)
	if price == "" {
		return nil, nil
	}
	if dollars, err := strconv.ParseFloat(price, 64); err != nil || dollars <= 0 {
		return nil, fmt.Errorf("spot_price must be a number above 0, but is %q", price)
	}
	if p.SpotLaunchGroup != "" {
		ansiblemod.Warnf(ctx, "spot_launch_group has no effect: the instances launch together, but EC2 may interrupt them one by one.")
	}
	spot := &types.SpotMarketOptions{MaxPrice: &price, SpotInstanceType: types.SpotInstanceType(p.SpotType)}
	switch {
	case spot.SpotInstanceType == types.SpotInstanceTypePersistent:
		spot.InstanceInterruptionBehavior = types.InstanceInterruptionBehaviorStop // RunInstances demands it
	case p.ShutdownBehavior == "stop":
		return nil, errors.New("a one-time Spot instance cannot stop. Leave out instance_initiated_shutdown_behavior, or set it to terminate")
	}
	return &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot, SpotOptions: spot}, nil
}
