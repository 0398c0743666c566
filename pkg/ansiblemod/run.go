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
	return m.declaration().run(ctx, args, env)
}

func (d *declaration) run(ctx context.Context, args string, env func(string) (string, bool)) (result []byte, ok bool) {
	t := newTask(d.Name)
	t.parent, _ = ctx.Value(taskKey{}).(*task)
	ctx = context.WithValue(ctx, taskKey{}, t)
	var value any
	err := guard(func() error {
		params, err := d.parse(t, args, env)
		if err != nil {
			return err
		}
		ctx, stopReporting := t.startReporting(ctx)
		defer stopReporting()
		value, err = d.supervise(ctx, t, params)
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
	return m.declaration().accepts(args, env)
}

func (d *declaration) accepts(args string, env func(string) (string, bool)) bool {
	err := guard(func() error {
		_, err := d.parse(newTask(d.Name), args, env)
		return err
	})
	return err == nil
}

// supervise runs the module's own code, and returns even if that code does not.
func (d *declaration) supervise(ctx context.Context, t *task, params any) (any, error) {
	var value any
	err := errors.New("internal error: the module ended without a result")
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		err = guard(func() (err error) {
			value, err = d.execute(ctx, t, params)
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

func (d *declaration) execute(ctx context.Context, t *task, params any) (any, error) {
	if !t.check {
		if err := refusePlaceholders(t.written); err != nil {
			return nil, err
		}
	}
	if d.validate != nil {
		if err := d.validate(ctx, params); err != nil {
			return nil, err
		}
	}
	if d.read != nil {
		update(ctx, func(t *task) { t.readOnly = true })
		return d.read(ctx, params)
	}
	return planAndApply(ctx, t, func() (anyPlan, error) { return d.plan(ctx, params) })
}
