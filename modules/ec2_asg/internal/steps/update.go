package steps

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// planUpdate plans the changes to an existing group. live has any sizes that a dead rollout has raised.
func (p *planner) planUpdate(ctx context.Context, live *state.Group) error {
	p.planFindingSource(ctx)
	replacement, err := p.newRollout(ctx, live)
	if err != nil {
		return err
	}
	swap, err := p.findSwap(ctx)
	if err != nil {
		return err
	}
	p.planWrites(replacement, swap)

	if p.list.writes() {
		if p.options.WaitForInstances && replacement == nil && p.launches() {
			p.list.awaitFirst(p.noteLastLaunch, "read the scaling activities of")
		}
		pending := func(now *state.Group) string { return state.Pending(p.have, p.want, now) }
		p.planReadBack(pending)
	}
	p.planWaitForInstances(ctx)
	return nil
}

// planWrites puts the writes of an update in order. Either argument may be nil.
func (p *planner) planWrites(replacement *rollout.Task, swap *swap) {
	// New instances must find the tags, hooks and balancers in place, so those come before the settings.
	p.planSuspend()
	p.planTags()
	p.planHooks()
	p.planPoolBeforeSettings()
	p.planAttachingBalancers()

	switch {
	case replacement != nil: // it sets them itself, and picks the instances to scale in
	case p.have.Rollout.Running != nil:
		p.planSettings(withoutSizes)
		p.planHandOver()
	case p.want.Effects.Detached != nil: // a scale-in follows the detaching, which may make it needless
		p.planSettings(withoutSizes)
	default:
		p.planSettings(withSizes)
	}
	if swap == nil {
		p.planDetachingBalancers()
	}
	p.planResume()
	p.planMetrics()
	p.planNotifications()
	if p.want.Effects.Detached != nil {
		sizes := p.planDetachingInstances()
		if replacement == nil {
			p.planResize(sizes, p.want.Sizes())
		}
	}

	// In a task that does both, it may be only the new instances that can serve in the new balancers.
	if replacement != nil {
		if swap != nil {
			replacement.Outgoing = swap.outgoing
			replacement.Incoming = swap.incoming
		}
		p.planRollout(replacement)
	}

	// These may come after an hour's work, which a short outage should not turn into a failure.
	p.list.withRetries(p.options.Timeout(), func() {
		if swap != nil {
			p.list.await(func(ctx context.Context) error { return p.awaitSwap(ctx, swap) }, "wait for the new balancers of")
			p.planDetachingBalancers()
		}
		p.planPool()
	})
}

// planHandOver leaves a resize to the running rollout. Writing the sizes would lower what it has raised.
func (p *planner) planHandOver() {
	if p.want.Sizes() == p.have.Sizes() {
		return
	}
	request := rollout.Request{Min: p.options.MinSize, Desired: p.options.DesiredCapacity, Max: p.options.MaxSize}
	p.list.add(func(ctx context.Context) error {
		return rollout.HandOver(ctx, p.client.API, &p.have.ASG, request, p.options.Timeout())
	}, "have the running replacement end at %v in", p.want.Sizes())
}
