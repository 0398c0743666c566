package ec2ami

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func snapshotsOf(mappings []types.BlockDeviceMapping) []string {
	var ids []string
	for _, mapping := range mappings {
		if mapping.Ebs != nil && aws.ToString(mapping.Ebs.SnapshotId) != "" {
			ids = append(ids, *mapping.Ebs.SnapshotId)
		}
	}
	return sets.Distinct(ids)
}

// planRemoval has AWS delete the snapshots in the call that deregisters the image. A run
// that was killed between two calls would leave snapshots that no rerun could find.
func (r *image) planRemoval(steps *resource.Steps, have *state) {
	input := &ec2.DeregisterImageInput{ImageId: &r.id}
	var unsettled []string // the snapshots that AWS has not reported as deleted or shared
	if r.options.DeleteSnapshot {
		input.DeleteAssociatedSnapshots = new(true)
		unsettled = snapshotsOf(have.stored.BlockDeviceMappings)
	}
	steps.Add(func(ctx context.Context) error {
		out, err := r.client.DeregisterImage(ctx, input)
		if err != nil && !ec2x.IsImageGone(err) {
			return err
		}
		r.deregistered = true
		if err == nil {
			unsettled = sets.Without(unsettled, r.noteOutcomes(ctx, out.DeleteSnapshotResults))
		}
		return nil
	}, "deregister image %s", r.id)

	if len(unsettled) > 0 {
		steps.Add(func(ctx context.Context) error { return r.deleteSnapshots(ctx, unsettled) }, "delete the snapshots of image %s", r.id)
	}
	if r.options.Wait {
		steps.ReadBack = resource.ReadBack{Timeout: r.options.timeout(), Required: true, Name: "wait until image " + r.id + " is gone"}
	}
}

// noteOutcomes returns the snapshots with which nothing is left to do.
func (r *image) noteOutcomes(ctx context.Context, outcomes []types.DeleteSnapshotReturnCode) (settled []string) {
	for _, outcome := range outcomes {
		id := aws.ToString(outcome.SnapshotId)
		switch outcome.ReturnCode {
		case types.SnapshotReturnCodesSuccess:
			r.deletedSnapshots = append(r.deletedSnapshots, id)
		case types.SnapshotReturnCodesWarnSkipped:
			warnShared(ctx, id)
		default:
			continue
		}
		settled = append(settled, id)
	}
	return settled
}

func warnShared(ctx context.Context, snapshot string) {
	ansiblemod.Warnf(ctx, "The snapshot %s is kept, since another image uses it.", snapshot)
}

// unshared returns those of the snapshots that no other image of the account uses.
func (r *image) unshared(ctx context.Context, snapshots []string) ([]string, error) {
	if len(snapshots) == 0 {
		return nil, nil
	}
	images, err := ec2x.OwnImages(ctx, r.client)
	if err != nil {
		return nil, err
	}
	var shared []string
	for _, other := range images {
		for _, id := range snapshotsOf(other.BlockDeviceMappings) {
			if aws.ToString(other.ImageId) != r.id && slices.Contains(snapshots, id) {
				warnShared(ctx, id)
				shared = append(shared, id)
			}
		}
	}
	return sets.Without(snapshots, shared), nil
}

// deleteSnapshots finishes the work when AWS's reply was lost or reported a failure. It tries every snapshot.
func (r *image) deleteSnapshots(ctx context.Context, snapshots []string) error {
	ours, err := r.unshared(ctx, snapshots)
	if err != nil {
		return leftBehind(snapshots, err)
	}
	// The image holds on to its snapshots for a moment.
	inUse := func(err error) bool { return awsx.IsCode(err, "InvalidSnapshot.InUse") }
	var failures []error
	for _, id := range ours {
		err := wait.While(ctx, awsx.ReadLag, inUse, func(ctx context.Context) error {
			_, err := r.client.DeleteSnapshot(ctx, &ec2.DeleteSnapshotInput{SnapshotId: &id})
			return awsx.Ignore(err, "InvalidSnapshot.NotFound")
		})
		if err != nil {
			failures = append(failures, err)
			continue
		}
		r.deletedSnapshots = append(r.deletedSnapshots, id)
	}
	if len(failures) > 0 {
		ansiblemod.Attach(ctx, "snapshots_deleted", sets.Sorted(r.deletedSnapshots))
		return leftBehind(sets.Without(ours, r.deletedSnapshots), errors.Join(failures...))
	}
	return nil
}

func leftBehind(snapshots []string, cause error) error {
	return fmt.Errorf("the image is gone, so a rerun will not find %s. Delete them yourself: %w", strings.Join(snapshots, ", "), cause)
}
