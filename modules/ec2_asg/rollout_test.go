package ec2asg

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

// The clock is synctest's, so this measures the polling and not the machine.
func TestWaitingIsPromptAndSparing(t *testing.T) {
	for _, boot := range []time.Duration{60 * time.Second, 61100 * time.Millisecond} { // the second just misses a poll
		for _, batch := range []int{1, 5, 20} {
			inWorld(t, func(w *world) {
				w.Boot = boot
				w.create(20, args{"health_check_type": "ELB", "load_balancers": "front", "vpc_zone_identifier": "subnet-a"}) // one zone needs no spare launch
				start := time.Now()
				w.ok(replaceAll.With(args{"replace_batch_size": batch}))
				took, ideal := time.Since(start), time.Duration(20/batch)*boot+w.Drain
				polls := w.Count("DescribeAutoScalingGroups")
				w.t.Logf("boot %v, batch %d: %.1f%% over the ideal, a poll every %.2f s", boot, batch, 100*(took.Seconds()/ideal.Seconds()-1), took.Seconds()/float64(polls))
				if took > ideal*105/100 || took < time.Duration(polls)*2*time.Second {
					w.t.Errorf("took %v for an ideal %v, with %d polls", took, ideal, polls)
				}
			})
		}
	}
}

func TestFailureSaysWhatWasDoneAndAwaited(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageSick)
		w.create(2, args{"health_check_type": "ELB", "target_group_arns": numbered(targetGroup, 0, 2)})
		result := w.fails(replaceAll, "stopped after 0 of 2: timed out after 5m0s: new instances are not healthy")
		for _, want := range []string{
			"is unhealthy (Target.FailedHealthChecks) in target group tg-1", "The group is back at min 1, desired 2, max 4",
			`gone back to launching from launch configuration "old"`,
		} {
			w.equal(want, strings.Contains(result.Get("msg").Str, want), true)
		}
		message := result.Get("msg").Str
		w.equal("starts with the cause: "+message, strings.HasPrefix(message, `replace instances of group "web": stopped after`), true)
		w.equal("ends with the group's state: "+message, strings.HasSuffix(message, `launch configuration "old"`), true)
		for _, want := range []string{"raise the desired capacity to 3", "terminate new instance i-"} {
			w.equal(want, strings.Contains(result.Get("steps").Raw, want), true)
		}
		w.equal("changed", result.Get("changed"), true)
	})
}

func TestAMistypedTemplateIsTheWholeMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		const want = `launch template "wbe" does not exist`
		result := w.fails(args{"launch_template": args{"launch_template_name": "wbe"}}, want)
		w.equal("message", result.Get("msg").Str, want)
	})
}

func TestOnlyALastingLaunchFailureEndsTheWait(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		w.AddConfiguration("missing", asgfake.ImageMissing)
		w.AddConfiguration("scarce", asgfake.ImageScarce)
		start := time.Now()
		w.fails(replaceAll.With(args{"launch_config_name": "missing"}), "AWS cannot launch an instance: The image id '[ami-missing]' does not exist")
		w.equal("ended early", time.Since(start) < 10*time.Second, true)
		w.fails(replaceAll.With(args{"launch_config_name": "scarce"}), "timed out after 5m0s: new instances are not healthy: 1 not launched yet; the last launch failed: We currently")
		w.LaunchDelay = 5 * time.Second // the old failures are still the newest activities
		w.converges(replaceAll)
		w.fails(args{"name": "other", "launch_config_name": "missing", "min_size": 1, "max_size": 1}, "AWS cannot launch an instance")
	})
}

func TestPauseGivesNewInstancesTimeToFail(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageCrashes)
		w.create(2, nil)
		before := w.ids()
		w.fails(replaceAll.With(args{"replace_batch_pause": 30, "wait_timeout": 100}), "is Unhealthy")
		w.equal("instances", w.ids(), before)
	})
}

func TestWhatCountsAsOutdated(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, nil)
		w.unchanged(args{"replace_all_instances": true})
		w.unchanged(args{"replace_instances": w.ids()[0]})
		w.equal("warning", w.unchanged(args{"replace_instances": "i-gone"}).Get("warnings.0"), `Not in group "web", so not replaced: i-gone.`)

		w.ok(args{"launch_config_name": "new"})
		_, _ = w.DeleteLaunchConfiguration(&autoscaling.DeleteLaunchConfigurationInput{LaunchConfigurationName: new("old")})
		before := w.ids()
		w.equal("after a deleted configuration", texts(w.converges(args{"replace_all_instances": true}).Get("replaced_instances")), before)

		template := w.AddTemplate("node", "ami-1")
		byName := args{"launch_template": args{"launch_template_name": "node"}, "replace_all_instances": true}
		w.converges(byName)
		template.Images = append(template.Images, "ami-2")
		w.unchanged(args{"replace_all_instances": true})
		w.converges(byName)
		w.equal("image", g.Counted()[0].Image, "ami-2")
		w.equal("without the check", w.ok(byName.With(args{"lt_check": false})).Get("replaced_instances.#"), 2)
	})
}

