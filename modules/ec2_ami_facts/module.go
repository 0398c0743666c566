// Package ec2amifacts lists machine images.
package ec2amifacts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/query"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type params struct {
	awsx.Connection
	ImageIDs        []string     `arg:"image_ids" aliases:"image_id" doc:"Ids of the images. An unknown one fails the task."`
	Owners          []string     `arg:"owners" aliases:"owner" doc:"Whose images match, as account ids, aliases such as amazon, or self. The word anyone accepts every owner."`
	ExecutableUsers []string     `arg:"executable_users" aliases:"executable_user" doc:"Only images that one of these may launch, as account ids, self or all."`
	Filters         ec2x.Filters `arg:"filters" default:"" doc:"Filters of DescribeImages, each with one value or a list. An empty list matches nothing."`
	Attributes      bool         `arg:"describe_image_attributes" default:"false" doc:"Whether to read launch permissions as well, at one call for each image."`
}

type result struct {
	Images []image `json:"images" doc:"The images that match, oldest first."`
}

type image struct {
	*types.Image
	Tags              map[string]string        `json:"tags" doc:"The image's tags."`
	LaunchPermissions []types.LaunchPermission `json:"launch_permissions,omitempty" returned:"with describe_image_attributes, unless AWS denies the look-up" doc:"Who else may launch the image."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_ami_facts",
	Aliases:  []string{"ec2_ami_info"},
	Replaces: awsx.Collections,
	Summary:  "List machine images",
	Description: []string{
		"Returns the images that match every option, oldest first.",
		"Anyone can publish an image under any name, so the newest image of a name may be a stranger's. " +
			"Unless the query has an owner, an image id or a tag, the task fails if an image matches that is neither the account's nor Amazon's. " +
			"A tag that starts with ec2:SharedTag/ does not count, since the image's owner sets it. " +
			"Amazon's images are those with the owner alias amazon, which AWS also gives to publishers such as Canonical.",
		"To go on, set owners; or list the account ids or aliases that you trust, separated by commas, in the module's environment variable ANSIBLEGO_TRUSTED_IMAGE_OWNERS; or give anyone in either place.",
	},
	Notes: []string{"An empty list of ids, owners or users matches nothing, unless another option limits the query."},
	Examples: `
- name: Find our own node images
  ec2_ami_facts:
    owners: self
    filters:
      name: node-*
  register: found

- name: Take the newest
  set_fact:
    image: "{{ found.images[-1].image_id }}"
`,
	Permissions: []string{"ec2:DescribeImages"},
	PermissionsIf: []ansiblemod.Permission{
		{If: "describe_image_attributes=true", Actions: []string{"ec2:DescribeImageAttribute"}},
	},
	ForgivingLists: true,
	Read:           read,
}

func read(ctx context.Context, p params) (*result, error) {
	input, err := p.request(ctx)
	if err != nil || input == nil {
		return &result{}, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	found, err := ec2x.Images(ctx, client, input)
	if err != nil {
		return nil, err
	}
	acceptsAnyone := slices.ContainsFunc(p.Owners, func(owner string) bool { return strings.TrimSpace(owner) == ec2x.AnyOwner })
	if !acceptsAnyone {
		if err := ec2x.RefuseStrangers(ctx, client, *input, found, "owners"); err != nil {
			return nil, err
		}
	}
	images := make([]image, len(found))
	var lookUps []func(context.Context) error
	for i := range found {
		images[i] = image{Image: &found[i], Tags: ec2x.Tags(found[i].Tags)}
		if p.Attributes {
			lookUps = append(lookUps, func(ctx context.Context) error { return images[i].addPermissions(ctx, client) })
		}
	}
	return &result{Images: images}, awsx.Together(ctx, lookUps...)
}

// request returns nil when an empty option means that nothing matches.
func (p params) request(ctx context.Context) (*ec2.DescribeImagesInput, error) {
	search, err := ec2x.NewSearch(ctx, p.Filters, "", nil)
	if err != nil {
		return nil, err
	}
	limited := len(p.Filters)+len(p.ImageIDs)+len(p.Owners)+len(p.ExecutableUsers) > 0
	ids, byID := query.List(ctx, "image_ids", p.ImageIDs, limited)
	owners, byOwner := query.List(ctx, "owners", p.Owners, limited)
	users, byUser := query.List(ctx, "executable_users", p.ExecutableUsers, limited)
	if search.Nothing || !byID || !byOwner || !byUser {
		return nil, nil
	}
	input := &ec2.DescribeImagesInput{ImageIds: ids, ExecutableUsers: users, Filters: search.Filters}
	setOwners(input, owners)
	return input, nil
}

func isAccountID(owner string) bool { return strings.Trim(owner, "0123456789") == "" }

// setOwners limits the request to images of any of the owners.
func setOwners(input *ec2.DescribeImagesInput, owners []string) {
	isAlias := func(owner string) bool { return owner != "self" && !isAccountID(owner) }
	if len(owners) == 0 || slices.Contains(owners, ec2x.AnyOwner) {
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

func (i *image) addPermissions(ctx context.Context, client *ec2.Client) error {
	if planned, _ := ec2x.PlannedImages.Lookup(ctx, aws.ToString(i.ImageId)); planned != nil && !planned.OnlyRetagged {
		i.LaunchPermissions = append([]types.LaunchPermission{}, planned.Permissions...)
		return nil
	}
	out, err := client.DescribeImageAttribute(ctx, &ec2.DescribeImageAttributeInput{ImageId: i.ImageId, Attribute: types.ImageAttributeNameLaunchPermission})
	switch {
	case awsx.IsCode(err, "AuthFailure"): // the answer for another account's image
	case awsx.IsDenied(err):
		ansiblemod.Warnf(ctx, "launch_permissions is left out where the caller lacks the IAM permission ec2:DescribeImageAttribute.")
	case err != nil:
		return fmt.Errorf("read the launch permissions of image %s: %w", aws.ToString(i.ImageId), err)
	default:
		i.LaunchPermissions = append([]types.LaunchPermission{}, out.LaunchPermissions...)
	}
	return nil
}
