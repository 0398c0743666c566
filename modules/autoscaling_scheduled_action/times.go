package autoscalingscheduledaction

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a small container has no zones of its own

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/robfig/cron/v3"
)

// A time is one of the dates, then one of the clocks, then one of the offsets.
// Dates such as 03/04/2030 and zones such as CST have several meanings, and are refused.
var (
	dateLayouts   = []string{"2006-1-2", "2006/1/2", "2006 January 2", "2006 Jan 2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006"}
	clockLayouts  = []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", " 3:04 PM", " 3:04PM"}
	offsetLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", "UTC", " GMT"}
)

// Seconds since 1970 have ten digits from 2001 to 2286. Other numbers, such as 20301025 or milliseconds, are mistakes.
const firstEpoch, lastEpoch = 1e9, 1e10 - 1

// parseTime reads a time to the second. It returns nil for a blank text.
func parseTime(option, text string) (*time.Time, error) {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ",", " ")))
	if len(words) == 0 {
		return nil, nil
	}
	tidy := strings.Join(words, " ")
	seconds, err := strconv.ParseFloat(tidy, 64)
	if err == nil && seconds >= firstEpoch && seconds <= lastEpoch {
		return new(time.Unix(int64(seconds), 0).UTC()), nil
	}
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, offset := range offsetLayouts {
				moment, err := time.Parse(date+clock+offset, tidy)
				if err == nil {
					return new(moment.UTC().Truncate(time.Second)), nil
				}
			}
		}
	}
	return nil, fmt.Errorf("%s: cannot read %q as a time. Write it as 2030-10-25 08:00 for UTC, as 2030-10-25T10:00+02:00, or in seconds since 1970", option, text)
}

var cronFields = []struct {
	name      string
	low, high int
}{{"minute", 0, 59}, {"hour", 0, 23}, {"day of the month", 1, 31}, {"month", 1, 12}, {"day of the week", 0, 7}}

// checkRecurrence refuses the usual mistakes in a cron expression. Names such as MON are left to AWS.
func checkRecurrence(recurrence string) error {
	fields := strings.Fields(recurrence)
	if len(fields) != len(cronFields) {
		return fmt.Errorf("recurrence needs five fields (minute, hour, day of the month, month, day of the week), but %q has %d", recurrence, len(fields))
	}
	for i, field := range cronFields {
		for item := range strings.SplitSeq(fields[i], ",") {
			span, _, _ := strings.Cut(item, "/") // 8-18/2 is every second hour from 8 to 18
			for value := range strings.SplitSeq(span, "-") {
				n, err := strconv.Atoi(value)
				if err == nil && (n < field.low || n > field.high) {
					return fmt.Errorf("recurrence: the %s must be from %d to %d, but is %d", field.name, field.low, field.high, n)
				}
			}
		}
	}
	return nil
}

// nextRun returns when an action's recurrence comes round after a moment, or the zero time if we cannot tell.
func nextRun(s *state, after time.Time) time.Time {
	fields := strings.Fields(aws.ToString(s.Recurrence))
	zone, err := time.LoadLocation(aws.ToString(s.TimeZone))
	if err != nil || len(fields) != len(cronFields) {
		return time.Time{}
	}
	const weekday = 4
	fields[weekday] = strings.NewReplacer("-7", "-6,0", "7", "0").Replace(fields[weekday]) // the library's Sunday is 0 only
	schedule, err := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(strings.Join(fields, " "))
	if err != nil {
		return time.Time{}
	}
	return schedule.Next(after.In(zone))
}

// startsLater reports whether someone has put a recurring action's start off beyond its next run.
func startsLater(s *state, now time.Time) bool {
	// AWS may have moved the start on already, by a clock that is ahead of ours.
	const skew = 5 * time.Minute
	next := nextRun(s, now.Add(skew))
	return !next.IsZero() && aws.ToTime(s.StartTime).After(next)
}

// singleSpaced returns the words of a text with one space between them, or nil if there are none.
func singleSpaced(text *string) *string {
	if text == nil || strings.TrimSpace(*text) == "" {
		return nil
	}
	return new(strings.Join(strings.Fields(*text), " "))
}
