package ec2fake

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// AddImage adds an image of the account's own, newer than all before it, and returns its id.
func (s *Service) AddImage(name string, tags map[string]string) string {
	id := s.account.NextID("ami")
	created := time.Date(1999, time.January, 1+len(s.Images), 0, 0, 0, 0, time.UTC) // synctest's clock starts in 2000
	s.Images = append(s.Images, types.Image{
		ImageId:            &id,
		Name:               &name,
		Architecture:       types.ArchitectureValuesX8664,
		CreationDate:       new(created.Format("2006-01-02T15:04:05.000Z")),
		OwnerId:            new(awstest.AccountID),
		Public:             new(false),
		RootDeviceName:     new("/dev/xvda"),
		RootDeviceType:     types.DeviceTypeEbs,
		State:              types.ImageStateAvailable,
		Tags:               tagList(tags),
		VirtualizationType: types.VirtualizationTypeHvm,
	})
	return id
}

// Image returns the stored image with the id, or nil.
func (s *Service) Image(id string) *types.Image {
	i := slices.IndexFunc(s.Images, func(image types.Image) bool { return *image.ImageId == id })
	if i < 0 {
		return nil
	}
	return &s.Images[i]
}

func (s *Service) DescribeImages(in *ec2.DescribeImagesInput) (*ec2.DescribeImagesOutput, error) {
	return describeImages(s.Images, in)
}

func describeImages(images []types.Image, in *ec2.DescribeImagesInput) (*ec2.DescribeImagesOutput, error) {
	found, next, err := imageKind.page(images, in.ImageIds, in.Filters, in.NextToken, in.MaxResults)
	if len(in.Owners) > 0 {
		found = slices.DeleteFunc(found, func(image types.Image) bool { return !ownedBy(image, in.Owners) })
	}
	return &ec2.DescribeImagesOutput{Images: found, NextToken: next}, err
}

// ownedBy takes account ids, "self", and aliases such as "amazon".
func ownedBy(image types.Image, owners []string) bool {
	if *image.OwnerId == awstest.AccountID && slices.Contains(owners, "self") {
		return true
	}
	return slices.Contains(owners, *image.OwnerId) || slices.Contains(owners, aws.ToString(image.ImageOwnerAlias))
}

// DescribeImageAttribute gives the launch permissions.
func (s *Service) DescribeImageAttribute(in *ec2.DescribeImageAttributeInput) (*ec2.DescribeImageAttributeOutput, error) {
	_, err := imageKind.search(s.Images, []string{*in.ImageId}, nil)
	return &ec2.DescribeImageAttributeOutput{ImageId: in.ImageId, LaunchPermissions: s.LaunchPermissions[*in.ImageId]}, err
}
