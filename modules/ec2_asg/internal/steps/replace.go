package steps

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/lease"
	"github.com/ansiblego/ansible-go-aws/internal/rollout"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// This file turns the replace_* options into a task for package rollout.

// newRollout returns nil when there is nothing to replace and nothing to finish. It adds the
// rollout's effects to want. live is the group as it was read, with any sizes that a dead run has raised.
func (p *planner) newRollout(ctx context.Context, live *state.Group) (*rollout.Task, error) {
	o := p.options
	dead := p.have.Rollout.Dead
	if !o.Replaces() && dead == nil {
		return nil, nil
	}
	task := &rollout.Task{
		Group:           o.Name,
		Run:             lease.NewRun(),
		Sizes:           p.want.Sizes(),
		SizesBefore:     p.sizesAfterDetaching(),
		SizesSeen:       p.sizesAtRolloutStart(live),
		Source:          asgx.Resolved{Source: p.want.Source(), Pinned: p.want.Source()},
		Members:         asgx.IDs(live.ASG.Instances),
		All:             o.ReplaceAll,
		BatchSize:       o.ReplaceBatchSize,
		Pause:           p.batchPause(),
		Timeout:         o.Timeout(),
		IgnoreBalancers: o.IgnoreBalancers,
		Detached:        p.want.Effects.Detached,
		Unfinished:      dead,
		GiveUp:          !o.Replaces(),
		KeepSource:      o.NamesSource(),
	}
	var err error
	if p.want.MissingSource == nil {
		task.Source, err = asgx.Resolve(ctx, p.client.Config, p.want.Source())
		if err != nil {
			return nil, err
		}
	}
	if dead != nil {
		task.Arrivals, err = p.launchedBy(ctx, dead)
		if err != nil {
			return nil, err
		}
	}
	if o.Replaces() {
		task.Candidates, err = p.candidates(ctx, task)
		if err != nil {
			return nil, err
		}
	}
	if task.Candidates == nil && dead == nil {
		return nil, nil
	}

	p.want.Effects.Replaced = task.Candidates
	p.want.SetTags(p.want.UserTags()) // the rollout removes its own
	if err := p.checkFeasible(ctx, task); err != nil {
		return nil, err
	}
	if task.GiveUp && !task.KeepSource {
		source, err := rollout.FinalSource(ctx, p.client.Config, p.history, *task)
		if err != nil {
			return nil, err
		}
		p.want.Effects.RestoredSource = &source
	}
	return task, nil
}

func (p *planner) sizesAfterDetaching() asgx.Sizes {
	sizes := p.have.Sizes()
	sizes.Desired -= p.freedCapacity()
	sizes.Min = min(sizes.Min, sizes.Desired)
	return sizes
}

// sizesAtRolloutStart are the sizes that the steps before the rollout leave the group at.
func (p *planner) sizesAtRolloutStart(live *state.Group) asgx.Sizes {
	sizes := live.Sizes()
	if p.want.Effects.Detached != nil {
		sizes.Desired -= p.freedCapacity()
		sizes.Min = min(sizes.Min, p.want.Sizes().Min)
	}
	return sizes
}

func (p *planner) batchPause() time.Duration {
	seconds := max(aws.ToInt32(p.want.ASG.DefaultInstanceWarmup), 0)
	if p.options.ReplaceBatchPause != nil {
		seconds = *p.options.ReplaceBatchPause
	}
	return time.Duration(seconds) * time.Second
}

// checkFeasible refuses, before any change, a rollout that could not work or could not tell a good instance from a bad one.
func (p *planner) checkFeasible(ctx context.Context, task *rollout.Task) error {
	name := p.options.Name
	if blocked := blockingProcesses(p.want); task.Candidates != nil && len(blocked) > 0 {
		return fmt.Errorf("cannot replace instances while group %q has %s suspended: leave that out of suspend_processes",
			name, strings.Join(blocked, " and "))
	}
	if state.CountTags(p.want.Tags()) >= state.MaxTags {
		return fmt.Errorf("cannot replace instances: group %q has %d tags, which leaves no room for %s", name, state.MaxTags, rollout.RecordKey)
	}
	if asgx.CapacityUnknown(&p.have.ASG) {
		return fmt.Errorf("cannot replace instances: the sizes of group %q are in %s, and AWS does not say how much each instance counts for. "+
			"Use ec2_asg_instance_refresh", name, aws.ToString(p.have.ASG.DesiredCapacityType))
	}
	checks := []action{p.checkBalancersReadable}
	if task.Candidates != nil {
		checks = append(checks, p.checkNoRefresh)
	}
	return awsx.Together(ctx, checks...)
}

// blockingProcesses returns the suspended processes that a replacement needs.
func blockingProcesses(g *state.Group) []string {
	needed := []string{"Launch", "Terminate"}
	if len(g.Balancers()) > 0 {
		needed = append(needed, "AddToLoadBalancer")
	}
	return slices.DeleteFunc(needed, func(process string) bool { return !g.Suspends(process) })
}

// checkNoRefresh refuses to run beside an instance refresh, which would spread the new source before a batch has proven it.
// IAM policies written for the Python module do not allow the read, and emulators answer it with a server error.
func (p *planner) checkNoRefresh(ctx context.Context) error {
	fewAttempts := func(o *autoscaling.Options) { o.RetryMaxAttempts = 4 }
	refresh, err := asgx.RunningRefresh(ctx, p.client.API, p.client.Name, fewAttempts)
	switch {
	case refresh != nil:
		return fmt.Errorf("cannot replace instances while instance refresh %s of group %q is %s: wait for it, or cancel it",
			aws.ToString(refresh.InstanceRefreshId), p.client.Name, refresh.Status)
	case err != nil && ctx.Err() == nil:
		ansiblemod.Warnf(ctx, "Going on without knowing whether an instance refresh is running: %v.", err)
	}
	return nil
}

// planRollout adds the rollout as one step. That also makes the update of the
// settings, so that a source which fails is always in the hands of a run that can undo it.
func (p *planner) planRollout(task *rollout.Task) {
	name := "replace instances " + asgx.Listed(task.Candidates) + " of"
	if task.Candidates == nil {
		name = "finish the interrupted replacement in"
	}
	if settings := fieldNames(updateInput(p.have, p.want, withoutSizes)); settings != "" {
		name = "update " + settings + ", and " + name
	}
	p.list.steps = append(p.list.steps, ansiblemod.Step{
		Name:       p.list.name(name),
		Do:         func(ctx context.Context) error { return p.runRollout(ctx, *task) },
		OwnMessage: true, // the old instances' ids, and changes that were undone, would bury the cause
	})
}

func (p *planner) runRollout(ctx context.Context, task rollout.Task) error {
	if settings := updateInput(p.have, p.want, withoutSizes); fieldNames(settings) != "" {
		task.Settings = settings
	}
	replaced, err := rollout.Run(ctx, p.client.Config, p.history, task)
	p.progress.replaced = replaced
	ansiblemod.Attach(ctx, "replaced_instances", append([]string{}, replaced...)) // so that a failure lists them too
	if err != nil {
		return fmt.Errorf("%s: %w", p.list.name("replace instances of"), err)
	}
	return nil
}
