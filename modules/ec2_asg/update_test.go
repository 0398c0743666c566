package ec2asg

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

const topic = "arn:aws:sns:us-east-1:123456789012:events"

var everything = args{
	"launch_config_name": "old", "min_size": 1, "desired_capacity": 2, "max_size": 4, "vpc_zone_identifier": []string{"subnet-a", "subnet-b"},
	"load_balancers": []string{"a", "b"}, "target_group_arns": numbered(targetGroup, 0, 2), "health_check_type": "ELB", "health_check_period": 30,
	"default_cooldown": 10, "default_instance_warmup": 20, "max_instance_lifetime": 86400, "capacity_rebalance": true, "protected_from_scale_in": true,
	"termination_policies": []string{"OldestInstance", "Default"}, "suspend_processes": []string{"AZRebalance", "ScheduledActions"},
	"tags":               []args{{"a.b": 1, "名前 *": true}, {"c": "{{ x }}", "propagate_at_launch": "no"}},
	"notification_topic": topic, "metrics_collection": true, "metrics_list": []string{"GroupMinSize", "GroupMaxSize"}, "placement_group": "near",
}

func TestCreate(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.converges(everything)
		for path, want := range map[string]string{
			"viable_instances": "2", "healthcheck_type": "ELB", "launch_config_name": "old", "vpc_zone_identifier": "subnet-a,subnet-b",
			"target_group_names": `["tg-1","tg-0"]`, "default_instance_warmup": "20", "capacity_rebalance": "true", "metrics_collection.#": "2",
			`tags.#(Key=="a.b").Value`: "1", `tags.#(Key=="c").PropagateAtLaunch`: "false", `tags.#(Value=="True").Key`: "名前 *",
			"instance_facts.*.lifecycle_state": "InService",
			// The keys of amazon.aws 12.
			"instance_ids.#": "2", "instance_details.0.health_status": "HEALTHY", "launch_configuration_name": "old", "health_check_type": "ELB",
			"suspended_processes.#": "2", "enabled_metrics.#": "2", "load_balancer_names.#": "2", `tags.#(key=="a.b").value`: "1",
		} {
			w.equal(path, result.Get(path), want)
		}
		w.equal("notifications", len(w.group().Notifications[topic]), 4)
	})
	inWorld(t, func(w *world) {
		w.fails(args{"min_size": 1}, "creating it needs launch_config_name or launch_template, max_size")
		result := w.converges(args{"launch_config_name": "old", "min_size": "2", "max_size": "3"})
		w.equal("defaults", result.Get("[desired_capacity,availability_zones.#,healthcheck_grace_period,termination_policies,max_instance_lifetime]"), `[2,3,300,["Default"],null]`)
	})
}

func TestResizeIsOneWriteAndLeavesTheRest(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, everything)
		rest := func() string {
			settings := g.AutoScalingGroup
			settings.MinSize, settings.DesiredCapacity, settings.MaxSize = nil, nil, nil
			return string(ansiblemod.Marshal([]any{settings, g.Notifications}))
		}
		before := rest()
		w.unchanged(nil)
		w.equal("calls of a task with nothing to do", len(w.Calls), 1)
		w.converges(args{"min_size": 5, "max_size": 9, "purge_tags": true})
		w.equal("writes", w.Writes(), 1)
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 5, Desired: 5, Max: 9})
		w.equal("other settings", rest(), before)
	})
}

func TestOrderIsNoChange(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, everything)
		w.unchanged(everything.With(args{
			"vpc_zone_identifier": "subnet-b, subnet-a", "load_balancers": "['b', 'a']", "availability_zones": "us-east-1b,us-east-1a",
			"metrics_list": "GroupMaxSize,GroupMinSize", "suspend_processes": "ScheduledActions,AZRebalance",
			"tags": []args{{"c": "{{ x }}"}, {"名前 *": "True", "a.b": "1"}}, "purge_tags": true,
		}))
		w.converges(args{"termination_policies": "Default,OldestInstance"})
	})
}

