package launchconfig

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
)

// Configuration is a launch configuration of either kind.
type Configuration struct {
	astypes.LaunchConfiguration
	LaunchTemplate *astypes.LaunchTemplateSpecification `json:"launch_template,omitempty" doc:"The launch template that is used in its place. Absent for a real launch configuration."`
}

// Read returns the template as a launch configuration, or nil if it has just been deleted.
func (t *Template) Read(ctx context.Context, cfg aws.Config) (*Configuration, error) {
	spec := t.specification()
	out, err := ec2x.DescribeTemplateVersion(ctx, ec2.NewFromConfig(cfg), spec.LaunchTemplateId, nil, *spec.Version)
	if IsTemplateMissing(err) {
		return nil, nil
	}
	if err == nil && (len(out.LaunchTemplateVersions) == 0 || out.LaunchTemplateVersions[0].LaunchTemplateData == nil) {
		err = fmt.Errorf("EC2 did not return version %s", *spec.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("describe the launch template of launch configuration %s: %w", t.Name, err)
	}
	c := fromTemplate(out.LaunchTemplateVersions[0].LaunchTemplateData)
	c.LaunchConfigurationName = &t.Name
	c.CreatedTime = t.CreateTime
	// EC2 reports no ARN for a template, but its creator is in the same account.
	if creator, err := arn.Parse(aws.ToString(t.CreatedBy)); err == nil {
		creator.Service = "ec2"
		creator.Region = cfg.Region
		creator.Resource = "launch-template/" + aws.ToString(t.LaunchTemplateId)
		c.LaunchConfigurationARN = new(creator.String())
	}
	return &Configuration{LaunchConfiguration: c, LaunchTemplate: spec}, nil
}

// TemplateData returns the template that launches what c launches. ClassicLink has no counterpart.
func TemplateData(c astypes.LaunchConfiguration) *ec2types.RequestLaunchTemplateData {
	data := &ec2types.RequestLaunchTemplateData{
		ImageId:      c.ImageId,
		InstanceType: ec2types.InstanceType(aws.ToString(c.InstanceType)),
		KeyName:      c.KeyName,
		KernelId:     c.KernelId,
		RamDiskId:    c.RamdiskId,
		EbsOptimized: c.EbsOptimized,
		UserData:     c.UserData,
		Monitoring:   &ec2types.LaunchTemplatesMonitoringRequest{Enabled: c.InstanceMonitoring.Enabled},
	}
	if c.AssociatePublicIpAddress == nil {
		data.SecurityGroupIds = c.SecurityGroups
	} else { // a template with an interface may have its groups nowhere else
		data.NetworkInterfaces = []ec2types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest{{
			DeviceIndex:              new(int32(0)),
			AssociatePublicIpAddress: c.AssociatePublicIpAddress,
			Groups:                   c.SecurityGroups,
			DeleteOnTermination:      new(true),
		}}
	}
	if profile := c.IamInstanceProfile; profile != nil && arn.IsARN(*profile) {
		data.IamInstanceProfile = &ec2types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: profile}
	} else if profile != nil {
		data.IamInstanceProfile = &ec2types.LaunchTemplateIamInstanceProfileSpecificationRequest{Name: profile}
	}
	if c.SpotPrice != nil {
		data.InstanceMarketOptions = &ec2types.LaunchTemplateInstanceMarketOptionsRequest{
			MarketType:  ec2types.MarketTypeSpot,
			SpotOptions: &ec2types.LaunchTemplateSpotMarketOptionsRequest{MaxPrice: c.SpotPrice, SpotInstanceType: ec2types.SpotInstanceTypeOneTime},
		}
	}
	if c.PlacementTenancy != nil {
		data.Placement = &ec2types.LaunchTemplatePlacementRequest{Tenancy: ec2types.Tenancy(*c.PlacementTenancy)}
	}
	if m := c.MetadataOptions; m != nil {
		data.MetadataOptions = &ec2types.LaunchTemplateInstanceMetadataOptionsRequest{
			HttpEndpoint:            ec2types.LaunchTemplateInstanceMetadataEndpointState(m.HttpEndpoint),
			HttpTokens:              ec2types.LaunchTemplateHttpTokensState(m.HttpTokens),
			HttpPutResponseHopLimit: m.HttpPutResponseHopLimit,
		}
	}
	for _, device := range c.BlockDeviceMappings {
		data.BlockDeviceMappings = append(data.BlockDeviceMappings, toTemplateDevice(device))
	}
	return data
}

