package ec2ami

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

type result struct {
	Message          string   `json:"msg,omitempty" returned:"unless the image was gone already" doc:"What was done."`
	SnapshotsDeleted []string `json:"snapshots_deleted,omitempty" returned:"when deregistering with delete_snapshot" doc:"The ids of the snapshots that were deleted."`
	*details
}

// details are returned when state is present. A value that AWS lacks is null.
type details struct {
	ImageID string `json:"image_id" doc:"The image's id."`
	ec2x.ImageSummary
	OwnerID            *string                  `json:"ownerId" doc:"The account that owns the image."`
	OwnerAlias         *string                  `json:"image_owner_alias" doc:"The owner's alias, such as amazon."`
	ImageType          *string                  `json:"image_type" doc:"machine, kernel or ramdisk."`
	EnhancedNetworking *bool                    `json:"enhanced_networking" doc:"Whether the image supports ENA."`
	SriovNetSupport    *string                  `json:"sriov_net_support" doc:"simple if the image supports the Intel 82599 interface."`
	KernelID           *string                  `json:"kernel_id" doc:"The kernel."`
	RamdiskID          *string                  `json:"ramdisk_id" doc:"The RAM disk."`
	LaunchPermissions  []types.LaunchPermission `json:"launch_permissions" doc:"Who else may launch the image."`
	ProductCodes       *[]types.ProductCode     `json:"product_codes" doc:"The image's Marketplace codes."`
	StateReason        *types.StateReason       `json:"state_reason" doc:"Why the image is in its state."`
}

func (r *image) Result(ctx context.Context, before, after *state) (*result, error) {
	switch {
	case r.options.State == absent:
		return r.removalResult(ctx, before)
	case before == nil:
		return &result{Message: "AMI creation operation complete.", details: r.details(after)}, nil
	case resource.SameView(r.View, before, after):
		return &result{Message: "AMI not updated.", details: r.details(after)}, nil
	}
	return &result{Message: "AMI updated.", details: r.details(after)}, nil
}

func (r *image) removalResult(ctx context.Context, before *state) (*result, error) {
	if before == nil {
		return &result{}, nil
	}
	removal := &result{Message: "AMI deregister operation complete."}
	if !r.options.DeleteSnapshot {
		return removal, nil
	}
	deleted := r.deletedSnapshots
	if !r.deregistered { // a prediction
		var err error
		deleted, err = r.unshared(ctx, snapshotsOf(before.stored.BlockDeviceMappings))
		if err != nil {
			return nil, err
		}
	}
	removal.SnapshotsDeleted = append([]string{}, sets.Sorted(deleted)...)
	return removal, nil
}

func (r *image) details(s *state) *details {
	d := &details{
		ImageID:            r.id,
		ImageSummary:       ec2x.SummariseImage(s.stored),
		OwnerID:            s.stored.OwnerId,
		OwnerAlias:         s.stored.ImageOwnerAlias,
		ImageType:          ec2x.EnumText(s.stored.ImageType),
		EnhancedNetworking: s.stored.EnaSupport,
		SriovNetSupport:    s.stored.SriovNetSupport,
		KernelID:           s.stored.KernelId,
		RamdiskID:          s.stored.RamdiskId,
		LaunchPermissions:  permissions(s.Grantees),
		StateReason:        s.stored.StateReason,
	}
	if s.stored.ProductCodes != nil {
		d.ProductCodes = &s.stored.ProductCodes
	}
	// In a prediction, these differ from what is stored.
	d.Name = &s.Name
	d.Tags = s.Tags
	d.Description = cmp.Or(awsx.NilIfEmpty(&s.Description), d.Description)
	if r.options.Sharing != nil {
		d.Public = new(slices.ContainsFunc(s.Grantees, everyone.MatchString))
	}
	return d
}
