package ec2instance

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// planner turns one task into its fleet's steps.
type planner struct {
	params *params
	cfg    aws.Config
	fleet  *instances.Fleet
	// out and changes hold the parts of the result that the plan decides.
	out     result
	changes []*ec2.ModifyInstanceAttributeInput

	// These keep a look-up from being made twice.
	foundSubnet    string
	checkedProfile bool
}

func validate(ctx context.Context, p *params) error {
	return errors.Join(p.normalise(ctx), instances.CheckExactCount(ctx))
}

func plan(ctx context.Context, p params) (*ansiblemod.Plan[result], error) {
	cfg, err := p.Load(ctx)
	if err != nil {
		return nil, err
	}
	fleet := &instances.Fleet{Client: ec2.NewFromConfig(cfg), Wait: p.Wait, Timeout: time.Duration(p.WaitTimeout) * time.Second}
	r := &planner{params: &p, cfg: cfg, fleet: fleet}
	if err := r.chooseSelection(ctx); err != nil {
		return nil, err
	}
	if err := fleet.Find(ctx); err != nil {
		return nil, err
	}
	if p.State == absent {
		r.planTermination(ctx)
	} else if err := r.planPresence(ctx); err != nil {
		return nil, err
	}
	return instances.Finish(fleet, r.result)
}

func (r *planner) planTermination(ctx context.Context) {
	f := r.fleet
	r.out.TerminateSuccess = f.PlanState(f.Matches, instances.Terminated)
	r.announce(ctx, "terminate_failed", r.out.TerminateSuccess, "Instances terminated")
}

func (r *planner) planPresence(ctx context.Context) error {
	p, f := r.params, r.fleet
	if err := f.RequireIDs(ctx); err != nil {
		return err
	}
	if p.canLaunch() {
		f.CountStarting()
	}
	kept := instances.Alive(f.Matches)
	launches := 0
	switch {
	case p.Count != nil && p.canLaunch():
		kept, launches = nil, *p.Count
	case aws.ToInt(p.Count) > 0:
		return errors.New("count launches instances, which needs image_id, image.id or launch_template")
	case p.ExactCount != nil:
		kept = r.planScaleIn(kept)
		launches = *p.ExactCount - len(kept)
	case len(f.Matches) > 0:
	case len(f.Selection.IDs) > 0 && p.canLaunch():
		return errors.New("the instances in instance_ids are terminated, or do not pass the filters. To launch a new one, leave instance_ids out")
	case p.canLaunch():
		launches = 1
	case f.Selection.Nothing || p.State == stopped || p.restarts():
	default:
		return errNothingToLaunch
	}

	restartedAlready, err := r.planUpdates(ctx, kept)
	if err != nil {
		return err
	}
	starting := r.planPower(ctx, kept, restartedAlready)
	if err := r.planLaunch(ctx, launches); err != nil {
		return err
	}
	if p.State == started || p.State == restarted {
		f.PlanStatusChecks(starting)
	}
	return nil
}

var errNothingToLaunch = errors.New("too few instances match, and a launch needs image_id, image.id or launch_template")

// planScaleIn terminates the instances beyond exact_count that were started longest ago, and returns the others.
func (r *planner) planScaleIn(matches []*types.Instance) []*types.Instance {
	surplus := max(len(matches)-*r.params.ExactCount, 0)
	oldestFirst := slices.Clone(matches)
	sorting.SortStableFunc(oldestFirst, func(a, b *types.Instance) int { return aws.ToTime(a.LaunchTime).Compare(aws.ToTime(b.LaunchTime)) })

	r.fleet.Wait = true // these are awaited whatever the task says
	r.out.TerminatedIDs = r.fleet.PlanState(oldestFirst[:surplus], instances.Terminated)
	r.fleet.Wait = r.params.Wait
	return oldestFirst[surplus:]
}

// planPower brings the instances to the task's state, and returns those that start.
// The ones in done reach it in the step that changes them while they are stopped.
func (r *planner) planPower(ctx context.Context, kept []*types.Instance, done map[string]bool) (starting []*types.Instance) {
	p, f := r.params, r.fleet
	others := instances.Where(kept, func(i *types.Instance) bool { return !done[*i.InstanceId] })
	leaving := func(state types.InstanceStateName) []string {
		return instances.IDs(instances.Where(kept, func(i *types.Instance) bool { return instances.Heading(i) == state }))
	}
	switch {
	case p.State == present:
		f.PlanBoot(others)
	case p.State == stopped:
		f.PlanState(others, instances.Stopped)
		r.out.StopSuccess = leaving(instances.Running)
		r.announce(ctx, "stop_failed", r.out.StopSuccess, "Instances stopped")
	case p.restarts():
		f.PlanRestart(others)
		r.out.RebootSuccess = instances.IDs(kept)
		r.announce(ctx, "reboot_failed", r.out.RebootSuccess, "Instances restarted")
		return kept
	default:
		f.PlanState(others, instances.Running)
		r.out.StartSuccess = leaving(instances.Stopped)
		r.out.RebootSuccess = r.out.StartSuccess
		r.announce(ctx, "start_failed", r.out.StartSuccess, "Instances started")
	}
	return instances.Where(kept, func(i *types.Instance) bool { return done[*i.InstanceId] || instances.State(i) != instances.Running })
}

// announce sets the message. A result that succeeds hides the key, so only a failure shows the ids under it.
func (r *planner) announce(ctx context.Context, failedKey string, ids []string, message string) {
	ansiblemod.Attach(ctx, failedKey, sets.Sorted(ids))
	r.out.Msg = message
}

func (r *planner) planLaunch(ctx context.Context, count int) error {
	p := r.params
	if count == 0 {
		return nil
	}
	if !p.canLaunch() {
		return errNothingToLaunch
	}
	request, err := r.request(ctx)
	if err != nil {
		return err
	}
	if p.Count == nil && p.Template == nil && r.fleet.Selection.WouldMiss(p.tags()) {
		ansiblemod.Warnf(ctx, "The task's tags do not match its filters, so the next run will not find the new instances.")
	}
	r.out.Msg = "Instances launched"
	r.out.Spec = specOf(*request, count)
	return r.fleet.PlanLaunch(instances.Launch{
		Request:         request,
		Count:           count,
		Always:          p.Count != nil,
		SourceDestCheck: p.SourceDestCheck,
		Stop:            p.State == stopped,
	})
}
