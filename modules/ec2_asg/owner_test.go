package ec2asg

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// A rollout has one owner.

func TestEverydayTaskLeavesARunningRolloutAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, nil)
		w.neverBelow(4)
		everyday := w.otherTask(20*time.Second, args{"min_size": 2, "max_size": 6, "launch_config_name": "new"})
		w.ok(replaceAll)
		w.equal("its result", everyday().Get("[changed,failed,min_size,desired_capacity,max_size]"), "[false,2,4,6]")
		w.equal("its writes", w.writesBy("other"), 0)
		w.equal("launches", g.Launched <= 4+4+1, true)
		w.equal("sizes", w.sizeText(), "2/4/6")
	})
}

func TestSizesThatATaskSetsMeanwhileAreTheFinalOnes(t *testing.T) {
	for want, sizes := range map[string]args{
		"5/5/6": {"min_size": 5}, // the very minimum that the rollout has written
		"2/7/9": {"desired_capacity": 7, "max_size": 9},
		"2/3/3": {"max_size": 3},
	} {
		inWorld(t, func(w *world) {
			w.create(4, nil)
			w.neverBelow(3)
			other := w.otherTask(20*time.Second, sizes)
			w.ok(replaceAll)
			w.equal("its result", other().Get("[changed,msg]"), "[true]")
			w.equal("sizes", w.sizeText(), want)
			w.equal("scaled in", w.group().ScaledIn, []string{})
			w.equal("tags", w.rolloutTags(), []string{})
		})
	}
}

func TestEverydayTaskDoesNotSetTheSourceBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		other := w.otherTask(20*time.Second, args{"launch_config_name": "old", "tags": []args{{"a": "b"}}})
		w.ok(replaceAll)
		w.says(other(), `is being moved to launch configuration "new"`)
		w.equal("its writes", w.writesBy("other"), 0)
	})
}

func TestAMinimumThatAnOperatorSetsIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(3, args{"min_size": 0, "max_size": 10})
		defer w.meanwhile(20*time.Second, func() { w.update(autoscaling.UpdateAutoScalingGroupInput{MinSize: aws.Int32(4)}) })()
		w.ok(replaceAll.With(args{"replace_batch_size": 2}))
		w.equal("sizes", w.sizeText(), "4/4/10")
		w.equal("images", w.images(), "ami-new:4")
	})
}

func TestSecondRolloutIsRefused(t *testing.T) {
	for _, delay := range []time.Duration{0, 500 * time.Millisecond, 30 * time.Second} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("third", "ami-third")
			w.create(3, nil)
			w.neverBelow(3)
			first := w.otherTask(0, replaceAll)
			second := w.otherTask(delay, replaceAll.With(args{"launch_config_name": "third"}))
			winner, loser, want := first(), second(), "ami-new:3"
			if winner.Get("failed").Bool() && delay == 0 {
				winner, loser, want = loser, winner, "ami-third:3"
			}
			w.equal("the winner's message", winner.Get("msg"), "")
			w.says(loser, "another run is replacing the instances")
			w.equal("images", w.images(), want)
			w.equal("sizes", w.sizeText(), "1/3/5")
		})
	}
}

func TestOwnerThatLostItsRecordWritesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, nil)
		w.neverBelow(4)
		// The first run cannot reach AWS for a while, so the second takes it for dead.
		cutOff := time.Now().Add(30 * time.Second)
		w.Before = func(call awstest.Call) error {
			if call.Actor == "" && call.At.After(cutOff) && call.At.Before(cutOff.Add(2*time.Minute)) {
				return awstest.Unreachable
			}
			if call.Actor == "" && call.At.After(cutOff) && call.Writes() {
				w.t.Errorf("the first run called %s", call.Operation)
			}
			return nil
		}
		second := w.otherTask(40*time.Second, replaceAll)
		w.fails(replaceAll, "another run has taken the rollout over")
		w.equal("the second's message", second().Get("msg"), "")
		w.equal("sizes", w.sizeText(), "2/4/6")
	})
	inWorld(t, func(w *world) {
		g := w.create(4, nil)
		var writes int
		defer w.meanwhile(35*time.Second, func() { g.Tags, writes = nil, w.Writes() })()
		w.fails(replaceAll, "the sizes were to end at min 2, desired 4, max 6")
		w.equal("writes since", w.Writes()-writes, 0)
	})
}

func TestRecordFromAnotherGroupMeansNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(6, nil)
		w.killed(30*time.Second, replaceAll)
		copied := w.group().Tags
		w.ok(args{"state": "absent"})
		g := w.create(2, nil)
		g.Tags = copied
		start := time.Now()
		w.equal("warnings", w.unchanged(args{"min_size": 1}).Get("warnings"), "")
		w.equal("waited", time.Since(start), time.Duration(0))
		w.converges(replaceAll)
		w.equal("sizes", w.sizeText(), "1/2/4")
	})
}

func TestARunningInstanceRefreshSpreadsNoBadImage(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(6, balanced.With(args{"default_instance_warmup": 30}))
		_, err := w.StartInstanceRefresh(&autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: new("web")})
		w.equal("the refresh's error", err, nil)
		w.fails(replaceAll, "while instance refresh")
		w.equal("writes", w.Writes(), 0)
	})
}

func TestAScaleOutJustBeforeTheRecordIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, balanced.With(args{"max_size": 10}))
		w.After = func(call awstest.Call) error {
			if call.Operation == "DescribeTargetHealth" { // while the task plans
				w.After = nil
				w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: new(int32(8))})
			}
			return nil
		}
		w.try(replaceAll)
		w.equal("sizes", w.sizeText(), "2/8/10")
	})
}

func TestSecondRolloutFailsWithin15Seconds(t *testing.T) {
	var longest time.Duration
	for delay := 5 * time.Second; delay < 20*time.Second; delay += 500 * time.Millisecond {
		inWorld(t, func(w *world) {
			w.create(1, nil)
			first := w.otherTask(0, replaceAll)
			time.Sleep(delay)
			began := time.Now()
			w.fails(replaceAll, "another run")
			longest = max(longest, time.Since(began))
			first()
		})
	}
	if longest > 15*time.Second {
		t.Errorf("it took %v", longest)
	}
}

func TestHandOverInAGroupWith49Tags(t *testing.T) {
	inWorld(t, func(w *world) {
		var tags []args
		for _, key := range numbered("k%d", 0, 49) {
			tags = append(tags, args{key: "v"})
		}
		w.create(4, args{"tags": tags})
		other := w.otherTask(10*time.Second, args{"max_size": 9})
		w.try(replaceAll)
		w.says(other(), "no room for the tag ansiblego:rollout-sizes")
	})
}

func TestDeletingAGroupDuringARollout(t *testing.T) {
	for _, protected := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.create(4, args{"protected_from_scale_in": protected})
			other := w.otherTask(30*time.Second, args{"state": "absent"})
			result := ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(replaceAll))
			w.t.Log(result.Get("failed"), result.Get("msg"))
			w.equal("the deletion failed", other().Get("failed").Bool(), false)
			w.equal("the rollout failed", result.Get("failed").Bool(), true)
		})
	}
}

func TestASourceSetJustBeforeTheRecordIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("third", "ami-third")
		w.create(2, balanced)
		w.ok(args{"launch_config_name": "new"})
		w.After = func(call awstest.Call) error {
			if call.Operation == "DescribeTargetHealth" {
				w.After = nil
				w.update(autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: new("third")})
			}
			return nil
		}
		w.try(args{"replace_all_instances": true})
		w.equal("launches", w.launchesImage(), "ami-third")
	})
}

func TestAnOperatorsDesiredCapacityAboveTheFinalMaximum(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(4, args{"max_size": 4})
		// The console shows 8/8/8, and the operator asks for six.
		defer w.meanwhile(40*time.Second, func() {
			w.update(autoscaling.UpdateAutoScalingGroupInput{MinSize: new(int32(2)), DesiredCapacity: new(int32(6))})
		})()
		w.try(replaceAll.With(args{"replace_batch_size": 4}))
		w.equal("desired", w.sizes().Desired, 6)
	})
}

func TestHandOversThatRaceEachOtherAndTheEndAreKept(t *testing.T) {
	for at := 115 * time.Second; at < 160*time.Second; at += 1700 * time.Millisecond {
		for _, gap := range []time.Duration{0, 900 * time.Millisecond, 3 * time.Second} {
			inWorld(t, func(w *world) {
				w.create(2, balanced.With(args{"vpc_zone_identifier": "subnet-a"}))
				w.ReadLag = 1500 * time.Millisecond
				first := w.otherTask(at-30*time.Second, args{"desired_capacity": 3})
				second := w.otherTask(at-30*time.Second+gap, args{"max_size": 9})
				w.ok(replaceAll)
				w.equal("messages", first().Get("msg").Str+second().Get("msg").Str, "")
				w.pass(time.Minute)
				w.equal(at.String()+" "+gap.String(), []any{w.sizeText(), w.rolloutTags()}, []any{"1/3/9", []string{}})
			})
		}
	}
}
