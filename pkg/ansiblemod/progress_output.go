package ansiblemod

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// progressVariable and progressMark are how the plugin that starts a module asks for its lines, and finds them.
	progressVariable = "ANSIBLEGO_PROGRESS"
	progressMark     = "\x1eprogress "
	// maxLine is the length at which a line is cut, in bytes.
	maxLine = 1000
	// maxBacklog is how many lines are kept for a slow reader, or for the result.
	maxBacklog = 10000
	// lastLinesTimeout is how long a task that has ended waits for a slow reader.
	lastLinesTimeout = 2 * time.Second
)

// withPluginProgress sends the lines where progressVariable says, if it is set.
func withPluginProgress(ctx context.Context) context.Context {
	target := os.Getenv(progressVariable)
	if target == "" {
		return ctx
	}
	output := os.Stderr
	if target != "-" {
		var err error
		output, err = os.OpenFile(target, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return ctx // as for a become user who may not write to it
		}
	}
	return WithProgress(ctx, func(line string) {
		_, _ = output.WriteString(progressMark + line + "\n") // the module goes on without a reader
	})
}

// printable makes one safe line of text. Masking comes first, since a secret could not be found once it is escaped or cut.
func (t *task) printable(text string) string {
	for owner := t; owner != nil; owner = owner.parent {
		owner.Lock()
		_, prose := owner.secrets.masks()
		owner.Unlock()
		text = prose.usual.text(text)
	}
	var line strings.Builder
	for _, r := range text {
		switch {
		case line.Len() >= maxLine:
			return line.String() + "..."
		case unicode.IsGraphic(r):
			line.WriteRune(r)
		default:
			line.WriteString(unquote(strconv.QuoteRuneToASCII(r)))
		}
	}
	return line.String()
}

// outbox passes lines to a reader that may be slow. Sending never blocks.
type outbox struct {
	show func(string)

	sync.Mutex
	backlog []string
	dropped int
	closed  bool
	// emptied is closed when the goroutine that shows the backlog ends. It is nil while there is none.
	emptied chan struct{}
}

func (o *outbox) send(line string) {
	o.Lock()
	defer o.Unlock()
	if o.closed {
		return
	}
	if len(o.backlog) >= maxBacklog {
		o.dropped++
		return
	}
	o.backlog = append(o.backlog, line)
	if o.emptied == nil {
		o.emptied = make(chan struct{})
		go func() {
			for line, ok := o.next(); ok; line, ok = o.next() {
				o.show(line)
			}
		}()
	}
}

// next takes the oldest line from the backlog.
func (o *outbox) next() (line string, ok bool) {
	o.Lock()
	defer o.Unlock()
	if len(o.backlog) == 0 {
		close(o.emptied)
		o.emptied = nil
		return "", false
	}
	line = o.backlog[0]
	o.backlog = o.backlog[1:]
	if o.dropped > 0 && len(o.backlog) < maxBacklog/2 {
		o.backlog = append(o.backlog, fmt.Sprintf("%d lines were left out, as they were not read in time", o.dropped))
		o.dropped = 0
	}
	return line, true
}

// close waits a moment for the backlog to be shown, and drops what is left.
func (o *outbox) close() {
	o.Lock()
	o.closed = true
	emptied := o.emptied
	o.Unlock()
	if emptied == nil {
		return
	}
	select {
	case <-emptied:
	case <-time.After(lastLinesTimeout):
		o.Lock()
		defer o.Unlock()
		o.backlog = nil
	}
}
