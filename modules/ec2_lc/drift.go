package ec2lc

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// drift names the options in which the stored configuration differs. An omitted
// option counts too, unless the task is not a whole description, or AWS has a default for it.
func (p params) drift(have, want astypes.LaunchConfiguration) []string {
	userData := "user_data"
	if p.UserDataPath != "" {
		userData = "user_data_path"
	}
	text := aws.ToString
	options := []string{}
	compare := func(option string, isGiven, same bool) {
		if !same && (isGiven || p.complete()) {
			options = append(options, option)
		}
	}
	compareText := func(option string, have, want *string) { compare(option, want != nil, text(have) == text(want)) }
	compareSet := func(option string, have, want []string) {
		compare(option, len(want) > 0, sets.Equal(have, want))
	}
	compareText("image_id", have.ImageId, want.ImageId)
	compareText("instance_type", have.InstanceType, want.InstanceType)
	compareText("key_name", have.KeyName, want.KeyName)
	compareSet("security_groups", have.SecurityGroups, want.SecurityGroups)
	compareText(userData, launchconfig.UserDataDigest(have.UserData), launchconfig.UserDataDigest(want.UserData))
	compare("instance_profile_name", want.IamInstanceProfile != nil, profileName(have.IamInstanceProfile) == profileName(want.IamInstanceProfile))
	compare("volumes", p.Volumes != nil, sameVolumes(have.BlockDeviceMappings, want.BlockDeviceMappings))
	compare("metadata_options", true, sameMetadata(have.MetadataOptions, want.MetadataOptions))
	compare("spot_price", want.SpotPrice != nil, price(have.SpotPrice) == price(want.SpotPrice))
	compare("ebs_optimized", p.EbsOptimized, aws.ToBool(have.EbsOptimized) == p.EbsOptimized)
	compare("instance_monitoring", p.InstanceMonitoring, monitored(have) == p.InstanceMonitoring)
	compare("assign_public_ip", true, fits(have.AssociatePublicIpAddress, want.AssociatePublicIpAddress))
	compare("placement_tenancy", want.PlacementTenancy != nil, cmp.Or(text(have.PlacementTenancy), "default") == cmp.Or(text(want.PlacementTenancy), "default"))
	compareText("kernel_id", have.KernelId, want.KernelId)
	compareText("ramdisk_id", have.RamdiskId, want.RamdiskId)
	compareText("classic_link_vpc_id", have.ClassicLinkVPCId, want.ClassicLinkVPCId)
	compareSet("classic_link_vpc_security_groups", have.ClassicLinkVPCSecurityGroups, want.ClassicLinkVPCSecurityGroups)
	return options
}

// fits reports whether a value is as wanted, where nil wants nothing and AWS may leave a zero out.
func fits[T comparable](have, want *T) bool {
	if want == nil {
		return true
	}
	var stored T
	if have != nil {
		stored = *have
	}
	return stored == *want
}

func profileName(nameOrARN *string) string {
	text := aws.ToString(nameOrARN)
	return text[strings.LastIndex(text, "/")+1:]
}

func price(text *string) float64 {
	value, _ := strconv.ParseFloat(aws.ToString(text), 64)
	return value
}

func monitored(c astypes.LaunchConfiguration) bool {
	return c.InstanceMonitoring != nil && aws.ToBool(c.InstanceMonitoring.Enabled)
}

func sameMetadata(have, want *astypes.InstanceMetadataOptions) bool {
	if want == nil {
		return true
	}
	if have == nil {
		have = &astypes.InstanceMetadataOptions{}
	}
	// What is not stored has AWS's default.
	tokens := cmp.Or(have.HttpTokens, astypes.InstanceMetadataHttpTokensStateOptional)
	endpoint := cmp.Or(have.HttpEndpoint, astypes.InstanceMetadataEndpointStateEnabled)
	hopLimit := cmp.Or(have.HttpPutResponseHopLimit, new(int32(1)))
	return (want.HttpTokens == "" || want.HttpTokens == tokens) &&
		(want.HttpEndpoint == "" || want.HttpEndpoint == endpoint) &&
		fits(hopLimit, want.HttpPutResponseHopLimit)
}

func sameVolumes(have, want []astypes.BlockDeviceMapping) bool {
	if len(have) != len(want) {
		return false
	}
	for _, wanted := range want {
		i := slices.IndexFunc(have, launchconfig.SameDevice(wanted))
		if i < 0 {
			return false
		}
		stored := have[i]
		if !fits(stored.VirtualName, wanted.VirtualName) || !fits(stored.NoDevice, wanted.NoDevice) || !sameEBS(stored.Ebs, wanted.Ebs) {
			return false
		}
	}
	return true
}

func sameEBS(have, want *astypes.Ebs) bool {
	if want == nil {
		return true
	}
	return have != nil &&
		fits(have.SnapshotId, want.SnapshotId) &&
		fits(have.VolumeSize, want.VolumeSize) &&
		fits(have.VolumeType, want.VolumeType) &&
		fits(have.Iops, want.Iops) &&
		fits(have.Throughput, want.Throughput) &&
		fits(have.Encrypted, want.Encrypted) &&
		fits(cmp.Or(have.DeleteOnTermination, new(true)), want.DeleteOnTermination)
}
