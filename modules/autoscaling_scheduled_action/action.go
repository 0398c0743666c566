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
	planned, err := resource.Plan(ctx, a)
	if err != nil {
		return nil, err
	}
	if len(planned.Steps) > 0 && a.setsStart() {
		predict := planned.Predict // with steps, only check mode calls it
		planned.Predict = func(ctx context.Context) (*result, error) {
			if err := a.warnOfClash(ctx); err != nil {
				return nil, err
			}
			return predict(ctx)
		}
	}
	return planned, nil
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
		// The stored start is usually the next run of the old schedule. Sent back, it would
		// run the action once more on that schedule, or be refused as past.
		if startsLater(live, a.now) {
			want.StartTime = live.StartTime
		}
	case singleSpaced(live.Recurrence) != nil:
		want.StartTime = a.start
	default:
		want.StartTime = cmp.Or(a.start, live.StartTime)
	}

	if resource.SameView(a.View, have, want) {
		return have, nil
	}
	if err := cmp.Or(checkSizes(want), checkZone(live.TimeZone, want.TimeZone), a.checkTimes(have, want)); err != nil {
		return nil, fmt.Errorf("scheduled action %q: %w", task.Name, err)
	}
	return want, nil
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
		steps.ReadBack.Required = removed(have, want) != ""
		steps.Add(func(ctx context.Context) error {
			return scaling.PutScheduledAction(ctx, a.api, *want)
		}, "set scheduled action %s on group %s", name, group)
	}
	return nil
}

func (a *action) Pending(have, want, now *state) string {
	if option := removed(now, want); option != "" {
		return fmt.Sprintf("AWS has kept its %s. Delete the action and create it again", option)
	}
	return resource.PendingWhole(a.View, have, want, now)
}

// removed returns an option that from has and to lacks, or "". A request can only leave
// it out, and AWS's documents disagree on whether that removes it.
func removed(from, to *state) string {
	switch {
	case from == nil || to == nil:
	case from.EndTime != nil && to.EndTime == nil:
		return "end_time"
	case singleSpaced(from.TimeZone) != nil && to.TimeZone == nil:
		return "time_zone"
	case singleSpaced(from.Recurrence) != nil && to.Recurrence == nil:
		return "recurrence"
	}
	return ""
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
