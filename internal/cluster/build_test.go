package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func TestNoRunLowersCapacityUnasked(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 18, good)
		for _, action := range []Action{Provision, Upgrade} {
			w.refuses(action, "demo.web.1 has a desired capacity of 18, and the cluster file says max_size: 8. Raise max_size, or pass -e allow_shrink=true")
		}
		w.ok(Upgrade, shrink)
		w.serves("web.1=18 web.2=8")
	})
}

func TestAGroupThatGrowsAfterThePlanIsNotCut(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good)
		provision := w.start(w.t.Context(), Provision)
		time.Sleep(time.Second / 2) // it is claiming the cluster
		w.scale("demo.web.1", 18)
		w.failed(provision(), "desired capacity of 18")
	})
}

func TestUpgradeEndsOnlyWhenEveryNewNodeServes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 6, good, front)
		w.images = append(w.images, asgfake.ImageFlaky)
		w.released(w.fails(Upgrade, "demo.web.2 has 4 of 6 nodes serving"))
		w.refuses(Inventory, "not offered for draining")
		if groups := w.ok(Status).Get("inventory.#.name").Raw; groups != `["demo_generation_1","demo_generation_2"]` {
			t.Errorf("status fills %s", groups)
		}
	})
}

func TestUpgradeCatchesUpWithTheOldGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		upgrade := w.start(w.t.Context(), Upgrade)
		time.Sleep(30 * time.Second)
		w.scale("demo.web.1", 4)
		w.released(upgrade())
		w.serves("web.1=4 web.2=4")
		w.unchanged(Upgrade)

		w.scale("demo.web.1", 7)
		w.ok(Upgrade)
		w.serves("web.1=7 web.2=7")
	})
}

func TestUpgradeWhileReadsLag(t *testing.T) {
	inWorld(t, func(w *world) {
		w.file["web"]["canary"] = true
		w.add("demo.web.1", 3, good, front)
		w.ReadLag = 4 * time.Second
		w.ok(Upgrade)
		w.serves("web.1=3 web.2=3")
	})
}

func TestUpgradeToAnotherTargetGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.file["web"]["target_group_arns"] = []string{back}
		predicted := w.ok(Upgrade, Args{"_ansible_check_mode": true})
		if warning := predicted.Get("warnings.0").Str; !strings.Contains(warning, "demo.web.1 serves in target group front") {
			t.Errorf("check mode warns %q", warning)
		}
		w.fails(Upgrade, "demo.web.2 is not attached to "+front)

		w.Do(func() { w.Balancers[front] = &asgfake.Balancer{NoListener: true} })
		w.ok(Upgrade)
		w.ok(Retire)
		w.serves("web.2=2")
	})
}

func TestUpgradeDoesNotFightAnOperator(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		upgrade := w.start(w.t.Context(), Upgrade)
		time.Sleep(30 * time.Second)
		w.scale("demo.web.2", 0)
		w.failed(upgrade(), "desired capacity of 0, and needs 2")
	})
}

func TestUpgradeFailsEarlyIfNothingCanLaunch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good)
		w.images = append(w.images, asgfake.ImageMissing)
		began := time.Now()
		w.fails(Upgrade, "AWS cannot launch an instance")
		if took := time.Since(began); took > time.Minute {
			t.Errorf("it took %v", took)
		}
	})
}

func TestCanary(t *testing.T) {
	inWorld(t, func(w *world) {
		w.file["web"] = merged(w.file["web"], Args{"canary": true, "min_size": 3})
		w.add("demo.web.1", 6, good, front)
		w.images = append(w.images, sick)
		for range 2 {
			w.fails(Upgrade, "wait for the canary of demo.web.2")
		}
		if launched := w.Groups["demo.web.2"].Launched; launched != 1 {
			t.Errorf("%d sick nodes were launched", launched)
		}
		w.refuses(Retire, "needs 6")
		w.ok(Rollback)

		w.file["web"]["image"] = Args{"id": good}
		w.ok(Upgrade)
		w.serves("web.1=6 web.2=6")
		if least := *w.Groups["demo.web.2"].MinSize; least != 3 {
			t.Errorf("min_size is %d", least)
		}
		w.unchanged(Upgrade)
	})
}

func TestMistakesComeBeforeTheFirstChange(t *testing.T) {
	for want, mistake := range map[string]Args{
		"no available image of the owner self is named missing-*": {"image": Args{"name": "missing-*"}},
		"the image ami-gone does not exist":                       {"image": Args{"id": "ami-gone"}},
		"has no subnet nodes-z and no security group db":          {"subnets": []string{"nodes-z"}, "security_groups": []string{"db"}},
		"there is no user data for demo.worker.1":                 {"user_data_template": "user_data.j2"},
	} {
		inWorld(t, func(w *world) {
			w.declare("worker")
			w.file["worker"] = merged(w.file["worker"], mistake)
			w.refuses(Provision, want)
		})
	}
}

func TestANodeGroupHeldOnAnOldImageDoesNotHoldBackTheOthers(t *testing.T) {
	inWorld(t, func(w *world) {
		w.declare("worker")
		w.file["web"]["image"] = Args{"id": good}
		for _, name := range []string{"demo.web.1", "demo.worker.1", "demo.web.2"} {
			w.add(name, 1, good)
		}
		w.images = append(w.images, "ami-newer")
		w.ok(Upgrade)
		if image := w.fleet().find("demo.worker.2").tag(tagImage); image != "ami-newer" {
			t.Errorf("got %s", image)
		}
	})
}

