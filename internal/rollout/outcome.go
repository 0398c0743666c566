package rollout

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// Replaced returns the ids of the task's candidates that have been terminated.
func (s State) Replaced() []string {
	return slices.DeleteFunc(slices.Clone(s.Task.Candidates), func(id string) bool { return !s.instances[id].gone })
}

// Err says why a rollout that is Done has failed, and in what state it left the group. It is nil after a success.
func (s State) Err() error {
	o := s.outcome
	switch {
	case o.failure == nil && o.cleanupFailure == nil:
		return nil
	case o.untouched:
		return o.failure
	}
	var err error
	switch {
	case errors.Is(o.failure, asgx.ErrGone):
		return o.failure
	case o.lost:
		err = fmt.Errorf("%w. This run has written nothing since; the sizes were to end at %v", o.failure, s.Record.Final)
		if pool := s.Record.Pool; pool.Emptied {
			err = fmt.Errorf("%w, and the warm pool at min_size %d and max_group_prepared_capacity %d", err, pool.Min, pool.MaxPrepared)
		}
		if s.Record.Guard != protectedNone {
			err = fmt.Errorf("%w. It has left good instances protected from scale-in", err)
		}
	case o.cleanupFailure != nil:
		untidy := fmt.Errorf("the sizes could not be returned to %v, or the clean-up not be finished, so run the task again: %w", s.Record.Final, o.cleanupFailure)
		err = errors.Join(o.failure, untidy)
	default:
		err = fmt.Errorf("%w. The group is back at %v", o.failure, s.Record.Final)
	}
	note := o.sourceNote
	if note == "" {
		note = fmt.Sprintf("It still launches from %v", s.source.live)
	}
	return fmt.Errorf("stopped after %d of %d: %w. %s", len(s.Replaced()), len(s.Task.Candidates), err, note)
}
