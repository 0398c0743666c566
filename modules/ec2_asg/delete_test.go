package ec2asg

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
)

var deletion = args{"state": "absent"}

func TestDeletingRunsEveryHook(t *testing.T) {
	reusing := pool(args{"min_size": 2, "instance_reuse_policy": args{"reuse_on_scale_in": true}})
	for name, c := range map[string]struct {
		options args
		prepare func(*world)
	}{
		"protected": {args{"protected_from_scale_in": true}, func(*world) {}},
		"booting":   {args{"protected_from_scale_in": true}, func(w *world) { w.ok(args{"desired_capacity": 4, "wait_for_instances": false}) }},
		"standby":   {nil, func(w *world) { w.standBy() }},
		"warm pool": {reusing, func(w *world) { w.pass(5 * time.Minute) }},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.Drain, w.HookTime = 300*time.Second, 50*time.Minute
				w.create(3, hooks(terminationHook).With(c.options))
				c.prepare(w)
				start := time.Now()
				w.converges(deletion)
				w.equal("groups", len(w.Groups), 0)
				w.equal("skipped hooks", len(w.SkippedHooks), 0)
				w.equal("waited for the hooks", time.Since(start) >= w.HookTime, true)
			})
		})
	}
}

func TestDeletingChangesNothingIfThePoolMayNotBeEmptied(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, pool(args{"min_size": 1}))
		w.deny("PutWarmPool")
		w.fails(deletion, "autoscaling:PutWarmPool")
		w.equal("writes", w.Writes(), 0)
		w.converges(deletion.With(args{"wait_for_instances": false}))
	})
}

func TestDeletingDoesNotWaitForRetainedInstances(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(2, nil).Members[0].LifecycleState = types.LifecycleStateTerminatingRetained
		start := time.Now()
		w.converges(deletion)
		w.equal("prompt", time.Since(start) < 3*w.Drain, true)
	})
	inWorld(t, func(w *world) {
		g := w.create(2, nil)
		g.DeletionProtection = types.DeletionProtectionPreventForceDeletion
		w.after(time.Second, func() { g.Members = append(g.Members, retainedInstance()) })
		w.fails(deletion, "its deletion protection is prevent-force-deletion")
	})
}

func retainedInstance() *asgfake.Instance {
	return &asgfake.Instance{Instance: types.Instance{
		InstanceId: new("i-retained"), AvailabilityZone: new("us-east-1a"), HealthStatus: new("Unhealthy"), LifecycleState: types.LifecycleStateTerminatingRetained,
	}}
}

func TestDeletingRidesOutAnOutage(t *testing.T) {
	throttled := awstest.Refusal("Throttling", "Rate exceeded")
	for _, from := range []time.Duration{5 * time.Second, 32 * time.Second} { // while it drains, and while it vanishes
		inWorld(t, func(w *world) {
			w.create(2, nil)
			time.AfterFunc(from, func() { w.Outage(200*time.Second, throttled) })
			w.ok(deletion)
			w.equal("groups", len(w.Groups), 0)
		})
	}
	inWorld(t, func(w *world) {
		w.create(2, nil)
		time.AfterFunc(5*time.Second, func() { w.Outage(time.Hour, throttled) })
		w.fails(deletion, "timed out after 5m0s")
	})
}

func TestDeletingGivesUpOnAGroupThatIsScaledOutAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(2, args{"protected_from_scale_in": true})
		w.after(time.Second, func() { *g.MaxSize, *g.DesiredCapacity = 2, 2 })
		w.fails(deletion, "its sizes are min 0, desired 2, max 2")
		w.equal("terminations", w.Count("TerminateInstanceInAutoScalingGroup"), 2)
	})
}
