package autoscalinglifecyclehook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type state = types.LifecycleHook

// hook is the resource.
type hook struct {
	api          *autoscaling.Client
	task         params
	groupMissing bool
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	err := errors.Join(scaling.CleanName("autoscaling_group_name", &p.Group), scaling.CleanName("lifecycle_hook_name", &p.Name))
	if err != nil {
		return nil, err
	}
	return resource.Plan(ctx, &hook{api: autoscaling.NewFromConfig(cfg), task: p})
}

func (h *hook) Find(ctx context.Context) (*state, error) {
	hooks, err := scaling.Hooks(ctx, h.api, h.task.Group, h.task.Name)
	h.groupMissing = scaling.IsNotFound(err)
	if err != nil && !h.groupMissing {
		return nil, err
	}
	for _, live := range hooks {
		if aws.ToString(live.LifecycleHookName) == h.task.Name {
			return &live, nil
		}
	}
	return nil, nil
}

// given returns the settings that the task gives.
func (p *params) given() scaling.Hook {
	given := scaling.Hook{
		LifecycleHookName:     &p.Name,
		LifecycleTransition:   p.Transition,
		DefaultResult:         p.DefaultResult,
		NotificationTargetARN: awsx.NilIfEmpty(new(strings.TrimSpace(p.Target))),
		RoleARN:               awsx.NilIfEmpty(new(strings.TrimSpace(p.Role))),
		NotificationMetadata:  scaling.HookMetadata(p.Metadata),
	}
	if p.Timeout != 0 {
		given.HeartbeatTimeout = &p.Timeout
	}
	return given
}

func settings(s *state) scaling.Hook {
	if s == nil {
		return scaling.Hook{}
	}
	return scaling.HookSettings(*s)
}

func (h *hook) Want(_ context.Context, have *state) (*state, error) {
	if h.task.State == "absent" {
		return nil, nil
	}
	merged, err := scaling.MergeHook(settings(have), h.task.given())
	if err != nil {
		return nil, fmt.Errorf("lifecycle hook %q: %w", h.task.Name, err)
	}
	want := scaling.Described(h.task.Group, merged)
	if resource.SameView(h.View, have, want) {
		return have, nil
	}
	return want, nil
}

func (h *hook) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	group, name := h.task.Group, h.task.Name
	switch {
	case resource.SameView(h.View, have, want):
	case want == nil:
		steps.Add(func(ctx context.Context) error {
			return scaling.DeleteHook(ctx, h.api, group, name)
		}, "remove lifecycle hook %s from group %s", name, group)
	default:
		steps.Add(func(ctx context.Context) error {
			return scaling.PutHook(ctx, h.api, group, settings(have), settings(want))
		}, "set lifecycle hook %s on group %s", name, group)
	}
	return nil
}

func (h *hook) Pending(have, want, now *state) string {
	return resource.PendingWhole(h.View, have, want, now)
}

func (*hook) View(s *state) any { return settings(s) }

func (h *hook) Result(ctx context.Context, before, after *state) (*result, error) {
	r := &result{}
	if after == nil {
		if before != nil {
			r.Removed = &removed{Name: h.task.Name, Group: h.task.Group}
			r.Msg = "The lifecycle hook is removed."
		}
		return r, nil
	}
	if h.groupMissing {
		scaling.WarnOfMissingGroup(ctx, h.task.Group)
	}
	r.Info = []state{*after}
	if !resource.SameView(h.View, before, after) {
		r.Msg = "The lifecycle hook is set."
	}
	return r, nil
}
