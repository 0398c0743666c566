package steps

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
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
		if !state.Same(have, want) {
			p.list.add(func(ctx context.Context) error { return p.putHook(ctx, have, want) }, "set lifecycle hook %s on", name)
		}
	}
	p.planRemovingHooks(remove[early:])
}

func (p *planner) planRemovingHooks(names []string) {
	for _, name := range names {
		p.list.add(func(ctx context.Context) error {
			_, err := p.client.API.DeleteLifecycleHook(ctx, &autoscaling.DeleteLifecycleHookInput{
				AutoScalingGroupName: &p.client.Name,
				LifecycleHookName:    &name,
			})
			return awsx.IgnoreAfterLostReply(err, "ValidationError") // "No Lifecycle Hook found"
		}, "remove lifecycle hook %s from", name)
	}
}

func (p *planner) putHook(ctx context.Context, have, want state.Hook) error {
	in := &autoscaling.PutLifecycleHookInput{
		AutoScalingGroupName:  &p.client.Name,
		LifecycleHookName:     want.LifecycleHookName,
		LifecycleTransition:   want.LifecycleTransition,
		HeartbeatTimeout:      want.HeartbeatTimeout,
		DefaultResult:         want.DefaultResult,
		NotificationTargetARN: want.NotificationTargetARN,
		RoleARN:               want.RoleARN,
		NotificationMetadata:  want.NotificationMetadata,
	}
	if want.NotificationTargetARN == nil && have.NotificationTargetARN != nil {
		in.NotificationTargetARN = aws.String("") // removes it
	}
	return wait.While(ctx, awsx.ProfileLag, isHookRoleUnseen, func(ctx context.Context) error {
		_, err := p.client.API.PutLifecycleHook(ctx, in)
		return err
	})
}
