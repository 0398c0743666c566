package ec2fake

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// BakeTime is how long a created or copied image is pending.
const BakeTime = 3 * time.Minute

// Bakery makes, copies, shares and deregisters the images of a [Service].
// Unless a comment names another source, it follows the SDK's comments on each operation.
type Bakery struct {
	Snapshots []types.Snapshot
	// Lag is how long a new image stays unlisted, and a deregistered one listed.
	Lag time.Duration
	// Failure, if set, is why pending images fail.
	Failure string
	// Reboots counts the instances that CreateImage has rebooted.
	Reboots int

	ec2          *Service
	created      map[string]time.Time
	deregistered []deregistered
	copies       map[string]*string // the id, by client token
}

type deregistered struct {
	image types.Image
	at    time.Time
}

// BakeryOf returns the account's bakery, which it adds on first use.
func BakeryOf(a *awstest.Account) *Bakery {
	return awstest.Service(a, func() *Bakery {
		b := &Bakery{ec2: Of(a), created: map[string]time.Time{}, copies: map[string]*string{}}
		b.ec2.JoinTags(Taggable{
			Type: types.ResourceTypeSnapshot, Prefix: "snap-", NotFound: "InvalidSnapshot.NotFound",
			Tags: TagsIn(&b.Snapshots, func(s *types.Snapshot) (*string, *[]types.Tag) { return s.SnapshotId, &s.Tags }),
		})
		return b
	})
}

// CatchUp finishes the images that have been pending for long enough.
func (b *Bakery) CatchUp() {
	for i := range b.ec2.Images {
		image := &b.ec2.Images[i]
		if image.State != types.ImageStatePending || time.Since(b.created[*image.ImageId]) < BakeTime {
			continue
		}
		image.State = types.ImageStateAvailable
		if b.Failure != "" {
			image.State = types.ImageStateFailed
			image.StateReason = &types.StateReason{Code: new("Server.InternalError"), Message: new(b.Failure)}
		}
	}
}

// AddSnapshot adds a snapshot, and returns its id.
func (b *Bakery) AddSnapshot(tags []types.Tag) string {
	id := b.ec2.account.NextID("snap")
	b.Snapshots = append(b.Snapshots, types.Snapshot{SnapshotId: &id, Tags: slices.Clone(tags)})
	return id
}

// HasSnapshot reports whether the snapshot exists.
func (b *Bakery) HasSnapshot(id string) bool {
	return slices.ContainsFunc(b.Snapshots, func(s types.Snapshot) bool { return *s.SnapshotId == id })
}

var imageName = regexp.MustCompile(`^[\w()\[\] ./'@-]{3,128}$`)

// checkName refuses a name that is taken as AWS did in hashicorp/packer#880.
func (b *Bakery) checkName(name string) error {
	if !imageName.MatchString(name) {
		return awstest.Refusal("InvalidAMIName.Malformed", "AMI names must be between 3 and 128 characters long")
	}
	for _, image := range b.ec2.Images {
		if *image.Name == name && *image.OwnerId == awstest.AccountID {
			return awstest.Refusal("InvalidAMIName.Duplicate", "AMI name %s is already in use by AMI %s", name, *image.ImageId)
		}
	}
	return nil
}

