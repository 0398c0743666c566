package steps

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// planPoolBeforeSettings removes or limits the pool. It comes before the settings, which a pool may rule out or grow with.
func (p *planner) planPoolBeforeSettings() {
	hasPool := p.have.Pool() != nil
	beingDeleted := !hasPool && p.have.ASG.WarmPoolConfiguration != nil
	switch {
	case hasPool && p.want.Pool() == nil:
		p.list.await(p.checkNoneRetained, "read the warm pool of")
		p.planEmptyingPool()
		p.list.await(p.awaitPoolEmpty, "wait for the warm instances of")
		p.list.await(p.checkNoneRetained, "read the emptied warm pool of")
		p.list.add(p.deletePool, "delete the warm pool of")
		p.list.await(p.awaitPoolGone, "wait for the deletion of the warm pool of")
	case hasPool && p.have.Sizes() != p.want.Sizes():
		p.planPoolLimit()
	case beingDeleted && p.options.WarmPool != nil:
		p.list.await(p.awaitPoolGone, "wait for the deletion of the warm pool of")
	}
}

// planPoolLimit sets what a resize must find in place, and never makes the pool larger.
// Raising max_size from 6 to 100 would otherwise launch 94 instances before the task's limit applied.
func (p *planner) planPoolLimit() {
	have := p.have.Pool()
	want := p.want.Pool()
	early := *have
	early.InstanceReusePolicy = want.InstanceReusePolicy
	if limit := want.MaxGroupPreparedCapacity; limit != nil {
		current := cmp.Or(have.MaxGroupPreparedCapacity, p.have.ASG.MaxSize)
		early.MaxGroupPreparedCapacity = new(min(*limit, *current))
	}
	p.planPuttingPool(&early, "prepare")
}

// planPool comes last, so that the pool fills from the final launch source and to the final sizes.
func (p *planner) planPool() {
	if pool := p.want.Pool(); pool != nil {
		p.planPuttingPool(pool, "set")
	}
}

// planEmptyingPool has AWS terminate the pool's instances, which runs their hooks, and take no more in.
func (p *planner) planEmptyingPool() {
	empty := state.WithPoolDefaults(types.WarmPoolConfiguration{
		MaxGroupPreparedCapacity: aws.Int32(0),
		PoolState:                p.have.Pool().PoolState,
	})
	p.planPuttingPool(empty, "empty")
}

// planPuttingPool adds a write of the pool, unless the group has those settings already.
func (p *planner) planPuttingPool(pool *types.WarmPoolConfiguration, verb string) {
	if resource.Same(pool, p.have.Pool()) {
		return
	}
	p.list.add(func(ctx context.Context) error {
		return asgx.PutWarmPool(ctx, p.client.API, p.client.Name, *pool)
	}, "%s the warm pool of", verb)
}

func (p *planner) awaitPoolEmpty(ctx context.Context) error {
	return awaitDraining(ctx, p.options.Timeout(), func(ctx context.Context) (remains, error) {
		instances, err := asgx.WarmInstances(ctx, p.client.API, p.client.Name)
		if awsx.IsValidation(err, "not found") { // someone else has deleted the group
			return remains{}, nil
		}
		return remainsOf(instances), err
	})
}

// checkNoneRetained fails for a pool that only a forced delete could remove.
func (p *planner) checkNoneRetained(ctx context.Context) error {
	return awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		instances, err := asgx.WarmInstances(ctx, p.client.API, p.client.Name)
		if retained := asgx.Select(instances, staysUntilForced); len(retained) > 0 {
			return "", fmt.Errorf("%s: the pool stays until you terminate what AWS retains for you", listStates(retained))
		}
		return "", err
	})
}

// deletePool is not forced, so that it never takes an instance which AWS retains for a person.
func (p *planner) deletePool(ctx context.Context) error {
	return retryDeletion(ctx, p.options.Timeout(), func(ctx context.Context) error {
		_, err := p.client.API.DeleteWarmPool(ctx, &autoscaling.DeleteWarmPoolInput{AutoScalingGroupName: &p.client.Name})
		if awsx.IsValidation(err, "no warm pool", "not found") || isPendingDelete(err) {
			return nil
		}
		return err
	})
}

func (p *planner) awaitPoolGone(ctx context.Context) error {
	return awsx.Until(ctx, p.options.Timeout(), func(ctx context.Context) (string, error) {
		g, err := p.client.ReadExisting(ctx)
		if err != nil || g.ASG.WarmPoolConfiguration == nil {
			return "", err
		}
		return "it is still listed", nil
	})
}
