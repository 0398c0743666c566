// Package steps plans the writes and waits of ec2_asg, in the order that keeps a group serving.
// Start with create.go, update.go or delete.go. Each other file plans one part of a group.
package steps

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/options"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Plan is the way from one state of a group to another.
type Plan struct {
	// Steps are in the order in which they must run.
	Steps []ansiblemod.Step

	planner *planner
}

// New plans the steps from have to want, and adds their other effects to want.
// want is nil for a group that should not exist. have is nil for one that does not,
// or may be one that AWS is deleting, which counts as none once it has gone.
func New(ctx context.Context, client *state.Client, o *options.Options, have, want *state.Group) (*Plan, error) {
	p := &planner{
		options: o,
		client:  client,
		history: &asgx.History{API: client.API, Group: o.Name},
		want:    want,
		list:    list{group: o.Name},
	}
	if have != nil && have.Deleting() {
		p.list.await(p.awaitEarlierDeletion, "wait for the deletion of")
		have = nil
	}
	if have != nil {
		p.have = have.Baseline()
		p.progress.latest = p.have
	}

	var err error
	switch {
	case have == nil && want == nil:
	case have == nil:
		p.planCreate(ctx)
	case want == nil:
		err = p.planDelete()
	default:
		err = p.planUpdate(ctx, have)
	}
	if err != nil {
		return nil, err
	}
	return &Plan{Steps: p.list.steps, planner: p}, nil
}

// Outcome returns the group once the steps have run, or nil if they deleted it.
// It does not read the group again, since the last wait has just done so.
func (plan *Plan) Outcome(ctx context.Context) (*state.Group, error) {
	p := plan.planner
	if p.want == nil {
		return nil, nil
	}
	g := *p.progress.latest
	g.Effects = state.Effects{Replaced: p.progress.replaced, Detached: p.want.Effects.Detached}
	if p.options.Hooks != nil && g.Hooks == nil { // a wait's read holds none
		hooks, err := p.client.ReadHooks(ctx)
		if err != nil {
			return nil, err
		}
		g.Hooks = hooks
	}
	return &g, nil
}
