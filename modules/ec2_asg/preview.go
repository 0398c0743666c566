package ec2asg

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

func (r *groupResource) Subjects(g *state.Group) []preview.Subject {
	subjects := []preview.Subject{asgx.PlannedGroups.Named(r.options.Name)}
	if g == nil {
		return subjects
	}
	return append(subjects, asgx.MemberSubjects(asgx.IDs(g.ASG.Instances))...)
}

func (r *groupResource) Pretend(ctx context.Context, have, want *state.Group) error {
	name := r.options.Name
	if have == nil {
		have = &state.Group{}
		want.ASG.AutoScalingGroupARN = asgx.PlannedGroups.Placeholder(name)
	}
	departures := asgx.Departures{Terminated: want.Effects.Replaced, Detached: want.Effects.Detached}
	asgx.KeepGroup(ctx, r.client.Config, have.ASG, want.AfterTask().ASG, departures)

	for hook := range have.Hooks {
		if _, stays := want.Hooks[hook]; !stays {
			preview.Delete(ctx, scaling.Subject(scaling.PlannedHooks, name, hook))
		}
	}
	for hook, settings := range want.Hooks {
		preview.Keep(ctx, scaling.Subject(scaling.PlannedHooks, name, hook), scaling.Described(name, settings))
	}
	if topic := r.options.NotificationTopic; topic != "" {
		preview.Keep(ctx, state.NotificationSubject(name, topic), want.Notifications)
	}
	return nil
}
