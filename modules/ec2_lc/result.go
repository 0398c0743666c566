package ec2lc

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type result struct {
	Name           *string                              `json:"name" doc:"Name of the launch configuration."`
	ARN            *string                              `json:"arn" doc:"Its ARN, or that of its fallback launch template. Null until it exists."`
	CreatedTime    *string                              `json:"created_time" doc:"When it was created, as in 2017-12-01 21:39:00.123000+00:00. Null until it exists."`
	ImageID        *string                              `json:"image_id" doc:"The AMI."`
	InstanceType   *string                              `json:"instance_type" doc:"The instance type."`
	SecurityGroups []string                             `json:"security_groups" doc:"Ids of the security groups."`
	Kind           *string                              `json:"kind" doc:"launch_configuration or launch_template. Null in check mode when AWS has yet to decide."`
	LaunchTemplate *astypes.LaunchTemplateSpecification `json:"launch_template,omitempty" doc:"The launch template that is used in its place, if there is one."`
	Drift          []string                             `json:"drift" doc:"The options in which the existing launch configuration differs from the task."`
	Result         settings                             `json:"result" doc:"All that is stored, with the user data masked."`
}

type settings struct {
	astypes.LaunchConfiguration
	CreatedTime         *string  `json:"created_time,omitempty" doc:"When it was created."`
	InstanceMonitoring  bool     `json:"instance_monitoring" doc:"Whether instances have detailed monitoring."`
	BlockDeviceMappings []device `json:"block_device_mappings" doc:"The volumes."`
}

// device and ebs have null for the unset keys that playbooks may read.
type device struct {
	astypes.BlockDeviceMapping
	VirtualName *string `json:"virtual_name" doc:"Name of the instance store volume, or null."`
	Ebs         *ebs    `json:"ebs,omitempty" doc:"Settings of an EBS volume."`
}

type ebs struct {
	astypes.Ebs
	SnapshotID *string `json:"snapshot_id" doc:"The snapshot, or null."`
	VolumeSize *int32  `json:"volume_size" doc:"Size in GiB, or null."`
}

func (keeper) Result(_ context.Context, _, after *state) (*result, error) {
	if after == nil {
		return nil, nil
	}
	config := after.config
	shown := settingsOf(config.LaunchConfiguration)
	r := &result{
		Name:           config.LaunchConfigurationName,
		ARN:            config.LaunchConfigurationARN,
		CreatedTime:    shown.CreatedTime,
		ImageID:        config.ImageId,
		InstanceType:   config.InstanceType,
		SecurityGroups: config.SecurityGroups,
		LaunchTemplate: config.LaunchTemplate,
		Drift:          after.drift,
		Result:         shown,
	}
	if after.kind != kindAuto {
		r.Kind = &after.kind
	}
	return r, nil
}

func settingsOf(c astypes.LaunchConfiguration) settings {
	s := settings{LaunchConfiguration: c, InstanceMonitoring: monitored(c)}
	s.UserData = launchconfig.MaskUserData(s.UserData)
	if c.CreatedTime != nil {
		s.CreatedTime = new(strings.Replace(ansiblemod.Timestamp(*c.CreatedTime), "T", " ", 1))
	}
	for _, mapping := range c.BlockDeviceMappings {
		d := device{BlockDeviceMapping: mapping, VirtualName: mapping.VirtualName}
		if e := mapping.Ebs; e != nil {
			d.Ebs = &ebs{Ebs: *e, SnapshotID: e.SnapshotId, VolumeSize: e.VolumeSize}
		}
		s.BlockDeviceMappings = append(s.BlockDeviceMappings, d)
	}
	return s
}

// side is one side of the diff.
type side struct {
	// Kind shows only for a task that names one, since with auto AWS decides.
	Kind *string
	settings
}

// View leaves out what only AWS can assign, and the empty values that it pads a stored configuration with.
func (k keeper) View(s *state) any {
	if s.config == nil {
		return nil
	}
	view := side{settings: settingsOf(s.config.LaunchConfiguration)}
	if k.options.Kind != kindAuto {
		view.Kind = new(s.kind)
	}
	view.LaunchConfigurationARN = nil
	view.CreatedTime = nil
	view.KeyName = given(aws.ToString(view.KeyName))
	view.KernelId = given(aws.ToString(view.KernelId))
	view.RamdiskId = given(aws.ToString(view.RamdiskId))
	view.UserData = given(aws.ToString(view.UserData))
	view.ClassicLinkVPCId = given(aws.ToString(view.ClassicLinkVPCId))
	if len(view.SecurityGroups) == 0 {
		view.SecurityGroups = nil
	}
	if len(view.ClassicLinkVPCSecurityGroups) == 0 {
		view.ClassicLinkVPCSecurityGroups = nil
	}
	view.BlockDeviceMappings = withDefaults(view.BlockDeviceMappings)
	return view
}

// withDefaults states delete_on_termination, which a task may omit and what is stored may not.
func withDefaults(devices []device) []device {
	devices = slices.Clone(devices)
	for i, d := range devices {
		if d.Ebs != nil && d.Ebs.DeleteOnTermination == nil {
			stated := *d.Ebs
			stated.DeleteOnTermination = new(true)
			devices[i].Ebs = &stated
		}
	}
	return devices
}
