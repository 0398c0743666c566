package ec2asg

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// A failure disarms the bad source.

func TestScalingAfterAFailedRolloutKeepsGoodInstances(t *testing.T) {
	for _, setEarlier := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageStuck)
			w.create(4, args{"max_size": 8})
			if setEarlier {
				w.ok(args{"launch_config_name": "new"})
			}
			w.neverBelow(4)
			w.says(w.fails(replaceAll, "stopped after 0 of 4"), `gone back to launching from launch configuration "old"`)
			for _, desired := range []int32{8, 4} {
				w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: &desired})
				w.pass(10 * time.Minute)
			}
			w.equal("images", w.images(), "ami-old:4")
		})
	}
}

func TestAFloatingVersionIsPinnedAndTheTemplateLeftAlone(t *testing.T) {
	for _, version := range []string{"$Latest", "$Default"} {
		for _, policy := range []args{nil, {"mixed_instances_policy": args{"instance_types": "m5.large,m6i.large"}}} {
			inWorld(t, func(w *world) {
				template := w.AddTemplate("node", "ami-old")
				follow := args{"launch_template": args{"launch_template_name": "node", "version": version}}
				g := w.create(2, follow.With(balanced).With(policy))
				template.Images, template.Default = append(template.Images, asgfake.ImageSick), 2
				w.says(w.fails(args{"replace_all_instances": true}, `version 1 of launch template "node"`), "follows "+version+" again only")
				w.equal("launches", w.launchesImage(), "ami-old")
				w.equal("default version", template.Default, 2)
				w.equal("has its policy", g.MixedInstancesPolicy != nil, policy != nil)
			})
		}
	}
}

func TestThePreviousInstanceTypesComeBack(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		node := args{"launch_template": args{"launch_template_name": "node"}}
		w.create(2, node.With(args{"mixed_instances_policy": args{"instance_types": "m5.large"}}))
		template.Images = append(template.Images, asgfake.ImageStuck)
		w.fails(node.With(args{"mixed_instances_policy": args{"instance_types": "m7g.large"}, "replace_all_instances": true}), "gone back")
		w.equal("types", w.ok(nil).Get("mixed_instances_policy"), `["m5.large"]`)
	})
}

func TestTheGroupGoesBackToWhatMostGoodInstancesRun(t *testing.T) {
	inWorld(t, func(w *world) {
		for name, image := range map[string]string{"most": "ami-most", "sick": asgfake.ImageSick, "new": asgfake.ImageStuck} {
			w.AddConfiguration(name, image)
		}
		w.create(1, balanced.With(args{"max_size": 9}))
		w.ok(args{"launch_config_name": "most", "desired_capacity": 3})
		w.ok(args{"launch_config_name": "sick", "desired_capacity": 6})
		w.fails(replaceAll, "stopped after 0 of 6")
		w.equal("launches", w.launchesImage(), "ami-most")
	})
}

func TestADeletedOldSourceIsReported(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageStuck)
		w.create(2, nil)
		defer w.meanwhile(time.Minute, func() {
			_, _ = w.DeleteLaunchConfiguration(&autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: new("old")})
		})()
		w.fails(replaceAll, `It still launches from launch configuration "new", because what its old instances run has been deleted`)
		w.equal("sizes", w.sizeText(), "1/2/4")
	})
}

func TestAnInterruptionUndoesTheSourceOnlyBeforeABatchHasPassed(t *testing.T) {
	for after, want := range map[time.Duration]string{30 * time.Second: "ami-old", 90 * time.Second: "ami-new"} {
		inWorld(t, func(w *world) {
			w.create(3, nil)
			ctx, cancel := context.WithTimeout(w.t.Context(), after)
			defer cancel()
			w.says(ansiblemodtest.Run(ctx, w.t, w.Module, web(replaceAll)), "back at min 1, desired 3, max 5")
			w.equal("launches", w.launchesImage(), want)
		})
	}
}

func TestASourceSetMeanwhileIsKeptAndTheTaskFails(t *testing.T) {
	for _, theirs := range []string{"old", "third"} {
		inWorld(t, func(w *world) {
			w.AddConfiguration("third", "ami-third")
			w.create(4, nil)
			w.neverBelow(4)
			defer w.meanwhile(90*time.Second, func() { w.update(autoscaling.UpdateAutoScalingGroupInput{LaunchConfigurationName: &theirs}) })()
			w.says(w.fails(replaceAll, "stopped after 1 of 4"), "which someone else has set")
			w.equal("launches", w.launchesImage(), "ami-"+theirs)
			w.equal("images", w.images(), "ami-new:1 ami-old:3")
		})
	}
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		g := w.create(4, args{"launch_template": args{"launch_template_name": "node", "version": "$Latest"}})
		template.Images = append(template.Images, "ami-new")
		defer w.meanwhile(90*time.Second, func() { template.Images = append(template.Images, "ami-newer") })()
		w.fails(args{"replace_all_instances": true}, "someone has made the group launch from version 3")
		w.equal("version", aws.ToString(g.LaunchTemplate.Version), "$Latest")
	})
}

