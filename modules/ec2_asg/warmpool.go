package ec2asg

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

type warmPool struct {
	State       string       `arg:"state" choices:"present,absent" doc:"Whether the pool should exist. Any other setting implies present. Removing the pool terminates its instances, and waits for their hooks."`
	MinSize     *int32       `arg:"min_size" min:"0" doc:"Fewest instances in the pool. A new pool uses 0."`
	MaxPrepared *int32       `arg:"max_group_prepared_capacity" min:"-1" doc:"Most instances in the group and the pool together. With -1, as in a new pool, that is the group's max_size."`
	PoolState   string       `arg:"pool_state" choices:"Stopped,Running,Hibernated" doc:"State in which instances wait. A new pool uses Stopped."`
	Reuse       *reusePolicy `arg:"instance_reuse_policy" doc:"What happens to instances at scale-in."`
}

type reusePolicy struct {
	OnScaleIn *bool `arg:"reuse_on_scale_in" doc:"Whether they return to the pool. In a new pool they do not."`
}

// pool returns the group's warm pool with AWS's defaults filled in. It is nil
// when there is none, or only one that is being deleted.
func (g *group) pool() *types.WarmPoolConfiguration {
	pool := asgx.WarmPoolOf(&g.AutoScalingGroup)
	if pool == nil {
		return nil
	}
	return withPoolDefaults(*pool)
}

func withPoolDefaults(pool types.WarmPoolConfiguration) *types.WarmPoolConfiguration {
	pool.MinSize = cmp.Or(pool.MinSize, aws.Int32(0))
	pool.PoolState = cmp.Or(pool.PoolState, types.WarmPoolStateStopped)
	pool.MaxGroupPreparedCapacity = nilIf(pool.MaxGroupPreparedCapacity, cleared)
	reuses := pool.InstanceReusePolicy != nil && aws.ToBool(pool.InstanceReusePolicy.ReuseOnScaleIn)
	pool.InstanceReusePolicy = &types.InstanceReusePolicy{ReuseOnScaleIn: &reuses}
	return &pool
}

func (w *warmPool) overlay(want *group) {
	if w == nil {
		return
	}
	if w.State == "absent" {
		want.WarmPoolConfiguration = nil
		return
	}
	reuse := cmp.Or(w.Reuse, &reusePolicy{}).OnScaleIn
	if w.State == "" && w.MinSize == nil && w.MaxPrepared == nil && w.PoolState == "" && reuse == nil {
		return // as omit leaves it
	}
	pool := *cmp.Or(want.pool(), &types.WarmPoolConfiguration{})
	pool.MinSize = cmp.Or(w.MinSize, pool.MinSize)
	pool.MaxGroupPreparedCapacity = cmp.Or(w.MaxPrepared, pool.MaxGroupPreparedCapacity)
	pool.PoolState = cmp.Or(types.WarmPoolState(w.PoolState), pool.PoolState)
	if reuse != nil {
		pool.InstanceReusePolicy = &types.InstanceReusePolicy{ReuseOnScaleIn: reuse}
	}
	want.WarmPoolConfiguration = withPoolDefaults(pool)
}

// checkWarmPool refuses a change that AWS would refuse, or could not finish.
func (c *change) checkWarmPool() error {
	have, want := c.have, c.want
	if want.pool() == nil {
		if have.pool() != nil && (have.suspends("Terminate") || want.suspends("Terminate")) {
			return errors.New("the warm pool cannot be emptied while Terminate is suspended: remove it in a task of its own, once that is resumed")
		}
		return nil
	}
	if have.pool() != nil && same(launchOf(have), launchOf(want)) {
		return nil
	}
	if want.weighted() || want.buysSpot() {
		return errors.New("a group with a warm pool cannot have weights or Spot instances in its mixed_instances_policy; warm_pool: {state: absent} removes the pool")
	}
	return nil
}

