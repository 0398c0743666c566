package ansiblemod

import (
	"context"
	"fmt"
)

// traceVerbosity is Ansible's -vvvv.
const traceVerbosity = 4

// trace is where the lines of [Tracef] go.
type trace struct {
	owner *task
	// lines is nil if nobody listens, as on a remote host. They then go into the owner's result.
	lines *outbox
}

// Tracing reports whether [Tracef] has any effect: the task runs at -vvvv or above, and without no_log.
func Tracing(ctx context.Context) bool {
	t, ok := ctx.Value(taskKey{}).(*task)
	return ok && t.trace != nil
}

// Tracef adds a line to the trace, such as one for each call of an API. It is masked and
// shown like a progress line. Without [WithProgress], the result lists it under "trace".
func Tracef(ctx context.Context, format string, args ...any) {
	t, ok := ctx.Value(taskKey{}).(*task)
	if !ok || t.trace == nil {
		return
	}
	line := t.printable(t.subject + ": " + fmt.Sprintf(format, args...))
	if t.trace.lines != nil {
		t.trace.lines.send(line)
		return
	}
	owner := t.trace.owner
	owner.Lock()
	defer owner.Unlock()
	kept, _ := owner.attached["trace"].([]string)
	switch {
	case len(kept) < maxBacklog:
		owner.attached["trace"] = append(kept, line)
	case len(kept) == maxBacklog:
		owner.attached["trace"] = append(kept, "later lines are left out")
	}
}