func TestEachSettingChangesAndClears(t *testing.T) {
	for _, c := range []struct {
		task       args
		path, want string
	}{
		{args{"load_balancers": []string{}}, "load_balancers", "[]"},
		{args{"target_group_arns": numbered(targetGroup, 1, 3)}, "target_group_names", `["tg-2","tg-1"]`},
		{args{"target_group_arns": []string{}}, "target_group_arns", "[]"},
		{args{"termination_policies": []string{}}, "termination_policies", `["Default"]`},
		{args{"suspend_processes": []string{}}, "diff.after.suspend_processes", "[]"},
		{args{"metrics_collection": false}, "metrics_collection", "[]"},
		{args{"metrics_list": "GroupMinSize,GroupTotalInstances"}, "metrics_collection.#.Metric", `["GroupMinSize","GroupTotalInstances"]`},
		{args{"notification_topic": topic, "notification_types": []string{}}, "diff.after.notification_types", "[]"},
		{args{"notification_topic": topic, "notification_types": "autoscaling:EC2_INSTANCE_LAUNCH"}, "diff.after.notification_types.#", "1"},
		{args{"tags": []args{}, "purge_tags": true}, "tags.#.Key", `["aws:cloudformation:stack-name"]`},
		{args{"tags": []args{{"d": ""}}}, "tags.#", "5"},
		{args{"tags": []args{{"c": "other"}}}, `tags.#(Key=="c").PropagateAtLaunch`, "false"},
		{args{"max_instance_lifetime": 0}, "max_instance_lifetime", ""},
		{args{"default_instance_warmup": -1}, "default_instance_warmup", ""},
		{args{"default_instance_warmup": 0}, "default_instance_warmup", "0"},
		{args{"capacity_rebalance": false}, "capacity_rebalance", "false"},
		{args{"protected_from_scale_in": false}, "new_instances_protected_from_scale_in", "false"},
		{args{"health_check_type": "EC2", "health_check_period": 0}, "[healthcheck_type,healthcheck_grace_period]", `["EC2",0]`},
		{args{"vpc_zone_identifier": "subnet-c"}, "vpc_zone_identifier", "subnet-c"},
		{args{"launch_config_name": "new"}, "launch_config_name", "new"},
	} {
		inWorld(t, func(w *world) {
			g := w.create(2, everything)
			g.Tags = append(g.Tags, types.TagDescription{Key: new("aws:cloudformation:stack-name"), Value: new("s"), PropagateAtLaunch: new(true)})
			w.equal(c.path, w.converges(c.task).Get(c.path), c.want)
		})
	}
}

func TestBadInputChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, everything)
		for want, task := range map[string]args{
			"name is empty":                             {"name": " ", "state": "absent"},
			"load_balancers holds an empty item":        {"load_balancers": ""},
			"a group in a VPC needs a subnet":           {"vpc_zone_identifier": []string{}},
			"to purge all tags, give tags: []":          {"tags": []args{{}}, "purge_tags": true},
			`"maybe" is not a boolean`:                  {"tags": []args{{"a": "b", "propagate_at_launch": "maybe"}}},
			"is reserved":                               {"tags": []args{{"aws:x": "b"}}},
			"min 1, desired 9, max 4":                   {"desired_capacity": 9},
			"'replace_batch_size' must be at least 1":   {"replace_batch_size": 0},
			"at most 50 load balancers":                 {"load_balancers": numbered("lb-%d", 0, 51)},
			"launch configuration typo was not found":   {"launch_config_name": "typo"},
			`launch template "typo" does not exist`:     {"launch_template": args{"launch_template_name": "typo"}},
			"version must be a version number":          {"launch_template": args{"launch_template_name": "typo", "version": "newest"}},
			"mixed_instances_policy needs launch_templ": {"mixed_instances_policy": args{"instance_types": "m5.large"}},
			"below min_size 1":                          {"detach_instances": w.ids(), "decrement_desired_capacity": true},
		} {
			w.equal("changed", w.fails(args{"default_cooldown": 99, "tags": []args{{"x": "y"}}}.With(task), want).Get("changed"), false)
		}
		w.equal("writes", w.Writes(), 0)
		w.deny("DescribeAutoScalingGroups")
		w.fails(args{"state": "absent"}, "The caller needs the IAM permission autoscaling:DescribeAutoScalingGroups")
	})
}

