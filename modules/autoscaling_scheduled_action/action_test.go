package autoscalingscheduledaction

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/scalingfake"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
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
			`time_zone "Europe/Pariss"`:       daily.With(args{"time_zone": "Europe/Pariss"}),
			`time_zone "Local"`:               daily.With(args{"time_zone": "Local"}),
			"above max_size 2":                daily.With(args{"min_size": 3, "max_size": 2}),
			"runs once, but start_time":       night.With(args{"min_size": 1, "start_time": "1999-01-01"}),
			"has passed":                      daily.With(args{"end_time": "1999-01-01"}),
			"must be after start_time":        daily.With(args{"start_time": "2002-01-01", "end_time": "2001-01-01"}),
		} {
			modtest.Fails(t, m, task.Check(), message)
		}
	})
}

func TestAnEditKeepsAStartThatWasPutOff(t *testing.T) {
	for _, recurrence := range []string{"0 20 * * *", "0 20 * * MON-FRI"} {
		inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
			modtest.OK(t, m, daily.With(args{"recurrence": recurrence, "time_zone": "Asia/Tokyo", "start_time": "2000-03-01 11:00"}))
			for _, edit := range []args{{"min_size": 1}, {"recurrence": "0 21 * * *"}} {
				modtest.Has(t, modtest.Converges(t, m, night.With(edit), a.Writes), keys{"start_time": `"2000-03-01T11:00:00+00:00"`})
			}
		})
	}
}

func TestAnActionThatIsOverSaysSoInAKey(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		for _, task := range []args{
			night.With(args{"min_size": 1, "start_time": "1999-01-01"}),
			daily.With(args{"end_time": "1999-01-01"}),
			daily.With(args{"recurrence": "0 20 * * 5", "end_time": "2000-01-03"}),
			daily.With(args{"recurrence": "0 20 * * 7", "end_time": "2000-01-02 19:00"}),
		} {
			modtest.Has(t, modtest.Fails(t, m, task.Check(), "has passed"), keys{scaling.ExpiredKey: "true"})
		}
		modtest.OK(t, m, daily.With(args{"recurrence": "0 20 * * 3-7", "end_time": "2000-01-01 21:00"}).Check())
	})
}

func TestCheckModeWarnsOfAStartThatIsTaken(t *testing.T) {
	inAccount(t, func(t *testing.T, _ *awstest.Account, m modtest.Module) {
		once := night.With(args{"start_time": "2000-02-01 08:00", "min_size": 1})
		modtest.OK(t, m, once)
		modtest.Has(t, modtest.OK(t, m, once.With(args{"min_size": 2}).Check()), keys{"warnings": ""})
		twin := once.With(args{"scheduled_action_name": "twin"})
		if warning := modtest.OK(t, m, twin.Check()).Get("warnings.0").Str; !strings.Contains(warning, `"night" also starts at`) {
			t.Errorf("warning: %q", warning)
		}
		modtest.Fails(t, m, twin, "move one by a minute")
	})
}

func TestAClashWithAnotherRunsWriteIsTriedAgain(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		free := time.Now().Add(time.Second)
		a.Before = func(call awstest.Call) error {
			if call.Writes() && time.Now().Before(free) {
				return awstest.Refusal("AlreadyExists", "Scheduled action with this scheduled start time already exists")
			}
			return nil
		}
		modtest.OK(t, m, daily)
	})
}

func TestARemovalThatAWSIgnoresFails(t *testing.T) {
	inAccount(t, func(t *testing.T, a *awstest.Account, m modtest.Module) {
		modtest.OK(t, m, daily.With(args{"end_time": "2001-01-01"}))
		actions := scalingfake.Of(a).Rules("web").Actions
		end := actions["night"].EndTime
		a.Before = func(awstest.Call) error {
			actions["night"].EndTime = end
			return nil
		}
		modtest.Fails(t, m, daily.With(args{"end_time": "", "min_size": 1}), "AWS has kept its end_time")
	})
}
