// Package ec2amifind is the Ansible 2.x module that searches for machine images, and sorts and slices them.
package ec2amifind

import (
	"context"
	"errors"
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
	Owner              *string      `arg:"owner" doc:"Whose images match: an account id, an alias such as amazon, or self. The word anyone accepts every owner."`
	ID                 *string      `arg:"ami_id" doc:"The image's id."`
	Name               *string      `arg:"name" doc:"The image's name, in which * and ? are wildcards."`
	Tags               ec2x.Filters `arg:"ami_tags" aliases:"search_tags,image_tags" doc:"Tags that the image must have, each with one value or a list."`
	Architecture       string       `arg:"architecture" doc:"The processor's architecture, such as x86_64."`
	Hypervisor         string       `arg:"hypervisor" doc:"The type of hypervisor, such as xen."`
	Public             bool         `arg:"is_public,omitempty" doc:"Whether only public images match. With false, public and private ones do."`
	Platform           string       `arg:"platform" doc:"The platform, which can only be windows."`
	ProductCode        string       `arg:"product_code" doc:"A Marketplace code of the image."`
	State              string       `arg:"state" default:"available" doc:"The image's state."`
	VirtualizationType string       `arg:"virtualization_type" doc:"hvm or paravirtual."`
	NoResultAction     string       `arg:"no_result_action" default:"success" choices:"success,fail" doc:"What happens when no image matches, before any slicing."`
	ordering
}

type result struct {
	Results []image `json:"results" doc:"The images that match: oldest first, unless sort is given."`
}

type image struct {
	ID string `json:"ami_id" doc:"The image's id."`
	ec2x.ImageSummary
	OwnerID   *string `json:"owner_id" doc:"The account that owns the image."`
	KernelID  *string `json:"kernel_id,omitempty" returned:"if the image has one" doc:"The kernel."`
	RamdiskID *string `json:"ramdisk_id,omitempty" returned:"if the image has one" doc:"The RAM disk."`
}

var Module = ansiblemod.Module[params, result]{
	Name:     "ec2_ami_find",
	Replaces: awsx.Collections,
	Summary:  "Search for machine images, as in Ansible 2.6",
	Description: []string{
		"Returns the images that match every option. It is here for old playbooks; new ones should use ec2_ami_info.",
		"Unless the query has an owner, an image id or a tag, the task fails if an image matches that is neither the account's nor Amazon's. " +
			"To go on, set owner, or list the owners that you trust in the module's environment variable ANSIBLEGO_TRUSTED_IMAGE_OWNERS, as for ec2_ami_info.",
	},
	Notes: []string{"An empty owner, ami_id or name matches nothing. So does a null or {} for ami_id, name or ami_tags, unless another of the three has a value."},
	Examples: `
- name: Find our newest web image
  ec2_ami_find:
    owner: self
    name: web-*
    sort: creationDate
    sort_order: descending
    sort_end: 1
    no_result_action: fail
  register: found
`,
	Rules: ansiblemod.Rules{
		RequiredIf: []ansiblemod.Requirement{{Option: "sort", Equals: "tag", Needs: []string{"sort_tag"}}},
	},
	Permissions: []string{"ec2:DescribeImages"},
	Read:        read,
}

func read(ctx context.Context, p params) (*result, error) {
	start, end, err := p.bounds(ctx)
	if err != nil {
		return nil, err
	}
	found, err := p.search(ctx)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 && p.NoResultAction == "fail" {
		return nil, errors.New("no image matches the search")
	}
	images := make([]image, len(found))
	for i, stored := range found {
		images[i] = image{
			ID:           aws.ToString(stored.ImageId),
			ImageSummary: ec2x.SummariseImage(stored),
			OwnerID:      stored.OwnerId,
			KernelID:     stored.KernelId,
			RamdiskID:    stored.RamdiskId,
		}
	}
	if p.Sort == "" {
		return &result{Results: images}, nil
	}
	if err := p.sort(images); err != nil {
		return nil, err
	}
	return &result{Results: query.Window(images, start, end)}, nil
}

func (p params) search(ctx context.Context) ([]types.Image, error) {
	if query.Blank(ctx, "owner", p.Owner) || query.Blank(ctx, "ami_id", p.ID) || query.Blank(ctx, "name", p.Name) {
		return nil, nil
	}
	// A null or {} counts as omitted only beside another selector.
	selects := p.ID != nil || p.Name != nil || len(p.Tags) > 0
	for _, option := range []string{"ami_id", "name", "ami_tags"} {
		if !selects && ansiblemod.WrittenEmpty(ctx, option) {
			query.WarnEmpty(ctx, option)
			return nil, nil
		}
	}
	search, err := ec2x.NewSearch(ctx, p.filters(), "", nil)
	if err != nil || search.Nothing {
		return nil, err
	}
	input := ec2.DescribeImagesInput{Filters: search.Filters}
	owner := strings.TrimSpace(aws.ToString(p.Owner))
	if owner != "" && owner != ec2x.AnyOwner {
		input.Owners = []string{owner}
	}

	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	found, err := ec2x.Images(ctx, client, &input)
	if err != nil || owner == ec2x.AnyOwner {
		return found, err
	}
	return found, ec2x.RefuseStrangers(ctx, client, input, found, "owner")
}

func (p params) filters() ec2x.Filters {
	filters := ec2x.Filters{}
	for name, value := range map[string]string{
		"architecture":        p.Architecture,
		"hypervisor":          p.Hypervisor,
		"image-id":            aws.ToString(p.ID),
		"name":                aws.ToString(p.Name),
		"platform":            p.Platform,
		"product-code":        p.ProductCode,
		"state":               p.State,
		"virtualization-type": p.VirtualizationType,
	} {
		if value = strings.TrimSpace(value); value != "" {
			filters[name] = value
		}
	}
	if p.Public {
		filters["is-public"] = true
	}
	for key, value := range p.Tags {
		// A module that is given the tag "stable: true" stores the text True.
		if flag, ok := value.(bool); ok {
			value = ansiblemod.Text(flag)
		}
		filters["tag:"+key] = value
	}
	return filters
}
