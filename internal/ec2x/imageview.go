package ec2x

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// ImageDevice is one of an image's devices, as ec2_ami and ec2_ami_find return it.
type ImageDevice struct {
	*ImageVolume
	VirtualName *string `json:"virtual_name,omitempty" returned:"for an instance store, in place of the other keys" doc:"The name of the instance store volume."`
}

// ImageVolume is an image's EBS volume.
type ImageVolume struct {
	Size                *int32  `json:"size" doc:"The size in GiB."`
	SnapshotID          *string `json:"snapshot_id" doc:"The snapshot that the volume starts from."`
	VolumeType          *string `json:"volume_type" doc:"The type, such as gp3."`
	Encrypted           *bool   `json:"encrypted" doc:"Whether the volume is encrypted."`
	DeleteOnTermination *bool   `json:"delete_on_termination" doc:"Whether the volume is deleted with its instance."`
}

// imageDevices returns an image's devices by name.
func imageDevices(image types.Image) map[string]ImageDevice {
	devices := map[string]ImageDevice{}
	for _, mapping := range image.BlockDeviceMappings {
		name := aws.ToString(mapping.DeviceName)
		if ebs := mapping.Ebs; ebs != nil {
			devices[name] = ImageDevice{ImageVolume: &ImageVolume{
				Size:                ebs.VolumeSize,
				SnapshotID:          ebs.SnapshotId,
				VolumeType:          EnumText(ebs.VolumeType),
				Encrypted:           ebs.Encrypted,
				DeleteOnTermination: ebs.DeleteOnTermination,
			}}
		} else if mapping.VirtualName != nil {
			devices[name] = ImageDevice{VirtualName: mapping.VirtualName}
		}
	}
	return devices
}

// ImageSummary holds the result keys that ec2_ami and ec2_ami_find share. A value that AWS lacks is null.
type ImageSummary struct {
	Name               *string                `json:"name" doc:"The image's name."`
	Description        *string                `json:"description" doc:"The image's description."`
	State              *string                `json:"state" doc:"The image's state, such as pending or available."`
	Architecture       *string                `json:"architecture" doc:"The processor's architecture."`
	Devices            map[string]ImageDevice `json:"block_device_mapping" doc:"The devices, by name."`
	CreationDate       *string                `json:"creationDate" doc:"When the image was made, as in 2017-12-01T21:39:00.000Z."`
	Hypervisor         *string                `json:"hypervisor" doc:"The type of hypervisor."`
	Public             *bool                  `json:"is_public" doc:"Whether everyone may launch the image."`
	Location           *string                `json:"location" doc:"Where the image is stored."`
	Platform           *string                `json:"platform" doc:"windows, or null."`
	RootDeviceName     *string                `json:"root_device_name" doc:"The device that an instance boots from."`
	RootDeviceType     *string                `json:"root_device_type" doc:"ebs or instance-store."`
	Tags               map[string]string      `json:"tags" doc:"The image's tags."`
	VirtualizationType *string                `json:"virtualization_type" doc:"hvm or paravirtual."`
}

// SummariseImage fills an [ImageSummary].
func SummariseImage(image types.Image) ImageSummary {
	return ImageSummary{
		Name:               image.Name,
		Description:        image.Description,
		State:              EnumText(image.State),
		Architecture:       EnumText(image.Architecture),
		Devices:            imageDevices(image),
		CreationDate:       image.CreationDate,
		Hypervisor:         EnumText(image.Hypervisor),
		Public:             image.Public,
		Location:           image.ImageLocation,
		Platform:           EnumText(image.Platform),
		RootDeviceName:     image.RootDeviceName,
		RootDeviceType:     EnumText(image.RootDeviceType),
		Tags:               Tags(image.Tags),
		VirtualizationType: EnumText(image.VirtualizationType),
	}
}
