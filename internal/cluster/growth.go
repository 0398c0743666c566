package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planGrowth plans the rest of an upgrade, which ends when the new generation serves in place of the old.
func (r *run) planGrowth(ctx context.Context, targets []*target) error {
	var handovers []*handover
	for _, t := range targets {
		t.handover = &handover{leaving: t.predecessor, staying: t.name, file: *t.file, allowShrink: t.allowShrink}
		handovers = append(handovers, t.handover)
	}
	// No canary grows until all of them serve.
	canaries := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return !t.canary })
	for _, t := range canaries {
		r.addWait(func(ctx context.Context, _ fleet) error {
			return r.awaitCanary(ctx, t)
		}, "wait for the canary of %s", t.name)
	}
	for _, t := range canaries {
		r.addStep(func(ctx context.Context, f fleet) error { return r.applyGroup(ctx, t, f, false) }, "grow group %s", t.name)
	}
	// Only now, since a policy could grow a canary, and a hold is of the full size.
	for _, t := range targets {
		if err := r.planRules(ctx, t); err != nil {
			return err
		}
	}
	if !r.writes() {
		pending, err := r.checkHandoversOnce(ctx, handovers, r.fleet, r.spec.timeout())
		if pending == "" {
			return err
		}
	}
	if err := r.warnOfDroppedBalancers(ctx, targets); err != nil {
		return err
	}
	r.mayGrow = true
	r.addWait(func(ctx context.Context, _ fleet) error {
		return r.growAndAwaitSuccessors(ctx, targets, handovers)
	}, "wait for generation %d to serve", targets[0].serial)
	return nil
}

// warnOfDroppedBalancers predicts a refusal that comes only at the end, since
// the new generation must exist before anyone can move a listener over to it.
func (r *run) warnOfDroppedBalancers(ctx context.Context, targets []*target) error {
	for _, t := range targets {
		old := r.fleet.find(t.predecessor)
		if old == nil {
			continue
		}
		dropped, err := serving.Read(ctx, r.account.cfg, t.dropped(old))
		if err != nil {
			return err
		}
		if served := dropped.ServedBy(old.asg.Instances); len(served) > 0 {
			ansiblemod.Warnf(ctx, "%s serves in %s, which the cluster file leaves out. Until it stops doing so, upgrade.yml builds %s and then fails.",
				old.name, served.Labels(), t.name)
		}
	}
	return nil
}

func (r *run) awaitCanary(ctx context.Context, t *target) error {
	return awsx.Until(ctx, r.spec.timeout(), func(ctx context.Context) (string, error) {
		f, err := r.readFleet(ctx)
		if err != nil {
			return "", err
		}
		size, err := t.size(f)
		if err != nil {
			return "", err
		}
		balancers, err := serving.Read(ctx, r.account.cfg, f.balancers())
		if err != nil {
			return "", err
		}
		pending, err := t.handover.checkCanary(f, balancers, min(size, 1))
		if pending == "" {
			return "", err
		}
		return r.explainLaunches(ctx, pending, f.find(t.name))
	})
}

// growAndAwaitSuccessors waits for the new groups, and raises them if the old ones grow meanwhile.
// It does not raise one that someone has scaled down: that fails the run.
func (r *run) growAndAwaitSuccessors(ctx context.Context, targets []*target, handovers []*handover) error {
	return awsx.Until(ctx, r.spec.timeout(), func(ctx context.Context) (string, error) {
		f, err := r.readFleet(ctx)
		if err != nil {
			return "", err
		}
		for _, t := range targets {
			if raised, err := r.growToMatch(ctx, t, f); raised || err != nil {
				return t.name + " is catching up with " + t.predecessor, err
			}
		}
		pending, err := r.checkHandoversOnce(ctx, handovers, f, r.spec.timeout())
		if pending == "" {
			return "", err
		}
		return r.explainLaunches(ctx, pending, f.where(func(g *group) bool { return slices.Contains(r.built, g.name) })...)
	})
}

func (r *run) growToMatch(ctx context.Context, t *target, f fleet) (raised bool, err error) {
	old := f.find(t.predecessor)
	live := f.find(t.name)
	if old == nil || live == nil || old.desired() <= t.load {
		return false, nil
	}
	t.load = old.desired()
	size, err := t.size(f)
	if err != nil || size <= live.desired() {
		return false, err
	}
	if err := r.applyGroup(ctx, t, f, false); err != nil {
		return false, err
	}
	ansiblemod.Didf(ctx, "grow group %s to %d", t.name, size)
	return true, nil
}

// explainLaunches adds why groups are short of nodes, and fails if AWS cannot launch any.
func (r *run) explainLaunches(ctx context.Context, pending string, groups ...*group) (string, error) {
	for _, g := range groups {
		if asgx.Capacity(asgx.Select(g.asg.Instances, asgx.Counts)) >= g.desired() {
			continue
		}
		history := asgx.History{API: r.account.scaling, Group: g.name}
		launches, err := history.Recent(ctx)
		if err != nil {
			return "", err
		}
		if err := launches.Hopeless(); err != nil {
			return "", fmt.Errorf("%s: %w", g.name, err)
		}
		if reason := launches.LastFailure(); reason != "" {
			pending += fmt.Sprintf("; a launch in %s failed: %s", g.name, reason)
		}
	}
	return pending, nil
}
