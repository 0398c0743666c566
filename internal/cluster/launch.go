package cluster

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"path"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// A launch setting comes from the cluster file, or else from the live launch source, or else has its default.

// inheritLaunch reads what a target's group launches or, if it is still to be built, what its predecessor does.
func (r *run) inheritLaunch(ctx context.Context, t *target) (err error) {
	model := cmp.Or(r.fleet.find(t.name), r.fleet.find(t.predecessor))
	if model == nil {
		return nil
	}
	source := asgx.SourceOf(&model.asg)
	if t.launch, err = r.account.readLaunch(ctx, source); err != nil {
		return fmt.Errorf("read what %s launches: %w", model.name, err)
	}
	launchconfig.ConcealUserData(ctx, t.launch.UserData)
	if t.file.Template == nil && model.name != t.name && !utf8.ValidString(decodedUserData(t.launch)) {
		return fmt.Errorf("the user data of %s is not text, and cannot be passed on. Give a user_data_template, or \"\" for none", model.name)
	}

	file := *t.file
	if file.Spot == nil {
		file.Spot = spotArgs(source.Distribution())
	}
	// Policies in the file ask for the node group's own role.
	profile := aws.ToString(t.launch.IamInstanceProfile)
	fileIsSilent := file.InstanceProfile == "" && file.ManagedPolicies == nil && file.Policy == nil
	if fileIsSilent && path.Base(profile) != r.account.roleName(file.Name) {
		file.InstanceProfile = profile
	}
	t.file = &file
	return nil
}

// readLaunch returns a launch source as a launch configuration, which is empty if the source has been deleted.
func (a *account) readLaunch(ctx context.Context, source asgx.Source) (types.LaunchConfiguration, error) {
	var none types.LaunchConfiguration
	if source.Empty() {
		return none, nil
	}
	if name := aws.ToString(source.Configuration); name != "" {
		found, err := launchconfig.Find(ctx, a.cfg, name)
		return *cmp.Or(found.Configuration, &none), err
	}
	version, err := a.templateVersion(ctx, source.Templates()[0])
	if version == nil {
		return none, err
	}
	// Read takes a template's default version.
	template := launchconfig.Template{
		Name: aws.ToString(version.LaunchTemplateName),
		LaunchTemplate: ec2types.LaunchTemplate{
			LaunchTemplateId:     version.LaunchTemplateId,
			DefaultVersionNumber: version.VersionNumber,
		},
	}
	config, err := template.Read(ctx, a.cfg)
	if config == nil {
		return none, err
	}
	return config.LaunchConfiguration, nil
}

// templateVersion returns nil if the template, or that version of it, has been deleted.
func (a *account) templateVersion(ctx context.Context, t *asgx.Template) (*ec2types.LaunchTemplateVersion, error) {
	in := &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId: t.LaunchTemplateId,
		Versions:         []string{asgx.VersionOf(t)},
	}
	if t.LaunchTemplateId == nil {
		in.LaunchTemplateName = t.LaunchTemplateName
	}
	out, err := a.ec2.DescribeLaunchTemplateVersions(ctx, in)
	if launchconfig.IsTemplateMissing(err) || awsx.IsCode(err, "InvalidLaunchTemplateId.VersionNotFound") {
		return nil, nil
	}
	if err != nil || len(out.LaunchTemplateVersions) == 0 {
		return nil, err
	}
	return &out.LaunchTemplateVersions[0], nil
}

// spotArgs returns nil for a group that buys no Spot instances.
func spotArgs(d *types.InstancesDistribution) Args {
	if d == nil || d.OnDemandPercentageAboveBaseCapacity == nil || *d.OnDemandPercentageAboveBaseCapacity == 100 {
		return nil
	}
	args := Args{
		"on_demand_allocation_strategy":            d.OnDemandAllocationStrategy,
		"on_demand_base_capacity":                  d.OnDemandBaseCapacity,
		"on_demand_percentage_above_base_capacity": d.OnDemandPercentageAboveBaseCapacity,
		"spot_allocation_strategy":                 d.SpotAllocationStrategy,
		"spot_max_price":                           d.SpotMaxPrice,
	}
	if asgx.TakesPools(*d) {
		args["spot_instance_pools"] = d.SpotInstancePools
	}
	return args
}

func decodedUserData(c types.LaunchConfiguration) string {
	data, _ := base64.StdEncoding.DecodeString(aws.ToString(c.UserData)) // AWS stores nothing else
	return string(data)
}

// configArgs returns the options of ec2_lc. rendered is the text of the file's user data template.
func (t *target) configArgs(vpcID, role, rendered string) Args {
	file := t.file
	live := t.launch
	args := Args{
		"name":                  t.name,
		"image_id":              t.imageID,
		"instance_type":         file.InstanceTypes[0],
		"vpc_id":                vpcID,
		"security_groups":       file.SecurityGroups,
		"instance_profile_name": cmp.Or(file.InstanceProfile, role),
		"key_name":              cmp.Or(file.KeyName, live.KeyName),
		"assign_public_ip":      cmp.Or(file.PublicIP, live.AssociatePublicIpAddress, new(false)),
		"metadata_options":      file.MetadataOptions,
		"volumes":               file.Volumes,
		"user_data":             rendered,
		"ebs_optimized":         aws.ToBool(live.EbsOptimized),
		"instance_monitoring":   live.InstanceMonitoring != nil && aws.ToBool(live.InstanceMonitoring.Enabled),
	}
	if file.MetadataOptions == nil {
		args["metadata_options"] = metadataArgs(live.MetadataOptions)
	}
	if file.Volumes == nil {
		args["volumes"] = volumeArgs(live.BlockDeviceMappings, t.rootDevice)
	}
	if file.Template == nil {
		args["user_data"] = decodedUserData(live)
	}
	if aws.ToString(live.PlacementTenancy) == "dedicated" {
		args["placement_tenancy"] = "dedicated"
	}
	if file.mixed() {
		args["kind"] = "launch_template"
	} else if price := aws.ToString(live.SpotPrice); price != "" && file.Spot == nil {
		args["spot_price"] = price
	}
	return args
}

func metadataArgs(live *types.InstanceMetadataOptions) Args {
	live = cmp.Or(live, &types.InstanceMetadataOptions{})
	return Args{
		"http_tokens":                 cmp.Or(live.HttpTokens, "required"),
		"http_endpoint":               cmp.Or(live.HttpEndpoint, "enabled"),
		"http_put_response_hop_limit": cmp.Or(aws.ToInt32(live.HttpPutResponseHopLimit), 1),
	}
}

// volumeArgs leaves out the snapshot of the root device, which must come from the new image.
func volumeArgs(devices []types.BlockDeviceMapping, rootDevice string) []Args {
	volumes := []Args{}
	for _, device := range devices {
		volume := Args{"device_name": device.DeviceName, "ephemeral": device.VirtualName, "no_device": device.NoDevice}
		if ebs := device.Ebs; ebs != nil {
			volume["volume_size"] = ebs.VolumeSize
			volume["volume_type"] = ebs.VolumeType
			volume["iops"] = ebs.Iops
			volume["throughput"] = ebs.Throughput
			volume["encrypted"] = ebs.Encrypted
			volume["delete_on_termination"] = ebs.DeleteOnTermination
			if aws.ToString(device.DeviceName) != rootDevice {
				volume["snapshot"] = ebs.SnapshotId
			}
		}
		volumes = append(volumes, volume)
	}
	return volumes
}
