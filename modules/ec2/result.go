package ec2

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

type result struct {
	InstanceIDs     *[]string  `json:"instance_ids" doc:"The instances that were launched or terminated, or with the other states all that match. Null if exact_count was met."`
	Instances       []instance `json:"instances" doc:"The instances that were launched, terminated or otherwise changed. With wait, running and stopped give all that match."`
	TaggedInstances []instance `json:"tagged_instances" doc:"With exact_count, all the instances that count afterwards."`
}

type instance struct {
	ID             string            `json:"id" doc:"Id of the instance."`
	LaunchIndex    *string           `json:"ami_launch_index" doc:"Its place among the instances launched with it, as text."`
	Architecture   *string           `json:"architecture" doc:"Processor architecture."`
	Devices        map[string]device `json:"block_device_mapping" doc:"Attached volumes, by device name. Each has status, volume_id and delete_on_termination."`
	DNSName        string            `json:"dns_name" doc:"The same as public_dns_name."`
	EBSOptimized   bool              `json:"ebs_optimized" doc:"Whether it is optimised for EBS."`
	Groups         map[string]string `json:"groups" doc:"The names of its security groups, by id."`
	Hypervisor     *string           `json:"hypervisor" doc:"Kind of hypervisor."`
	ImageID        *string           `json:"image_id" doc:"Image that it was launched from."`
	InstanceType   *string           `json:"instance_type" doc:"Instance type."`
	Kernel         *string           `json:"kernel" doc:"Id of the kernel."`
	KeyName        *string           `json:"key_name" doc:"Name of the key pair."`
	LaunchTime     *string           `json:"launch_time" doc:"When it was last started, such as 2017-12-01T21:39:00.000Z."`
	Zone           *string           `json:"placement" doc:"Availability Zone."`
	PrivateDNSName *string           `json:"private_dns_name" doc:"Private DNS name."`
	PrivateIP      *string           `json:"private_ip" doc:"Private IPv4 address."`
	PublicDNSName  string            `json:"public_dns_name" doc:"Public DNS name, or empty."`
	PublicIP       *string           `json:"public_ip" doc:"Public IPv4 address."`
	Ramdisk        *string           `json:"ramdisk" doc:"Id of the RAM disk."`
	Region         string            `json:"region" doc:"Region."`
	RootDeviceName *string           `json:"root_device_name" doc:"Name of the root device."`
	RootDeviceType *string           `json:"root_device_type" doc:"Either ebs or instance-store."`
	State          string            `json:"state" doc:"Name of the state, such as running."`
	StateCode      *int32            `json:"state_code" doc:"Number of the state."`
	Tags           map[string]string `json:"tags" doc:"The instance's tags."`
	Tenancy        *string           `json:"tenancy" doc:"Whether the hardware is shared."`
	Virtualization *string           `json:"virtualization_type" doc:"Either hvm or paravirtual."`
}

type device struct {
	Status              *string `json:"status" doc:"State of the attachment."`
	VolumeID            *string `json:"volume_id" doc:"Id of the volume."`
	DeleteOnTermination bool    `json:"delete_on_termination" doc:"Whether the volume goes with the instance."`
}

// views returns the instances as they were last read, sorted by id.
func (r planner) views(ids []string) []instance {
	region := r.fleet.Client.Options().Region
	var views []instance
	for _, i := range r.fleet.Latest(sets.Sorted(ids)) {
		views = append(views, view(i, region))
	}
	return views
}

func view(i *types.Instance, region string) instance {
	v := instance{
		ID:             *i.InstanceId,
		LaunchIndex:    ec2x.Text(i.AmiLaunchIndex),
		Architecture:   ec2x.EnumText(i.Architecture),
		Devices:        map[string]device{},
		DNSName:        aws.ToString(i.PublicDnsName),
		EBSOptimized:   aws.ToBool(i.EbsOptimized),
		Groups:         map[string]string{},
		Hypervisor:     ec2x.EnumText(i.Hypervisor),
		ImageID:        i.ImageId,
		InstanceType:   ec2x.EnumText(i.InstanceType),
		Kernel:         i.KernelId,
		KeyName:        i.KeyName,
		LaunchTime:     ec2x.WireTime(i.LaunchTime),
		PrivateDNSName: i.PrivateDnsName,
		PrivateIP:      i.PrivateIpAddress,
		PublicDNSName:  aws.ToString(i.PublicDnsName),
		PublicIP:       i.PublicIpAddress,
		Ramdisk:        i.RamdiskId,
		Region:         region,
		RootDeviceName: i.RootDeviceName,
		RootDeviceType: ec2x.EnumText(i.RootDeviceType),
		State:          string(instances.State(i)),
		Tags:           ec2x.Tags(i.Tags),
		Virtualization: ec2x.EnumText(i.VirtualizationType),
	}
	for _, mapping := range i.BlockDeviceMappings {
		if ebs := mapping.Ebs; ebs != nil {
			v.Devices[aws.ToString(mapping.DeviceName)] = device{ec2x.EnumText(ebs.Status), ebs.VolumeId, aws.ToBool(ebs.DeleteOnTermination)}
		}
	}
	for _, group := range i.SecurityGroups {
		v.Groups[aws.ToString(group.GroupId)] = aws.ToString(group.GroupName)
	}
	if i.Placement != nil {
		v.Zone = i.Placement.AvailabilityZone
		v.Tenancy = ec2x.EnumText(i.Placement.Tenancy)
	}
	if i.State != nil {
		v.StateCode = i.State.Code
	}
	return v
}
