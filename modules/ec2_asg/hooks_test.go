package ec2asg

import (
	"slices"
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

const hookRole = "arn:aws:iam::123456789012:role/publish"

var (
	launchHook      = args{"name": "prepare", "transition": "autoscaling:EC2_INSTANCE_LAUNCHING", "heartbeat_timeout": 30, "default_result": "CONTINUE"}
	terminationHook = args{"lifecycle_hook_name": "finish", "lifecycle_transition": "autoscaling:EC2_INSTANCE_TERMINATING"}
)

func hooks(list ...args) args { return args{"lifecycle_hooks": append([]args{}, list...)} }

// written returns the operations that have written so far, in order.
func (w *world) written() []string {
	writes := slices.DeleteFunc(slices.Clone(w.Calls), func(call awstest.Call) bool { return !call.Writes() })
	return collect(writes, func(call awstest.Call) string { return call.Operation })
}

func TestHooksComeBeforeLaunchesAndTerminations(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.converges(hooks(launchHook).With(args{"launch_config_name": "old", "min_size": 2, "max_size": 2}))
		w.equal("writes", w.written(), []string{"CreateAutoScalingGroup"})
		w.equal("hooks", result.Get("lifecycle_hooks.#.lifecycle_hook_name"), `["prepare"]`)

		w.Calls = nil
		w.converges(hooks(terminationHook).With(args{"purge_lifecycle_hooks": true, "min_size": 1, "desired_capacity": 1}))
		w.equal("writes", w.written(), []string{"PutLifecycleHook", "DeleteLifecycleHook", "UpdateAutoScalingGroup"})
	})
}

func TestHooksKeepWhatIsOmitted(t *testing.T) {
	inWorld(t, func(w *world) {
		notifying := terminationHook.With(args{"notification_target_arn": topic, "role_arn": hookRole, "notification_metadata": "m", "default_result": "CONTINUE"})
		w.create(0, hooks(launchHook, notifying))
		w.equal("without the option", w.unchanged(args{"purge_lifecycle_hooks": true}).Get("lifecycle_hooks").Exists(), false)
		w.equal("reads of hooks", w.Count("DescribeLifecycleHooks"), 0)
		w.unchanged(hooks())
		w.unchanged(hooks(args{"name": "finish"}))

		const fields = "lifecycle_hooks.0.[heartbeat_timeout,default_result,notification_metadata,notification_target_arn,role_arn]"
		w.equal("changed", w.converges(hooks(args{"name": "finish", "heartbeat_timeout": 60})).Get(fields), `[60,"CONTINUE","m","`+topic+`","`+hookRole+`"]`)
		w.equal("no target", w.converges(hooks(args{"name": "finish", "notification_target_arn": ""})).Get(fields), `[60,"CONTINUE","m"]`)
		w.equal("one removed", w.converges(hooks(args{"name": "finish", "state": "absent"})).Get("lifecycle_hooks.#.lifecycle_hook_name"), `["prepare"]`)
		w.equal("purged", w.converges(hooks().With(args{"purge_lifecycle_hooks": true})).Get("lifecycle_hooks"), "[]")
	})
}

func TestHookLimit(t *testing.T) {
	named := func(from, to int) args {
		return hooks(collect(numbered("hook-%d", from, to), func(name string) args { return launchHook.With(args{"name": name}) })...)
	}
	inWorld(t, func(w *world) {
		w.create(0, named(0, 50))
		w.fails(named(50, 51), "would have 51 lifecycle hooks")
		w.equal("hooks", w.converges(named(2, 52).With(args{"purge_lifecycle_hooks": true})).Get("lifecycle_hooks.#"), 50)
	})
}

func TestBadHooksChangeNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(0, hooks(terminationHook.With(args{"notification_metadata": "m"})))
		for want, task := range map[string]args{
			`lists "prepare" twice`:           hooks(launchHook, launchHook),
			"needs lifecycle_transition":      hooks(args{"name": "typo"}),
			"a name has 1 to 255":             hooks(launchHook.With(args{"name": "two words"})),
			"must be at least 30":             hooks(launchHook.With(args{"heartbeat_timeout": 5})),
			"target_arn needs role_arn":       hooks(launchHook.With(args{"notification_target_arn": topic})),
			"role_arn needs notification_tar": hooks(launchHook.With(args{"role_arn": hookRole})),
			"no empty notification_metadata":  hooks(args{"name": "finish", "notification_metadata": ""}),
		} {
			w.fails(task.With(args{"tags": []args{{"a": "b"}}}), want)
		}
		w.equal("writes", w.Writes(), 0)
	})
}

func TestHookMetadataIsJSONOrText(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(0, nil)
		for want, given := range map[string]any{`{"drainFirst":true}`: args{"drainFirst": true}, "42": 42, "text": "text"} {
			result := w.converges(hooks(terminationHook.With(args{"notification_metadata": given})))
			w.equal("metadata", result.Get("lifecycle_hooks.0.notification_metadata").Str, want)
		}
	})
}
