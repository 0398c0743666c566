package elbtargetgroup

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/elbv2x"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

// targetsPerCall keeps a request small. AWS documents no limit.
const targetsPerCall = 200

func (r *targetGroup) planTargets(steps *resource.Steps, have, want *state) {
	add, remove := sets.Diff(slices.Sorted(maps.Keys(have.targets)), slices.Sorted(maps.Keys(want.targets)))
	if holdsOneTarget(want.group) {
		r.planDeregister(steps, have, remove)
		r.planRegister(steps, want, add)
		r.planWait(steps, want, add, "pass their health checks", isReady)
	} else {
		r.planRegister(steps, want, add)
		awaited, ready := add, isReady
		if len(remove) > 0 {
			// An earlier run may have registered the replacements and then timed out.
			awaited = slices.Sorted(maps.Keys(want.targets))
			if len(want.group.LoadBalancerArns) > 0 {
				ready = isServing
			}
		}
		r.planWait(steps, want, awaited, "pass their health checks", ready)
		r.planRelief(steps, have, want, remove)
		r.planDeregister(steps, have, remove)
	}
	r.planWait(steps, want, remove, "drain", isGone)
}

func (r *targetGroup) planRegister(steps *resource.Steps, want *state, names []string) {
	for batch := range slices.Chunk(names, targetsPerCall) {
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := r.client.RegisterTargets(ctx, &elbv2.RegisterTargetsInput{TargetGroupArn: want.group.TargetGroupArn, Targets: want.named(batch)})
			return err
		}, "register %s with target group %s", summary(batch), r.params.Name)
	}
}

func (r *targetGroup) planDeregister(steps *resource.Steps, have *state, names []string) {
	for batch := range slices.Chunk(names, targetsPerCall) {
		elbv2x.Write(steps, func(ctx context.Context) error {
			_, err := r.client.DeregisterTargets(ctx, &elbv2.DeregisterTargetsInput{TargetGroupArn: have.group.TargetGroupArn, Targets: have.named(batch)})
			return err
		}, "deregister %s from target group %s", summary(batch), r.params.Name)
	}
}

// planRelief keeps the last targets that serve until a listed one does, even without wait:
// the task means to replace them, and not to stop the service.
func (r *targetGroup) planRelief(steps *resource.Steps, have, want *state, removed []string) {
	lastOnesLeave := len(have.serving) > 0 && len(sets.Without(have.serving, removed)) == 0
	if r.params.Wait || !lastOnesLeave || len(want.targets) == 0 {
		return
	}
	steps.Await(func(ctx context.Context) error {
		return r.await(ctx, want, slices.Sorted(maps.Keys(want.targets)), 1, isServing)
	}, "wait for a listed target to serve, before the last ones that do leave target group %s", r.params.Name)
}

func (r *targetGroup) planWait(steps *resource.Steps, want *state, names []string, aim string, done func(*types.TargetHealth) bool) {
	if !r.params.Wait || len(names) == 0 {
		return
	}
	steps.Await(func(ctx context.Context) error {
		return r.await(ctx, want, names, len(names), done)
	}, "wait for the targets of %s to %s", r.params.Name, aim)
}

// await waits until enough of the named targets are done.
func (r *targetGroup) await(ctx context.Context, want *state, names []string, enough int, done func(*types.TargetHealth) bool) error {
	return awsx.Until(ctx, time.Duration(r.params.WaitTimeout)*time.Second, func(ctx context.Context) (string, error) {
		listed, err := r.client.Health(ctx, want.group.TargetGroupArn)
		health := map[string]*types.TargetHealth{}
		for _, target := range listed {
			health[elbv2x.TargetName(*target.Target)] = target.TargetHealth
		}
		pending := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return done(health[name]) })
		if len(names)-len(pending) >= enough {
			return "", elbv2x.IgnoreNotFound(err)
		}
		return "still waiting for " + summary(pending), elbv2x.IgnoreNotFound(err)
	})
}

// isReady also accepts a target that gets no requests: no listener uses its group yet, or its zone is not the balancer's.
func isReady(health *types.TargetHealth) bool {
	return isServing(health) || health != nil && health.Reason == types.TargetHealthReasonEnumNotInUse
}

func isServing(health *types.TargetHealth) bool {
	return health != nil && (health.State == types.TargetHealthStateEnumHealthy || health.Reason == types.TargetHealthReasonEnumHealthCheckDisabled)
}

func isGone(health *types.TargetHealth) bool {
	return !elbv2x.IsRegistered(health) && !elbv2x.IsDraining(health)
}

func (s *state) named(names []string) []types.TargetDescription {
	var targets []types.TargetDescription
	for _, name := range names {
		targets = append(targets, s.targets[name])
	}
	return targets
}

func summary(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
