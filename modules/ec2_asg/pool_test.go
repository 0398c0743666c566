package ec2asg

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// A warm pool neither supplies nor keeps an outdated or a bad instance.

func TestGivingUpWithTheOldSourceLeavesNoBadInstanceInTheWarmPool(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		g := w.create(4, balanced)
		w.ok(args{"launch_config_name": "new", "warm_pool": args{"min_size": 1}})
		w.pass(5 * time.Minute)
		w.killed(100*time.Second, replaceAll)
		w.try(args{"launch_config_name": "old", "desired_capacity": 4})
		w.pass(10 * time.Minute)
		w.equal("the pool", images(g.Warm), "ami-old:2")
	})
}

func TestBadInstancesLeaveTheWarmPoolThoughItsReadFailsForAWhile(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		g := w.create(4, balanced)
		w.ok(args{"launch_config_name": "new", "warm_pool": args{"min_size": 2}})
		w.pass(5 * time.Minute)
		var until time.Time
		w.Before = func(call awstest.Call) error {
			if until.IsZero() && *g.LaunchConfigurationName == "old" {
				until = call.At.Add(3 * time.Minute)
			}
			if call.Operation == "DescribeWarmPool" && call.At.Before(until) {
				return awstest.Refusal("Throttling", "Rate exceeded")
			}
			return nil
		}
		w.try(replaceAll)
		w.pass(10 * time.Minute)
		w.equal("the pool", images(g.Warm), "ami-old:2")
	})
}

func TestAnotherTaskMayNotResizeTheWarmPoolMeanwhile(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, balanced)
		w.addPool(false)
		other := w.otherTask(30*time.Second, args{"warm_pool": args{"min_size": 0, "max_group_prepared_capacity": 0}})
		w.try(replaceAll)
		w.says(other(), "would change the warm pool")
		w.equal("the pool's minimum", *g.WarmPoolConfiguration.MinSize, 1)
	})
}

func TestAWarmPoolAndHooksInTheSameTask(t *testing.T) {
	inWorld(t, func(w *world) {
		w.HookTime = 100 * time.Second
		g := w.create(4, balanced.With(withTerminationHook(600)))
		w.addPool(true)
		w.neverBelow(3)
		hook := args{"lifecycle_hook_name": "boot", "lifecycle_transition": "autoscaling:EC2_INSTANCE_LAUNCHING", "heartbeat_timeout": 600}
		result := w.try(replaceAll.With(args{"desired_capacity": 3, "lifecycle_hooks": []args{hook}, "warm_pool": args{"min_size": 2, "max_group_prepared_capacity": 4}}))
		w.pass(time.Hour)
		w.equal("state", []any{result.Get("msg").Str, w.images(), images(g.Warm)}, []any{"", "ami-new:3", "ami-new:2"})
	})
}

func TestWarmPoolGivesNoOutdatedReplacement(t *testing.T) {
	for _, reuse := range []bool{false, true} {
		inWorld(t, func(w *world) {
			g := w.create(3, args{"max_size": 6})
			w.addPool(reuse)
			w.neverBelow(3)
			w.converges(replaceAll)
			w.pass(10 * time.Minute)
			w.equal("images", w.images(), "ami-new:3")
			w.equal("pool", images(g.Warm), "ami-new:3")
			w.equal("its settings", []any{*g.WarmPoolConfiguration.MinSize, g.WarmPoolConfiguration.PoolState}, []any{1, "Running"})
		})
	}
}

func TestAnOutdatedWarmPoolIsReplacedEvenIfTheGroupIsCurrent(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(0, args{"max_size": 2})
		w.addPool(false)
		w.equal("replaced", w.converges(replaceAll).Get("replaced_instances.#"), 2)
		w.pass(10 * time.Minute)
		w.equal("pool", images(g.Warm), "ami-new:2")
	})
}

func TestAFailedRolloutLeavesNoBadInstanceInTheWarmPool(t *testing.T) {
	for _, filledFromBad := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageSick)
			g := w.create(2, balanced)
			if filledFromBad {
				w.ok(args{"launch_config_name": "new"})
			}
			w.addPool(false)
			w.neverBelow(2)
			w.fails(replaceAll, "gone back")
			w.pass(10 * time.Minute)
			w.equal("pool", images(g.Warm), "ami-old:2")
		})
	}
}

func (w *world) addPool(reuse bool) {
	_, err := w.PutWarmPool(&autoscaling.PutWarmPoolInput{
		AutoScalingGroupName: new("web"), MinSize: aws.Int32(1), PoolState: "Running",
		InstanceReusePolicy: &types.InstanceReusePolicy{ReuseOnScaleIn: &reuse},
	})
	w.equal("the pool's error", err, nil)
	w.Advance()
	w.pass(5 * time.Minute)
}
