package cloudwatchmetricalarm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type state = types.MetricAlarm

// alarm is the resource.
type alarm struct {
	api  *cloudwatch.Client
	task params
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	p.Name = strings.TrimSpace(p.Name)
	if p.Name == "" {
		return nil, errors.New("name is empty")
	}
	return resource.Plan(ctx, &alarm{api: cloudwatchx.New(cfg), task: p})
}

func (a *alarm) Find(ctx context.Context) (*state, error) {
	return cloudwatchx.FindAlarm(ctx, a.api, a.task.Name)
}

func (a *alarm) Want(_ context.Context, have *state) (*state, error) {
	if a.task.State == "absent" {
		return nil, nil
	}
	want, err := a.task.merge(have)
	if err != nil {
		return nil, fmt.Errorf("alarm %q: %w", a.task.Name, err)
	}
	if resource.SameView(a.View, have, want) {
		return have, nil
	}
	if err := check(cloudwatchx.AlarmRequest(*want)); err != nil {
		return nil, fmt.Errorf("alarm %q: %w", a.task.Name, err)
	}
	return want, nil
}

func (a *alarm) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	name := a.task.Name
	switch {
	case resource.SameView(a.View, have, want):
	case want == nil:
		steps.Add(func(ctx context.Context) error { return cloudwatchx.DeleteAlarm(ctx, a.api, name) }, "delete alarm %s", name)
	default:
		steps.Add(func(ctx context.Context) error {
			_, err := a.api.PutMetricAlarm(ctx, cloudwatchx.AlarmRequest(*want))
			return err
		}, "set alarm %s", name)
	}
	return nil
}

func (a *alarm) Pending(have, want, now *state) string {
	return resource.PendingWhole(a.View, have, want, now)
}

// View returns an alarm's settings, in a form that is the same for alarms that do the same.
func (*alarm) View(s *state) any {
	in := cloudwatchx.AlarmRequest(*s)
	in.AlarmActions = sets.Sorted(in.AlarmActions)
	in.OKActions = sets.Sorted(in.OKActions)
	in.InsufficientDataActions = sets.Sorted(in.InsufficientDataActions)
	in.Dimensions = sortedDimensions(in.Dimensions)
	in.Metrics = viewQueries(in.Metrics)
	return in
}

func (*alarm) Result(_ context.Context, _, after *state) (*result, error) {
	if after == nil {
		return nil, nil
	}
	return resultOf(after), nil
}
