package scaling

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
)

// ScheduledAction sets a group's sizes at some time. In one that recurs, AWS keeps StartTime at the next run.
type ScheduledAction = types.ScheduledUpdateGroupAction

// ExpiredKey is true in the result of a task that failed because its action has no run left.
const ExpiredKey = "expired"

// ScheduledActions returns the group's scheduled actions with these names, or all of them without names.
func ScheduledActions(ctx context.Context, api *autoscaling.Client, group string, names ...string) ([]ScheduledAction, error) {
	in := &autoscaling.DescribeScheduledActionsInput{AutoScalingGroupName: &group, ScheduledActionNames: names}
	read := ruleRead[ScheduledAction]{kind: PlannedActions, group: group, names: names, identify: identifyAction}
	actions, err := read.run(ctx, func() ([]ScheduledAction, error) {
		return awsx.All(ctx, autoscaling.NewDescribeScheduledActionsPaginator(api, in),
			func(page *autoscaling.DescribeScheduledActionsOutput) []ScheduledAction {
				return page.ScheduledUpdateGroupActions
			})
	})
	if err != nil {
		return nil, fmt.Errorf("read the scheduled actions of group %q: %w", group, err)
	}
	return actions, nil
}

// PutScheduledAction writes an action. Without a StartTime, it first runs when its recurrence says.
func PutScheduledAction(ctx context.Context, api *autoscaling.Client, action ScheduledAction) error {
	in := &autoscaling.PutScheduledUpdateGroupActionInput{
		AutoScalingGroupName: action.AutoScalingGroupName,
		ScheduledActionName:  action.ScheduledActionName,
		StartTime:            action.StartTime,
		EndTime:              action.EndTime,
		Recurrence:           action.Recurrence,
		TimeZone:             action.TimeZone,
		MinSize:              action.MinSize,
		MaxSize:              action.MaxSize,
		DesiredCapacity:      action.DesiredCapacity,
	}
	// Of two writes to a group at once that give no start, AWS may refuse one as a clash.
	mayPass := func(err error) bool { return action.StartTime == nil && awsx.IsCode(err, "AlreadyExists") }
	err := wait.While(ctx, 10*time.Second, mayPass, func(ctx context.Context) error {
		_, err := api.PutScheduledUpdateGroupAction(ctx, in)
		return err
	})
	if awsx.IsCode(err, "AlreadyExists") {
		return fmt.Errorf("%w. No two actions of a group can start at the same time: move one by a minute", err)
	}
	return err
}

// DeleteScheduledAction removes an action, unless it is gone already.
func DeleteScheduledAction(ctx context.Context, api *autoscaling.Client, group, name string) error {
	_, err := api.DeleteScheduledAction(ctx, &autoscaling.DeleteScheduledActionInput{AutoScalingGroupName: &group, ScheduledActionName: &name})
	return ignoreNotFound(err)
}
