package ec2asg

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// A replacement counts only when it is on the wanted source and serves.

func TestImageThatFailsTheBalancerCostsNothingUnderTheEC2Check(t *testing.T) {
	for _, attached := range []args{balanced, {"load_balancers": "front"}} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageSick)
			w.create(4, attached)
			before := w.ids()
			w.neverBelow(4)
			w.fails(replaceAll, "stopped after 0 of 4")
			w.equal("instances", w.ids(), before)
		})
	}
}

func TestBalancersThatAreNoObstacle(t *testing.T) {
	for name, c := range map[string]struct {
		balancer asgfake.Balancer
		check    string
	}{
		"no listener":                {asgfake.Balancer{NoListener: true}, "ELB"},
		"no health checks":           {asgfake.Balancer{NoHealthChecks: true}, "ELB"},
		"old ones were not healthy":  {asgfake.Balancer{FailsAll: true}, "EC2"},
		"no listener, and EC2 check": {asgfake.Balancer{NoListener: true}, "EC2"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.Balancers[frontEnd] = &c.balancer
				w.create(2, args{"target_group_arns": numbered(targetGroup, 0, 2), "health_check_type": c.check})
				w.converges(replaceAll)
				w.equal("images", w.images(), "ami-new:2")
			})
		})
	}
}

func TestAnUnusedInstanceDoesNotServe(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Balancers[frontEnd] = &asgfake.Balancer{DisabledZones: []string{"us-east-1b"}}
		w.create(1, balanced.With(args{"vpc_zone_identifier": "subnet-a"}))
		w.neverBelow(1)
		w.fails(replaceAll.With(args{"vpc_zone_identifier": "subnet-a,subnet-b"}), "is unused (Target.NotInUse)")
		w.equal("images", w.images(), "ami-old:1")
	})
}

func TestABalancerThatAttachesSlowlyIsWaitedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.Balancers[frontEnd] = &asgfake.Balancer{AttachDelay: 2 * time.Minute}
		w.create(2, nil)
		w.fails(replaceAll.With(balanced), "stopped after 0 of 2")
	})
}

func TestABalancerThatMayNotBeReadStopsTheTaskBeforeAnyChange(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, balanced)
		w.deny("DescribeTargetHealth")
		task := replaceAll.With(args{"tags": []args{{"a": "b"}}})
		w.says(w.fails(task, "elasticloadbalancing:DescribeTargetHealth"), "ignore_balancer_health: true")
		w.fails(task.Check(), "elasticloadbalancing:DescribeTargetHealth")
		w.equal("writes", w.Writes(), 0)
		w.converges(task.With(args{"ignore_balancer_health": true}))
	})
}

func TestInstanceWarmupIsTheDefaultPause(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageCrashes)
		w.create(2, args{"default_instance_warmup": 30})
		w.neverBelow(2)
		w.fails(replaceAll, "stopped after 0 of 2")

		w.AddConfiguration("mended", "ami-new")
		start := time.Now()
		w.ok(args{"launch_config_name": "mended", "replace_all_instances": true, "replace_batch_size": 2, "replace_batch_pause": 0, "wait_for_instances": false})
		w.equal("no pause", time.Since(start) < w.Boot+10*time.Second, true)
	})
}

func TestAnImageThatCrashesCannotPassBatchAfterBatch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageCrashes)
		w.create(6, nil)
		w.fails(replaceAll, "stopped after 1 of 6")
		w.pass(15 * time.Minute)
		w.equal("images", w.images(), "ami-old:6")
	})
}

func TestGroupThatHidesItsWeights(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, nil)
		g.DesiredCapacityType = aws.String("vcpu")
		w.fails(replaceAll, "AWS does not say how much each instance counts for")
		w.equal("writes", w.Writes(), 0)
	})
}

func TestADeletedTargetGroupUnderTheEC2Check(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, args{"target_group_arns": []string{frontEnd, secondGroup}})
		w.Balancers[secondGroup] = &asgfake.Balancer{Deleted: true}
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
	})
}
