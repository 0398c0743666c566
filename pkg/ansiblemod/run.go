package ansiblemod

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// gracePeriod is how long a cancelled module has to clean up before the task
// is reported as failed without it.
const gracePeriod = 10 * time.Minute

// Run executes the module on the content of an args file, with env standing in
// for os.LookupEnv. It returns the JSON result and whether that is a success.
func (m Module[P, R]) Run(ctx context.Context, args string, env func(string) (string, bool)) (result []byte, ok bool) {
	var params P
	parse := func(t *task) error { return m.parse(t, args, env, &params) }
	execute := func(ctx context.Context, t *task) (any, error) { return m.execute(ctx, t, params) }
	return runTask(ctx, newTask(m.Name), parse, execute)
}

// execution runs a module's own code on the options that it was given.
type execution func(context.Context, *task) (any, error)

// runTask is not generic, so that an executable with many modules holds it once.
func runTask(ctx context.Context, t *task, parse func(*task) error, execute execution) (result []byte, ok bool) {
	t.parent, _ = ctx.Value(taskKey{}).(*task)
	ctx = context.WithValue(ctx, taskKey{}, t)
	var value any
	err := guard(func() error {
		err := parse(t)
		if err != nil {
			return err
		}
		ctx, stopReporting := t.startReporting(ctx)
		defer stopReporting()
		value, err = supervise(ctx, t, execute)
		return err
	})
	cause := context.Cause(ctx)
	if err != nil && cause != nil && !errors.Is(err, cause) {
		err = fmt.Errorf("%w: %w", cause, err)
	}
	return t.finish(value, err)
}

// Accepts reports whether args pass the checks that the module declares: names,
// types, choices and rules. It runs none of the module's code. For the reasons, call Run.
func (m Module[P, R]) Accepts(args string, env func(string) (string, bool)) bool {
	err := guard(func() error { return m.parse(newTask(m.Name), args, env, new(P)) })
	return err == nil
}

// supervise runs the module's own code, and returns even if that code does not.
func supervise(ctx context.Context, t *task, execute execution) (any, error) {
	var value any
	err := errors.New("internal error: the module ended without a result")
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		err = guard(func() (err error) {
			value, err = execute(ctx, t)
			return err
		})
	}()
	select {
	case <-finished:
	case <-ctx.Done():
		select {
		case <-finished:
		case <-time.After(gracePeriod):
			return nil, fmt.Errorf("still not finished %v later", gracePeriod)
		}
	}
	return value, err
}

func (m Module[P, R]) execute(ctx context.Context, t *task, params P) (*R, error) {
	if !t.check {
		if err := refusePlaceholders(t.written); err != nil {
			return nil, err
		}
	}
	if m.ValidatePart != nil {
		if err := m.ValidatePart(&params); err != nil {
			return nil, err
		}
	}
	if m.Validate != nil {
		if err := m.Validate(ctx, &params); err != nil {
			return nil, err
		}
	}
	if m.Read != nil {
		return m.Read(ctx, params)
	}
	return planAndApply(ctx, t, func() (*Plan[R], error) { return m.Plan(ctx, params) })
}
