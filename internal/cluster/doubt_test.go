package cluster

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

func TestABalancerThatFlapsAtTheFirstLookStillCounts(t *testing.T) {
	for action, groups := range map[Action][2]string{
		Retire:    {"demo.web.1", "demo.web.2"},
		Inventory: {"demo.web.1", "demo.web.2"},
		Upgrade:   {"demo.web.1", "demo.web.2"},
		Rollback:  {"demo.web.2", "demo.web.1"},
	} {
		t.Run(string(action), func(t *testing.T) {
			inWorld(t, func(w *world) {
				leaving, staying := groups[0], groups[1]
				w.file["web"]["target_group_arns"] = []string{front}
				w.add(leaving, 2, good, front, back)
				w.add(staying, 2, good, front)
				w.Do(func() { w.Balancers[back] = &asgfake.Balancer{FailsAll: true} })
				run := w.start(w.t.Context(), action)
				time.Sleep(30 * time.Second)
				w.Do(func() { w.Balancers[back].FailsAll = false })
				w.failed(run(), staying+" is not attached to "+back)
				w.serves("web.1=2 web.2=2")
			})
		})
	}
}

func TestABalancerThatStaysDownIsNoObstacle(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Balancers[back] = &asgfake.Balancer{FailsAll: true}
		w.add("demo.web.1", 2, good, front, back)
		w.add("demo.web.2", 2, good, front, back)
		w.ok(Retire)
	})
}

func TestAfterADrainUnlistedBalancersCountToo(t *testing.T) {
	inWorld(t, func(w *world) {
		w.file["web"]["target_group_arns"] = []string{front}
		w.Balancers["classic"] = &asgfake.Balancer{FailsAll: true}
		w.add("demo.web.1", 0, good, front)
		w.add("demo.web.2", 2, good, front)
		for _, name := range w.fleet().names() {
			_, err := w.operator().AttachLoadBalancers(w.t.Context(),
				&autoscaling.AttachLoadBalancersInput{AutoScalingGroupName: &name, LoadBalancerNames: []string{"classic"}})
			w.must(err)
		}
		w.refuses(Retire, "demo.web.2 has 0 of 2 nodes serving")
	})
}