func TestOmittedSettings(t *testing.T) {
	tag := func(key, value string, propagate bool) types.TagDescription {
		return types.TagDescription{Key: &key, Value: &value, PropagateAtLaunch: &propagate}
	}
	f := newFleet("demo", []types.AutoScalingGroup{{
		AutoScalingGroupName: new("demo.web.1"), HealthCheckType: new("EC2"), HealthCheckGracePeriod: new(int32(77)), TargetGroupARNs: []string{front},
		Tags: []types.TagDescription{
			tag("Name", "demo.web.1", true), tag("team", "a", true), tag("cost", "old", false), tag("autoscaler", "on", false),
			tag("aws:x", "1", true), tag(tagAdded, "", false), tag(tagOwnerPrefix+"x", "upgrade 1", false),
		},
	}})
	options := func(t *target) gjson.Result {
		args, _ := t.groupArgs(f, false)
		return gjson.ParseBytes(ansiblemod.Marshal(args))
	}
	file := &NodeGroup{Name: "web", MaxSize: 2, Tags: map[string]string{"cost": "new"}}

	live := options(&target{name: "demo.web.1", file: file})
	for _, option := range []string{"desired_capacity", "health_check_period", "health_check_type", "termination_policies", "target_group_arns", "tags.0.Name"} {
		if live.Get(option).Exists() {
			t.Errorf("a live group is sent %s", option)
		}
	}

	next := options(&target{cluster: "demo", name: "demo.web.2", serial: 2, predecessor: "demo.web.1", imageID: good, file: file})
	want := `[77,"EC2",["` + front + `"],[{"Name":"demo.web.2","ansiblego:cluster":"demo","ansiblego:image":"ami-good","ansiblego:node-group":"web",` +
		`"cost":"new","deployment_serial":"2","team":"a"},{"autoscaler":"on","propagate_at_launch":false}]]`
	if got := next.Get("[health_check_period,health_check_type,target_group_arns,tags]").Raw; got != want {
		t.Errorf("the next generation gets\n%s, want\n%s", got, want)
	}

	file.TargetGroups = []string{back}
	if !options(&target{name: "demo.web.1", file: file}).Get("wait_for_instances").Bool() {
		t.Error("a live group's target groups are swapped without waiting")
	}
	if got := options(&target{name: "demo.batch.1", file: file}).Get("health_check_type").Str; got != "ELB" {
		t.Errorf("a first generation with a target group gets the check %q", got)
	}
}

func TestSummary(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.add("demo.web.2", 2, sick, front)
		w.add("demo.batch.1", 1, good)
		w.images = []string{good, sick, "ami-fixed"}
		var lines []string
		for _, line := range w.ok(Status).Get("summary").Array() {
			lines = append(lines, line.Str)
		}
		want := `demo in us-east-1: an upgrade to generation 2 is under way.
demo.batch.1: 1 of 1 serving, min 0, max 30, image ami-good (node-0)
demo.web.1: 2 of 2 serving, min 0, max 30, image ami-good (node-0)
demo.web.2: 0 of 2 serving, min 0, max 30, image ami-sick (node-1)
demo.batch.1 is not in the cluster file and is left alone. To remove it, run destroy.yml with -e destroy=demo.batch
demo.web.2 is not on the image that the cluster file now picks, ami-fixed (node-2). To use that, roll back and upgrade again.
Next: wait for the new nodes with upgrade.yml, or go back with rollback.yml: demo.web.2 has 0 of 2 nodes serving: i-`
		if got := strings.Join(lines, "\n"); !strings.HasPrefix(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	})
}

func TestInventoryGroupsStayTrueWithinOneRun(t *testing.T) {
	inWorld(t, func(w *world) {
		w.declare("worker")
		after := func(result gjson.Result) Args { return Args{"memory": result.Get("memory").Value()} }
		provisioned := after(w.ok(Provision))
		// current_nodes holds the workers, which would be drained with no successor.
		w.refuses(Upgrade, "current_nodes already holds the nodes of us-east-1/demo.worker.1", provisioned, only("web"))

		rolledBack := after(w.ok(Rollback, after(w.ok(Upgrade, provisioned))))
		w.refuses(Upgrade, "already holds the nodes of us-east-1/demo.web.2", rolledBack)
	})
}

func TestCheckModeWritesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, action := range []Action{Provision, Upgrade, Rollback, Upgrade, Retire, Destroy} {
			before := w.writes()
			predicted := w.ok(action, Args{"_ansible_check_mode": true, "destroy": "demo"})
			if w.writes() != before {
				t.Errorf("%s wrote in check mode", action)
			}
			if got := w.ok(action, Args{"destroy": "demo"}).Get("steps").Raw; got == "" || got != predicted.Get("steps").Raw {
				t.Errorf("%s predicted %s, and did %s", action, predicted.Get("steps"), got)
			}
		}
	})
}

func TestAFailedSwapGivesAdviceThatSuitsThePlaybooks(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("demo.web.1", 2, good, front)
		w.file["web"]["target_group_arns"] = []string{back}
		w.Before = func(call awstest.Call) error {
			if call.Operation == "UpdateAutoScalingGroup" {
				return awstest.Refusal("ValidationError", "no")
			}
			return nil
		}
		w.fails(Provision, "detach "+front+" from the group yourself")
	})
}
