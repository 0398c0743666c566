package steps

import (
	"context"
	"maps"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"

	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/modules/ec2_asg/internal/state"
)

// planHooks sets hooks before it removes any, so that no instance passes
// between a hook and its successor. Only a full group makes room first.
func (p *planner) planHooks() {
	haveNames := slices.Sorted(maps.Keys(p.have.Hooks))
	wantNames := slices.Sorted(maps.Keys(p.want.Hooks))
	remove := sets.Without(haveNames, wantNames)
	overLimit := max(len(wantNames)+len(remove)-state.MaxHooks, 0)
	early := min(overLimit, len(remove))

	p.planRemovingHooks(remove[:early])
	for _, name := range wantNames {
		have := p.have.Hooks[name]
		want := p.want.Hooks[name]
		if !resource.Same(have, want) {
			p.list.add(func(ctx context.Context) error {
				return scaling.PutHook(ctx, p.client.API, p.client.Name, have, want)
			}, "set lifecycle hook %s on", name)
		}
	}
	p.planRemovingHooks(remove[early:])
}

func (p *planner) planRemovingHooks(names []string) {
	for _, name := range names {
		p.list.add(func(ctx context.Context) error {
			return scaling.DeleteHook(ctx, p.client.API, p.client.Name, name)
		}, "remove lifecycle hook %s from", name)
	}
}
