package ec2asg

import (
	"io"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

func pool(settings args) args { return args{"warm_pool": settings} }

func TestWarmPoolKeepsWhatIsOmitted(t *testing.T) {
	const fields = "warm_pool_configuration.[min_size,pool_state,instance_reuse_policy.reuse_on_scale_in,max_group_prepared_capacity]"
	inWorld(t, func(w *world) {
		w.create(1, nil)
		w.unchanged(pool(args{"instance_reuse_policy": args{}}))
		w.unchanged(pool(args{"state": "absent"}))
		w.equal("calls", len(w.Calls), 2)
		w.equal("defaults", w.converges(pool(args{"state": "present"})).Get(fields), `[0,"Stopped",false]`)
		w.converges(pool(args{"max_group_prepared_capacity": 3, "pool_state": "Running", "instance_reuse_policy": args{"reuse_on_scale_in": true}}))
		w.equal("merged", w.converges(pool(args{"min_size": 1})).Get(fields), `[1,"Running",true,3]`)
		w.equal("cleared", w.converges(pool(args{"max_group_prepared_capacity": -1})).Get(fields), `[1,"Running",true]`)
		w.unchanged(pool(args{}))
	})
}

func TestRemovingAWarmPoolRunsItsHooks(t *testing.T) {
	inWorld(t, func(w *world) {
		w.HookTime = 20 * time.Minute
		g := w.create(2, pool(args{"min_size": 2}).With(hooks(terminationHook)))
		w.pass(5 * time.Minute)
		serving, start := w.ids(), time.Now()
		w.converges(pool(args{"state": "absent"}))
		w.equal("pool", g.WarmPoolConfiguration == nil, true)
		w.equal("waited for the hooks", time.Since(start) >= w.HookTime, true)
		w.equal("skipped hooks", len(w.SkippedHooks), 0)
		w.equal("instances", w.ids(), serving)
	})
}

func TestHookAndPoolWritesSurviveALostReply(t *testing.T) {
	inWorld(t, func(w *world) {
		w.HookTime = time.Minute
		w.create(1, nil)
		lost := map[string]bool{}
		w.After = func(call awstest.Call) error {
			lost[call.Operation] = !lost[call.Operation]
			if call.Writes() && lost[call.Operation] {
				return &smithyhttp.RequestSendError{Err: io.ErrUnexpectedEOF}
			}
			return nil
		}
		w.converges(hooks(terminationHook).With(pool(args{"min_size": 1})))
		w.converges(pool(args{"state": "absent"}))
		w.converges(hooks(args{"name": "finish", "state": "absent"}))
	})
}

func TestWarmPoolClashes(t *testing.T) {
	spot := mixed(args{"instance_types": "m5.large", "instances_distribution": args{"on_demand_percentage_above_base_capacity": 50}})
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		w.create(0, nodeTemplate.With(pool(args{"min_size": 1})))
		w.fails(spot, "cannot have weights or Spot instances")
		w.fails(mixed(args{"instance_types": "m5.large", "weighted_capacity": args{"m5.large": 2}}), "cannot have weights or Spot instances")
		w.fails(pool(args{"state": "absent"}).With(args{"suspend_processes": "Terminate"}), "while Terminate is suspended")
		w.equal("writes", w.Writes(), 0)

		w.converges(spot.With(pool(args{"state": "absent"})))
		w.fails(pool(args{"min_size": 1}), "cannot have weights or Spot instances")
		w.converges(mixed(args{"instance_types": []string{}}).With(pool(args{"min_size": 1})))
	})
}

func TestARetainedInstanceKeepsItsWarmPool(t *testing.T) {
	inWorld(t, func(w *world) {
		g := w.create(1, pool(args{"min_size": 1}).With(hooks(terminationHook.With(args{"heartbeat_timeout": 30}))))
		g.InstanceLifecyclePolicy = &types.InstanceLifecyclePolicy{
			RetentionTriggers: &types.RetentionTriggers{TerminateHookAbandon: types.RetentionActionRetain},
		}
		w.pass(5 * time.Minute)
		start := time.Now()
		w.fails(pool(args{"state": "absent"}), g.Warm[0].ID()+" is Warmed:Terminating:Retained")
		w.equal("failed before the timeout", time.Since(start) < 5*time.Minute, true)

		w.converges(pool(args{"min_size": 1}))
		before := w.Writes()
		w.fails(pool(args{"state": "absent"}), "Retained")
		w.equal("writes", w.Writes(), before)
	})
}

func TestAResizeObeysTheTasksPoolSettings(t *testing.T) {
	for name, c := range map[string]struct {
		before, task args
	}{
		"limit": {args{"min_size": 0}, pool(args{"max_group_prepared_capacity": 6}).With(args{"max_size": 100})},
		"reuse": {args{"max_group_prepared_capacity": 4}, pool(args{"instance_reuse_policy": args{"reuse_on_scale_in": true}}).With(args{"desired_capacity": 2})},
	} {
		inWorld(t, func(w *world) {
			g := w.create(4, pool(c.before))
			w.pass(time.Hour)
			launched := g.Launched
			w.converges(c.task)
			w.pass(time.Hour)
			w.equal(name+": launches", g.Launched-launched, 0)
		})
	}
}