func TestCheckModeCanFollowAPretendedLaunchConfiguration(t *testing.T) {
	inWorld(t, func(w *world) {
		task := args{"launch_config_name": "later", "min_size": 1, "max_size": 1}
		w.equal("changed", w.ok(task.Check()).Get("changed"), true)
		w.after(2*time.Second, func() { w.AddConfiguration("later", "ami-new") })
		w.equal("after a lagging read", w.ok(task).Get("launch_config_name"), "later")
	})
}

func TestWaitingForBalancers(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, args{"health_check_type": "ELB", "load_balancers": "a,b"})
		g.Members[0].Sick = true
		w.unchanged(args{"load_balancers": "a,b"})
		w.fails(args{"wait_for_balancers": "desired_capacity", "wait_timeout": 10}, "1 of 2 healthy; "+g.Members[0].ID()+" is OutOfService")
		g.Members[1].Sick = true
		w.unchanged(nil)
		w.fails(args{"load_balancers": "a,b", "wait_timeout": 10}, "0 of 1 healthy")
	})
}

func TestBatchLimits(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(45, args{"min_size": 0, "load_balancers": numbered("lb-%d", 0, 50), "target_group_arns": numbered(targetGroup, 0, 23)})
		swap := args{"load_balancers": numbered("lb-%d", 25, 75), "target_group_arns": numbered(targetGroup, 20, 70)}
		w.fails(swap, "too few to attach the new ones before the old ones go")
		w.converges(swap.With(args{"wait_for_instances": false}))
		w.equal("attached", []int{len(g.LoadBalancerNames), len(g.TargetGroupARNs)}, []int{50, 50})
		w.converges(args{"detach_instances": w.ids()[:43], "decrement_desired_capacity": true})
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 0, Desired: 2, Max: 47})
	})
}

func TestDetach(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(4, args{"min_size": 4})
		ids := w.ids()
		w.converges(args{"detach_instances": ids[0], "decrement_desired_capacity": true, "min_size": 3, "desired_capacity": 3})
		w.equal("instances", w.ids(), ids[1:])
		w.equal("replaced by AWS", w.converges(args{"detach_instances": ids[1]}).Get("viable_instances"), 3)
		w.equal("scaled in", g.ScaledIn, []string{})
	})
}

func TestTemplatesAndMixedInstances(t *testing.T) {
	inWorld(t, func(w *world) {
		template := w.AddTemplate("node", "ami-1", "ami-2")
		w.ProfileVisible = time.Now().Add(40 * time.Second)
		byName := args{"launch_template": args{"launch_template_name": "node"}}
		w.create(1, byName)
		w.equal("pinned", w.unchanged(byName).Get("launch_template.Version"), "2")
		w.converges(args{"launch_template": args{"launch_template_id": template.ID, "version": "latest"}})
		w.equal("still floating", w.unchanged(byName).Get("launch_template.Version"), "$Latest")

		w.converges(args{"mixed_instances_policy": args{"instance_types": "m5.large,m6i.large", "instances_distribution": args{"spot_max_price": "0.1"}}})
		w.converges(args{"mixed_instances_policy": args{"instances_distribution": args{"spot_allocation_strategy": "capacity-optimized", "spot_max_price": ""}}})
		result := w.converges(args{"launch_template": args{"launch_template_name": "node", "version": 1}})
		w.equal("types", result.Get("mixed_instances_policy"), `["m5.large","m6i.large"]`)
		w.equal("strategy", result.Get("mixed_instances_policy_full.instances_distribution.spot_allocation_strategy"), "capacity-optimized")
		w.equal("removed", w.converges(args{"mixed_instances_policy": args{"instance_types": []string{}}}).Get("launch_template.Version"), "1")
	})
}

