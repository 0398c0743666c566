package rollout

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// A new source does not touch the instances in a warm pool, and Auto Scaling has
// no call to terminate one. So the rollout sizes the pool to nothing, and lets it
// fill again at the end, from the source that the group is left with.

// PoolSizes are the sizes of a warm pool.
type PoolSizes struct {
	// Emptied says that the rollout has set both sizes to 0, and owes the pool these.
	Emptied bool
	// MaxPrepared is -1 for a pool that follows the group's maximum size.
	Min         int32
	MaxPrepared int32
}

func poolSizes(pool *types.WarmPoolConfiguration) PoolSizes {
	return PoolSizes{Min: aws.ToInt32(pool.MinSize), MaxPrepared: *cmp.Or(pool.MaxGroupPreparedCapacity, aws.Int32(-1))}
}

// FinalPool returns the warm pool that the group will have when the rollout has ended.
func (r Record) FinalPool(g *types.AutoScalingGroup) *types.WarmPoolConfiguration {
	pool := asgx.WarmPoolOf(g)
	if pool == nil || !r.Pool.Emptied || poolSizes(pool) != (PoolSizes{}) {
		return g.WarmPoolConfiguration // never emptied, or someone has sized it since
	}
	final := *pool
	final.MinSize = &r.Pool.Min
	final.MaxGroupPreparedCapacity = nil
	if r.Pool.MaxPrepared >= 0 {
		final.MaxGroupPreparedCapacity = &r.Pool.MaxPrepared
	}
	return &final
}

// emptyPool gets rid of the unwanted instances in the warm pool, and reports whether any are left.
func (s *State) emptyPool(snap Snapshot, unwanted func(types.Instance) bool) (moves []Move, left bool) {
	instances := asgx.Select(asgx.Select(snap.Warm, asgx.Pooled), unwanted)
	if len(instances) == 0 {
		return nil, false
	}
	pool := asgx.WarmPoolOf(snap.Group)
	if pool == nil || poolSizes(pool) == (PoolSizes{}) {
		return s.wait(snap.Now, "the warm pool still holds "+asgx.Listed(asgx.IDs(instances))), true
	}
	s.Record.Pool = poolSizes(pool)
	s.Record.Pool.Emptied = true
	empty := *pool
	empty.MinSize = aws.Int32(0)
	empty.MaxGroupPreparedCapacity = aws.Int32(0)
	return []Move{{Kind: EmptyPool, Pool: empty, Report: "empty the warm pool"}, waitMove(firstPoll)}, true
}

// emptyPoolAfterFailure is emptyPool for the instances from a source that failed. A pool that is slow to empty must still get its sizes back.
func (s *State) emptyPoolAfterFailure(snap Snapshot) (moves []Move, left bool) {
	failed := s.outcome.failure != nil || s.Task.GiveUp
	if !failed || asgx.WarmPoolOf(snap.Group) == nil || s.writes.refilled || s.retriesExhausted(EmptyPool) {
		return nil, false
	}
	unread := snap.Warm == nil
	switch {
	case s.timedOut(snap.Now), unread && !awsx.IsPassing(snap.Err):
		s.warnf("The warm pool of group %q may still hold instances from the source that failed.", s.Task.Group)
		return nil, false
	case unread:
		return s.wait(snap.Now, "the warm pool cannot be read"), true
	}
	return s.emptyPool(snap, s.failedSource)
}

// refillPool gives the pool its sizes back. It returns nil when it owes none.
func (s *State) refillPool(snap Snapshot) []Move {
	if asgx.WarmPoolOf(snap.Group) == nil || !s.Record.Pool.Emptied {
		return nil
	}
	// Sizes other than 0 are someone's newer ones, or a lagging read of the old. Sending them again is right for both.
	return []Move{{Kind: RefillPool, Pool: *s.Record.FinalPool(snap.Group), Report: "refill the warm pool"}}
}
