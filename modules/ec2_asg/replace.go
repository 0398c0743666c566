package ec2asg

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/lease"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/internal/serving"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// This file turns the replace_* options into a task for package rollout.

// newRollout returns nil when there is nothing to replace and nothing to finish.
// live is the group as it was read, with any sizes that a dead run has raised.
func (c *change) newRollout(ctx context.Context, live *group) (*rollout.Task, error) {
	if !c.replaces() && c.other.dead == nil {
		return nil, nil
	}
	task := &rollout.Task{
		Group:           c.Name,
		Run:             lease.NewRun(),
		Sizes:           c.want.sizes(),
		SizesBefore:     c.sizesAfterDetaching(),
		SizesSeen:       c.sizesSeen(live),
		Members:         asgx.IDs(live.Instances),
		All:             c.ReplaceAll,
		BatchSize:       c.ReplaceBatchSize,
		Pause:           c.batchPause(),
		Timeout:         c.timeout(),
		IgnoreBalancers: c.IgnoreBalancers,
		Detached:        c.detached,
		Unfinished:      c.other.dead,
		GiveUp:          !c.replaces(),
		KeepSource:      c.namesSource(),
	}
	if err := c.resolveSource(ctx, task); err != nil {
		return nil, err
	}
	if err := c.findArrivals(ctx, task); err != nil {
		return nil, err
	}
	if c.replaces() {
		if err := c.chooseCandidates(ctx, task); err != nil {
			return nil, err
		}
	}
	if task.Candidates == nil && task.Unfinished == nil {
		return nil, nil
	}
	c.want.setTags(c.want.userTags())
	if err := c.checkFeasible(ctx, task); err != nil {
		return nil, err
	}
	if task.GiveUp && !task.KeepSource {
		source, err := rollout.FinalSource(ctx, c.cfg, c.history, *task)
		if err != nil {
			return nil, err
		}
		c.other.finalSource = &source
	}
	return task, nil
}

func (c *change) sizesAfterDetaching() asgx.Sizes {
	s := c.have.sizes()
	s.Desired -= c.freedCapacity()
	s.Min = min(s.Min, s.Desired)
	return s
}

// sizesSeen are the sizes that the steps before the rollout leave the group at.
func (c *change) sizesSeen(live *group) asgx.Sizes {
	s := live.sizes()
	if c.detached != nil {
		s.Desired -= c.freedCapacity()
		s.Min = min(s.Min, c.want.sizes().Min)
	}
	return s
}

func (c *change) batchPause() time.Duration {
	seconds := max(aws.ToInt32(c.want.DefaultInstanceWarmup), 0)
	if c.ReplaceBatchPause != nil {
		seconds = *c.ReplaceBatchPause
	}
	return time.Duration(seconds) * time.Second
}

// resolveSource gives the task the wanted source, with the numbers of $Latest and $Default if it exists yet.
func (c *change) resolveSource(ctx context.Context, task *rollout.Task) (err error) {
	source := c.want.source()
	if c.awaitsSource {
		task.Source = asgx.Resolved{Source: source, Pinned: source}
		return nil
	}
	task.Source, err = asgx.Resolve(ctx, c.cfg, source)
	return err
}

// findArrivals finds the instances that a dead run launched.
func (c *change) findArrivals(ctx context.Context, task *rollout.Task) error {
	if task.Unfinished == nil {
		return nil
	}
	launches, err := c.history.Since(ctx, task.Unfinished.Since)
	if err != nil {
		return fmt.Errorf("resume the replacement in group %q: %w", c.Name, err)
	}
	for _, launch := range slices.Backward(launches) {
		if launch.Instance != "" {
			task.Arrivals = append(task.Arrivals, launch.Instance)
		}
	}
	if !c.history.Denied {
		return nil
	}
	// Without the history, any instance on the source that the dead run left may be one of its own.
	left, err := asgx.Resolve(ctx, c.cfg, c.have.source())
	task.Arrivals = asgx.IDs(asgx.Select(c.have.Instances, left.Launched))
	return err
}

// sparesCurrent reports whether instances that already run the wanted source are left alone.
func (c *change) sparesCurrent() bool {
	if t := c.want.template(); t != nil && !launchconfig.StandsIn(aws.ToString(t.LaunchTemplateName)) {
		return c.LTCheck
	}
	return c.LCCheck
}

