package ansiblemod

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/argspec"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/internal/pyval"
)

type (
	showKey struct{}
	waitKey struct{}
)

// WithProgress returns a context under which [Module.Run] passes its progress and
// trace lines to show, one at a time. A line has no secrets and no control characters,
// and a task with no_log has no lines. show may block: the module does not wait
// for it, and Run gives it only a moment to take the last lines.
func WithProgress(ctx context.Context, show func(line string)) context.Context {
	return context.WithValue(ctx, showKey{}, show)
}

// A Wait is something that a module waits for. Once it has lasted three seconds,
// the user sees its description, and then each new one. A shorter wait shows nothing.
// The methods are safe for concurrent use, and do nothing on a nil Wait.
type Wait struct {
	task   *task
	parent *Wait // the wait that this one is part of, or nil
	step   *Wait // the wait of the step that it is, or is part of, or nil
	due    time.Time

	// The reporter's lock guards these.
	text  string
	shown string // the last text that the user has seen
}

// StartWait begins a wait, which the caller must End. It returns nil if nobody listens.
// A wait begun under the returned context is part of this one, and is shown in its place.
func StartWait(ctx context.Context) (context.Context, *Wait) { return startWait(ctx, waitPatience) }

func startWait(ctx context.Context, patience time.Duration) (context.Context, *Wait) {
	t, ok := ctx.Value(taskKey{}).(*task)
	if !ok || t.progress == nil {
		return ctx, nil
	}
	w := &Wait{task: t, due: time.Now().Add(patience)}
	w.parent, _ = ctx.Value(waitKey{}).(*Wait)
	if w.parent != nil && w.parent.task == t {
		w.step = w.parent.step
	}
	t.progress.Lock()
	defer t.progress.Unlock()
	t.progress.waits = append(t.progress.waits, w)
	return context.WithValue(ctx, waitKey{}, w), w
}

// startStep begins the wait for a step, so that a slow one is reported even if it says nothing itself.
func startStep(ctx context.Context, name string) (context.Context, *Wait) {
	ctx, w := startWait(ctx, stepPatience)
	if w == nil {
		return ctx, nil
	}
	if rest, ok := strings.CutPrefix(name, "wait "); ok {
		name = "waiting " + rest
	}
	w.task.progress.Lock()
	defer w.task.progress.Unlock()
	w.step = w
	w.text = name
	return ctx, w
}

// Describef says what is still awaited, as in "2 of 3 healthy". The line puts that after
// the name of the running [Step]. Call it at each poll: only a change is shown, so
// leave out whatever differs each time, such as a clock or a request id.
func (w *Wait) Describef(format string, args ...any) {
	if w == nil {
		return
	}
	text := fmt.Sprintf(format, args...)
	w.task.progress.Lock()
	defer w.task.progress.Unlock()
	w.text = text
}

// End ends the wait.
func (w *Wait) End() {
	if w == nil {
		return
	}
	r := w.task.progress
	r.Lock()
	defer r.Unlock()
	r.waits = slices.DeleteFunc(r.waits, func(other *Wait) bool { return other == w })
}

// Progressf says how far the running [Step] has come, as in "2 of 5 replaced".
// The text takes the place of the step's name in progress lines. Once the step has
// run for four seconds, each change is shown at once. Outside a step it does nothing.
func Progressf(ctx context.Context, format string, args ...any) {
	w, ok := ctx.Value(waitKey{}).(*Wait)
	if !ok || w.step == nil {
		return
	}
	step := w.step
	step.Describef(format, args...)
	r := step.task.progress
	r.Lock()
	defer r.Unlock()
	if !time.Now().Before(step.due) {
		r.report(r.news([]*Wait{step}))
	}
}

// subjectOf returns the resource that the task names, which its progress lines start with, or else nothing.
func (d *declaration) subjectOf(spec *argspec.Spec, values *pyval.Dict) string {
	paths := d.subject
	if paths == nil {
		paths = []string{"name"}
	}
	for _, path := range paths {
		name, key, nested := strings.Cut(path, ".")
		if option := spec.Find(name); option == nil || option.Sensitive() {
			continue
		}
		value := values.Get(name)
		if dict, ok := value.(*pyval.Dict); ok && nested {
			value = dict.Get(key)
		}
		if subject := nameIn(value); subject != "" {
			return subject
		}
	}
	return ""
}

// nameIn gives a text as it is, and a list as "i-0ab and 2 more".
func nameIn(value any) string {
	list, _ := value.([]any)
	if len(list) > 0 {
		value = list[0]
	}
	name, _ := value.(string)
	if name != "" && len(list) > 1 {
		return fmt.Sprintf("%s and %d more", name, len(list)-1)
	}
	return name
}

// startReporting starts the task's progress lines and its trace, as far as they are wanted.
func (t *task) startReporting(ctx context.Context) (_ context.Context, stop func()) {
	stop = func() {}
	switch {
	case t.noLog:
		return context.WithValue(ctx, waitKey{}, nil), stop
	case t.parent != nil:
		t.progress = t.parent.progress
		t.trace = t.parent.trace
		ctx, whole := StartWait(ctx) // parts this task's waits from the step that runs it
		return ctx, whole.End
	}
	var lines *outbox
	if show, ok := ctx.Value(showKey{}).(func(string)); ok {
		lines = &outbox{show: show}
		t.progress = newReporter(t, lines)
		stop = t.progress.stop
	}
	if t.verbosity >= traceVerbosity {
		t.trace = &trace{owner: t, lines: lines}
	}
	return ctx, stop
}
