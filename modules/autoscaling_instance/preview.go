package autoscalinginstance

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// groupAfter returns the group with the members that the task leaves it, and the desired capacity that follows.
func (r *planner) groupAfter(group types.AutoScalingGroup, want members) types.AutoScalingGroup {
	desired := aws.ToInt32(group.DesiredCapacity)
	group.Instances = nil
	for _, id := range want.ids() {
		group.Instances = append(group.Instances, want[id])
		if asgx.Counts(want[id]) && !asgx.Counts(r.have[id]) {
			desired += asgx.Weight(want[id])
		}
	}
	for id, before := range r.have {
		if r.params.Decrement && asgx.Counts(before) && !asgx.Counts(want[id]) {
			desired -= asgx.Weight(before)
		}
	}
	group.DesiredCapacity = &desired
	return group
}
