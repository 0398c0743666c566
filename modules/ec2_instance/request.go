package ec2instance

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// request returns the launch. It holds only what the task gives, so that a template decides the rest.
func (r *planner) request(ctx context.Context) (*ec2.RunInstancesInput, error) {
	p := r.params
	userData, badUserData := p.userData(ctx)
	hibernation, badHibernation := p.hibernation(ctx)
	if err := errors.Join(badUserData, badHibernation); err != nil {
		return nil, err
	}
	request := &ec2.RunInstancesInput{
		AdditionalInfo:                    instances.Given(p.AdditionalInfo),
		BlockDeviceMappings:               p.devices(),
		DisableApiTermination:             p.TerminationProtection,
		EbsOptimized:                      p.EBSOptimized,
		HibernationOptions:                hibernation,
		IamInstanceProfile:                instances.Profile(p.InstanceProfile),
		ImageId:                           instances.Given(p.ImageID),
		InstanceInitiatedShutdownBehavior: types.ShutdownBehavior(p.ShutdownBehavior),
		InstanceType:                      types.InstanceType(p.InstanceType),
		KernelId:                          instances.Given(p.Image.Kernel),
		KeyName:                           instances.Given(p.KeyName),
		LaunchTemplate:                    p.Template.specification(),
		MetadataOptions:                   p.launchMetadata(),
		Placement:                         p.Placement.request(),
		RamdiskId:                         instances.Given(p.Image.Ramdisk),
		TagSpecifications:                 ec2x.TagSpecifications(p.tags(), types.ResourceTypeVolume, types.ResourceTypeInstance),
		UserData:                          userData,
	}
	if p.Template == nil {
		request.InstanceType = cmp.Or(request.InstanceType, types.InstanceTypeT2Micro)
	}
	if p.Monitoring != nil {
		request.Monitoring = &types.RunInstancesMonitoringEnabled{Enabled: p.Monitoring}
	}
	if p.CPUCredits != "" {
		request.CreditSpecification = &types.CreditSpecificationRequest{CpuCredits: &p.CPUCredits}
	}
	if p.CPU != nil {
		request.CpuOptions = &types.CpuOptionsRequest{CoreCount: &p.CPU.Cores, ThreadsPerCore: &p.CPU.Threads}
	}
	for _, l := range p.Licenses {
		request.LicenseSpecifications = append(request.LicenseSpecifications, types.LicenseConfigurationRequest{LicenseConfigurationArn: &l.ARN})
	}
	if err := r.checkProfile(ctx); err != nil {
		return nil, err
	}
	return request, r.addNetwork(ctx, request)
}

func (p *params) userData(ctx context.Context) (*string, error) {
	if p.Callback == nil {
		return instances.UserData(ctx, p.UserData)
	}
	script, err := p.Callback.script(ctx)
	if err != nil {
		return nil, err
	}
	return instances.UserData(ctx, script)
}

func (p *params) hibernation(ctx context.Context) (*types.HibernationOptionsRequest, error) {
	if !p.Hibernation {
		return nil, nil
	}
	if len(p.Volumes) == 0 {
		ansiblemod.Warnf(ctx, "hibernation_options has no effect without volumes.")
		return nil, nil
	}
	for n, v := range p.Volumes {
		if v.EBS == nil || !aws.ToBool(v.EBS.Encrypted) {
			return nil, fmt.Errorf("hibernation_options needs encrypted volumes, and volumes[%d] is not", n)
		}
	}
	return &types.HibernationOptionsRequest{Configured: new(true)}, nil
}

func (p *params) devices() []types.BlockDeviceMapping {
	var devices []types.BlockDeviceMapping
	for _, v := range p.Volumes {
		device := types.BlockDeviceMapping{DeviceName: instances.Given(v.DeviceName), VirtualName: instances.Given(v.VirtualName), NoDevice: v.NoDevice}
		if e := v.EBS; e != nil {
			device.Ebs = &types.EbsBlockDevice{
				DeleteOnTermination:      e.DeleteOnTermination,
				Encrypted:                e.Encrypted,
				Iops:                     launchconfig.NonZero(e.IOPS),
				KmsKeyId:                 instances.Given(e.KMSKey),
				OutpostArn:               instances.Given(e.Outpost),
				SnapshotId:               instances.Given(e.Snapshot),
				Throughput:               launchconfig.NonZero(e.Throughput),
				VolumeInitializationRate: e.InitializationRate,
				VolumeSize:               e.Size,
				VolumeType:               types.VolumeType(e.Type),
			}
		}
		devices = append(devices, device)
	}
	return devices
}

func (p placement) request() *types.Placement {
	if p == (placement{}) {
		return nil
	}
	return &types.Placement{
		Affinity:             instances.Given(p.Affinity),
		AvailabilityZone:     instances.Given(p.Zone),
		GroupName:            instances.Given(p.Group),
		HostId:               instances.Given(p.HostID),
		HostResourceGroupArn: instances.Given(p.HostGroup),
		PartitionNumber:      p.Partition,
		Tenancy:              types.Tenancy(p.Tenancy),
	}
}

// launchMetadata fills in the Python module's defaults, except over a template, whose settings they could weaken.
func (p *params) launchMetadata() *types.InstanceMetadataOptionsRequest {
	if p.Metadata == nil {
		return nil
	}
	m := *p.Metadata
	if p.Template == nil {
		m = m.over(metadataOptions{Endpoint: "enabled", HopLimit: aws.Int32(1), Tokens: "optional", IPv6: "disabled", Tags: "disabled"})
	}
	return &types.InstanceMetadataOptionsRequest{
		HttpEndpoint:            types.InstanceMetadataEndpointState(m.Endpoint),
		HttpProtocolIpv6:        types.InstanceMetadataProtocolState(m.IPv6),
		HttpPutResponseHopLimit: m.HopLimit,
		HttpTokens:              types.HttpTokensState(m.Tokens),
		InstanceMetadataTags:    types.InstanceMetadataTagsState(m.Tags),
	}
}

// over returns base with the settings that m gives on top.
func (m metadataOptions) over(base metadataOptions) metadataOptions {
	return metadataOptions{
		Endpoint: cmp.Or(m.Endpoint, base.Endpoint),
		HopLimit: cmp.Or(m.HopLimit, base.HopLimit),
		Tokens:   cmp.Or(m.Tokens, base.Tokens),
		IPv6:     cmp.Or(m.IPv6, base.IPv6),
		Tags:     cmp.Or(m.Tags, base.Tags),
	}
}
