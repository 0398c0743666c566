package autoscalinglaunchconfigfind

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// found has every key, whether or not AWS sent it. The keys are not those of ec2_lc_facts.
type found struct {
	Name              string     `json:"name" doc:"Its name."`
	ARN               string     `json:"arn" doc:"Its ARN."`
	CreatedTime       *time.Time `json:"created_time" doc:"When it was made."`
	ImageID           string     `json:"image_id" doc:"The image that it launches."`
	InstanceType      string     `json:"instance_type" doc:"The type of its instances."`
	KeyName           string     `json:"keyname" doc:"The name of its key pair."`
	KernelID          string     `json:"kernel_id" doc:"Its kernel."`
	RAMDiskID         string     `json:"ram_disk_id" doc:"Its RAM disk."`
	UserData          string     `json:"user_data" doc:"Its user data, in base64 and not masked."`
	EBSOptimized      bool       `json:"ebs_optimized" doc:"Whether its instances are optimized for EBS."`
	SecurityGroups    []string   `json:"security_groups" doc:"The ids of its security groups."`
	ClassicLinkGroups []string   `json:"classic_link_vpc_security_groups" doc:"The ids of its ClassicLink security groups."`
	PublicAddress     bool       `json:"associate_public_address" doc:"Whether it asks for a public address. False also when it leaves that to the subnet."`
	Monitoring        monitoring `json:"instance_monitoring" doc:"Its monitoring."`
	Devices           []device   `json:"block_device_mappings" doc:"Its volumes, under AWS's own key names."`
}

type monitoring struct {
	Enabled bool `json:"Enabled" doc:"Whether monitoring is detailed."`
}

type device struct {
	DeviceName  *string `json:"DeviceName,omitempty"`
	VirtualName *string `json:"VirtualName,omitempty"`
	NoDevice    *bool   `json:"NoDevice,omitempty"`
	Ebs         *volume `json:"Ebs,omitempty"`
}

type volume struct {
	DeleteOnTermination *bool   `json:"DeleteOnTermination,omitempty"`
	Encrypted           *bool   `json:"Encrypted,omitempty"`
	Iops                *int32  `json:"Iops,omitempty"`
	SnapshotID          *string `json:"SnapshotId,omitempty"`
	Throughput          *int32  `json:"Throughput,omitempty"`
	VolumeSize          *int32  `json:"VolumeSize,omitempty"`
	VolumeType          *string `json:"VolumeType,omitempty"`
}

func view(c *launchconfig.Configuration) found {
	f := found{
		Name:              aws.ToString(c.LaunchConfigurationName),
		ARN:               aws.ToString(c.LaunchConfigurationARN),
		CreatedTime:       c.CreatedTime,
		ImageID:           aws.ToString(c.ImageId),
		InstanceType:      aws.ToString(c.InstanceType),
		KeyName:           aws.ToString(c.KeyName),
		KernelID:          aws.ToString(c.KernelId),
		RAMDiskID:         aws.ToString(c.RamdiskId),
		UserData:          aws.ToString(c.UserData),
		EBSOptimized:      aws.ToBool(c.EbsOptimized),
		SecurityGroups:    c.SecurityGroups,
		ClassicLinkGroups: c.ClassicLinkVPCSecurityGroups,
		PublicAddress:     aws.ToBool(c.AssociatePublicIpAddress),
	}
	if c.InstanceMonitoring != nil {
		f.Monitoring.Enabled = aws.ToBool(c.InstanceMonitoring.Enabled)
	}
	for _, mapping := range c.BlockDeviceMappings {
		d := device{DeviceName: mapping.DeviceName, VirtualName: mapping.VirtualName, NoDevice: mapping.NoDevice}
		if ebs := mapping.Ebs; ebs != nil {
			d.Ebs = &volume{
				DeleteOnTermination: ebs.DeleteOnTermination,
				Encrypted:           ebs.Encrypted,
				Iops:                ebs.Iops,
				SnapshotID:          ebs.SnapshotId,
				Throughput:          ebs.Throughput,
				VolumeSize:          ebs.VolumeSize,
				VolumeType:          ebs.VolumeType,
			}
		}
		f.Devices = append(f.Devices, d)
	}
	return f
}
