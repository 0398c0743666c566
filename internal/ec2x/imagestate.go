package ec2x

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// IsImageGone reports whether EC2 answered that an image is deregistered or unknown.
func IsImageGone(err error) bool {
	return awsx.IsCode(err, "InvalidAMIID.NotFound", "InvalidAMIID.Unavailable")
}

// Image returns the image with the id, or nil if it is deregistered or unknown.
func Image(ctx context.Context, client ec2.DescribeImagesAPIClient, id string) (*types.Image, error) {
	found, err := Images(ctx, client, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDisabled: new(true)})
	if err != nil && !IsImageGone(err) {
		return nil, err
	}
	for _, image := range found {
		if aws.ToString(image.ImageId) == id && image.State != types.ImageStateDeregistered {
			return &image, nil
		}
	}
	return nil, nil
}

// OwnImages returns the account's images that pass the filters, disabled ones included, oldest first.
func OwnImages(ctx context.Context, client ec2.DescribeImagesAPIClient, filters ...types.Filter) ([]types.Image, error) {
	found, err := Images(ctx, client, &ec2.DescribeImagesInput{Owners: []string{"self"}, Filters: filters, IncludeDisabled: new(true)})
	return slices.DeleteFunc(found, func(image types.Image) bool { return image.State == types.ImageStateDeregistered }), err
}

// AwaitImage waits until an image is available, and returns it. It fails at once if the image cannot become so.
func AwaitImage(ctx context.Context, client ec2.DescribeImagesAPIClient, id string, timeout time.Duration) (*types.Image, error) {
	var image *types.Image
	err := awsx.Until(ctx, timeout, func(ctx context.Context) (pending string, err error) {
		image, err = Image(ctx, client, id)
		if err != nil {
			return "", err
		}
		if image == nil {
			return id + " is not listed", nil
		}
		switch image.State {
		case types.ImageStateAvailable:
			return "", nil
		case types.ImageStatePending, types.ImageStateTransient:
			return fmt.Sprintf("%s is %s", id, image.State), nil
		}
		reason := "AWS gives no reason"
		if image.StateReason != nil {
			reason = aws.ToString(image.StateReason.Message)
		}
		return "", fmt.Errorf("the state of %s is %s: %s", id, image.State, reason)
	})
	return image, err
}
