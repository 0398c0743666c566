package cluster

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

// key is the same for two settings that pick the same images.
func (i Image) key() string { return fmt.Sprintf("%q %q %q %q", i.ID, i.Name, i.Owner, i.Tags) }

func (i Image) notFound() error {
	if i.ID != "" {
		return fmt.Errorf("the image %s does not exist in this region, or is not available", i.ID)
	}
	return fmt.Errorf("no available image of the owner %s is named %s and has the tags %v", i.Owner, i.Name, tagPairs(i.Tags))
}

func tagPairs(tags map[string]string) []string {
	var pairs []string
	for key, value := range tags {
		pairs = append(pairs, key+"="+value)
	}
	return sets.Sorted(pairs)
}

// images holds the images that the file's settings match.
type images struct {
	// matches has the ids for each setting's key, the newest first.
	matches map[string][]string
	// names and rootDevices are by id.
	names       map[string]string
	rootDevices map[string]string
}

// images looks up each different image setting once.
func (a *account) images(ctx context.Context) (images, error) {
	found := images{matches: map[string][]string{}, names: map[string]string{}, rootDevices: map[string]string{}}
	for _, n := range a.spec.NodeGroups {
		if _, done := found.matches[n.Image.key()]; done {
			continue
		}
		matches, err := a.matchingImages(ctx, n.Image)
		if err != nil {
			return images{}, err
		}
		var ids []string
		for _, image := range matches {
			ids = append(ids, aws.ToString(image.ImageId))
			found.names[aws.ToString(image.ImageId)] = aws.ToString(image.Name)
			found.rootDevices[aws.ToString(image.ImageId)] = aws.ToString(image.RootDeviceName)
		}
		found.matches[n.Image.key()] = ids
	}
	return found, nil
}

func (a *account) matchingImages(ctx context.Context, image Image) ([]types.Image, error) {
	in := &ec2.DescribeImagesInput{Filters: []types.Filter{ec2x.Filter("state", "available")}}
	if image.ID != "" {
		in.Filters = append(in.Filters, ec2x.Filter("image-id", image.ID))
		in.IncludeDeprecated = new(true)
	} else {
		in.Owners = []string{cmp.Or(strings.TrimSpace(image.Owner), "self")}
		in.Filters = append(in.Filters, ec2x.Filter("name", image.Name))
		for key, value := range image.Tags {
			in.Filters = append(in.Filters, ec2x.Filter("tag:"+key, value))
		}
	}
	matches, err := ec2x.Images(ctx, a.ec2, in)
	if err != nil {
		return nil, fmt.Errorf("find the image %s: %w", cmp.Or(image.ID, image.Name), err)
	}
	sorting.SortFunc(matches, func(a, b types.Image) int {
		return cmp.Or(cmp.Compare(aws.ToString(b.CreationDate), aws.ToString(a.CreationDate)), cmp.Compare(aws.ToString(b.Name), aws.ToString(a.Name)))
	})
	return matches, nil
}

// newest returns "" if no image matches.
func (all images) newest(image Image) string {
	if ids := all.matches[image.key()]; len(ids) > 0 {
		return ids[0]
	}
	return ""
}

// pick returns the image for a new group. It follows the generation's other
// groups that have the same setting, so that a resumed upgrade does not mix two images.
func (all images) pick(spec *Spec, f fleet, image Image, serial int) string {
	for _, id := range all.matches[image.key()] {
		for _, g := range f {
			sibling := spec.nodeGroup(g.nodeGroup)
			if sibling != nil && sibling.Image.key() == image.key() && g.serial == serial && g.tag(tagImage) == id {
				return id
			}
		}
	}
	return all.newest(image)
}

// label adds an image's name to its id, if the name is known.
func (all images) label(id string) string {
	if name := all.names[id]; name != "" {
		return fmt.Sprintf("%s (%s)", id, name)
	}
	return id
}
