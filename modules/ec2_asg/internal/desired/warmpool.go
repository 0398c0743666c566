package desired

import (
	"cmp"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

func applyWarmPool(given *options.WarmPool, want *state.Group) {
	if given == nil {
		return
	}
	if given.State == "absent" {
		want.ASG.WarmPoolConfiguration = nil
		return
	}
	reuse := cmp.Or(given.Reuse, &options.ReusePolicy{}).OnScaleIn
	if given.State == "" && given.MinSize == nil && given.MaxPrepared == nil && given.PoolState == "" && reuse == nil {
		return // as omit leaves it
	}
	pool := *cmp.Or(want.Pool(), &types.WarmPoolConfiguration{})
	pool.MinSize = cmp.Or(given.MinSize, pool.MinSize)
	pool.MaxGroupPreparedCapacity = cmp.Or(given.MaxPrepared, pool.MaxGroupPreparedCapacity)
	pool.PoolState = cmp.Or(types.WarmPoolState(given.PoolState), pool.PoolState)
	if reuse != nil {
		pool.InstanceReusePolicy = &types.InstanceReusePolicy{ReuseOnScaleIn: reuse}
	}
	want.ASG.WarmPoolConfiguration = state.WithPoolDefaults(pool)
}

// checkWarmPool refuses a change that AWS would refuse, or could not finish.
func checkWarmPool(have, want *state.Group) error {
	hasPool := have.Pool() != nil
	if want.Pool() == nil {
		if hasPool && (have.Suspends("Terminate") || want.Suspends("Terminate")) {
			return errors.New("the warm pool cannot be emptied while Terminate is suspended: remove it in a task of its own, once that is resumed")
		}
		return nil
	}
	if hasPool && state.SameSource(have, want) {
		return nil
	}
	if want.Weighted() || want.BuysSpot() {
		return errors.New("a group with a warm pool cannot have weights or Spot instances in its mixed_instances_policy; " +
			"warm_pool: {state: absent} removes the pool")
	}
	return nil
}
