package ec2remotefacts

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
)

type instance struct {
	ID               *string           `json:"id" doc:"Id of the instance."`
	LaunchIndex      *string           `json:"ami_launch_index" doc:"Its place among the instances launched with it, as text."`
	Architecture     *string           `json:"architecture" doc:"Processor architecture."`
	Devices          []device          `json:"block_device_mapping" doc:"Attached volumes."`
	ClientToken      *string           `json:"client_token" doc:"Idempotency token of the launch."`
	EBSOptimized     bool              `json:"ebs_optimized" doc:"Whether it is optimised for EBS."`
	Groups           []group           `json:"groups" doc:"Security groups."`
	Hypervisor       *string           `json:"hypervisor" doc:"Kind of hypervisor."`
	ImageID          *string           `json:"image_id" doc:"Image that it was launched from."`
	Profile          *profile          `json:"instance_profile" doc:"IAM instance profile."`
	Interfaces       []adapter         `json:"interfaces" doc:"Network interfaces."`
	Kernel           *string           `json:"kernel" doc:"Id of the kernel."`
	KeyName          *string           `json:"key_name" doc:"Name of the key pair."`
	LaunchTime       *string           `json:"launch_time" doc:"When it was last started, such as 2017-12-01T21:39:00.000Z."`
	Monitoring       *string           `json:"monitoring_state" doc:"State of detailed monitoring."`
	Persistent       bool              `json:"persistent" doc:"Always false."`
	Placement        placement         `json:"placement" doc:"Where it runs."`
	PrivateDNSName   *string           `json:"private_dns_name" doc:"Private DNS name."`
	PrivateIPAddress *string           `json:"private_ip_address" doc:"Private IPv4 address."`
	PublicDNSName    *string           `json:"public_dns_name" doc:"Public DNS name."`
	PublicIPAddress  *string           `json:"public_ip_address" doc:"Public IPv4 address."`
	Ramdisk          *string           `json:"ramdisk" doc:"Id of the RAM disk."`
	Region           string            `json:"region" doc:"Region that was asked."`
	RequesterID      *string           `json:"requester_id" doc:"Always null."`
	RootDeviceType   *string           `json:"root_device_type" doc:"Either ebs or instance-store."`
	SourceDestCheck  *string           `json:"source_destination_check" doc:"The text true or false."`
	SpotRequestID    *string           `json:"spot_instance_request_id" doc:"Id of the Spot request."`
	State            *string           `json:"state" doc:"Name of the state, such as running."`
	Tags             map[string]string `json:"tags" doc:"The instance's tags."`
	Virtualization   *string           `json:"virtualization_type" doc:"Either hvm or paravirtual."`
	VPCID            *string           `json:"vpc_id" doc:"Id of the VPC."`
}

type device struct {
	Name                *string `json:"device_name" doc:"Name of the device."`
	Status              *string `json:"status" doc:"State of the attachment."`
	VolumeID            *string `json:"volume_id" doc:"Id of the volume."`
	DeleteOnTermination bool    `json:"delete_on_termination" doc:"Whether the volume goes with the instance."`
	AttachTime          *string `json:"attach_time" doc:"When it was attached."`
}

type group struct {
	ID   *string `json:"id" doc:"Id of the group."`
	Name *string `json:"name" doc:"Name of the group."`
}

type profile struct {
	ARN *string `json:"arn" doc:"ARN of the profile."`
	ID  *string `json:"id" doc:"Id of the profile."`
}

type adapter struct {
	ID  *string `json:"id" doc:"Id of the interface."`
	MAC *string `json:"mac_address" doc:"MAC address."`
}

type placement struct {
	Tenancy *string `json:"tenancy" doc:"Whether the hardware is shared."`
	Zone    *string `json:"zone" doc:"Availability Zone."`
}

func view(i *types.Instance, region string) instance {
	v := instance{
		ID:               i.InstanceId,
		LaunchIndex:      ec2x.Text(i.AmiLaunchIndex),
		Architecture:     ec2x.EnumText(i.Architecture),
		ClientToken:      i.ClientToken,
		EBSOptimized:     aws.ToBool(i.EbsOptimized),
		Hypervisor:       ec2x.EnumText(i.Hypervisor),
		ImageID:          i.ImageId,
		Kernel:           i.KernelId,
		KeyName:          i.KeyName,
		LaunchTime:       ec2x.WireTime(i.LaunchTime),
		PrivateDNSName:   i.PrivateDnsName,
		PrivateIPAddress: i.PrivateIpAddress,
		PublicDNSName:    i.PublicDnsName,
		PublicIPAddress:  i.PublicIpAddress,
		Ramdisk:          i.RamdiskId,
		Region:           region,
		RootDeviceType:   ec2x.EnumText(i.RootDeviceType),
		SourceDestCheck:  ec2x.Text(i.SourceDestCheck),
		SpotRequestID:    i.SpotInstanceRequestId,
		Tags:             ec2x.Tags(i.Tags),
		Virtualization:   ec2x.EnumText(i.VirtualizationType),
		VPCID:            i.VpcId,
	}
	for _, mapping := range i.BlockDeviceMappings {
		d := device{Name: mapping.DeviceName}
		if ebs := mapping.Ebs; ebs != nil {
			d.Status = ec2x.EnumText(ebs.Status)
			d.VolumeID = ebs.VolumeId
			d.DeleteOnTermination = aws.ToBool(ebs.DeleteOnTermination)
			d.AttachTime = ec2x.WireTime(ebs.AttachTime)
		}
		v.Devices = append(v.Devices, d)
	}
	for _, g := range i.SecurityGroups {
		v.Groups = append(v.Groups, group{ID: g.GroupId, Name: g.GroupName})
	}
	for _, n := range i.NetworkInterfaces {
		v.Interfaces = append(v.Interfaces, adapter{ID: n.NetworkInterfaceId, MAC: n.MacAddress})
	}
	if i.IamInstanceProfile != nil {
		v.Profile = &profile{ARN: i.IamInstanceProfile.Arn, ID: i.IamInstanceProfile.Id}
	}
	if i.Monitoring != nil {
		v.Monitoring = ec2x.EnumText(i.Monitoring.State)
	}
	if i.Placement != nil {
		v.Placement = placement{Tenancy: ec2x.EnumText(i.Placement.Tenancy), Zone: i.Placement.AvailabilityZone}
	}
	if i.State != nil {
		v.State = ec2x.EnumText(i.State.Name)
	}
	return v
}
