package autoscalingscheduledaction

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/resource"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type state = scaling.ScheduledAction

// action is the resource.
type action struct {
	api  *autoscaling.Client
	task params
	// start and end are the task's times, or nil.
	start, end   *time.Time
	now          time.Time
	groupMissing bool
}

func plan(ctx context.Context, cfg aws.Config, p params) (*ansiblemod.Plan[result], error) {
	err := errors.Join(scaling.CleanName("autoscaling_group_name", &p.Group), scaling.CleanName("scheduled_action_name", &p.Name))
	if err != nil {
		return nil, err
	}
	a := &action{api: autoscaling.NewFromConfig(cfg), task: p, now: time.Now()}
	if p.State == "present" {
		var startErr, endErr error
		a.start, startErr = parseTime("start_time", p.Start)
		a.end, endErr = parseTime("end_time", aws.ToString(p.End))
		if err := errors.Join(startErr, endErr); err != nil {
			return nil, err
		}
	}
	return resource.Plan(ctx, a)
}

func (a *action) Find(ctx context.Context) (*state, error) {
	actions, err := scaling.ScheduledActions(ctx, a.api, a.task.Group, a.task.Name)
	a.groupMissing = scaling.IsNotFound(err)
	if err != nil && !a.groupMissing {
		return nil, err
	}
	for _, live := range actions {
		if aws.ToString(live.ScheduledActionName) == a.task.Name {
			return &live, nil
		}
	}
	return nil, nil
}

// setsStart reports whether the task gives a start that is still to come.
func (a *action) setsStart() bool { return a.start != nil && a.start.After(a.now) }

func (a *action) Want(_ context.Context, have *state) (*state, error) {
	task := &a.task
	if task.State == "absent" {
		return nil, nil
	}
	live := cmp.Or(have, &state{})
	want := &state{
		AutoScalingGroupName: &task.Group,
		ScheduledActionName:  &task.Name,
		Recurrence:           singleSpaced(cmp.Or(task.Recurrence, live.Recurrence)),
		TimeZone:             singleSpaced(cmp.Or(task.TimeZone, live.TimeZone)),
		EndTime:              live.EndTime,
		MinSize:              cmp.Or(task.Min, live.MinSize),
		MaxSize:              cmp.Or(task.Max, live.MaxSize),
		DesiredCapacity:      cmp.Or(task.Desired, live.DesiredCapacity),
	}
	if task.End != nil {
		want.EndTime = a.end
	}
	switch {
	case a.setsStart():
		want.StartTime = a.start
	case want.Recurrence != nil:
		// The stored start is the next run of the old schedule. Sent back, it would
		// run the action once more on that schedule, or be refused as past.
	case singleSpaced(live.Recurrence) != nil:
		want.StartTime = a.start
	default:
		want.StartTime = cmp.Or(a.start, live.StartTime)
	}

	if resource.SameView(a.View, have, want) {
		return have, nil
	}
	if err := errors.Join(a.checkTimes(want), checkSizes(want)); err != nil {
		return nil, fmt.Errorf("scheduled action %q: %w", task.Name, err)
	}
	return want, nil
}

func (a *action) checkTimes(want *state) error {
	start, end := want.StartTime, want.EndTime
	switch {
	case start == nil && want.Recurrence == nil:
		return errors.New("it needs recurrence, or start_time to run once")
	case start != nil && !start.After(a.now):
		return fmt.Errorf("it runs once, but start_time %s has passed", ansiblemod.Timestamp(*start))
	case end != nil && !end.After(a.now):
		return fmt.Errorf("end_time %s has passed", ansiblemod.Timestamp(*end))
	case end != nil && start != nil && !end.After(*start):
		return fmt.Errorf("end_time %s must be after start_time %s", ansiblemod.Timestamp(*end), ansiblemod.Timestamp(*start))
	case want.Recurrence != nil:
		return checkRecurrence(*want.Recurrence)
	}
	return nil
}

func checkSizes(want *state) error {
	low, desired, high := want.MinSize, want.DesiredCapacity, want.MaxSize
	switch {
	case low == nil && desired == nil && high == nil:
		return errors.New("it needs min_size, max_size or desired_capacity")
	case low != nil && high != nil && *low > *high:
		return fmt.Errorf("min_size %d would be above max_size %d", *low, *high)
	case low != nil && desired != nil && *low > *desired:
		return fmt.Errorf("min_size %d would be above desired_capacity %d", *low, *desired)
	case desired != nil && high != nil && *desired > *high:
		return fmt.Errorf("desired_capacity %d would be above max_size %d", *desired, *high)
	}
	return nil
}

func (a *action) Plan(_ context.Context, steps *resource.Steps, have, want *state) error {
	group, name := a.task.Group, a.task.Name
	switch {
	case resource.SameView(a.View, have, want):
	case want == nil:
		steps.Add(func(ctx context.Context) error {
			return scaling.DeleteScheduledAction(ctx, a.api, group, name)
		}, "remove scheduled action %s from group %s", name, group)
	default:
		steps.Add(func(ctx context.Context) error {
			return scaling.PutScheduledAction(ctx, a.api, *want)
		}, "set scheduled action %s on group %s", name, group)
	}
	return nil
}

func (a *action) Pending(have, want, now *state) string {
	return resource.PendingWhole(a.View, have, want, now)
}

// View leaves out a start that AWS works out from the recurrence.
func (a *action) View(s *state) any {
	view := resultOf(s)
	view.Recurrence = singleSpaced(s.Recurrence)
	view.TimeZone = singleSpaced(s.TimeZone)
	if view.Recurrence != nil && !a.setsStart() {
		view.Start = nil
	}
	return view
}

func (a *action) Result(ctx context.Context, _, after *state) (*result, error) {
	if after == nil {
		return nil, nil
	}
	if a.groupMissing {
		scaling.WarnOfMissingGroup(ctx, a.task.Group)
	}
	return resultOf(after), nil
}

func resultOf(s *state) *result {
	return &result{
		Name:       aws.ToString(s.ScheduledActionName),
		Start:      s.StartTime,
		End:        s.EndTime,
		TimeZone:   s.TimeZone,
		Recurrence: s.Recurrence,
		Min:        s.MinSize,
		Max:        s.MaxSize,
		Desired:    s.DesiredCapacity,
	}
}
