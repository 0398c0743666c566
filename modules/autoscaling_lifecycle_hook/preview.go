package autoscalinglifecyclehook

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/internal/scaling"
)

func (h *hook) Subjects(*state) []preview.Subject {
	return []preview.Subject{scaling.Subject(scaling.PlannedHooks, h.task.Group, h.task.Name)}
}

func (h *hook) Pretend(ctx context.Context, _, want *state) error {
	preview.Keep(ctx, h.Subjects(want)[0], want)
	return nil
}