func TestTheSourceGoesBackEvenIfTheBalancersCannotBeRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, balanced)
		defer w.meanwhile(30*time.Second, func() { w.deny("DescribeTargetHealth") })()
		w.says(w.fails(replaceAll, "elasticloadbalancing:DescribeTargetHealth"), "back at min 1, desired 2, max 4")
		w.equal("launches", w.launchesImage(), "ami-old")
	})
}

func TestOutdatedInstancesThatJoinGetTheirOwnTimeout(t *testing.T) {
	inWorld(t, func(w *world) {
		w.LaunchDelay, w.Boot = 10*time.Second, 2*time.Minute
		w.create(2, balanced.With(args{"max_size": 10}))
		w.update(autoscaling.UpdateAutoScalingGroupInput{DesiredCapacity: new(int32(8))}) // a scaling policy, just before
		w.pass(time.Second)
		w.equal("failed", w.try(replaceAll).Get("failed").Bool(), false)
		w.equal("images", w.images(), "ami-new:8")
	})
}

func TestTheSourceIsUndoneThoughAReadKeepsFailing(t *testing.T) {
	t.Run("balancer", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.AddConfiguration("new", asgfake.ImageSick)
			w.create(4, balanced)
			began := time.Now()
			w.Before = func(call awstest.Call) error {
				if call.Operation == "DescribeTargetHealth" && call.At.Sub(began) > 90*time.Second {
					return awstest.Unreachable
				}
				return nil
			}
			w.try(replaceAll)
			w.equal("launches", w.launchesImage(), "ami-old")
		})
	})
	t.Run("deleted template", func(t *testing.T) {
		inWorld(t, func(w *world) {
			w.AddTemplate("node", asgfake.ImageSick)
			g := w.create(4, balanced)
			defer w.meanwhile(90*time.Second, func() { w.Templates = nil })()
			result := w.fails(args{"launch_template": args{"launch_template_name": "node", "version": "$Latest"}, "replace_all_instances": true}, "stopped")
			w.t.Log(result.Get("msg"))
			w.equal("back on the launch configuration", g.LaunchConfigurationName != nil, true)
		})
	})
}

func TestADetachedInstanceIsReplacedFromTheNewSource(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		ids := w.ids()
		w.try(args{"launch_config_name": "new", "detach_instances": ids[0], "replace_instances": ids[1]})
		w.equal("images", w.images(), "ami-new:2")
	})
}

// moto reports a template's default version for every instance, whatever it launched.
func TestReplacementsThatComeUpOutdatedEndTheRollout(t *testing.T) {
	inWorld(t, func(w *world) {
		w.Boot, w.Drain = 0, 0
		template := w.AddTemplate("node", "ami-old")
		g := w.create(3, args{"launch_template": args{"launch_template_name": "node", "version": "$Latest"}})
		template.Images = append(template.Images, "ami-new")
		first := g.Members[0].LaunchTemplate
		w.Before = func(awstest.Call) error {
			for _, i := range g.Members {
				i.LaunchTemplate = first
			}
			return nil
		}
		w.fails(args{"replace_all_instances": true}, "new instances keep coming up outdated")
		if g.Launched > 12 {
			t.Errorf("%d launches in a group of 3", g.Launched)
		}
	})
}

func TestAFailedTemplateReadInTheCleanUpCondemnsNoInstance(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		g := w.create(2, balanced.With(followsLatest).With(args{"vpc_zone_identifier": "subnet-a"}))
		template.Images = append(template.Images, "ami-new")
		w.ok(args{"warm_pool": args{"min_size": 3}})
		w.pass(5 * time.Minute)
		w.Before = func(call awstest.Call) error {
			if call.Operation == "DescribeLaunchTemplates" && !strings.Contains(w.images(), "old") && *g.MinSize == 1 {
				return awstest.Unreachable
			}
			return nil
		}
		w.try(followsLatest.With(args{"replace_all_instances": true}))
		w.equal("calls that size the pool", w.Count("PutWarmPool"), 1)
	})
}

func TestAnOverrideTemplateGoesBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-old")
		arm := w.AddTemplate("arm", "ami-old")
		g := w.create(0, balanced.With(followsLatest).With(args{"max_size": 9, "mixed_instances_policy": args{"instance_types": "m6g.large,m5.large"}}))
		g.MixedInstancesPolicy.LaunchTemplate.Overrides[0].LaunchTemplateSpecification = &asgx.Template{LaunchTemplateId: &arm.ID, LaunchTemplateName: &arm.Name, Version: new("$Latest")}
		w.ok(args{"desired_capacity": 4})
		w.pass(time.Minute)
		arm.Images = append(arm.Images, asgfake.ImageSick)
		w.neverBelow(4)
		w.try(followsLatest.With(args{"replace_all_instances": true}))
		w.ok(args{"desired_capacity": 6})
		w.equal("images", w.images(), "ami-old:6")
	})
}
