package autoscalingscheduledaction

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
)

func (a *action) Subjects(*state) []preview.Subject {
	return []preview.Subject{scaling.Subject(scaling.PlannedActions, a.task.Group, a.task.Name)}
}

func (a *action) Pretend(ctx context.Context, _, want *state) error {
	preview.Keep(ctx, a.Subjects(want)[0], want)
	return nil
}
