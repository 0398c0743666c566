package autoscalinginstance

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// How many instances one call takes.
const (
	movesPerCall       = 20
	protectionsPerCall = 50
)

// planner turns the changes into steps.
type planner struct {
	params  *params
	client  *client
	have    members
	changes *changes
	plan    *ansiblemod.Plan[result]
}

func validate(ctx context.Context, p *params) error {
	return p.check(ctx)
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	api := autoscaling.NewFromConfig(cfg)
	group, err := asgx.Find(ctx, api, p.GroupName)
	if err != nil {
		return nil, err
	}
	if group == nil {
		return planWithoutGroup(ctx, api, &p), nil
	}
	changes, err := decide(&p, group)
	if err != nil {
		return nil, err
	}

	have, want := membersOf(group), changes.predict(&p, group)
	r := planner{
		params:  &p,
		client:  &client{cfg: cfg, api: api, group: p.GroupName, timeout: p.timeout(), last: have},
		have:    have,
		changes: changes,
		plan:    &ansiblemod.Plan[result]{Before: diffSide(have), After: diffSide(want), Result: newResult(p.GroupName, want, changes)},
	}
	if resting := have.in(slices.Concat(changes.detach, changes.terminate), enteringStandby, inStandby); p.Decrement && len(resting) > 0 {
		ansiblemod.Warnf(ctx, "The desired capacity is not lowered for an instance in Standby, since the group would terminate another: %s.", have.describe(resting))
	}
	r.planMoves()
	r.planArrival()
	r.planPurge(serving.Attached(group))
	r.planProtection()
	r.planHealth()
	r.plan.Reread = r.reread
	r.plan.Prepare = preview.Join([]preview.Subject{asgx.PlannedGroups.Named(p.GroupName)}, r.plan.Writes, func(ctx context.Context) error {
		asgx.KeepGroup(ctx, cfg, *group, r.groupAfter(*group, want), asgx.Departures{Detached: changes.detach})
		return nil
	})
	return r.plan, nil
}

// planWithoutGroup has nothing to do if the instances are to leave the group.
func planWithoutGroup(ctx context.Context, api *autoscaling.Client, p *params) *ansiblemod.Plan[result] {
	plan := &ansiblemod.Plan[result]{Result: &result{}}
	if p.removes() {
		ansiblemod.Warnf(ctx, "Group %q was not found.", p.GroupName)
		return plan
	}
	missing := fmt.Errorf("there is no such Auto Scaling group: %q", p.GroupName)
	plan.Steps = append(plan.Steps, resource.Require(ctx, missing, func(ctx context.Context) error {
		group, err := asgx.Find(ctx, api, p.GroupName)
		if group == nil && err == nil {
			return missing
		}
		return err
	}))
	return plan
}

func (r *planner) planMoves() {
	c, decrement := r.changes, r.params.Decrement
	if len(c.unsettled) > 0 {
		settled := []phase{outside, inService, inStandby}
		if r.params.removes() {
			settled = append(settled, terminating)
		}
		r.await(inPhase(c.unsettled, settled...), "finish their transition")
	}
	r.addBatches(c.attach, movesPerCall, "attach %s to", r.client.attach)
	r.addBatches(c.exitStandby, movesPerCall, "end the Standby of %s in", r.client.exitStandby)
	r.addBatches(c.enterStandby, movesPerCall, "put %s in Standby in", func(ctx context.Context, ids []string) error {
		return r.client.enterStandby(ctx, ids, decrement)
	})
	active := counted(r.have, c.detach)
	r.addDetachments(sets.Without(c.detach, active), false)
	r.addDetachments(active, decrement)
	r.addTerminations(c.terminate)
}

// planArrival waits for the instances to reach the task's state, also those that an earlier run sent on their way.
func (r *planner) planArrival() {
	c := r.changes
	if !r.params.Wait && len(c.purge) == 0 {
		return
	}
	var arrived condition
	switch c.goal {
	case present:
		arrived = inPhase(c.selected, inService)
	case attached:
		arrived = inPhase(c.selected, inService, inStandby)
	case standby:
		arrived = inPhase(c.selected, inStandby)
	case detached, terminated:
		arrived = gone(c.selected)
	default:
		return
	}
	if pending, _ := arrived(r.have); pending != "" {
		r.await(arrived, "be "+c.goal)
	}
}

func (r *planner) planPurge(balancers []string) {
	purge := r.changes.purge
	if len(counted(r.have, purge)) > 0 {
		r.plan.Await(r.client.untilRelieved(purge, r.changes.selected, balancers),
			"wait for the named instances of group %q to serve, before the others are purged", r.params.GroupName)
	}
	r.addTerminations(purge)
	if r.params.Wait && len(purge) > 0 {
		r.await(gone(purge), "be terminated")
	}
}

func (r *planner) planProtection() {
	c := r.changes
	if len(c.setProtection) == 0 {
		return
	}
	// AWS refuses to protect an instance that is still starting.
	if entering := slices.Concat(c.attach, c.exitStandby); len(entering) > 0 && !r.params.Wait {
		r.await(inPhase(entering, inService), "start")
	}
	if pending := r.have.in(c.setProtection, starting); len(pending) > 0 {
		r.await(inPhase(pending, inService, enteringStandby, inStandby), "start")
	}
	protected, action := *r.params.Protection, "lift the scale-in protection of %s in"
	if protected {
		action = "protect %s from scale-in in"
	}
	r.addBatches(c.setProtection, protectionsPerCall, action, func(ctx context.Context, ids []string) error {
		return r.client.setProtection(ctx, ids, protected)
	})
	if r.params.Wait {
		r.await(withProtection(c.setProtection, protected), "show their protection")
	}
}

func (r *planner) planHealth() {
	p, ids := r.params, r.changes.setHealth
	r.addBatches(ids, 1, "report %s as "+p.Health+" to", func(ctx context.Context, ids []string) error {
		return r.client.setHealth(ctx, ids[0], p.Health, p.RespectGracePeriod)
	})
	if p.Wait && len(ids) > 0 {
		r.await(withHealth(ids, p.Health), "be "+p.Health)
	}
}

func (r *planner) addDetachments(ids []string, decrement bool) {
	r.addBatches(ids, movesPerCall, "detach %s from", func(ctx context.Context, ids []string) error {
		return r.client.detach(ctx, ids, decrement)
	})
}

func (r *planner) addTerminations(ids []string) {
	r.addBatches(ids, 1, "terminate %s in", func(ctx context.Context, ids []string) error {
		return r.client.terminate(ctx, ids[0], r.params.Decrement)
	})
}

// addBatches adds a step for each call. The action has a %s for the ids, and the group's name completes it.
func (r *planner) addBatches(ids []string, size int, action string, write func(context.Context, []string) error) {
	for batch := range slices.Chunk(ids, size) {
		name := fmt.Sprintf(action, strings.Join(batch, ", "))
		r.plan.Add(func(ctx context.Context) error { return write(ctx, batch) }, "%s group %q", name, r.params.GroupName)
	}
}

func (r *planner) await(reached condition, what string) {
	r.plan.Await(r.client.until(reached), "wait for instances of group %q to %s", r.params.GroupName, what)
}

func (r *planner) reread(ctx context.Context) (*result, error) {
	// With wait, the last step is a wait, and has just read the group.
	if !r.params.Wait {
		if _, err := r.client.read(ctx); err != nil {
			return nil, err
		}
	}
	return newResult(r.params.GroupName, r.client.last, r.changes), nil
}