// planPoolBeforeSettings removes or limits the pool. It comes before the settings, which a pool may rule out or grow with.
func (c *change) planPoolBeforeSettings() {
	switch {
	case c.have.pool() != nil && c.want.pool() == nil:
		c.await(c.checkNoneRetained, "read the warm pool of")
		c.planPoolEmptying()
		c.await(func(ctx context.Context) error { return c.awaitDraining(ctx, c.lookAtPool) }, "wait for the warm instances of")
		c.await(c.checkNoneRetained, "read the emptied warm pool of")
		c.add(c.deletePool, "delete the warm pool of")
		c.await(c.awaitPoolGone, "wait for the deletion of the warm pool of")
	case c.have.pool() != nil && c.have.sizes() != c.want.sizes():
		c.planPoolLimit()
	case c.have.pool() == nil && c.have.WarmPoolConfiguration != nil && c.WarmPool != nil:
		c.await(c.awaitPoolGone, "wait for the deletion of the warm pool of")
	}
}

// planPoolLimit sets what a resize must find in place, and never makes the pool larger.
// Raising max_size from 6 to 100 would otherwise launch 94 instances before the task's limit applied.
func (c *change) planPoolLimit() {
	have, want := c.have.pool(), c.want.pool()
	early := *have
	early.InstanceReusePolicy = want.InstanceReusePolicy
	if limit := want.MaxGroupPreparedCapacity; limit != nil {
		current := cmp.Or(have.MaxGroupPreparedCapacity, c.have.MaxSize)
		early.MaxGroupPreparedCapacity = new(min(*limit, *current))
	}
	if !same(&early, have) {
		c.add(func(ctx context.Context) error { return c.putPool(ctx, &early) }, "prepare the warm pool of")
	}
}

// planPool comes last, so that the pool fills from the final launch source and to the final sizes.
func (c *change) planPool() {
	if pool := c.want.pool(); pool != nil && !same(pool, c.have.pool()) {
		c.add(func(ctx context.Context) error { return c.putPool(ctx, pool) }, "set the warm pool of")
	}
}

// planPoolEmptying has AWS terminate the pool's instances, which runs their hooks, and take no more in.
func (c *change) planPoolEmptying() {
	empty := withPoolDefaults(types.WarmPoolConfiguration{MaxGroupPreparedCapacity: aws.Int32(0), PoolState: c.have.pool().PoolState})
	if !same(empty, c.have.pool()) {
		c.add(func(ctx context.Context) error { return c.putPool(ctx, empty) }, "empty the warm pool of")
	}
}

func (r *remote) putPool(ctx context.Context, pool *types.WarmPoolConfiguration) error {
	return asgx.PutWarmPool(ctx, r.api, *r.name, *pool)
}

func (r *remote) lookAtPool(ctx context.Context) (remains, error) {
	instances, err := asgx.WarmInstances(ctx, r.api, *r.name)
	if awsx.IsValidation(err, "not found") { // someone else has deleted the group
		return remains{}, nil
	}
	return remainsOf(instances), err
}

// checkNoneRetained fails for a pool that only a forced delete could remove.
func (c *change) checkNoneRetained(ctx context.Context) error {
	return awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		instances, err := asgx.WarmInstances(ctx, c.api, c.Name)
		if retained := asgx.Select(instances, staysUntilForced); len(retained) > 0 {
			return "", fmt.Errorf("%s: the pool stays until you terminate what AWS retains for you", asgx.Listed(collect(retained, asgx.StateOf)))
		}
		return "", err
	})
}

// deletePool is not forced, so that it never takes an instance which AWS retains for a person.
func (c *change) deletePool(ctx context.Context) error {
	return c.retryDeletion(ctx, func(ctx context.Context) error {
		_, err := c.api.DeleteWarmPool(ctx, &autoscaling.DeleteWarmPoolInput{AutoScalingGroupName: c.name})
		if awsx.IsValidation(err, "no warm pool", "not found") || pendingDelete(err) {
			return nil
		}
		return err
	})
}

func (c *change) awaitPoolGone(ctx context.Context) error {
	return awsx.Until(ctx, c.timeout(), func(ctx context.Context) (string, error) {
		g, err := c.get(ctx)
		if err != nil || g.WarmPoolConfiguration == nil {
			return "", err
		}
		return "it is still listed", nil
	})
}
