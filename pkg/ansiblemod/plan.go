package ansiblemod

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Plan is what a module would do. The task is changed when a step writes, and
// in check mode no step runs.
type Plan[R any] struct {
	// Before and After are the two sides of the diff; nil is "does not exist".
	Before, After any
	Steps         []Step
	// Result is returned in check mode, when there are no steps, and when there
	// is no Reread. With nil, the task reports only whether it changed.
	Result *R
	// Reread fetches the result after the steps have run.
	Reread func(context.Context) (*R, error)
}

// Step is one action of a [Plan].
type Step struct {
	// Name says what the step does and to what: "attach policy X to role Y".
	// It prefixes the step's error, and is listed in the result's steps.
	Name string
	Do   func(context.Context) error
	// ReadOnly marks a step that only waits or checks, and so is no change.
	ReadOnly bool
}

// Add appends a step that writes, with a name formatted as by fmt.Sprintf.
func (p *Plan[R]) Add(do func(context.Context) error, format string, args ...any) {
	p.Steps = append(p.Steps, Step{Name: fmt.Sprintf(format, args...), Do: do})
}

// Await appends a step that changes nothing.
func (p *Plan[R]) Await(do func(context.Context) error, format string, args ...any) {
	p.Steps = append(p.Steps, Step{Name: fmt.Sprintf(format, args...), Do: do, ReadOnly: true})
}

// FieldsError is an error that adds keys to the failed result.
type FieldsError interface {
	error
	ResultFields() map[string]any
}

// UncertainError is an error after which a write may have taken effect all the
// same, as when its reply was lost. A step that fails so counts as a change.
type UncertainError interface {
	error
	Uncertain() bool
}

func (p *Plan[R]) apply(ctx context.Context, t *task) (*R, error) {
	for _, step := range p.Steps {
		if !t.check {
			if err := step.run(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", step.Name, err)
			}
		}
		if !step.ReadOnly {
			Didf(ctx, "%s", step.Name)
		}
	}
	if t.diff && slices.ContainsFunc(p.Steps, func(s Step) bool { return !s.ReadOnly }) {
		Attach(ctx, "diff", map[string]any{"before": diffSide(p.Before), "after": diffSide(p.After)})
	}
	if t.check || len(p.Steps) == 0 || p.Reread == nil {
		return p.Result, nil
	}
	return p.Reread(ctx)
}

func (s Step) run(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	err := s.Do(ctx)
	if doubt, ok := errors.AsType[UncertainError](err); ok && doubt.Uncertain() && !s.ReadOnly {
		Didf(ctx, "%s (not confirmed)", s.Name)
	}
	return err
}

// diffSide turns "does not exist" into the empty dictionary that Ansible can display.
func diffSide(v any) any {
	if string(Marshal(v)) == "null" {
		return struct{}{}
	}
	return v
}
