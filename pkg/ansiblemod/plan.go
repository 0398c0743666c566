package ansiblemod

import (
	"context"
	"errors"
	"fmt"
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
	// Predict, if set, is called in place of using Result. It spares a real run
	// the reads that only a prediction needs.
	Predict func(context.Context) (*R, error)
	// Prepare, if set, is called before the steps, in check mode too, and even if there are none.
	// If it returns [ErrPlanAgain], the module plans afresh at once.
	Prepare func(context.Context) error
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
	// OwnMessage makes the step's error the task's whole message. Otherwise the
	// message starts with Name, and ends with the changes that were already made.
	OwnMessage bool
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

// ErrPlanAgain says, when a step's error wraps it, that someone else was quicker,
// as when a create finds that the thing now exists. The remaining steps are
// dropped and the module plans afresh. If that keeps happening for half a
// minute, the task fails with the step's error.
var ErrPlanAgain = errors.New("something changed since the plan was made")

// PlanAgain wraps err so that it is also [ErrPlanAgain], and keeps its message.
// It returns nil for nil.
func PlanAgain(err error) error {
	if err == nil {
		return nil
	}
	return planAgainError{err}
}

type planAgainError struct{ error }

func (e planAgainError) Unwrap() []error { return []error{e.error, ErrPlanAgain} }
