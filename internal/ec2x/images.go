package ec2x

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

const (
	// AnyOwner, as an owner or a trusted owner, accepts a stranger's image.
	AnyOwner = "anyone"
	// trustedOwnersVariable lists the owners, beside the account and Amazon, whose images a query with no owner may return.
	trustedOwnersVariable = "ANSIBLEGO_TRUSTED_IMAGE_OWNERS"
	sharedTagPrefix       = "ec2:SharedTag/"
)

// Images returns the images that match a request, whoever owns them, oldest first.
// Pass what a name or a filter has found to [RefuseStrangers].
func Images(ctx context.Context, client ec2.DescribeImagesAPIClient, input *ec2.DescribeImagesInput) ([]types.Image, error) {
	// No page size: EC2 would then walk all public images, one mostly empty page at a time.
	pages := ec2.NewDescribeImagesPaginator(client, input)
	found, err := awsx.All(ctx, pages, func(page *ec2.DescribeImagesOutput) []types.Image { return page.Images })
	if err != nil {
		return nil, fmt.Errorf("list images: %w", err)
	}
	found = withPlannedImages(ctx, input, found)
	// EC2's order is not fixed, so the id breaks a tie and "the newest" is the same on every run.
	sorting.SortFunc(found, func(a, b types.Image) int {
		byDate := cmp.Compare(aws.ToString(a.CreationDate), aws.ToString(b.CreationDate))
		byID := cmp.Compare(aws.ToString(a.ImageId), aws.ToString(b.ImageId))
		return cmp.Or(byDate, byID)
	})
	return found, nil
}

// limitsOwner reports whether the request keeps strangers' images out. Being
// private or launchable by self does not: anyone can share an image with an account.
func limitsOwner(input *ec2.DescribeImagesInput) bool {
	if len(input.Owners) > 0 || len(input.ImageIds) > 0 {
		return true
	}
	return slices.ContainsFunc(input.Filters, func(f types.Filter) bool {
		hasWildcard := strings.ContainsAny(strings.Join(f.Values, ""), "*?")
		hasEmpty := slices.Contains(f.Values, "") // which may match the images that have no alias
		return slices.Contains([]string{"owner-id", "owner-alias", "image-id"}, *f.Name) && !hasWildcard && !hasEmpty
	})
}

// ofAnyOwner returns those of the images found that anyone could have made to match the request.
//
// A match on a tag is safe, since an account sees only the tags that it has set itself.
// The exception is a shared tag, which the image's owner sets for everyone to see.
func ofAnyOwner(input *ec2.DescribeImagesInput, found []types.Image) []types.Image {
	if limitsOwner(input) {
		return nil
	}
	byTag := slices.ContainsFunc(input.Filters, func(f types.Filter) bool {
		if strings.HasPrefix(*f.Name, "tag:"+sharedTagPrefix) {
			return false
		}
		return strings.HasPrefix(*f.Name, "tag:") || *f.Name == "tag-key" || *f.Name == "tag-value"
	})
	if !byTag {
		return found
	}
	isOwnTag := func(tag types.Tag) bool { return !strings.HasPrefix(aws.ToString(tag.Key), sharedTagPrefix) }
	return slices.DeleteFunc(slices.Clone(found), func(image types.Image) bool {
		return slices.ContainsFunc(image.Tags, isOwnTag)
	})
}

// RefuseStrangers fails if a request that anyone's image could match has found one that is
// not the account's, Amazon's or a trusted owner's. The message tells the user to set ownerOption.
func RefuseStrangers(ctx context.Context, client ec2.DescribeImagesAPIClient, input ec2.DescribeImagesInput, found []types.Image, ownerOption string) error {
	trusted := strings.Fields(strings.ReplaceAll(os.Getenv(trustedOwnersVariable), ",", " "))
	if slices.Contains(trusted, AnyOwner) {
		return nil
	}
	trusted = append(trusted, "amazon")
	isTrusted := func(image types.Image) bool {
		if PlannedImages.IsPlaceholder(image.ImageId) {
			return true
		}
		return slices.Contains(trusted, aws.ToString(image.OwnerId)) || slices.Contains(trusted, aws.ToString(image.ImageOwnerAlias))
	}
	suspects := slices.DeleteFunc(slices.Clone(ofAnyOwner(&input, found)), isTrusted)
	if len(suspects) == 0 {
		return nil
	}
	// The same query for self tells the account's id, and needs no other permission or endpoint.
	input.Owners = []string{"self"}
	input.ExecutableUsers = nil
	own, err := Images(ctx, client, &input)
	if err != nil {
		return err
	}
	if len(own) > 0 && own[0].OwnerId != nil { // it is nil for an image that check mode has pretended to make
		trusted = append(trusted, aws.ToString(own[0].OwnerId))
	}
	if strangers := slices.DeleteFunc(suspects, isTrusted); len(strangers) > 0 {
		return strangersError(strangers, ownerOption)
	}
	return nil
}

func strangersError(images []types.Image, ownerOption string) error {
	const mostNamed = 5
	var owners []string
	for _, image := range images {
		owners = append(owners, aws.ToString(image.OwnerId))
	}
	owners = sets.Sorted(owners)
	if len(owners) > mostNamed {
		owners = append(owners[:mostNamed], fmt.Sprintf("and %d more", len(owners)-mostNamed))
	}
	// The image's name is left out: a stranger chose that text.
	return fmt.Errorf("the query names no owner, and matches images that are neither this account's nor Amazon's, such as %s. They belong to: %s. "+
		"Anyone can publish an image under any name. Set %s (for example to self), or list the accounts that you trust in the environment variable %s, "+
		"or accept every image with %s=%s", aws.ToString(images[0].ImageId), strings.Join(owners, ", "), ownerOption, trustedOwnersVariable, ownerOption, AnyOwner)
}
