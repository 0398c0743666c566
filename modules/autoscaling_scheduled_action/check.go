package autoscalingscheduledaction

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/internal/scaling"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// expiredError says that an action has no run left.
type expiredError struct {
	what   string
	moment time.Time
}

func (e expiredError) Error() string {
	return fmt.Sprintf("%s %s has passed", e.what, ansiblemod.Timestamp(e.moment))
}

func (expiredError) ResultFields() map[string]any { return map[string]any{scaling.ExpiredKey: true} }

func (a *action) checkTimes(have, want *state) error {
	start, end := want.StartTime, want.EndTime
	switch {
	case start == nil && want.Recurrence == nil:
		return errors.New("it needs recurrence, or start_time to run once")
	case start != nil && !start.After(a.now):
		return expiredError{"it runs once, but start_time", *start}
	case end != nil && !end.After(a.now):
		return expiredError{"end_time", *end}
	case end != nil && start != nil && !end.After(*start):
		return fmt.Errorf("end_time %s must be after start_time %s", ansiblemod.Timestamp(*end), ansiblemod.Timestamp(*start))
	case have == nil && end != nil && start == nil && nextRun(want, a.now).After(*end):
		return expiredError{"its last run before end_time", *end}
	case want.Recurrence != nil:
		return checkRecurrence(*want.Recurrence)
	}
	return nil
}

// checkZone refuses a new zone that has no such name. An offset is left to AWS.
func checkZone(live, want *string) error {
	zone := aws.ToString(want)
	if zone == aws.ToString(live) || strings.HasPrefix(zone, "+") || strings.HasPrefix(zone, "-") {
		return nil
	}
	if _, err := time.LoadLocation(zone); err != nil || zone == "Local" {
		return fmt.Errorf("time_zone %q is not the name of an IANA time zone, such as Europe/Paris or UTC", zone)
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

// warnOfClash is for check mode. It does not fail, since an earlier task may only have pretended to move the other action.
func (a *action) warnOfClash(ctx context.Context) error {
	if a.groupMissing {
		return nil
	}
	others, err := scaling.ScheduledActions(ctx, a.api, a.task.Group)
	for _, other := range others {
		name := aws.ToString(other.ScheduledActionName)
		if name != a.task.Name && aws.ToTime(other.StartTime).Equal(*a.start) {
			ansiblemod.Warnf(ctx, "The scheduled action %q also starts at %s. Unless it is moved or deleted first, AWS will refuse this one.",
				name, ansiblemod.Timestamp(*a.start))
		}
	}
	return err
}
