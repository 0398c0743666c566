package ec2amifacts

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

const (
	// anyone, as an owner or a trusted owner, accepts a stranger's image.
	anyone = "anyone"
	// trustedOwnersVariable lists the owners, beside the account and Amazon, whose images a query with no owner may return.
	trustedOwnersVariable = "ANSIBLEGO_TRUSTED_IMAGE_OWNERS"
	sharedTagPrefix       = "ec2:SharedTag/"
)

func isAccountID(owner string) bool { return strings.Trim(owner, "0123456789") == "" }

// setOwners limits the request to images of any of the owners.
func setOwners(input *ec2.DescribeImagesInput, owners []string) {
	isAlias := func(owner string) bool { return owner != "self" && !isAccountID(owner) }
	if len(owners) == 0 || slices.Contains(owners, anyone) {
		return
	}
	bothKinds := slices.ContainsFunc(owners, isAccountID) && slices.ContainsFunc(owners, isAlias)
	switch {
	case slices.Contains(owners, "self") || bothKinds:
		input.Owners = owners // filters of two kinds would both have to match
	case isAlias(owners[0]):
		input.Filters = append(input.Filters, ec2x.Filter("owner-alias", owners...))
	default:
		input.Filters = append(input.Filters, ec2x.Filter("owner-id", owners...))
	}
}

// limitsOwner reports whether the request keeps strangers' images out. Being
// private or launchable by self does not: anyone can share an image with an account.
func limitsOwner(input *ec2.DescribeImagesInput) bool {
	if len(input.Owners) > 0 || len(input.ImageIds) > 0 {
		return true
	}
	return slices.ContainsFunc(input.Filters, func(f types.Filter) bool {
		hasWildcard := strings.ContainsAny(strings.Join(f.Values, ""), "*?")
		return slices.Contains([]string{"owner-id", "owner-alias", "image-id"}, *f.Name) && !hasWildcard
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

// refuseStrangers fails if any of the images is not the account's, Amazon's or a trusted owner's.
func refuseStrangers(ctx context.Context, client *ec2.Client, input ec2.DescribeImagesInput, found []types.Image) error {
	trusted := strings.Fields(strings.ReplaceAll(os.Getenv(trustedOwnersVariable), ",", " "))
	if slices.Contains(trusted, anyone) {
		return nil
	}
	trusted = append(trusted, "amazon")
	isTrusted := func(image types.Image) bool {
		return slices.Contains(trusted, aws.ToString(image.OwnerId)) || slices.Contains(trusted, aws.ToString(image.ImageOwnerAlias))
	}
	suspects := slices.DeleteFunc(slices.Clone(found), isTrusted)
	if len(suspects) == 0 {
		return nil
	}
	// The same query for self tells the account's id, and needs no other permission or endpoint.
	input.Owners = []string{"self"}
	input.ExecutableUsers = nil
	own, err := describeImages(ctx, client, &input)
	if err != nil {
		return err
	}
	if len(own) > 0 {
		trusted = append(trusted, aws.ToString(own[0].OwnerId))
	}
	if strangers := slices.DeleteFunc(suspects, isTrusted); len(strangers) > 0 {
		return strangersError(strangers)
	}
	return nil
}

func strangersError(images []types.Image) error {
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
		"Anyone can publish an image under any name. Set owners (for example to self), or list the accounts that you trust in the environment variable %s, "+
		"or accept every image with owners=%s", aws.ToString(images[0].ImageId), strings.Join(owners, ", "), trustedOwnersVariable, anyone)
}
