package ec2fake

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// ownImage gives the codes of "Error codes for the Amazon EC2 API".
func (b *Bakery) ownImage(id string) (*types.Image, error) {
	image := b.ec2.Image(id)
	if image == nil {
		return nil, b.missing(id)
	}
	if *image.OwnerId != awstest.AccountID {
		return nil, awstest.Refusal("AuthFailure", "Not authorized for image:%s", id)
	}
	return image, nil
}

func (b *Bakery) availableImage(id string) (*types.Image, error) {
	image := b.ec2.Image(id)
	if image == nil {
		return nil, b.missing(id)
	}
	if image.State != types.ImageStateAvailable {
		return nil, awstest.Refusal("InvalidAMIID.Unavailable", "The AMI ID '%s' is currently %s and may not be used for this operation", id, image.State)
	}
	return image, nil
}

func (b *Bakery) missing(id string) error {
	if slices.ContainsFunc(b.deregistered, func(d deregistered) bool { return *d.image.ImageId == id }) {
		return awstest.Refusal("InvalidAMIID.Unavailable", "The image ID '%s' is no longer available", id)
	}
	return awstest.Refusal(imageKind.notFound, "The image ID '%s' does not exist", id)
}

// lingering returns the deregistered images that reads still show.
func (b *Bakery) lingering() (images []types.Image) {
	for _, d := range b.deregistered {
		if time.Since(d.at) < b.Lag {
			images = append(images, d.image)
		}
	}
	return images
}

// DescribeImages lags, and hides disabled images unless it is asked for them.
func (b *Bakery) DescribeImages(in *ec2.DescribeImagesInput) (*ec2.DescribeImagesOutput, error) {
	listed := slices.DeleteFunc(slices.Concat(b.ec2.Images, b.lingering()), func(image types.Image) bool {
		hidden := image.State == types.ImageStateDisabled && !aws.ToBool(in.IncludeDisabled)
		return hidden || time.Since(b.created[*image.ImageId]) < b.Lag
	})
	for _, id := range in.ImageIds {
		if !slices.ContainsFunc(listed, func(image types.Image) bool { return *image.ImageId == id }) {
			return nil, b.missing(id)
		}
	}
	return describeImages(listed, in)
}

// DescribeImageAttribute answers only the image's owner.
func (b *Bakery) DescribeImageAttribute(in *ec2.DescribeImageAttributeInput) (*ec2.DescribeImageAttributeOutput, error) {
	if _, err := b.ownImage(*in.ImageId); err != nil {
		return nil, err
	}
	return b.ec2.DescribeImageAttribute(in)
}

// ModifyImageAttribute changes one attribute a call. It refuses a pending image, which is the stricter reading.
func (b *Bakery) ModifyImageAttribute(in *ec2.ModifyImageAttributeInput) (*ec2.ModifyImageAttributeOutput, error) {
	if _, err := b.ownImage(*in.ImageId); err != nil {
		return nil, err
	}
	image, err := b.availableImage(*in.ImageId)
	if err != nil {
		return nil, err
	}
	if (in.Description == nil) == (in.LaunchPermission == nil) {
		return nil, awstest.Refusal("InvalidParameterCombination", "Exactly one attribute must be specified")
	}
	if in.Description != nil {
		image.Description = in.Description.Value
		return &ec2.ModifyImageAttributeOutput{}, nil
	}
	permissions := slices.Clone(b.ec2.LaunchPermissions[*in.ImageId])
	for _, changed := range slices.Concat(in.LaunchPermission.Add, in.LaunchPermission.Remove) {
		permissions = slices.DeleteFunc(permissions, func(p types.LaunchPermission) bool { return grantee(p) == grantee(changed) })
	}
	permissions = append(permissions, in.LaunchPermission.Add...)
	b.ec2.LaunchPermissions[*in.ImageId] = permissions
	image.Public = new(slices.ContainsFunc(permissions, func(p types.LaunchPermission) bool { return p.Group == types.PermissionGroupAll }))
	return &ec2.ModifyImageAttributeOutput{}, nil
}

func grantee(p types.LaunchPermission) [4]string {
	return [4]string{string(p.Group), aws.ToString(p.UserId), aws.ToString(p.OrganizationArn), aws.ToString(p.OrganizationalUnitArn)}
}

// DeregisterImage spares the snapshots that another image uses.
func (b *Bakery) DeregisterImage(in *ec2.DeregisterImageInput) (*ec2.DeregisterImageOutput, error) {
	found, err := b.ownImage(*in.ImageId)
	if err != nil {
		return nil, err
	}
	image := *found
	b.deregistered = append(b.deregistered, deregistered{image, time.Now()})
	b.ec2.Images = slices.DeleteFunc(b.ec2.Images, func(other types.Image) bool { return *other.ImageId == *in.ImageId })

	out := &ec2.DeregisterImageOutput{Return: new(true)}
	if !aws.ToBool(in.DeleteAssociatedSnapshots) {
		return out, nil
	}
	for _, id := range snapshotsOf(image.BlockDeviceMappings) {
		usesIt := func(other types.Image) bool { return slices.Contains(snapshotsOf(other.BlockDeviceMappings), id) }
		code := types.SnapshotReturnCodesWarnSkipped
		if !slices.ContainsFunc(b.ec2.Images, usesIt) {
			code = types.SnapshotReturnCodesSuccess
			b.removeSnapshot(id)
		}
		out.DeleteSnapshotResults = append(out.DeleteSnapshotResults, types.DeleteSnapshotReturnCode{SnapshotId: &id, ReturnCode: code})
	}
	return out, nil
}

// DeleteSnapshot protects only the root snapshot of an image, which is all that its comment promises.
func (b *Bakery) DeleteSnapshot(in *ec2.DeleteSnapshotInput) (*ec2.DeleteSnapshotOutput, error) {
	id := *in.SnapshotId
	if !b.HasSnapshot(id) {
		return nil, awstest.Refusal("InvalidSnapshot.NotFound", "The snapshot '%s' does not exist.", id)
	}
	for _, image := range slices.Concat(b.ec2.Images, b.lingering()) {
		for _, device := range image.BlockDeviceMappings {
			if *device.DeviceName == aws.ToString(image.RootDeviceName) && aws.ToString(device.Ebs.SnapshotId) == id {
				return nil, awstest.Refusal("InvalidSnapshot.InUse", "The snapshot %s is currently in use by %s", id, *image.ImageId)
			}
		}
	}
	b.removeSnapshot(id)
	return &ec2.DeleteSnapshotOutput{}, nil
}

func (b *Bakery) removeSnapshot(id string) {
	b.Snapshots = slices.DeleteFunc(b.Snapshots, func(s types.Snapshot) bool { return *s.SnapshotId == id })
}

func snapshotsOf(devices []types.BlockDeviceMapping) (ids []string) {
	for _, device := range devices {
		if device.Ebs != nil && device.Ebs.SnapshotId != nil {
			ids = append(ids, *device.Ebs.SnapshotId)
		}
	}
	return ids
}
