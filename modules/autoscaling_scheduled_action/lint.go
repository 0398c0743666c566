package autoscalingscheduledaction

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

func lint(_ context.Context, l *ansiblemod.Linter, p *params) {
	if p.State == "absent" {
		return
	}
	_, err := parseTime("start_time", p.Start)
	l.Refuse("start_time", err)
	_, err = parseTime("end_time", aws.ToString(p.End))
	l.Refuse("end_time", err)
	if recurrence := singleSpaced(p.Recurrence); recurrence != nil {
		l.Refuse("recurrence", checkRecurrence(*recurrence))
	}
	if cmp.Or(p.Min, p.Desired, p.Max) != nil {
		l.Refuse("min_size", checkSizes(&state{MinSize: p.Min, DesiredCapacity: p.Desired, MaxSize: p.Max}))
	}
}
