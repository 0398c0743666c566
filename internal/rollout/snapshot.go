package rollout

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
)

// Snapshot is one reading of a group and what surrounds it.
type Snapshot struct {
	Now time.Time
	// Stop is why the run has been told to end, or nil.
	Stop error
	// Err is the error of a read that failed. The fields below are then incomplete.
	Err error

	// Group is nil if it could not be read.
	Group *types.AutoScalingGroup
	// Source is what the group launches now.
	Source asgx.Resolved
	// Warm are the instances in its warm pool.
	Warm []types.Instance
	// Balancers and Launches are nil unless the state needs them.
	Balancers serving.Balancers
	Launches  asgx.Launches
}

func (snap Snapshot) sizes() asgx.Sizes { return asgx.SizesOf(snap.Group) }

// resolved is false if the number behind $Latest or $Default could not be read.
func (snap Snapshot) resolved() bool {
	return !slices.ContainsFunc(snap.Source.Pinned.Templates(), asgx.Floats)
}

// belowDesired reports whether the group has launches to make.
func belowDesired(g *types.AutoScalingGroup) bool {
	return asgx.Capacity(asgx.Select(g.Instances, asgx.Counts)) < asgx.SizesOf(g).Desired
}

// needsBalancers spares the balancers a poll while a new instance is booting, as its batch cannot pass then.
func (s State) needsBalancers(g *types.AutoScalingGroup, now time.Time) bool {
	if s.Task.IgnoreBalancers {
		return false
	}
	booting := slices.ContainsFunc(g.Instances, func(i types.Instance) bool {
		return asgx.Pending(i) && s.info(i).arrival > 0 && s.Task.Source.Launched(i)
	})
	return s.Phase != Replacing || !booting || s.timedOut(now)
}

// needsLaunches reports whether the group's history could change a decision or explain a timeout.
func (s State) needsLaunches(g *types.AutoScalingGroup, now time.Time) bool {
	switch s.Phase {
	case Starting, Configuring:
		return true
	case Replacing, Balancing:
		return belowDesired(g) || s.timedOut(now)
	}
	return !s.writes.droppedAt.IsZero()
}
