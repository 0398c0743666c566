package ec2asg

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// standBy puts the group's first instance in Standby with a decrement.
func (w *world) standBy() string {
	g := w.group()
	g.Members[0].LifecycleState = types.LifecycleStateStandby
	g.DesiredCapacity = new(*g.DesiredCapacity - 1)
	return g.Members[0].ID()
}

func TestDetachingAStandbyInstanceCostsNoOther(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, args{"min_size": 0})
		standby := w.standBy()
		serving := w.ids()
		w.converges(args{"detach_instances": []string{standby, serving[0]}, "decrement_desired_capacity": true})
		w.equal("instances", w.ids(), serving[1:])
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 0, Desired: 2, Max: 6})
		for _, call := range w.Calls {
			if in, ok := call.Input.(*autoscaling.DetachInstancesInput); ok && *in.ShouldDecrementDesiredCapacity {
				w.equal("decremented", in.InstanceIds, serving[:1])
			}
		}
	})
}
