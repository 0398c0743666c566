package launchconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// volume is an item of volumes while it is read. The items are free-form
// because playbooks share them with other modules, whose keys must not fail here.
type volume struct {
	unread   map[string]any
	problems []error
}

// ParseVolumes reads the option volumes, as ec2_lc and ec2 have it.
func ParseVolumes(ctx context.Context, items []map[string]any) ([]astypes.BlockDeviceMapping, error) {
	var devices []astypes.BlockDeviceMapping
	var problems []error
	for i, item := range items {
		v := volume{unread: maps.Clone(item)}
		if device, keep := v.device(); keep {
			v.refuseIf(slices.ContainsFunc(devices, SameDevice(device)), "an earlier item has the same device_name")
			devices = append(devices, device)
		}
		for _, problem := range v.problems {
			problems = append(problems, fmt.Errorf("volumes[%d]: %w", i, problem))
		}
		for _, key := range slices.Sorted(maps.Keys(v.unread)) {
			ansiblemod.Warnf(ctx, "volumes: the key %q is not supported and has no effect.", key)
		}
	}
	return devices, errors.Join(problems...)
}

// keysThatProtectData gives, for how a key may start, the key that we read in its place.
var keysThatProtectData = map[string]string{"encr": "encrypted", "snap": "snapshot", "delete": "delete_on_termination"}

// CheckVolumeKeys refuses the unknown keys without which a volume would be
// unencrypted, under another key, empty, or deleted with its instance.
func CheckVolumeKeys(items []map[string]any) error {
	for i, item := range items {
		for _, key := range slices.Sorted(maps.Keys(item)) {
			if ansiblemod.Text(item[key]) == "" {
				continue
			}
			lower := strings.ToLower(key)
			if strings.HasPrefix(lower, "kms") {
				return fmt.Errorf("volumes[%d]: this module's volumes cannot have %s; remove it to use the account's default key, or use ec2_launch_template", i, key)
			}
			for start, known := range keysThatProtectData {
				if _, alsoGiven := item[known]; !alsoGiven && strings.HasPrefix(lower, start) {
					return fmt.Errorf("volumes[%d]: there is no key %s; write %s", i, key, known)
				}
			}
		}
	}
	return nil
}

// SameDevice returns a test for the mappings that have the same device name as a.
func SameDevice(a astypes.BlockDeviceMapping) func(astypes.BlockDeviceMapping) bool {
	return func(b astypes.BlockDeviceMapping) bool {
		return aws.ToString(a.DeviceName) == aws.ToString(b.DeviceName)
	}
}

func (v *volume) device() (device astypes.BlockDeviceMapping, keep bool) {
	device = astypes.BlockDeviceMapping{DeviceName: v.takeText("device_name"), VirtualName: v.takeText("ephemeral")}
	volumeType := v.takeText("volume_type")
	deviceType := v.takeText("device_type")
	suppressed := aws.ToBool(v.takeFlag("no_device"))
	ebs := astypes.Ebs{
		SnapshotId:          v.takeText("snapshot"),
		VolumeSize:          v.takeNumber("volume_size"),
		VolumeType:          cmp.Or(volumeType, deviceType),
		Iops:                NonZero(v.takeNumber("iops")),
		Throughput:          NonZero(v.takeNumber("throughput")),
		Encrypted:           v.takeFlag("encrypted"),
		DeleteOnTermination: v.takeFlag("delete_on_termination"),
	}
	if len(v.problems) > 0 || ebs.VolumeSize != nil && *ebs.VolumeSize == 0 {
		return device, false
	}
	v.refuseIf(device.DeviceName == nil, "device_name is required")
	v.refuseIf(volumeType != nil && deviceType != nil, "device_type is the old name of volume_type; give only one")
	v.refuseIf(ebs.SnapshotId != nil && device.VirtualName != nil, "snapshot and ephemeral exclude each other")
	switch kind := aws.ToString(ebs.VolumeType); {
	case suppressed:
		device.NoDevice = new(true)
		device.VirtualName = nil
	case device.VirtualName == nil: // AWS takes a device as one thing only, so EBS keys count for no other
		v.refuseIf(ebs.VolumeSize == nil && ebs.SnapshotId == nil, "volume_size is required, unless there is a snapshot, ephemeral or no_device")
		v.refuseIf(kind == "" && ebs.Throughput != nil, "throughput needs volume_type gp3")
		if HasFixedIOPS(kind) {
			ebs.Iops = nil // a launch configuration ignores them, but a template would not launch
		}
		if err := CheckVolume(kind, ebs.VolumeSize, ebs.Iops, ebs.Throughput); err != nil {
			v.problems = append(v.problems, err)
		}
		device.Ebs = &ebs
	}
	return device, true
}

func (v *volume) refuseIf(wrong bool, problem string) {
	if wrong {
		v.problems = append(v.problems, errors.New(problem))
	}
}

// takeText reads a key, and strikes it from those that are unread.
func (v *volume) takeText(key string) *string {
	defer delete(v.unread, key)
	text := ansiblemod.Text(v.unread[key])
	if text == "" {
		return nil
	}
	return &text
}

func (v *volume) takeNumber(key string) *int32 {
	text := v.takeText(key)
	if text == nil {
		return nil
	}
	// Jinja's arithmetic yields 40.0.
	n, err := strconv.ParseFloat(*text, 64)
	v.refuseIf(err != nil || n != math.Trunc(n) || n < 0 || n > math.MaxInt32, fmt.Sprintf("%s must be a whole number, but is %q", key, *text))
	return new(int32(n))
}

func (v *volume) takeFlag(key string) *bool {
	text := v.takeText(key)
	if text == nil {
		return nil
	}
	on, err := ansiblemod.Bool(*text)
	v.refuseIf(err != nil, fmt.Sprintf("%s must be true or false, but is %q", key, *text))
	return &on
}
