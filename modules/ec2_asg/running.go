package ec2asg

import (
	"context"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// This file is for a task that finds another run's rollout in its group.

// otherRollout is that rollout. The zero value means that there is none, or that the task keeps out of it.
type otherRollout struct {
	// running is its record if its owner is alive, and dead if this task is to finish its work.
	running, dead *rollout.Record
	// finalSource is what the group will launch once this task has given a dead rollout up.
	finalSource *asgx.Source
}

// findOtherRollout watches another rollout's heartbeat, if the task could get in its way. That reads the group anew.
func (c *change) findOtherRollout(ctx context.Context) error {
	record, unreadable := rollout.Find(&c.have.AutoScalingGroup)
	if record == nil && unreadable == nil {
		return nil
	}
	takesOver := c.replaces() || c.resizes()
	detaches := len(c.DetachInstances) > 0
	mayClash := c.namesSource() || c.LoadBalancers != nil || c.TargetGroups != nil || c.WarmPool != nil
	if !takesOver && !detaches && !mayClash {
		ansiblemod.Warnf(ctx, "Group %q has a replacement that is running or was killed. If it was killed, run its task again.", c.Name)
		return nil
	}
	if unreadable != nil {
		return unreadable
	}
	if detaches {
		return fmt.Errorf("group %q has an unfinished replacement: wait for it, or run its task again, before detaching instances", c.Name)
	}
	now, alive, err := rollout.Watch(ctx, c.api, &c.have.AutoScalingGroup, record, c.timeout())
	if err != nil {
		return fmt.Errorf("watch the replacement in group %q: %w", c.Name, err)
	}
	if now == nil {
		c.have = nil
		return nil
	}
	c.have = &group{AutoScalingGroup: *now}
	record, err = rollout.Find(now)
	switch {
	case record == nil:
		return err // it has ended meanwhile
	case alive && c.replaces():
		return fmt.Errorf("group %q: %w", c.Name, rollout.ErrRunning)
	case alive:
		c.other.running = record
	case takesOver:
		c.other.dead = record
	default:
		ansiblemod.Warnf(ctx, "Group %q has a replacement that was killed. Run its task again.", c.Name)
	}
	return nil
}

func (p *params) namesSource() bool {
	return p.LaunchConfigName != "" || p.LaunchTemplate != nil || !p.Mixed.omitted()
}

// atRest returns the group with the sizes and the warm pool that a rollout in it will end at.
// Those are what a task means, and what a later task may take from its result.
func (g *group) atRest() *group {
	record, _ := rollout.Find(&g.AutoScalingGroup)
	if record == nil {
		return g
	}
	rest := *g
	rest.setSizes(record.FinalSizes(&g.AutoScalingGroup))
	rest.WarmPoolConfiguration = record.FinalPool(&g.AutoScalingGroup)
	return &rest
}

// checkBesideRollout refuses to change a running rollout's source, the balancers that it judges instances by, or the pool that it owes its sizes.
func (c *change) checkBesideRollout() error {
	switch {
	case c.other.running == nil:
	case !same(launchOf(c.have), launchOf(c.want)):
		return fmt.Errorf("group %q is being moved to %v, and this task would make it launch from %v: %w",
			c.Name, c.have.source(), c.want.source(), rollout.ErrRunning)
	case !slices.Equal(set(c.have.balancers()), set(c.want.balancers())):
		return fmt.Errorf("this task would change the balancers of group %q: %w", c.Name, rollout.ErrRunning)
	case !same(c.have.pool(), c.want.pool()):
		return fmt.Errorf("this task would change the warm pool of group %q: %w", c.Name, rollout.ErrRunning)
	case c.have.sizes() != c.want.sizes() && ownTags(c.want.userTags())+2 > maxTags:
		return fmt.Errorf("group %q has no room for the tag %s, in which this task would hand over its sizes: %w", c.Name, rollout.RequestKey, rollout.ErrRunning)
	}
	return nil
}

// planHandOver leaves a resize to the running rollout. Writing the sizes would lower what it has raised.
func (c *change) planHandOver() {
	if c.want.sizes() == c.have.sizes() {
		return
	}
	request := rollout.Request{Min: c.MinSize, Desired: c.DesiredCapacity, Max: c.MaxSize}
	c.add(func(ctx context.Context) error {
		return rollout.HandOver(ctx, c.api, &c.have.AutoScalingGroup, request, c.timeout())
	}, "have the running replacement end at %v in", c.want.sizes())
}
