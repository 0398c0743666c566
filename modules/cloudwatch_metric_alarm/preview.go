package cloudwatchmetricalarm

import (
	"cmp"
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

func (a *alarm) Subjects(*state) []preview.Subject {
	return []preview.Subject{cloudwatchx.PlannedAlarms.Named(a.task.Name)}
}

func (a *alarm) Pretend(ctx context.Context, _, want *state) error {
	want.AlarmArn = cmp.Or(want.AlarmArn, cloudwatchx.PlannedAlarms.Placeholder(a.task.Name))
	preview.Keep(ctx, cloudwatchx.PlannedAlarms.Named(a.task.Name), want)
	return nil
}
