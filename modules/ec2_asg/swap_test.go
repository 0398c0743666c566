package ec2asg

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// A balancer is detached only once others have taken over.

func TestSwapWaitsForTheNewBalancer(t *testing.T) {
	next := fmt.Sprintf(targetGroup, 1)
	swap := args{"target_group_arns": next}
	inWorld(t, func(w *world) {
		w.Balancers[next] = &asgfake.Balancer{AttachDelay: 90 * time.Second}
		g := w.create(2, args{"load_balancers": "front"})
		w.Watch = func(*asgfake.Group) {
			for _, i := range g.Members {
				if !w.ServesIn("front", g, i) && !w.ServesIn(next, g, i) {
					w.t.Errorf("%s serves nowhere", i.ID())
				}
			}
		}
		w.converges(swap.With(args{"load_balancers": []string{}}))
	})
	for want, broken := range map[string]asgfake.Balancer{
		"is unhealthy (Target.FailedHealthChecks) in target group tg-1": {FailsAll: true},
		"no listener sends traffic to target group tg-1":                {NoListener: true},
		"is unused (Target.NotInUse) in target group tg-1":              {DisabledZones: []string{"us-east-1b"}},
	} {
		inWorld(t, func(w *world) {
			w.Balancers[next] = &broken
			g := w.create(2, balanced)
			w.neverBelow(2)
			w.fails(swap, want)
			w.fails(swap, want) // with nothing left to attach
			w.equal("attached", sets.Sorted(g.TargetGroupARNs), []string{frontEnd, next})
			w.Watch = nil
			w.converges(swap.With(args{"wait_for_instances": false}))
		})
	}
	inWorld(t, func(w *world) {
		w.Balancers[next] = &asgfake.Balancer{FailsAll: true}
		w.create(0, balanced)
		w.converges(swap)
	})
}

func TestSwapAndRolloutInOneTask(t *testing.T) {
	next := fmt.Sprintf(targetGroup, 1)
	task := replaceAll.With(args{"target_group_arns": next})
	inWorld(t, func(w *world) {
		g := w.create(2, balanced)
		w.neverBelow(2)
		w.converges(task)
		w.equal("attached", g.TargetGroupARNs, []string{next})
	})
	inWorld(t, func(w *world) {
		w.Balancers[next] = &asgfake.Balancer{FailsAll: true}
		w.create(2, balanced)
		w.neverBelow(2)
		w.fails(task, "stopped after 0 of 2")
	})
}

func TestRolloutWithASwapToATargetGroupWithNoListener(t *testing.T) {
	for _, check := range []string{"EC2", "ELB"} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageSick)
			w.Balancers[secondGroup] = &asgfake.Balancer{NoListener: true}
			g := w.create(4, balanced.With(args{"health_check_type": check}))
			result := w.try(replaceAll.With(args{"target_group_arns": secondGroup}))
			w.equal("failed", result.Get("failed").Bool(), true)
			w.equal("images", w.images(), "ami-old:4")
			w.equal("the old target group is attached", slices.Contains(g.TargetGroupARNs, frontEnd), true)
		})
	}
}

func TestRerunOfASwapToATargetGroupWithNoListener(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Balancers[secondGroup] = &asgfake.Balancer{NoListener: true}
		g := w.create(4, args{"target_group_arns": []string{frontEnd, thirdGroup}})
		swap := args{"target_group_arns": []string{secondGroup, thirdGroup}}
		w.fails(swap, "no listener")
		w.try(swap)
		w.equal("the old target group is attached", slices.Contains(g.TargetGroupARNs, frontEnd), true)
	})
}

func TestEverydayTaskDuringARolloutWithASwap(t *testing.T) {
	for _, image := range []string{asgfake.ImageSick, "ami-new"} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", image)
			g := w.create(4, balanced)
			everyday := w.otherTask(10*time.Second, balanced.With(args{"min_size": 2, "max_size": 6}))
			w.try(replaceAll.With(args{"target_group_arns": secondGroup}))
			w.t.Log(everyday().Get("steps"), g.TargetGroupARNs)
			w.equal("a sick instance is left", strings.Contains(w.images(), "sick"), false)
			w.equal("has a target group", len(g.TargetGroupARNs) > 0, true)
		})
	}
}

func TestTheOnlyBalancerIsDetachedMeanwhile(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, balanced)
		other := w.otherTask(10*time.Second, args{"target_group_arns": []string{}})
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
		other()
	})
}

func TestASwapOutlastsAFlapOfTheOldBalancer(t *testing.T) {
	inWorld(t, func(w *world) {
		old := &asgfake.Balancer{}
		w.Balancers[frontEnd], w.Balancers[secondGroup] = old, &asgfake.Balancer{FailsAll: true}
		g := w.create(2, balanced)
		defer w.meanwhile(time.Minute, func() { old.FailsAll = true })()
		defer w.meanwhile(70*time.Second, func() { old.FailsAll = false })()
		w.try(args{"target_group_arns": secondGroup})
		w.equal("the old target group is attached", slices.Contains(g.TargetGroupARNs, frontEnd), true)
	})
}

func TestAShortOutageAtEachCallOfARolloutWithASwap(t *testing.T) {
	for at, reached := 0, true; reached; at++ {
		inWorld(t, func(w *world) {
			w.Boot, w.Drain = 5*time.Second, 5*time.Second
			w.create(2, balanced)
			reached = false
			var operation string
			w.Before = func(call awstest.Call) error {
				if w.Count("UpdateAutoScalingGroup") > 0 && len(w.Calls) >= at {
					w.Before, reached, operation = nil, true, call.Operation
					w.Outage(5*time.Second, awstest.Unreachable)
				}
				return nil
			}
			result := ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(replaceAll.With(args{"target_group_arns": secondGroup})))
			w.equal(fmt.Sprint("call ", at, " ", operation), result.Get("msg").Str, "")
		})
	}
}

func TestASwapOutlastsAFlapAtItsFirstLook(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, balanced)
		w.Balancers[secondGroup] = &asgfake.Balancer{FailsAll: true}
		w.Balancers[frontEnd] = &asgfake.Balancer{FailsAll: true}
		defer w.meanwhile(5*time.Second, func() { delete(w.Balancers, frontEnd) })()
		w.equal("failed", w.try(args{"target_group_arns": secondGroup}).Get("failed").Bool(), true)
	})
}

func TestASwapWaitsForAnOldBalancerThatIsStillChecking(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Warm = 30 * time.Second
		w.Balancers[secondGroup] = &asgfake.Balancer{NoListener: true}
		w.ok(balanced.With(args{"launch_config_name": "old", "min_size": 4, "max_size": 4, "vpc_zone_identifier": "subnet-a"}))
		w.equal("failed", w.try(args{"target_group_arns": secondGroup}).Get("failed").Bool(), true)
	})
}

func TestAShrinkWithAFailingSwapKeepsWhatServesInTheOldBalancer(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(6, balanced)
		g.Members[4].Sick, g.Members[5].Sick = true, true
		w.Balancers[secondGroup] = &asgfake.Balancer{FailsAll: true}
		w.Balancers[frontEnd] = &asgfake.Balancer{}
		w.try(args{"replace_all_instances": true, "lc_check": false, "target_group_arns": secondGroup, "desired_capacity": 4})
		w.ok(args{"target_group_arns": frontEnd, "wait_for_instances": false})
		w.pass(10 * time.Minute)
		w.equal("serving", w.Healthy(g), 4)
	})
}
