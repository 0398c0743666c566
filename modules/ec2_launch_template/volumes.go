package ec2launchtemplate

import (
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type device = types.LaunchTemplateBlockDeviceMappingRequest

// noDevice turns true or false into what EC2 takes: an empty text to leave the device out, and else nothing.
func noDevice(option *string) *string {
	if option == nil || *option == "" {
		return option
	}
	if leaveOut, err := ansiblemod.Bool(*option); err == nil && !leaveOut {
		return nil
	}
	return new("")
}

func reconcileVolumes(devices []device) error {
	seen := map[string]bool{}
	for i := range devices {
		name := aws.ToString(devices[i].DeviceName)
		if name == "" {
			return fmt.Errorf("block_device_mappings[%d]: device_name is required", i)
		}
		if seen[name] {
			return fmt.Errorf("block_device_mappings: %s is given twice", name)
		}
		seen[name] = true
		if err := reconcileVolume(&devices[i]); err != nil {
			return fmt.Errorf("block_device_mappings, %s: %w", name, err)
		}
	}
	return nil
}

func reconcileVolume(d *device) error {
	ebs := d.Ebs
	if ebs == nil {
		return nil
	}
	if ebs.KmsKeyId != nil {
		if ebs.Encrypted != nil && !*ebs.Encrypted {
			return errors.New("kms_key_id needs encrypted to be true")
		}
		ebs.Encrypted = new(true)
	}
	ebs.Iops = launchconfig.NonZero(ebs.Iops)
	ebs.Throughput = launchconfig.NonZero(ebs.Throughput)
	return launchconfig.CheckVolume(string(ebs.VolumeType), ebs.VolumeSize, ebs.Iops, ebs.Throughput)
}
