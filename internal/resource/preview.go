package resource

import (
	"cmp"
	"context"

	"github.com/ansiblego/ansible-go-aws/internal/preview"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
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

func joinPreview[State, Result any](plan *ansiblemod.Plan[Result], r Previewer[State], have, want *State) {
	subjects := r.Subjects(cmp.Or(have, want))
	preview.Join(plan, subjects, func(ctx context.Context) error {
		if want == nil {
			preview.Delete(ctx, subjects...)
			return nil
		}
		return r.Pretend(ctx, have, want)
	})
}
