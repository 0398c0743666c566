package autoscalingscheduledaction

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type (
	args = modtest.Args
	keys = map[string]string
)

var (
	night = args{"autoscaling_group_name": "web", "scheduled_action_name": "night"}
	daily = night.With(args{"recurrence": "0 20 * * *", "min_size": 0})
)

// inAccount starts the clock at midnight on Saturday, 1 January 2000.
func inAccount(t *testing.T, test func(*testing.T, *awstest.Account, modtest.Module)) {
	synctest.Test(t, func(t *testing.T) {
		a := scalingfake.NewAccount("web")
		test(t, a, a.Bind(Module))
	})
}

func TestAfterAnEditTheNextRunFollowsTheNewSchedule(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.Has(t, modtest.Converges(t, m, daily, a.Writes), keys{"start_time": `"2000-01-01T20:00:00+00:00"`, "min_size": "0", "max_size": "null"})
		time.Sleep(48 * time.Hour)
		modtest.Unchanged(t, m, daily.With(args{"recurrence": " 0  20 * * *\n", "max_size": ""}))
		weekly := modtest.Converges(t, m, night.With(args{"recurrence": "0 20 * * 5"}), a.Writes)
		modtest.Has(t, weekly, keys{"start_time": `"2000-01-07T20:00:00+00:00"`, "min_size": "0"})
	})
}

func TestATaskStillWorksOnceItsStartHasPassed(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		task := daily.With(args{"start_time": "2000-01-03 08:00"})
		modtest.Has(t, modtest.Converges(t, m, task, a.Writes), keys{"start_time": `"2000-01-03T08:00:00+00:00"`})
		time.Sleep(7 * 24 * time.Hour)
		modtest.Unchanged(t, m, task)
		modtest.Has(t, modtest.Converges(t, m, task.With(args{"min_size": 1}), a.Writes), keys{"start_time": `"2000-01-08T20:00:00+00:00"`})
	})
}

func TestAnActionThatRunsOnceKeepsItsStart(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.Converges(t, m, night.With(args{"start_time": 1919145600, "max_size": 9}), a.Writes)
		modtest.Has(t, modtest.Converges(t, m, night.With(args{"max_size": 8}), a.Writes), keys{"start_time": `"2030-10-25T08:00:00+00:00"`})
	})
}

func TestEmptyRemovesTheEndAndTheZone(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.Converges(t, m, daily.With(args{"end_time": "2001-01-01", "time_zone": "UTC"}), a.Writes)
		modtest.Unchanged(t, m, daily)
		modtest.Has(t, modtest.Converges(t, m, daily.With(args{"end_time": "", "time_zone": ""}), a.Writes), keys{"end_time": "null", "time_zone": "null"})
	})
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	want := time.Date(2030, 10, 25, 8, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2030-10-25T08:00:00Z", "2030-10-25T10:00+02:00", "2030-10-25 08:00", "2030-10-25 08:00:00+00:00", "2030-10-25T08:00:00.5",
		"2030 October 25 08:00 UTC", "Oct 25, 2030 8:00 am", "25 oct 2030 03:00 -0500", " 1919145600\n", "1919145600.0",
	} {
		if got, err := parseTime("start_time", text); err != nil || !got.Equal(want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"03/04/2030", "2030-10-25 08:00 CST", "20301025", "1919145600000", "tomorrow", "2030-02-30"} {
		if got, err := parseTime("start_time", text); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestWhatOnlyAWSCanRefuse(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		modtest.OK(t, m, daily)
		modtest.Fails(t, m, daily.With(args{"scheduled_action_name": "twin"}), "move one by a minute")
		task := daily.With(args{"autoscaling_group_name": "new"})
		modtest.Has(t, modtest.OK(t, m, task.Check()), keys{"changed": "true", "warnings.#": "1"})
		modtest.Fails(t, m, task, "not found")
		modtest.Unchanged(t, m, task.With(args{"state": "absent"}))
	})
}

func TestBadInputIsRefusedInCheckMode(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		for message, task := range map[string]args{
			"autoscaling_group_name is empty": daily.With(args{"autoscaling_group_name": "", "state": "absent"}),
			"needs min_size":                  daily.With(args{"min_size": nil}),
			"needs recurrence":                night.With(args{"min_size": 1}),
			"five fields":                     daily.With(args{"recurrence": "0 20 * * ? *"}),
			"hour must be from 0 to 23":       daily.With(args{"recurrence": "20 30 * * *"}),
			"above max_size 2":                daily.With(args{"min_size": 3, "max_size": 2}),
			"runs once, but start_time":       night.With(args{"min_size": 1, "start_time": "1999-01-01"}),
			"has passed":                      daily.With(args{"end_time": "1999-01-01"}),
			"must be after start_time":        daily.With(args{"start_time": "2002-01-01", "end_time": "2001-01-01"}),
		} {
			modtest.Fails(t, m, task.Check(), message)
		}
	})
}
