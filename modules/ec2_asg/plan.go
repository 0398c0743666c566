package ec2asg

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type plan = ansiblemod.Plan[result]

// sourceLag bounds the wait for a launch source that an earlier task has just made.
const sourceLag = 10 * time.Second

// change works out, and then carries out, the way from have to want.
type change struct {
	*params
	*remote
	plan       *plan
	have, want *group
	// creating says that have holds only the defaults of a new group.
	creating bool
	// awaitsSource says that the launch source did not exist when planning.
	awaitsSource bool
	other        otherRollout
	history      *asgx.History
	// launchesAfter is when the last launch before the task began, once that has been read.
	launchesAfter *int64

	detached, replaced []string
}

func planGroup(ctx context.Context, cfg aws.Config, p params) (*plan, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	r := &remote{cfg, autoscaling.NewFromConfig(cfg), &p.Name}
	c := &change{params: &p, remote: r, plan: &plan{}, history: &asgx.History{API: r.api, Group: p.Name}}
	var err error
	if c.have, err = c.find(ctx); err != nil {
		return nil, err
	}
	if c.have != nil && !c.have.deleting() && p.State == "present" {
		if err := c.findOtherRollout(ctx); err != nil {
			return nil, err
		}
	}
	if c.have != nil && c.have.deleting() {
		c.have = nil
		c.await(c.awaitEarlierDeletion, "wait for the deletion of")
	}
	if p.State == "absent" {
		return c.plan, c.planDelete()
	}
	if c.creating = c.have == nil; c.creating {
		err = c.planCreate(ctx)
	} else {
		err = c.planUpdate(ctx)
	}
	if err != nil {
		return nil, err
	}
	predicted := *c.want
	if source := c.other.finalSource; source != nil {
		predicted.LaunchConfigurationName = source.Configuration
		predicted.LaunchTemplate = source.Template
		predicted.MixedInstancesPolicy = source.Mixed
	}
	c.plan.After = c.view(&predicted, true)
	c.plan.Reread = c.reread
	c.plan.Result, err = c.result(ctx, &predicted)
	return c.plan, err
}

// add appends a write, named by an action that the group's name completes.
func (c *change) add(do func(context.Context) error, action string, args ...any) {
	c.plan.Add(do, "%s group %q", fmt.Sprintf(action, args...), c.Name)
}

func (c *change) await(do func(context.Context) error, action string) {
	c.plan.Await(do, "%s group %q", action, c.Name)
}

func (c *change) writes() bool {
	return slices.ContainsFunc(c.plan.Steps, func(s ansiblemod.Step) bool { return !s.ReadOnly })
}

// planWant sets want to from with the task's options on top.
func (c *change) planWant(ctx context.Context, from *group) (err error) {
	if c.want, err = c.overlay(ctx, from); err != nil {
		return err
	}
	if err = c.findLaunch(ctx); !sourceMissing(err) {
		return err
	}
	// In check mode an earlier task has only pretended to create it, and a real read may lag.
	c.awaitsSource = true
	ansiblemod.Warnf(ctx, "Group %q needs a launch source that was not found at first: %v.", c.Name, err)
	passing := func(err error) bool { return sourceMissing(err) || awsx.IsPassing(err) }
	c.await(func(ctx context.Context) error { return wait.While(ctx, sourceLag, passing, c.findLaunch) }, "find the launch source of")
	return nil
}

// findLaunch gives want its launch source, and refuses what clashes with that.
func (c *change) findLaunch(ctx context.Context) error {
	err := c.resolveLaunch(ctx)
	if err != nil && !sourceMissing(err) {
		return err
	}
	return cmp.Or(c.checkMixed(), c.checkWeights(), c.checkWarmPool(), err)
}

func (c *change) planUpdate(ctx context.Context) error {
	if err := c.readNotifications(ctx); err != nil {
		return err
	}
	if err := c.readHooks(ctx); err != nil {
		return err
	}
	live := c.have
	c.have = live.atRest()
	c.plan.Before = c.view(c.have, false)
	if c.other.dead != nil { // the sizes are ours to bring back
		c.plan.Before = c.view(live, false)
	}
	if err := c.planWant(ctx, c.have); err != nil {
		return err
	}
	if err := cmp.Or(c.checkBesideRollout(), c.chooseDetached()); err != nil {
		return err
	}
	replacement, err := c.newRollout(ctx, live)
	if err != nil {
		return err
	}
	swap, err := c.findSwap(ctx)
	if err != nil {
		return err
	}
	c.planWrites(replacement, swap)
	if c.writes() && c.WaitForInstances && replacement == nil && c.launches() {
		mark := ansiblemod.Step{Name: fmt.Sprintf("read the scaling activities of group %q", c.Name), Do: c.markLaunches, ReadOnly: true}
		c.plan.Steps = slices.Insert(c.plan.Steps, 0, mark)
	}
	c.planWait(ctx)
	return nil
}

// planWrites puts the writes of an update in order. Either argument may be nil.
func (c *change) planWrites(replacement *rollout.Task, swap *swap) {
	// New instances must find the tags, hooks and balancers in place, so those come before the settings.
	c.planSuspend()
	c.planTags()
	c.planHooks()
	c.planPoolBeforeSettings()
	planDetachingBalancers := c.planBalancers()

	// Scaling in is left to a rollout, which picks the instances itself, and follows detaching, which would make it needless.
	switch {
	case replacement != nil:
	case c.other.running != nil:
		c.planSettings(false)
		c.planHandOver()
	default:
		c.planSettings(c.detached == nil)
	}
	if swap == nil {
		planDetachingBalancers()
	}
	c.planResume()
	c.planMetrics()
	c.planNotifications()
	c.planDetach(replacement == nil)

	// In a task that does both, it may be only the new instances that can serve in the new balancers.
	if replacement != nil {
		if swap != nil {
			replacement.Outgoing, replacement.Incoming = swap.outgoing, swap.incoming
		}
		c.planRollout(replacement)
	}
	late := len(c.plan.Steps)
	if swap != nil {
		c.await(func(ctx context.Context) error { return c.awaitSwap(ctx, swap) }, "wait for the new balancers of")
		planDetachingBalancers()
	}
	c.planPool()

	// These may come after an hour's work, which a short outage should not turn into a failure.
	for n, step := range c.plan.Steps[late:] {
		c.plan.Steps[late+n].Do = func(ctx context.Context) error { return wait.While(ctx, c.timeout(), awsx.IsPassing, step.Do) }
	}
}

// launches reports whether the group will be short of instances after the writes.
func (c *change) launches() bool {
	return c.detached != nil || capacity(c.have.Instances, asgx.Counts) < c.want.sizes().Desired
}
