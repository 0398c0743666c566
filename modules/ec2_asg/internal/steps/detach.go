package steps

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// detachBatch is how many instances one call detaches.
const detachBatch = 20

// freedCapacity is how far detaching lowers the desired capacity.
func (p *planner) freedCapacity() int32 {
	return p.have.FreedByDetaching(p.want.Effects.Detached, p.options.Decrement)
}

// planDetachingInstances returns the sizes that its steps leave the group at.
func (p *planner) planDetachingInstances() asgx.Sizes {
	// A lower minimum comes first, since a decrement may not go below it.
	sizes := p.have.Sizes()
	sizes.Min = min(sizes.Min, p.want.Sizes().Min)
	p.planResize(p.have.Sizes(), sizes)

	// A Standby instance is no part of the desired capacity, so a decrement for it would cost one that serves.
	var decremented, others []string
	for _, id := range p.want.Effects.Detached {
		if p.options.Decrement && asgx.Counts(p.have.Instance(id)) {
			decremented = append(decremented, id)
		} else {
			others = append(others, id)
		}
	}
	p.planDetachCalls(decremented, true)
	p.planDetachCalls(others, false)

	freed := p.freedCapacity()
	sizes.Desired -= freed
	if int(freed) != len(decremented) {
		// AWS does not say whether it takes off an instance's weight or 1, so we set the result.
		unknown := sizes
		unknown.Desired = unknownSize
		p.planResize(unknown, sizes)
	}
	return sizes
}

func (p *planner) planDetachCalls(ids []string, decrement bool) {
	p.list.addBatches(ids, detachBatch, "detach instances %s from", func(ctx context.Context, batch []string) error {
		return p.detachInstances(ctx, batch, decrement)
	})
}

// detachInstances does not repeat the call blindly after a lost reply.
func (p *planner) detachInstances(ctx context.Context, ids []string, decrement bool) error {
	detach := func(ctx context.Context) error {
		_, err := p.client.API.DetachInstances(ctx, &autoscaling.DetachInstancesInput{
			AutoScalingGroupName:           &p.client.Name,
			InstanceIds:                    ids,
			ShouldDecrementDesiredCapacity: &decrement,
		})
		return err
	}
	detached := func(ctx context.Context) (bool, error) {
		g, err := p.client.ReadExisting(ctx)
		if err != nil {
			return false, err
		}
		return !state.Detachable(g.Instance(ids[0])), nil
	}
	return awsx.Once(ctx, detach, detached)
}