// add makes a pending image. Each volume that has no snapshot gets a new one.
func (b *Bakery) add(name, description *string, devices []types.BlockDeviceMapping, specifications []types.TagSpecification) (*types.Image, error) {
	tags, err := SpecifiedTags(specifications, types.ResourceTypeImage)
	if err != nil {
		return nil, err
	}
	snapshotTags, err := SpecifiedTags(specifications, types.ResourceTypeSnapshot)
	if err != nil {
		return nil, err
	}
	image := b.ec2.Image(b.ec2.AddImage(*name, tagMap(tags)))
	b.created[*image.ImageId] = time.Now()
	image.State = types.ImageStatePending
	image.CreationDate = new(time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	image.Description = description
	image.BlockDeviceMappings = awstest.Copy[[]types.BlockDeviceMapping](devices)
	for _, device := range image.BlockDeviceMappings {
		if device.Ebs != nil && device.Ebs.SnapshotId == nil {
			device.Ebs.SnapshotId = new(b.AddSnapshot(snapshotTags))
		}
	}
	return image, nil
}

func rootDevice(encrypted bool) types.BlockDeviceMapping {
	volume := types.EbsBlockDevice{VolumeSize: aws.Int32(8), VolumeType: types.VolumeTypeGp3, Encrypted: &encrypted, DeleteOnTermination: new(true)}
	return types.BlockDeviceMapping{DeviceName: new("/dev/xvda"), Ebs: &volume}
}

// CreateImage takes every instance to have one volume.
func (b *Bakery) CreateImage(in *ec2.CreateImageInput) (*ec2.CreateImageOutput, error) {
	instance := b.ec2.Instance(*in.InstanceId)
	if instance == nil {
		return nil, awstest.Refusal(instanceKind.notFound, "The instance ID '%s' does not exist", *in.InstanceId)
	}
	state := instance.State.Name
	if state != types.InstanceStateNameRunning && state != types.InstanceStateNameStopped {
		return nil, invalid("Instance is not in state 'running' or 'stopped'")
	}
	if err := b.checkName(*in.Name); err != nil {
		return nil, err
	}
	devices := append([]types.BlockDeviceMapping{rootDevice(false)}, in.BlockDeviceMappings...)
	devices = slices.DeleteFunc(devices, func(device types.BlockDeviceMapping) bool { return device.NoDevice != nil })
	image, err := b.add(in.Name, in.Description, devices, in.TagSpecifications)
	if err != nil {
		return nil, err
	}
	image.SourceInstanceId = in.InstanceId
	if state == types.InstanceStateNameRunning && !aws.ToBool(in.NoReboot) {
		b.Reboots++
	}
	return &ec2.CreateImageOutput{ImageId: image.ImageId}, nil
}

// RegisterImage has AWS's dated defaults, i386 and paravirtual.
func (b *Bakery) RegisterImage(in *ec2.RegisterImageInput) (*ec2.RegisterImageOutput, error) {
	if err := b.checkName(*in.Name); err != nil {
		return nil, err
	}
	for _, specification := range in.TagSpecifications {
		if specification.ResourceType != types.ResourceTypeImage {
			return nil, invalid("'%s' is not a valid taggable resource type for this operation", specification.ResourceType)
		}
	}
	for _, id := range snapshotsOf(in.BlockDeviceMappings) {
		if !b.HasSnapshot(id) {
			return nil, awstest.Refusal("InvalidSnapshot.NotFound", "The snapshot '%s' does not exist.", id)
		}
	}
	image, err := b.add(in.Name, in.Description, in.BlockDeviceMappings, in.TagSpecifications)
	if err != nil {
		return nil, err
	}
	image.State = types.ImageStateAvailable
	image.Architecture = cmp.Or(in.Architecture, types.ArchitectureValuesI386)
	image.VirtualizationType = types.VirtualizationType(cmp.Or(aws.ToString(in.VirtualizationType), "paravirtual"))
	image.RootDeviceName = in.RootDeviceName
	image.EnaSupport = in.EnaSupport
	return &ec2.RegisterImageOutput{ImageId: image.ImageId}, nil
}

// CopyImage finds the source among the account's images, whatever region is named.
// It accepts a name that is taken, since the documents do not promise a refusal.
func (b *Bakery) CopyImage(in *ec2.CopyImageInput) (*ec2.CopyImageOutput, error) {
	token := aws.ToString(in.ClientToken)
	if id := b.copies[token]; id != nil && token != "" {
		return &ec2.CopyImageOutput{ImageId: id}, nil
	}
	if _, err := b.availableImage(*in.SourceImageId); err != nil {
		return nil, err
	}
	if in.KmsKeyId != nil && !aws.ToBool(in.Encrypted) {
		return nil, awstest.Refusal("InvalidParameterDependency", "The parameter KmsKeyId requires the parameter Encrypted to be set.")
	}
	image, err := b.add(in.Name, in.Description, []types.BlockDeviceMapping{rootDevice(aws.ToBool(in.Encrypted))}, in.TagSpecifications)
	if err != nil {
		return nil, err
	}
	image.SourceImageId = in.SourceImageId
	image.SourceImageRegion = in.SourceRegion
	b.copies[token] = image.ImageId
	return &ec2.CopyImageOutput{ImageId: image.ImageId}, nil
}
