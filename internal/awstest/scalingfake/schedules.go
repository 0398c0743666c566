package scalingfake

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/robfig/cron/v3"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

type action = types.ScheduledUpdateGroupAction

// nextRun returns when an action's recurrence next comes round. The time zone is UTC unless it is given [G].
func nextRun(a *action) (*time.Time, error) {
	zone := "UTC"
	if a.TimeZone != nil {
		zone = *a.TimeZone
	}
	schedule, err := cron.ParseStandard("CRON_TZ=" + zone + " " + aws.ToString(a.Recurrence))
	if err != nil {
		return nil, invalid("Given recurrence string or time zone is invalid: %v", err)
	}
	return new(schedule.Next(time.Now()).UTC()), nil
}

// advance moves the start of each action that has run to its next run, or deletes one that is over [U].
func (r *Rules) advance() {
	for name, a := range r.Actions {
		if a.StartTime.After(time.Now()) {
			continue
		}
		next, err := nextRun(a)
		if err != nil || a.EndTime != nil && a.EndTime.Before(*next) {
			delete(r.Actions, name)
			continue
		}
		a.StartTime = next
	}
}

// PutScheduledUpdateGroupAction refuses a time in the past [M], and a start that another action of the group has [U].
func (s *Service) PutScheduledUpdateGroupAction(in *as.PutScheduledUpdateGroupActionInput) (*as.PutScheduledUpdateGroupActionOutput, error) {
	rules, err := s.find(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	name := *in.ScheduledActionName
	put := awstest.Copy[action](in)
	if put.Recurrence != nil {
		next, err := nextRun(&put)
		if err != nil {
			return nil, err
		}
		if put.StartTime == nil {
			put.StartTime = next
		}
	}
	switch {
	case put.MinSize == nil && put.MaxSize == nil && put.DesiredCapacity == nil:
		return nil, invalid("At least one of MinSize, MaxSize and DesiredCapacity must be specified")
	case put.StartTime == nil:
		return nil, invalid("Scheduled start time must be specified for non-recurrent future events")
	case !put.StartTime.After(time.Now()):
		return nil, invalid("Given start time is in the past")
	case put.EndTime != nil && !put.EndTime.After(*put.StartTime):
		return nil, invalid("Given end time is not after the start time")
	}
	for otherName, other := range rules.Actions {
		if otherName != name && other.StartTime.Equal(*put.StartTime) {
			return nil, awstest.Refusal("AlreadyExists", "Scheduled action with this scheduled start time already exists")
		}
	}
	switch old := rules.Actions[name]; {
	case old != nil:
		put.ScheduledActionARN = old.ScheduledActionARN
	case len(rules.Actions) >= 125: // [U]
		return nil, awstest.Refusal("LimitExceeded", "A group can have 125 scheduled actions")
	default:
		put.ScheduledActionARN = s.newARN("scheduledUpdateGroupAction", *in.AutoScalingGroupName, "scheduledActionName", name)
	}
	rules.Actions[name] = &put
	return &as.PutScheduledUpdateGroupActionOutput{}, nil
}

func (s *Service) DeleteScheduledAction(in *as.DeleteScheduledActionInput) (*as.DeleteScheduledActionOutput, error) {
	rules, err := s.find(in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	if rules.Actions[*in.ScheduledActionName] == nil {
		return nil, invalid("Scheduled action name not found")
	}
	delete(rules.Actions, *in.ScheduledActionName)
	return &as.DeleteScheduledActionOutput{}, nil
}

func (s *Service) DescribeScheduledActions(in *as.DescribeScheduledActionsInput) (*as.DescribeScheduledActionsOutput, error) {
	actions, err := list(s, in.AutoScalingGroupName, in.ScheduledActionNames, func(r *Rules) map[string]*action { return r.Actions })
	if err != nil {
		return nil, err
	}
	page, next, err := awstest.Page(paging, actions, in.NextToken, in.MaxRecords)
	return &as.DescribeScheduledActionsOutput{ScheduledUpdateGroupActions: page, NextToken: next}, err
}
