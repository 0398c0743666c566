package cluster

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// rollingOut makes a group look as if a rollout had raised it from final, protected its nodes and emptied its warm pool.
func (w *world) rollingOut(name string, final int32) {
	w.Do(func() {
		g := w.Groups[name]
		sum := sha256.Sum256([]byte(*g.AutoScalingGroupARN))
		raised := asgx.SizesOf(&g.AutoScalingGroup)
		record := rollout.Record{
			Group: fmt.Sprintf("%x", sum[:4]), Run: "run", From: "a", To: "b", Ack: "-",
			Final: asgx.Sizes{Desired: final, Max: raised.Max}, Was: raised, Wrote: raised,
			Pool: rollout.PoolSizes{Emptied: true, Min: 3, MaxPrepared: 5},
		}
		g.Tags = append(g.Tags, types.TagDescription{Key: new(rollout.RecordKey), Value: new(record.String()), PropagateAtLaunch: new(false)})
		for _, member := range g.Members {
			member.ProtectedFromScaleIn = new(true)
		}
	})
}

func TestTheSpareNodesOfARolloutAreNotInherited(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 10, good, front)
		w.rollingOut("demo.web.1", 7)
		w.ok(Upgrade)
		w.serves("web.1=10 web.2=7")
	})
}

func TestTheSpareNodesOfARolloutTakeOverFromNobody(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 6, good, front)
		w.add("demo.web.2", 6, good, front)
		w.rollingOut("demo.web.2", 4)
		w.refuses(Retire, "desired capacity of 4, and needs 6")
	})
}

func TestAWarmPoolIsInheritedAsARolloutWillLeaveIt(t *testing.T) {
	for name, c := range map[string]struct {
		min, prepared int32
		want          string
	}{
		"still empty":              {0, 0, "[3,5]"},
		"resized by someone since": {1, 8, "[1,8]"},
	} {
		inWorld(t, func(w *world) {
			w.add("demo.web.1", 2, good)
			w.rollingOut("demo.web.1", 2)
			old := w.fleet()[0]
			old.asg.WarmPoolConfiguration = &types.WarmPoolConfiguration{MinSize: &c.min, MaxGroupPreparedCapacity: &c.prepared}
			pool := ansiblemod.Marshal(inheritedPool(old))
			if got := gjson.GetBytes(pool, "[min_size,max_group_prepared_capacity]").Raw; got != c.want {
				t.Errorf("%s: got the sizes %s, want %s", name, got, c.want)
			}
		})
	}
}
