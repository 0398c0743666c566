package ec2ami

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// creation makes one image, from an instance or from snapshots.
type creation struct {
	options  params
	client   *ec2.Client
	instance string // empty for an image that is registered
	mappings []types.BlockDeviceMapping
}

func (r *image) planCreation(ctx context.Context, steps *resource.Steps) error {
	p := r.options
	mappings, err := p.mappings()
	if err != nil {
		return err
	}
	c := creation{options: p, client: r.client, instance: aws.ToString(p.InstanceID), mappings: mappings}
	taken, err := c.namesake(ctx)
	if err != nil {
		return err
	}
	if taken != nil {
		return nameTaken(taken)
	}

	create := func(ctx context.Context) (err error) {
		r.id, err = c.once(ctx)
		if err == nil {
			ansiblemod.Attach(ctx, "image_id", r.id) // for a rescue task, if a later step fails
		}
		return err
	}
	snapshots := snapshotsOf(mappings)
	switch {
	case c.instance != "":
		steps.Add(create, "create image %s from instance %s", p.Name, c.instance)
	case p.InstanceID != nil && len(snapshots) == 0 && p.ImageLocation == nil:
		// In check mode, an earlier task has only pretended to launch the instance.
		steps.Append(resource.Require(ctx, errors.New("instance_id is empty"), nil))
		steps.Add(create, "create image %s", p.Name)
	default:
		steps.Add(create, "register image %s", p.Name)
		if len(p.Tags) > 0 && len(snapshots) > 0 {
			steps.Add(func(ctx context.Context) error { return ec2x.SetTags(ctx, r.client, p.Tags, snapshots...) }, "tag the snapshots of image %s", p.Name)
		}
	}
	return nil
}

func nameTaken(other *types.Image) error {
	return fmt.Errorf("the name %s is already in use by the image %s (%s, created %s), which may hold old code. Choose another name, or deregister that image",
		aws.ToString(other.Name), aws.ToString(other.ImageId), other.State, aws.ToString(other.CreationDate))
}

// namesake returns the account's image of the name, or nil. A valid name holds no wildcard.
func (c creation) namesake(ctx context.Context) (*types.Image, error) {
	found, err := ec2x.OwnImages(ctx, c.client, ec2x.Filter("name", c.options.Name))
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[len(found)-1], nil
}

// once makes the image and returns its id. Neither call takes a client token. But the name
// was free, so after a lost reply an image of that name and from our source is ours.
func (c creation) once(ctx context.Context) (id string, err error) {
	findOurs := func(ctx context.Context) (bool, error) {
		found, err := c.namesake(ctx)
		if found == nil {
			return false, err
		}
		if !c.isSourceOf(found) {
			return false, nameTaken(found)
		}
		id = aws.ToString(found.ImageId)
		return true, nil
	}
	replyLost := false
	err = awsx.Once(ctx, func(ctx context.Context) (err error) {
		id, err = c.send(ctx)
		replyLost = replyLost || awsx.IsUncertain(err)
		return err
	}, findOurs)
	if !replyLost || !awsx.IsCode(err, "InvalidAMIName.Duplicate") {
		return id, err
	}

	// The first attempt made the image, and reads do not show it yet.
	err = awsx.Until(ctx, max(c.options.timeout(), awsx.ReadLag), func(ctx context.Context) (string, error) {
		found, err := findOurs(ctx)
		if found {
			return "", nil
		}
		return "AWS has an image of that name, but does not list it", err
	})
	return id, err
}

func (c creation) isSourceOf(image *types.Image) bool {
	if c.instance != "" {
		return aws.ToString(image.SourceInstanceId) == c.instance
	}
	return len(sets.Without(snapshotsOf(c.mappings), snapshotsOf(image.BlockDeviceMappings))) == 0
}

func (c creation) send(ctx context.Context) (id string, err error) {
	p := c.options
	if c.instance == "" {
		return c.register(ctx)
	}
	out, err := c.client.CreateImage(ctx, &ec2.CreateImageInput{
		InstanceId:          &c.instance,
		Name:                &p.Name,
		Description:         awsx.NilIfEmpty(&p.Description),
		NoReboot:            &p.NoReboot,
		BlockDeviceMappings: c.mappings,
		TagSpecifications:   ec2x.TagSpecifications(p.Tags, types.ResourceTypeImage, types.ResourceTypeSnapshot),
	})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.ImageId), nil
}

func (c creation) register(ctx context.Context) (id string, err error) {
	p := c.options
	input := &ec2.RegisterImageInput{
		Name:                &p.Name,
		Description:         awsx.NilIfEmpty(&p.Description),
		Architecture:        types.ArchitectureValues(p.Architecture),
		VirtualizationType:  awsx.NilIfEmpty(&p.VirtualizationType),
		BlockDeviceMappings: c.mappings,
		RootDeviceName:      p.RootDeviceName,
		ImageLocation:       p.ImageLocation,
		KernelId:            p.KernelID,
		RamdiskId:           p.RamdiskID,
		EnaSupport:          p.EnhancedNetworking,
		SriovNetSupport:     p.SriovNetSupport,
		BillingProducts:     sets.Distinct(p.BillingProducts),
		BootMode:            types.BootModeValues(p.BootMode),
		TpmSupport:          types.TpmSupportValues(p.TPMSupport),
		UefiData:            p.UEFIData,
		TagSpecifications:   ec2x.TagSpecifications(p.Tags, types.ResourceTypeImage),
	}
	out, err := c.client.RegisterImage(ctx, input)
	if err != nil {
		return "", err
	}
	return aws.ToString(out.ImageId), nil
}