func TestDelete(t *testing.T) {
	absent := args{"state": "absent"}
	for _, waits := range []bool{true, false} {
		inWorld(t, func(w *world) {
			g := w.create(4, args{"suspend_processes": "Terminate"})
			g.Members[0].ProtectedFromScaleIn, g.Members[1].LifecycleState = new(true), types.LifecycleStateStandby
			g.BusyUntil = time.Now().Add(100 * time.Second)
			result := w.converges(absent.With(args{"wait_for_instances": waits}))
			w.equal("groups", len(w.Groups), 0)
			w.equal("result keys", result.Get("@keys"), `["changed","diff","invocation","steps"]`)
		})
	}
	inWorld(t, func(w *world) {
		g := w.create(2, args{"protected_from_scale_in": true})
		for _, g.DeletionProtection = range []types.DeletionProtection{"prevent-all-deletion", "prevent-force-deletion"} {
			w.fails(absent, "its deletion protection is "+string(g.DeletionProtection))
		}
		w.equal("writes", w.Writes(), 0)
	})
	inWorld(t, func(w *world) {
		w.create(2, nil)
		w.equal("changed", w.fails(absent.With(args{"wait_for_instances": false, "wait_timeout": 0}), "it is still listed").Get("changed"), true)
		w.equal("created again", w.converges(everything).Get("viable_instances"), 2)
	})
}

func TestEveryWriteSurvivesALostReply(t *testing.T) {
	inWorld(t, func(w *world) {
		lost := map[string]bool{}
		w.After = func(call awstest.Call) error {
			if lost[call.Operation] = !lost[call.Operation]; call.Writes() && lost[call.Operation] {
				return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
			}
			return nil
		}
		w.converges(everything.With(args{"desired_capacity": 4}))
		w.converges(args{"detach_instances": w.ids()[0], "decrement_desired_capacity": true})
		w.equal("sizes", w.sizes(), asgx.Sizes{Min: 1, Desired: 3, Max: 4})
		w.converges(args{
			"load_balancers": "c", "target_group_arns": []string{}, "tags": []args{}, "purge_tags": true, "metrics_collection": false,
			"notification_topic": topic, "notification_types": []string{}, "suspend_processes": []string{},
		})
		w.converges(args{"state": "absent"})
	})
}

func TestFailureAfterAWriteReportsIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil)
		w.deny("UpdateAutoScalingGroup")
		result := w.fails(args{"tags": []args{{"a": "b"}}, "max_size": 9}, `update max_size of group "web"`)
		w.equal("report", result.Get("[changed,error.code,steps]"), `[true,"AccessDenied",["set tags a on group \"web\""]]`)
		w.equal("message", strings.Contains(result.Get("msg").Str, "Already done: set tags a"), true)
	})
}

func TestPlacementGroupOfALiveGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(1, args{"placement_group": "near"})
		w.equal("placement group", w.converges(args{"placement_group": "far"}).Get("placement_group"), "far")
		w.unchanged(args{"placement_group": ""})
	})
}

func TestZonesBesideSubnetsAreNotPredicted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(1, nil)
		w.converges(args{"vpc_zone_identifier": "subnet-c", "availability_zones": "us-east-1b,us-east-1c"})
	})
}

func TestOnlyCheckModeTakesATargetGroupFromCheckMode(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(1, nil)
		w.Calls = nil
		task := args{"target_group_arns": "made-in-check-mode:web", "tags": []args{{"a": "b"}}}
		w.ok(task.Check())
		w.fails(task, "comes from check mode")
		w.equal("writes", len(w.written()), 0)
	})
}
