package autoscalingpolicy

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type state = types.ScalingPolicy

// policy is the resource.
type policy struct {
	api          *autoscaling.Client
	task         params
	groupMissing bool
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	if err := scaling.CleanName("name", &p.Name); err != nil {
		return nil, err
	}
	if p.Group == nil && p.State == "present" { // an explicit null
		p.Group = new("")
	}
	if p.Group != nil {
		if err := scaling.CleanName("asg_name", p.Group); err != nil {
			return nil, err
		}
	}
	return resource.Plan(ctx, &policy{api: autoscaling.NewFromConfig(cfg), task: p})
}

func (p *policy) Find(ctx context.Context) (*state, error) {
	group := aws.ToString(p.task.Group)
	listed, err := scaling.Policies(ctx, p.api, group, p.task.Name)
	p.groupMissing = scaling.IsNotFound(err)
	if err != nil && !p.groupMissing {
		return nil, err
	}
	var found *state
	var groups []string
	for _, live := range listed {
		itsGroup := aws.ToString(live.AutoScalingGroupName)
		if aws.ToString(live.PolicyName) == p.task.Name && (group == "" || group == itsGroup) {
			found = &live
			groups = append(groups, itsGroup)
		}
	}
	if len(groups) > 1 {
		slices.Sort(groups)
		return nil, fmt.Errorf("the groups %q each have a policy %q: say which with asg_name", groups, p.task.Name)
	}
	return found, nil
}

func (p *policy) Want(ctx context.Context, have *state) (*state, error) {
	if p.task.State == "absent" {
		return nil, nil
	}
	want, err := p.task.merge(have)
	if err != nil {
		return nil, fmt.Errorf("policy %q: %w", p.task.Name, err)
	}
	if p.task.Type == nil {
		p.task.warnOfOtherTypes(ctx, *want.PolicyType)
	}
	if resource.SameView(view, have, want) {
		return have, nil
	}
	if err := check(scaling.PolicyRequest(*want)); err != nil {
		return nil, fmt.Errorf("policy %q: %w", p.task.Name, err)
	}
	return want, nil
}

func (p *policy) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	name := p.task.Name
	switch {
	case resource.SameView(view, have, want):
	case want == nil:
		group := aws.ToString(have.AutoScalingGroupName)
		steps.Add(func(ctx context.Context) error {
			return scaling.DeletePolicy(ctx, p.api, group, name)
		}, "remove scaling policy %s from group %s", name, group)
	default:
		steps.Add(func(ctx context.Context) error {
			out, err := p.api.PutScalingPolicy(ctx, scaling.PolicyRequest(*want))
			if err != nil {
				return err
			}
			want.PolicyARN = out.PolicyARN // the result needs it even if reads lag
			want.Alarms = out.Alarms
			return nil
		}, "set scaling policy %s on group %s", name, *p.task.Group)
	}
	return nil
}

func (*policy) Pending(have, want, now *state) string {
	return resource.PendingWhole(view, have, want, now)
}

func (*policy) View(s *state) any { return view(s) }

// view returns a policy's settings, in a form that is the same for policies that do the same.
func view(s *state) any {
	in := scaling.PolicyRequest(*s)
	in.StepAdjustments = sortedSteps(in.StepAdjustments)
	if in.TargetTrackingConfiguration != nil {
		in.TargetTrackingConfiguration = viewTracking(*in.TargetTrackingConfiguration)
	}
	if in.PredictiveScalingConfiguration != nil {
		in.PredictiveScalingConfiguration = viewPredictive(*in.PredictiveScalingConfiguration)
	}
	return in
}

func (p *policy) Result(ctx context.Context, before, after *state) (*result, error) {
	if after == nil {
		return nil, nil
	}
	if p.groupMissing {
		scaling.WarnOfMissingGroup(ctx, *p.task.Group)
	}
	r := resultOf(*after)
	if before != nil && !resource.SameView(view, before, after) {
		r.Diff = &diff{Before: view(before), After: view(after)}
	}
	return r, nil
}
