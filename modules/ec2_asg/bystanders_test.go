package ec2asg

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// Sick instances never take the place of good ones, whoever launched them.

func TestCleanUpTakesSickInstancesThatWereThereBefore(t *testing.T) {
	for _, desired := range []int32{6, 8} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageSick)
			w.create(4, balanced.With(args{"max_size": 8}))
			w.ok(args{"launch_config_name": "new"})
			w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: &desired}) // a scaling policy
			w.pass(5 * time.Minute)
			w.try(replaceAll.With(args{"desired_capacity": 4}))
			w.equal("images", w.images(), "ami-old:4")
		})
	}
}

func TestHalfServingInstancesDoNotOutvoteGoodOnes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(2, args{"target_group_arns": []string{frontEnd, secondGroup}, "max_size": 8})
		w.ok(args{"launch_config_name": "new", "desired_capacity": 5})
		w.try(replaceAll)
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestOneSickBystanderAndAShrink(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, balanced)
		w.ok(args{"launch_config_name": "new", "desired_capacity": 5})
		g.Members[4].Sick = true // by chance: the image is good
		w.neverBelow(4)
		w.ok(replaceAll.With(args{"desired_capacity": 4}))
	})
}

func TestInstancesLaunchedJustBeforeMustOutlastThePause(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageCrashes)
		w.create(4, args{"max_size": 8})
		w.ok(args{"launch_config_name": "new", "desired_capacity": 8})
		w.try(replaceAll.With(args{"desired_capacity": 4, "replace_batch_pause": 60}))
		w.equal("images", w.images(), "ami-old:4")
	})
}

func TestSickInstancesGoThoughAPersonSetTheSourceBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(4, balanced.With(args{"max_size": 9}))
		defer w.meanwhile(40*time.Second, func() { w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: new(int32(8))}) })()
		defer w.meanwhile(200*time.Second, func() { w.update(autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: new("old")}) })()
		w.try(replaceAll)
		w.equal("images", w.images(), "ami-old:8")
	})
}

func TestAnOldInstanceThatFlapsDuringTheCleanUpStays(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		tg := &asgfake.Balancer{}
		w.Balancers[frontEnd] = tg
		w.create(4, balanced)
		defer w.meanwhile(295*time.Second, func() { tg.FailsAll = true })()
		recovered := w.meanwhile(310*time.Second, func() { tg.FailsAll = false })
		ansiblemodtest.Run(w.t.Context(), w.t, w.Module, web(replaceAll))
		recovered()
		w.equal("images", w.images(), "ami-old:4")
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestAShrinkThatIsHandedOverTakesTheSickFirst(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, balanced)
		w.ok(args{"launch_config_name": "new", "desired_capacity": 5})
		w.pass(time.Minute)
		g.Members[4].Sick = true
		other := w.otherTask(20*time.Second, args{"desired_capacity": 4, "wait_for_instances": false})
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
		other()
	})
}

func TestAShrinkThatIsHandedOverKeepsTheGoodReplacement(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, balanced)
		g.Members[3].Sick = true
		task := args{"launch_config_name": "new", "replace_instances": []string{g.Members[0].ID()}}
		other := w.otherTask(20*time.Second, args{"desired_capacity": 3, "wait_for_instances": false})
		w.try(task)
		other()
		w.equal("serving", w.Healthy(g), 3)
	})
}

func TestHalfServingInstancesDoNotOutvoteGoodOnesOnAnySource(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.AddConfiguration("worse", asgfake.ImageStuck)
		w.create(2, balanced.With(args{"max_size": 10, "target_group_arns": []string{frontEnd, secondGroup}}))
		w.ok(args{"launch_config_name": "new", "desired_capacity": 5})
		w.pass(time.Minute)
		w.try(replaceAll.With(args{"launch_config_name": "worse"}))
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestAHeavierReplacementCostsNoServingCapacity(t *testing.T) {
	for _, image := range []string{"ami-new", asgfake.ImageSick} {
		inWorld(t, func(w *world) {
			template := w.AddTemplate("node", "ami-old")
			weights := args{"m5.large": 1, "m5.2xlarge": 4}
			w.create(4, balanced.With(weighted("m5.large,m5.2xlarge", weights)))
			template.Images = append(template.Images, image)
			w.neverBelow(4)
			w.try(weighted("m5.2xlarge,m5.large", weights).With(args{"replace_all_instances": true}))
		})
	}
}

func TestAScheduledScaleToZeroLeavesNoBadSource(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(4, balanced)
		defer w.meanwhile(200*time.Second, func() {
			w.update(autoscaling.UpdateAutoScalingGroupInput{MinSize: new(int32(0)), DesiredCapacity: new(int32(0))})
		})()
		w.try(replaceAll)
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestAScheduledScaleInKeepsAGoodInstance(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(4, balanced)
		defer w.meanwhile(200*time.Second, func() {
			w.update(autoscaling.UpdateAutoScalingGroupInput{MinSize: new(int32(1)), DesiredCapacity: new(int32(2))})
		})()
		w.neverBelow(2)
		w.try(replaceAll.With(args{"replace_batch_size": 2}))
	})
}

func TestAShrinkDuringAFlapOfTheBalancerKeepsTheGoodInstances(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(4, balanced.With(args{"max_size": 10}))
		w.ok(args{"launch_config_name": "new", "desired_capacity": 8})
		w.pass(time.Minute)
		w.Balancers[frontEnd] = &asgfake.Balancer{FailsAll: true}
		defer w.meanwhile(5*time.Second, func() { delete(w.Balancers, frontEnd) })()
		w.try(replaceAll.With(args{"desired_capacity": 4}))
		w.equal("images", w.images(), "ami-old:4")
	})
}

func TestAHeavyInstanceThatTheCleanUpLaunchesCostsNoServingCapacity(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		node := args{"launch_template": args{"launch_template_name": "node"}}
		weights := args{"m5.large": 1, "m5.2xlarge": 4}
		g := w.create(4, node.With(balanced).With(weighted("m5.large,m5.2xlarge", weights)).With(args{"vpc_zone_identifier": "subnet-a"}))
		w.ok(weighted("m5.2xlarge,m5.large", weights))
		template.Images = append(template.Images, asgfake.ImageSick)
		w.neverBelow(3)
		defer w.meanwhile(time.Minute, func() {
			_, _ = w.TerminateInstanceInAutoScalingGroup(&autoscaling.TerminateInstanceInAutoScalingGroupInput{
				InstanceId: g.Members[0].InstanceId, ShouldDecrementDesiredCapacity: new(false),
			})
		})()
		w.fails(node.With(args{"replace_all_instances": true}), "gone back")
		w.pass(10 * time.Minute)
		w.equal("serving capacity", w.Healthy(g), 4)
	})
}
