package ec2

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planner turns one task into its fleet's steps.
type planner struct {
	params *params
	fleet  *instances.Fleet
}

func validate(ctx context.Context, p *params) error {
	if p.State == present && p.CountTag != nil && ansiblemod.WrittenEmpty(ctx, "exact_count") {
		return errors.New("exact_count is empty, so each run would launch again. Give it a value, or leave it out")
	}
	return errors.Join(p.check(), instances.CheckExactCount(ctx))
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	selection, err := p.selection(ctx)
	if err != nil {
		return nil, err
	}
	client, err := ec2x.Connect(ctx, p.Connection)
	if err != nil {
		return nil, err
	}
	fleet := &instances.Fleet{Client: client, Selection: selection, Wait: p.Wait, Timeout: time.Duration(p.WaitTimeout) * time.Second}
	if err := fleet.Find(ctx); err != nil {
		return nil, err
	}
	if err := fleet.RequireIDs(ctx); err != nil {
		return nil, err
	}

	r := planner{params: &p, fleet: fleet}
	var makeResult func() *result
	switch {
	case p.State == absent:
		makeResult = r.planTermination()
	case p.State != present:
		makeResult, err = r.planPower(ctx)
	case p.ExactCount != nil:
		makeResult, err = r.planExactCount(ctx)
	default:
		makeResult, err = r.planCount(ctx)
	}
	if err != nil {
		return nil, err
	}
	return instances.Finish(fleet, makeResult)
}

// Each of the following plans one kind of task, and returns the function that makes its result.

func (r planner) planTermination() func() *result {
	ids := r.fleet.PlanState(r.fleet.Matches, instances.Terminated)
	return func() *result { return &result{InstanceIDs: &ids, Instances: r.views(ids)} }
}

func (r planner) planPower(ctx context.Context) (func() *result, error) {
	p, f := r.params, r.fleet
	attributes := instances.Attributes{TerminationProtection: p.TerminationProtection, SourceDestCheck: p.SourceDestCheck}
	if p.State != restarted {
		attributes.Groups = p.groups()
	}
	if _, err := f.PlanAttributes(ctx, f.Matches, attributes); err != nil {
		return nil, err
	}
	ids := instances.IDs(f.Matches)
	shown := ids
	var err error
	switch p.State {
	case running:
		shown = f.PlanState(f.Matches, instances.Running)
	case stopped:
		shown = f.PlanState(f.Matches, instances.Stopped)
	default:
		err = f.PlanReboot(f.Matches)
	}
	if p.Wait {
		shown = ids
	}
	return func() *result { return &result{InstanceIDs: &ids, Instances: r.views(shown)} }, err
}

func (r planner) planExactCount(ctx context.Context) (func() *result, error) {
	p, f := r.params, r.fleet
	surplus := max(len(f.Matches)-*p.ExactCount, 0)
	lacking := max(*p.ExactCount-len(f.Matches), 0)
	kept := f.Matches[surplus:]
	terminated := f.PlanState(f.Matches[:surplus], instances.Terminated)
	if lacking > 0 && f.Selection.WouldMiss(p.Tags) {
		ansiblemod.Warnf(ctx, "instance_tags do not match count_tag, so the new instances will not count towards exact_count.")
	}
	if err := r.planLaunch(ctx, lacking); err != nil {
		return nil, err
	}
	f.PlanBoot(kept)
	return func() *result {
		changed := slices.Concat(terminated, f.Launched)
		out := &result{Instances: r.views(changed), TaggedInstances: r.views(slices.Concat(instances.IDs(kept), f.Launched))}
		if surplus+lacking > 0 {
			out.InstanceIDs = &changed
		}
		if surplus > 0 {
			for n := range out.Instances {
				out.Instances[n].State = string(instances.Terminated)
			}
		}
		return out
	}, nil
}

// planCount launches count instances, less those that carry the task's id.
func (r planner) planCount(ctx context.Context) (func() *result, error) {
	p, f := r.params, r.fleet
	if len(f.Matches) > p.Count {
		return nil, fmt.Errorf("%d instances carry the id %q, which is more than count", len(f.Matches), p.ID)
	}
	if err := r.planLaunch(ctx, p.Count-len(f.Matches)); err != nil {
		return nil, err
	}
	f.PlanBoot(f.Matches)
	return func() *result {
		ids := slices.Concat(instances.IDs(f.Matches), f.Launched)
		slices.Sort(ids)
		return &result{InstanceIDs: &ids, Instances: r.views(ids)}
	}, nil
}

func (r planner) planLaunch(ctx context.Context, count int) error {
	if count == 0 {
		return nil
	}
	p := r.params
	request, err := r.request(ctx)
	if err != nil {
		return err
	}
	launch := instances.Launch{Request: request, Count: count, Always: p.ExactCount == nil && p.ID == "", SourceDestCheck: p.SourceDestCheck}
	if p.Wait && request.InstanceMarketOptions != nil {
		launch.SpotTimeout = time.Duration(p.SpotWaitTimeout) * time.Second
	}
	return r.fleet.PlanLaunch(launch)
}
