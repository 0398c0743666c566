package steps

import (
	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// planner holds what all parts of a plan share. Its plan methods only read, and add steps to the list.
type planner struct {
	options *options.Options
	client  *state.Client
	history *asgx.History
	// have is the group before the first step. For a new group, it is what the call that creates it sets.
	have *state.Group
	want *state.Group

	list list
	// progress is all that the steps change as they run.
	progress progress
}

// progress is what steps pass on to later ones, and to the result.
type progress struct {
	// latest is the group as it was last read.
	latest *state.Group
	// launchesAfter is when the last launch before the task began. It is nil until that has been read.
	launchesAfter *int64
	// replaced are the sorted ids of the instances that the rollout has replaced.
	replaced []string
}

// launches reports whether the group will be short of instances after the writes.
func (p *planner) launches() bool {
	return p.want.Effects.Detached != nil || p.have.Capacity(asgx.Counts) < p.want.Sizes().Desired
}
