// Package resource is the shape of a module that keeps one AWS resource: find it,
// work out what is wanted, plan the steps between the two, and read it back.
package resource

import (
	"cmp"
	"context"
	"errors"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Resource is one task's view of one resource. State is a plain, normalised struct that
// holds both what exists and what is wanted. A nil State is "does not exist".
type Resource[State, Result any] interface {
	// Find reads the resource.
	Find(ctx context.Context) (*State, error)
	// Want returns have with the task's options on top. It leaves have as it is.
	Want(ctx context.Context, have *State) (*State, error)
	// Plan adds the steps that turn have into want. It may read, and it may refuse,
	// but only the steps write. A step may fill in an id of want that a later one needs.
	Plan(ctx context.Context, steps *Steps, have, want *State) error
	// Pending says which change the fresh read now does not show yet, or "" when it shows them all.
	Pending(have, want, now *State) string
	// View returns one side of the diff, with secrets masked. Its argument is never nil.
	// It is called before the steps, and should not point at anything that they fill in.
	View(*State) any
	// Result makes the task's result. after is the fresh read, or want where there is none, as in check mode.
	Result(ctx context.Context, before, after *State) (*Result, error)
}

// Rereader is a Resource whose own steps read it back, because later ones wait for it to settle.
// It gets no read-back step, and Reread supplies the state for the result once the steps have run.
type Rereader[State any] interface {
	Reread(ctx context.Context) (*State, error)
}

// Plan reads the resource and returns the task's plan, with its diff and its read-back.
func Plan[State, Result any](ctx context.Context, r Resource[State, Result]) (*ansiblemod.Plan[Result], error) {
	have, err := r.Find(ctx)
	if err != nil {
		return nil, err
	}
	want, err := r.Want(ctx, have)
	if err != nil {
		return nil, err
	}
	steps := &Steps{ReadBack: ReadBack{Timeout: awsx.ReadLag}}
	if err := r.Plan(ctx, steps, have, want); err != nil {
		return nil, err
	}

	after := want
	rereader, readsBackItself := r.(Rereader[State])
	if steps.Writes() && !steps.ReadBack.Skip && !readsBackItself {
		steps.Await(func(ctx context.Context) (err error) {
			after, err = readBack(ctx, r, steps.ReadBack, have, want)
			return err
		}, "%s", cmp.Or(steps.ReadBack.Name, "read the changes back"))
	}
	plan := &ansiblemod.Plan[Result]{
		Before:  view(r, have),
		After:   view(r, want),
		Steps:   steps.list,
		Predict: func(ctx context.Context) (*Result, error) { return r.Result(ctx, have, want) },
		Reread: func(ctx context.Context) (_ *Result, err error) {
			if readsBackItself {
				after, err = rereader.Reread(ctx)
			}
			if err != nil {
				return nil, err
			}
			return r.Result(ctx, have, after)
		},
	}
	if previewer, carried := r.(Previewer[State]); carried {
		pretend := func(ctx context.Context) error { return previewer.Pretend(ctx, have, want) }
		plan.Prepare = joinPreview(previewer.Subjects(cmp.Or(have, want)), want == nil, steps.Writes, pretend)
	}
	return plan, nil
}

func view[State, Result any](r Resource[State, Result], state *State) any {
	if state == nil {
		return nil
	}
	return r.View(state)
}

// readBack waits until a read shows the changes, so that the next task sees them too.
func readBack[State, Result any](ctx context.Context, r Resource[State, Result], how ReadBack, have, want *State) (*State, error) {
	var now *State
	findFailed := false // for good, even if that was a timeout of Find's own
	err := awsx.Until(ctx, how.Timeout, func(ctx context.Context) (pending string, err error) {
		now, err = r.Find(ctx)
		if err != nil {
			findFailed = !awsx.IsPassing(err)
			return "", err
		}
		return r.Pending(have, want, now), nil
	})
	if findFailed {
		return nil, err
	}
	_, timedOut := errors.AsType[*wait.TimeoutError](err)
	if timedOut && !how.Required {
		// AWS took every write. Its reads are slow, or someone has made another change since.
		ansiblemod.Warnf(ctx, "AWS accepted the changes, but reading them back %v.", err)
		return want, nil
	}
	if how.KeepWanted {
		return want, err
	}
	return now, err
}
