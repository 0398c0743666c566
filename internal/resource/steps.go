package resource

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Steps collects a plan's steps. Each is named, as by fmt.Sprintf, for what it does and
// to what: "attach policy X to role Y".
type Steps struct {
	// ReadBack says how the changes are awaited after the last step.
	ReadBack ReadBack

	list []ansiblemod.Step
}

// ReadBack is the wait for a read to show what the steps wrote.
type ReadBack struct {
	// Skip leaves the wait out. The result is then made from the wanted state.
	Skip    bool
	Timeout time.Duration
	// Required makes a timeout a failure. Otherwise it is a warning.
	Required bool
	// KeepWanted waits, but makes the result from the wanted state all the same.
	// It is for a resource with parts whose change Pending cannot tell.
	KeepWanted bool
	// Name is the step's name, which starts the message of its failure. It has a default.
	Name string
}

// Add appends a step that writes.
func (s *Steps) Add(do func(context.Context) error, format string, args ...any) {
	s.list = append(s.list, ansiblemod.Step{Name: fmt.Sprintf(format, args...), Do: do})
}

// Create appends a step that makes something. If AWS answers with the code exists,
// another run was quicker, and the module plans again from what is there now.
// After a retry, that code says that our own first attempt succeeded. The step then
// succeeds too, with no reply from which to take an id.
func (s *Steps) Create(exists string, do func(context.Context) error, format string, args ...any) {
	s.Add(func(ctx context.Context) error { return awsx.PlanAgainOn(do(ctx), exists) }, format, args...)
}

// Delete appends a step that removes something. If AWS answers with the code gone, its aim is met.
func (s *Steps) Delete(gone string, do func(context.Context) error, format string, args ...any) {
	s.Add(func(ctx context.Context) error { return awsx.Ignore(do(ctx), gone) }, format, args...)
}

// Await appends a step that only waits or checks.
func (s *Steps) Await(do func(context.Context) error, format string, args ...any) {
	s.list = append(s.list, ansiblemod.Step{Name: fmt.Sprintf(format, args...), Do: do, ReadOnly: true})
}

// Append adds steps that were made elsewhere.
func (s *Steps) Append(steps ...ansiblemod.Step) {
	s.list = append(s.list, steps...)
}

// List returns the steps so far, for a module that makes its own plan.
func (s *Steps) List() []ansiblemod.Step { return s.list }

// Writes reports whether any step so far writes.
func (s *Steps) Writes() bool {
	return slices.ContainsFunc(s.list, func(step ansiblemod.Step) bool { return !step.ReadOnly })
}
