package resource

import (
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
)

// Previewer is a Resource whose changes in check mode reach the later tasks of a run.
type Previewer[State any] interface {
	// Subjects names what the task manages. s is the state that it has, or else the one
	// that it should have, or nil. If the task deletes the resource, all of them go.
	Subjects(s *State) []preview.Subject
	// Pretend takes the place of the steps in check mode. It fills in placeholders for the ids that
	// they would give want, which is never nil, and passes what AWS would then show to [preview.Keep].
	Pretend(ctx context.Context, have, want *State) error
}

// joinPreview is not generic, since every module would then link a copy of it.
func joinPreview(subjects []preview.Subject, deletes bool, writes func() bool, pretend func(context.Context) error) func(context.Context) error {
	if deletes {
		pretend = func(ctx context.Context) error {
			preview.Delete(ctx, subjects...)
			return nil
		}
	}
	return preview.Join(subjects, writes, pretend)
}