func TestGroupMovesFromALaunchConfigurationToItsStandIn(t *testing.T) {
	inWorld(t, func(w *world) {
		const name = "acme compute"
		w.AddConfiguration(name, "ami-old")
		w.create(2, args{"launch_config_name": name})
		w.AddTemplate(launchconfig.TemplateName(name), "ami-new").Tags = map[string]string{launchconfig.NameTag: name}
		task := args{"launch_config_name": name, "replace_all_instances": true}
		result := w.converges(task)
		w.equal("replaced", result.Get("replaced_instances.#"), 2)
		w.equal("name", result.Get("launch_config_name"), name)
		w.equal("template shown", strings.Contains(result.Get("instance_facts").Raw+result.Get("launch_template").Raw, "Template"), false)
		w.equal("without the check", w.ok(task.With(args{"lc_check": false})).Get("replaced_instances.#"), 2)
	})
}

func TestRolloutWorksUnderThePythonModulesPolicy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(3, nil)
		w.deny("DescribeScalingActivities", "SetInstanceProtection", "DescribeLaunchTemplates")
		w.AddConfiguration("bad", asgfake.ImageStuck)
		before := w.ids()
		w.fails(replaceAll.With(args{"launch_config_name": "bad"}), "back at min 1, desired 3, max 5")
		w.equal("instances", w.ids(), before)
		w.converges(replaceAll)
	})
}

func TestCleanUpGoesOnWhenProtectionKeepsFailing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddConfiguration("new", asgfake.ImageStuck)
		w.create(3, nil)
		before := w.ids()
		w.Before = func(call awstest.Call) error {
			if call.Operation == "SetInstanceProtection" {
				return awstest.Refusal("LimitExceeded", "no")
			}
			return nil
		}
		w.fails(replaceAll, "back at min 1, desired 3, max 5")
		w.equal("instances", w.ids(), before)
	})
}

func TestRolloutThatCannotWorkIsRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, args{"suspend_processes": "AZRebalance"})
		w.fails(replaceAll.With(args{"suspend_processes": "Launch"}), "has Launch suspended")
		tags := args{}
		for _, key := range numbered("k%d", 0, 50) {
			tags[key] = "v"
		}
		w.fails(replaceAll.With(args{"tags": []args{tags}}), "no room for ansiblego:rollout")
		w.fails(args{"replace_instances": ""}, "replace_instances holds an empty item")
		w.equal("writes", w.Writes(), 0)
	})
}

func TestWeightedAndStandbyInstances(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-old")
		task := args{"launch_template": args{"launch_template_name": "node"}, "mixed_instances_policy": args{"instance_types": "m5.large"}}
		g := w.create(0, task)
		g.MixedInstancesPolicy.LaunchTemplate.Overrides[0].WeightedCapacity = new("4")
		w.ok(args{"desired_capacity": 12, "max_size": 12})
		g.Members[0].LifecycleState, g.DesiredCapacity = types.LifecycleStateStandby, aws.Int32(8)
		template.Images = append(template.Images, "ami-new")
		w.After = func(awstest.Call) error {
			w.equal("enough capacity", w.Healthy(g) >= 8, true)
			return nil
		}
		result := w.converges(task.With(args{"replace_all_instances": true}))
		w.equal("replaced", result.Get("replaced_instances.#"), 2)
		w.equal("launches", g.Launched, 5)
		w.equal("warning", result.Get("warnings.0"), "Not replacing instances in Standby: "+g.Members[0].ID()+".")
	})
}

func TestScalingDuringARolloutIsKept(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, args{"max_size": 20})
		w.after(90*time.Second, func() { g.DesiredCapacity = aws.Int32(9) })
		w.ok(replaceAll)
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 2, Desired: 9, Max: 20})
		w.equal("launches", g.Launched, 4+9)
	})
}

func TestLaunchThatLandsDuringTheCleanUpCostsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(3, nil)
		before := w.ids()
		w.LaunchDelay = 2 * time.Second
		ctx, cancel := context.WithTimeout(w.t.Context(), 1500*time.Millisecond)
		defer cancel()
		ansiblemodtest.Run(ctx, w.t, w.Module, web(replaceAll))
		w.pass(time.Minute)
		w.equal("instances", w.ids(), before)
	})
}

func TestStaleReadsDoNotMisleadARollout(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, nil)
		w.ReadLag = 1500 * time.Millisecond
		w.converges(replaceAll.With(args{"replace_batch_size": 2}))
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 2, Desired: 4, Max: 6})
		w.equal("launches", g.Launched, 8)
		w.equal("result after a resize", w.ok(args{"desired_capacity": 5}).Get("viable_instances"), 5)
	})
}
