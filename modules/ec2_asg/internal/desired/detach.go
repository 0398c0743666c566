package desired

import (
	"fmt"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// applyDetaching picks the named instances that are still in the group, and lowers the desired capacity for them.
func applyDetaching(o *options.Options, have, want *state.Group) error {
	var detached []string
	for _, id := range sets.Sorted(o.DetachInstances) {
		instance := have.Instance(id)
		switch {
		case state.Detachable(instance):
			detached = append(detached, id)
		case asgx.Counts(instance):
			return fmt.Errorf("instance %s is %s, and AWS detaches only instances that are InService or in Standby", id, instance.LifecycleState)
		}
	}
	want.Effects.Detached = detached

	freed := have.FreedByDetaching(detached, o.Decrement)
	if freed == 0 {
		return nil
	}
	sizes := want.Sizes()
	left := have.Sizes().Desired - freed
	if left < sizes.Min {
		return fmt.Errorf("detaching %s would leave a desired capacity of %d, below min_size %d: "+
			"lower min_size, or set decrement_desired_capacity to false", asgx.Listed(detached), left, sizes.Min)
	}
	if o.DesiredCapacity == nil {
		sizes.Desired = min(left, sizes.Max)
		want.SetSizes(sizes)
	}
	return nil
}