func toTemplateDevice(from astypes.BlockDeviceMapping) ec2types.LaunchTemplateBlockDeviceMappingRequest {
	to := ec2types.LaunchTemplateBlockDeviceMappingRequest{DeviceName: from.DeviceName, VirtualName: from.VirtualName}
	if aws.ToBool(from.NoDevice) {
		to.NoDevice = new("")
	}
	if ebs := from.Ebs; ebs != nil {
		to.Ebs = &ec2types.LaunchTemplateEbsBlockDeviceRequest{
			DeleteOnTermination: cmp.Or(ebs.DeleteOnTermination, new(true)), // a launch configuration's default
			Encrypted:           ebs.Encrypted,
			Iops:                ebs.Iops,
			SnapshotId:          ebs.SnapshotId,
			Throughput:          ebs.Throughput,
			VolumeSize:          ebs.VolumeSize,
			VolumeType:          ec2types.VolumeType(aws.ToString(ebs.VolumeType)),
		}
	}
	return to
}

// fromTemplate reverses TemplateData. What is unset is empty rather than absent
// wherever Auto Scaling reports it so, since playbooks read those keys.
func fromTemplate(data *ec2types.ResponseLaunchTemplateData) astypes.LaunchConfiguration {
	empty := new("")
	c := astypes.LaunchConfiguration{
		ImageId:                      cmp.Or(data.ImageId, empty),
		InstanceType:                 new(string(data.InstanceType)),
		KeyName:                      cmp.Or(data.KeyName, empty),
		KernelId:                     cmp.Or(data.KernelId, empty),
		RamdiskId:                    cmp.Or(data.RamDiskId, empty),
		UserData:                     cmp.Or(data.UserData, empty),
		EbsOptimized:                 new(aws.ToBool(data.EbsOptimized)),
		InstanceMonitoring:           &astypes.InstanceMonitoring{Enabled: new(data.Monitoring != nil && aws.ToBool(data.Monitoring.Enabled))},
		SecurityGroups:               append([]string{}, data.SecurityGroupIds...),
		ClassicLinkVPCSecurityGroups: []string{},
		BlockDeviceMappings:          []astypes.BlockDeviceMapping{},
	}
	if len(data.NetworkInterfaces) > 0 {
		c.AssociatePublicIpAddress = data.NetworkInterfaces[0].AssociatePublicIpAddress
		c.SecurityGroups = append(c.SecurityGroups, data.NetworkInterfaces[0].Groups...)
	}
	if profile := data.IamInstanceProfile; profile != nil {
		c.IamInstanceProfile = cmp.Or(profile.Arn, profile.Name)
	}
	if market := data.InstanceMarketOptions; market != nil && market.SpotOptions != nil {
		c.SpotPrice = market.SpotOptions.MaxPrice
	}
	if data.Placement != nil && data.Placement.Tenancy != "" {
		c.PlacementTenancy = new(string(data.Placement.Tenancy))
	}
	if m := data.MetadataOptions; m != nil {
		c.MetadataOptions = &astypes.InstanceMetadataOptions{
			HttpEndpoint:            astypes.InstanceMetadataEndpointState(m.HttpEndpoint),
			HttpTokens:              astypes.InstanceMetadataHttpTokensState(m.HttpTokens),
			HttpPutResponseHopLimit: m.HttpPutResponseHopLimit,
		}
	}
	for _, device := range data.BlockDeviceMappings {
		c.BlockDeviceMappings = append(c.BlockDeviceMappings, fromTemplateDevice(device))
	}
	return c
}

func fromTemplateDevice(from ec2types.LaunchTemplateBlockDeviceMapping) astypes.BlockDeviceMapping {
	to := astypes.BlockDeviceMapping{DeviceName: from.DeviceName, VirtualName: from.VirtualName}
	if from.NoDevice != nil {
		to.NoDevice = new(true)
	}
	if ebs := from.Ebs; ebs != nil {
		to.Ebs = &astypes.Ebs{
			DeleteOnTermination: ebs.DeleteOnTermination,
			Encrypted:           ebs.Encrypted,
			Iops:                ebs.Iops,
			SnapshotId:          ebs.SnapshotId,
			Throughput:          ebs.Throughput,
			VolumeSize:          ebs.VolumeSize,
		}
		if ebs.VolumeType != "" {
			to.Ebs.VolumeType = new(string(ebs.VolumeType))
		}
	}
	return to
}
