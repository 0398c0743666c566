package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// action is what a step does.
type action = func(context.Context) error

// list collects the steps for one group. The group's name completes each
// step's name: "resume Launch in" becomes `resume Launch in group "web"`.
type list struct {
	group string
	steps []ansiblemod.Step
}

func (l *list) name(start string) string { return fmt.Sprintf("%s group %q", start, l.group) }

// add appends a step that writes.
func (l *list) add(do action, format string, args ...any) {
	l.steps = append(l.steps, ansiblemod.Step{Name: l.name(fmt.Sprintf(format, args...)), Do: do})
}

// addBatches adds a write for each batch of items, and so none for no items:
// several calls take an empty list to mean "all". The format's %s lists the batch.
func (l *list) addBatches(items []string, size int, format string, write func(context.Context, []string) error) {
	for batch := range slices.Chunk(items, size) {
		l.add(func(ctx context.Context) error { return write(ctx, batch) }, format, asgx.Listed(batch))
	}
}

// await appends a step that only waits or reads.
func (l *list) await(do action, name string) {
	l.steps = append(l.steps, ansiblemod.Step{Name: l.name(name), Do: do, ReadOnly: true})
}

// awaitFirst is await for a step that comes before all the others.
func (l *list) awaitFirst(do action, name string) {
	l.steps = slices.Insert(l.steps, 0, ansiblemod.Step{Name: l.name(name), Do: do, ReadOnly: true})
}

// writes reports whether any step so far writes.
func (l *list) writes() bool {
	return slices.ContainsFunc(l.steps, func(step ansiblemod.Step) bool { return !step.ReadOnly })
}

// withRetries makes the steps that plan adds ride out an outage or throttling.
func (l *list) withRetries(timeout time.Duration, plan func()) {
	first := len(l.steps)
	plan()
	for n := first; n < len(l.steps); n++ {
		do := l.steps[n].Do
		l.steps[n].Do = func(ctx context.Context) error { return wait.While(ctx, timeout, awsx.IsPassing, do) }
	}
}
