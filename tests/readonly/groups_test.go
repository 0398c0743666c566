package readonly

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

// addGroup makes a group on the launch configuration "my lc", and forgets the calls.
func (w *world) addGroup(name string, size int, tags args) *asgfake.Group {
	w.t.Helper()
	w.ok("ec2_lc", args{"name": "my lc", "image_id": w.ids.ImageID, "instance_type": "t2.micro"})
	task := args{"name": name, "launch_config_name": "my lc", "min_size": size, "max_size": size, "vpc_zone_identifier": w.ids.SubnetIDs}
	if tags != nil {
		task["tags"] = []args{tags}
	}
	w.ok("ec2_asg", task)
	w.account.Calls = nil
	return asgfake.Of(w.account).Groups[name]
}

func (w *world) selects(task args, names ...string) {
	w.t.Helper()
	w.has(w.ok("ec2_asg_facts", task), "results.#.auto_scaling_group_name", names)
}

func TestGroupSelection(t *testing.T) {
	inWorld(t, func(w *world) {
		many := args{"a": "x", "b": "x", "c": "x", "d": "x"}
		w.addGroup("compute 10", 0, many.With(args{"serial": "10", "spot": "True"}))
		w.addGroup("compute 9", 0, many.With(args{"serial": "9"}))
		w.addGroup("compute", 0, nil)

		w.selects(args{"name": `^compute\ 9$`}, "compute 9")
		for _, call := range w.account.Calls {
			in, ok := call.Input.(*autoscaling.DescribeAutoScalingGroupsInput)
			if ok && !slices.Equal(in.AutoScalingGroupNames, []string{"compute 9"}) {
				t.Errorf("a pattern that is one name asked for the groups %q", in.AutoScalingGroupNames)
			}
		}
		w.selects(nil, "compute", "compute 9", "compute 10")
		w.selects(args{"name": "comp", "tags": args{}}, "compute", "compute 9", "compute 10")
		w.selects(args{"tags": many.With(args{"serial": 9})}, "compute 9")
		w.selects(args{"tags": args{"spot": true}}, "compute 10")
		w.selects(args{"tags": args{"serial": "*"}})
		w.selects(args{"tags": args{"serial": ""}})

		w.account.Before = func(call awstest.Call) error {
			if in, ok := call.Input.(*autoscaling.DescribeAutoScalingGroupsInput); ok && len(in.Filters) > 0 {
				return awstest.Refusal("ValidationError", "No filters.")
			}
			return nil
		}
		w.selects(args{"tags": args{"serial": "9"}}, "compute 9")
	})
}

func TestAWholeNameStillMatchesLongerOnesAndEachHasItsOwnHooks(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addGroup("web", 0, nil).Hooks = []types.LifecycleHook{{LifecycleHookName: new("drain")}}
		w.addGroup("web-2", 0, nil).Hooks = []types.LifecycleHook{{LifecycleHookName: new("warm")}}
		result := w.ok("ec2_asg_facts", args{"name": "web"})
		w.hasJSON(result, "results.#.[auto_scaling_group_name,lifecycle_hooks.0.lifecycle_hook_name]", `[["web","drain"],["web-2","warm"]]`)
		w.madeCalls(3)
	})
}

func TestGroupResult(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.addGroup("g", 2, args{"Team.Name": "a b"})
		g.TargetGroupARNs = []string{"arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/web/0123"}
		g.Hooks = []types.LifecycleHook{{LifecycleHookName: new("drain")}}
		ids := []string{g.Members[0].ID(), g.Members[1].ID()}

		group := w.ok("ec2_asg_facts", nil).Get("results.0")
		w.madeCalls(2)
		w.hasJSON(group, "[launch_config_name,target_group_names,viable_instances]", `["my lc",["web"],2]`)
		w.hasJSON(group, "tags.#.[key,value]", `[["Team.Name","a b"]]`)
		w.hasJSON(group, "instances.#.health_status", `["Healthy","Healthy"]`)
		w.has(group, "instances.#.instance_id", ids)
		w.has(group, "instance_ids", ids)
		w.has(group, "lifecycle_hooks.0.lifecycle_hook_name", "drain")

		w.refuse("DescribeLifecycleHooks", "AccessDenied")
		result := w.ok("ec2_asg_facts", calledAs("ec2_asg_info"))
		w.hasJSON(result, "results.0.lifecycle_hooks", "")
		w.warns(result, "DescribeLifecycleHooks")
	})
}

func TestAFallbackTemplateShowsAsItsLaunchConfiguration(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuse("CreateLaunchConfiguration", "UnsupportedOperation")
		if g := w.addGroup("g", 1, nil); g.LaunchTemplate == nil {
			t.Fatal("the group does not use a template")
		}
		group := w.ok("ec2_asg_facts", nil).Get("results.0")
		w.hasJSON(group, "[launch_config_name,instances.0.launch_configuration_name]", `["my lc","my lc"]`)
		w.hasJSON(group, "launch_template", "")
	})
}