func (c *change) chooseCandidates(ctx context.Context, task *rollout.Task) error {
	due := func(i types.Instance) bool {
		id := asgx.ID(i)
		named := slices.Contains(c.ReplaceInstances, id)
		switch {
		case !c.ReplaceAll && !named, slices.Contains(c.detached, id):
			return false
		case !task.Source.Launched(i):
			return true
		case c.sparesCurrent():
			return false
		}
		return named || c.history.Denied || !slices.Contains(task.Arrivals, id)
	}
	chosen := asgx.Select(c.have.Instances, due)
	if standby := asgx.Select(chosen, asgx.InStandby); standby != nil {
		ansiblemod.Warnf(ctx, "Not replacing instances in Standby: %s.", asgx.Listed(asgx.IDs(standby)))
	}
	if absent := without(set(c.ReplaceInstances), asgx.IDs(c.have.Instances)); len(absent) > 0 {
		ansiblemod.Warnf(ctx, "Not in group %q, so not replaced: %s.", c.Name, asgx.Listed(absent))
	}
	chosen = asgx.Select(chosen, asgx.Counts)

	if c.have.pool() != nil && c.want.pool() != nil && (c.ReplaceAll || chosen != nil) {
		warm, err := asgx.WarmInstances(ctx, c.api, c.Name)
		if err != nil {
			return err
		}
		// A replacement must not come from the pool on an outdated source, even if only one instance is named.
		chosen = append(chosen, asgx.Select(warm, func(i types.Instance) bool {
			return asgx.Pooled(i) && (!task.Source.Launched(i) || c.ReplaceAll && due(i))
		})...)
	}
	task.Candidates = set(asgx.IDs(chosen))
	c.replaced = task.Candidates
	return nil
}

// checkFeasible refuses, before any change, a rollout that could not work or could not tell a good instance from a bad one.
func (c *change) checkFeasible(ctx context.Context, task *rollout.Task) error {
	if task.Candidates != nil {
		needed := []string{"Launch", "Terminate"}
		if len(c.want.balancers()) > 0 {
			needed = append(needed, "AddToLoadBalancer")
		}
		if blocked := slices.DeleteFunc(needed, func(process string) bool { return !c.want.suspends(process) }); len(blocked) > 0 {
			return fmt.Errorf("cannot replace instances while group %q has %s suspended: leave that out of suspend_processes", c.Name, strings.Join(blocked, " and "))
		}
	}
	if ownTags(c.want.tags()) >= maxTags {
		return fmt.Errorf("cannot replace instances: group %q has %d tags, which leaves no room for %s", c.Name, maxTags, rollout.RecordKey)
	}
	if asgx.CapacityUnknown(&c.have.AutoScalingGroup) {
		return fmt.Errorf("cannot replace instances: the sizes of group %q are in %s, and AWS does not say how much each instance counts for. Use ec2_asg_instance_refresh",
			c.Name, aws.ToString(c.have.DesiredCapacityType))
	}
	return awsx.Together(ctx, c.checkBalancersReadable, func(ctx context.Context) error {
		if task.Candidates == nil {
			return nil
		}
		return c.checkNoRefresh(ctx)
	})
}

// checkNoRefresh refuses to run beside an instance refresh, which would spread the new source before a batch has proven it.
// IAM policies written for the Python module do not allow the look, and emulators answer it with a server error.
func (c *change) checkNoRefresh(ctx context.Context) error {
	refresh, err := asgx.RunningRefresh(ctx, c.api, c.Name, func(o *autoscaling.Options) { o.RetryMaxAttempts = 4 })
	switch {
	case refresh != nil:
		return fmt.Errorf("cannot replace instances while instance refresh %s of group %q is %s: wait for it, or cancel it",
			aws.ToString(refresh.InstanceRefreshId), c.Name, refresh.Status)
	case err != nil && ctx.Err() == nil:
		ansiblemod.Warnf(ctx, "Going on without knowing whether an instance refresh is running: %v.", err)
	}
	return nil
}

// checkBalancersReadable finds a missing permission before any change.
func (c *change) checkBalancersReadable(ctx context.Context) error {
	if c.IgnoreBalancers {
		return nil
	}
	_, err := serving.Read(ctx, c.cfg, set(slices.Concat(c.have.balancers(), c.want.balancers())))
	if awsx.IsDenied(err) {
		return fmt.Errorf("%w. Only the balancers can tell whether an instance serves; to go without them, set ignore_balancer_health: true", err)
	}
	return err
}

// planRollout adds the rollout as one step. That also makes the update of the
// settings, so that a source which fails is always in the hands of a run that can undo it.
func (c *change) planRollout(task *rollout.Task) {
	action := "replace instances " + asgx.Listed(task.Candidates) + " of"
	if task.Candidates == nil {
		action = "finish the interrupted replacement in"
	}
	if names := c.changedSettings(false); names != "" {
		action = "update " + names + ", and " + action
	}
	c.add(func(ctx context.Context) error {
		if c.awaitsSource { // an earlier step has found it
			c.awaitsSource = false
			if err := c.resolveSource(ctx, task); err != nil {
				return err
			}
		}
		if c.changedSettings(false) != "" {
			task.Settings = c.updateInput(false)
		}
		var err error
		c.replaced, err = rollout.Run(ctx, c.cfg, c.history, *task)
		ansiblemod.Attach(ctx, "replaced_instances", append([]string{}, c.replaced...))
		return err
	}, "%s", action)
}
