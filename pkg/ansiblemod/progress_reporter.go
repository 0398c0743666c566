package ansiblemod

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// waitPatience is how long a wait stays silent. A step stays so a little longer,
	// so that a wait inside it, which has more to say, comes first.
	waitPatience = 3 * time.Second
	stepPatience = 4 * time.Second
	// lookInterval is how often the reporter looks for news, once the task has run for waitPatience.
	lookInterval = time.Second
	// signOfLife is the longest silence.
	signOfLife = time.Minute
	// linesAtOnce is how many waits are shown together. Any more are only counted.
	linesAtOnce = 3
)

// reporter decides which waits of a task the user sees, and when. A quick task ends before its timer first fires.
type reporter struct {
	task    *task
	lines   *outbox
	started time.Time

	sync.Mutex
	timer    *time.Timer
	stopped  bool
	waits    []*Wait // those that have not ended, oldest first
	lastLine string
	lastAt   time.Time
	recent   map[string]time.Time // when each line of the last minute was shown
}

func newReporter(t *task, lines *outbox) *reporter {
	now := time.Now()
	r := &reporter{task: t, lines: lines, started: now, lastAt: now, recent: map[string]time.Time{}}
	r.Lock()
	defer r.Unlock()
	r.timer = time.AfterFunc(waitPatience, r.look)
	return r
}

func (r *reporter) stop() {
	r.Lock()
	r.stopped = true
	r.timer.Stop()
	r.Unlock()
	r.lines.close()
}

// look reports the waits that have changed, or else gives a sign of life if one is due.
func (r *reporter) look() {
	r.Lock()
	defer r.Unlock()
	if r.stopped {
		return
	}
	r.timer.Reset(lookInterval)
	for line, shownAt := range r.recent {
		if time.Since(shownAt) >= signOfLife {
			delete(r.recent, line)
		}
	}
	now := time.Now()
	long := r.innermost(func(w *Wait) bool { return !now.Before(w.due) })
	r.report(r.news(long))
	if time.Since(r.lastAt) < signOfLife {
		return
	}
	if len(long) == 0 { // the task is busy with many short things
		long = r.innermost(func(w *Wait) bool { return w == w.step })
	}
	lines := linesOf(long)
	if len(lines) == 0 {
		lines = []string{r.task.printable(r.task.subject + ": still working")}
	}
	r.report(lines)
}

// innermost returns the waits that have a text and pass the test, and have no such wait inside them.
func (r *reporter) innermost(test func(*Wait) bool) []*Wait {
	var passed []*Wait
	outer := map[*Wait]bool{}
	for _, w := range r.waits {
		if w.text == "" || !test(w) {
			continue
		}
		passed = append(passed, w)
		for p := w.parent; p != nil; p = p.parent {
			outer[p] = true
		}
	}
	return slices.DeleteFunc(passed, func(w *Wait) bool { return outer[w] })
}

// news returns the lines of the waits whose text has changed, and notes them as shown.
func (r *reporter) news(waits []*Wait) []string {
	var changed []*Wait
	for _, w := range waits {
		if w.text == w.shown {
			continue
		}
		line := w.line()
		// When each poll is slow, each is a new wait with the same line.
		_, seenLately := r.recent[line]
		repeats := line == r.lastLine || (w.shown == "" && seenLately)
		if !repeats {
			changed = append(changed, w)
		}
		w.shown = w.text
		for p := w.parent; p != nil; p = p.parent {
			if p == p.step { // its name is no news after this line
				p.shown = p.text
			}
		}
	}
	return linesOf(changed)
}

func (r *reporter) report(lines []string) {
	if len(lines) == 0 {
		return
	}
	r.lastAt = time.Now()
	r.lastLine = lines[len(lines)-1]
	for _, line := range lines {
		r.recent[line] = r.lastAt
	}
	if more := len(lines) - linesAtOnce; more > 0 {
		lines = lines[:linesAtOnce]
		lines[linesAtOnce-1] += fmt.Sprintf("; and %d more like it", more)
	}
	for _, line := range lines {
		r.lines.send(fmt.Sprintf("%s (%s)", line, elapsed(time.Since(r.started))))
	}
}

// linesOf returns the lines of some waits, each once.
func linesOf(waits []*Wait) []string {
	var lines []string
	for _, w := range waits {
		if line := w.line(); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// line gives "subject: step: text".
func (w *Wait) line() string {
	text := w.text
	switch {
	case w.step == nil:
	case strings.HasSuffix(w.step.text, text): // the step itself, or one that has said as much
		text = w.step.text
	default:
		text = w.step.text + ": " + text
	}
	return w.task.printable(w.task.subject + ": " + text)
}

// elapsed gives "40 s" or "2 min 5 s".
func elapsed(d time.Duration) string {
	seconds := int(d.Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%d s", seconds)
	}
	return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
}
