package resource

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/smithy-go"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/wait"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

type options struct {
	Color string `arg:"color" doc:"The color, or empty for no lamp."`
}

type lamp struct {
	Color string `json:"color" doc:"The color."`
	// Read tells a state that was read from one that was wanted.
	Read bool `json:"read" doc:"Whether it was read."`
}

// lamps is both a service that holds at most one lamp, and the Resource that keeps it.
type lamps struct {
	color, oldColor string
	lag             time.Duration
	written         time.Time
	reads, writes   int
	readBackError   error
	writeError      func() error

	wanted   string
	readBack func(*ReadBack)
}

func (l *lamps) write(context.Context) error {
	if l.writeError != nil {
		return l.writeError()
	}
	l.oldColor = l.color
	l.color = l.wanted
	l.written = time.Now()
	l.writes++
	return nil
}

func (l *lamps) Find(context.Context) (*lamp, error) {
	l.reads++
	if l.writes > 0 && l.readBackError != nil {
		return nil, l.readBackError
	}
	color := l.color
	if time.Since(l.written) < l.lag {
		color = l.oldColor
	}
	if color == "" {
		return nil, nil
	}
	return &lamp{Color: color, Read: true}, nil
}

func (l *lamps) Want(context.Context, *lamp) (*lamp, error) {
	if l.wanted == "" {
		return nil, nil
	}
	return &lamp{Color: l.wanted}, nil
}

func (l *lamps) Plan(_ context.Context, steps *Steps, have, want *lamp) error {
	if l.readBack != nil {
		l.readBack(&steps.ReadBack)
	}
	switch {
	case colorOf(have) == colorOf(want):
		steps.Await(func(context.Context) error { return nil }, "look at the lamp")
	case have == nil:
		steps.Create("Exists", l.write, "create the lamp")
	case want == nil:
		steps.Delete("Gone", l.write, "delete the lamp")
	default:
		steps.Add(l.write, "paint the lamp %s", want.Color)
	}
	return nil
}

func colorOf(l *lamp) string {
	if l == nil {
		return ""
	}
	return l.Color
}

func (l *lamps) Pending(_, want, now *lamp) string {
	if colorOf(now) != colorOf(want) {
		return "the old color shows"
	}
	return ""
}

func (l *lamps) View(s *lamp) any { return map[string]string{"color": s.Color} }

func (l *lamps) Result(_ context.Context, _, after *lamp) (*lamp, error) { return after, nil }

func (l *lamps) module() ansiblemodtest.Module {
	return ansiblemod.Module[options, lamp]{
		Name: "lamp",
		Plan: func(ctx context.Context, o options) (*ansiblemod.Plan[lamp], error) {
			l.wanted = o.Color
			return Plan(ctx, l)
		},
	}
}

var red = args{"color": "red"}

func TestConvergesThoughReadsLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &lamps{lag: 10 * time.Second}
		for _, color := range []string{"red", "blue", ""} {
			result := ansiblemodtest.Converges(t, l.module(), args{"color": color}, func() int { return l.writes })
			if result.Get("color").Str != color || result.Get("read").Bool() != (color != "") {
				t.Error(result)
			}
		}
	})
}

func TestReadsAndTheSourceOfTheResult(t *testing.T) {
	for name, c := range map[string]struct {
		lamps    lamps
		task     args
		reads    int
		fromRead bool
	}{
		"a change":    {task: red, reads: 2, fromRead: true},
		"check mode":  {task: red.Check(), reads: 1},
		"only a wait": {lamps: lamps{color: "red"}, task: red, reads: 1},
		"Skip":        {lamps: lamps{readBack: func(r *ReadBack) { r.Skip = true }}, task: red, reads: 1},
		"KeepWanted":  {lamps: lamps{readBack: func(r *ReadBack) { r.KeepWanted = true }}, task: red, reads: 2},
	} {
		result := ansiblemodtest.OK(t, c.lamps.module(), c.task)
		if c.lamps.reads != c.reads || result.Get("read").Bool() != c.fromRead || result.Get("color").Str != "red" {
			t.Errorf("%s: %d reads, and %s", name, c.lamps.reads, result)
		}
	}
}

func TestASlowReadBackWarnsUnlessItIsRequired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		l := &lamps{lag: time.Hour}
		result := ansiblemodtest.OK(t, l.module(), red)
		if time.Since(start) != awsx.ReadLag || result.Get("color").Str != "red" || !strings.Contains(result.Get("warnings.0").Str, "the old color shows") {
			t.Errorf("after %v: %s", time.Since(start), result)
		}

		l = &lamps{lag: time.Hour, readBack: func(r *ReadBack) {
			*r = ReadBack{Required: true, Timeout: time.Minute, Name: "wait for the 100% lamp"}
		}}
		ansiblemodtest.Fails(t, l.module(), red, "wait for the 100% lamp: timed out after 1m0s")
	})
}

func TestAFailedReadBackFailsAndReportsTheChange(t *testing.T) {
	for _, failure := range []error{errors.New("denied"), &wait.TimeoutError{Pending: "two reads disagree"}} {
		l := &lamps{readBackError: failure}
		if result := ansiblemodtest.Fails(t, l.module(), red, failure.Error()); !result.Get("changed").Bool() {
			t.Error(result)
		}
	}
}

func TestLosingARaceIsNoFailure(t *testing.T) {
	for code, c := range map[string]struct{ before, after string }{"Exists": {"", "red"}, "Gone": {"red", ""}} {
		synctest.Test(t, func(t *testing.T) {
			l := &lamps{color: c.before}
			l.writeError = func() error {
				l.color = c.after
				return &smithy.GenericAPIError{Code: code}
			}
			if result := ansiblemodtest.OK(t, l.module(), args{"color": c.after}); result.Get("color").Str != c.after {
				t.Error(result)
			}
		})
	}
}

// settlingLamps reads itself back.
type settlingLamps struct{ *lamps }

func (settlingLamps) Reread(context.Context) (*lamp, error) { return &lamp{Color: "settled"}, nil }

func TestARereaderSuppliesTheResultInPlaceOfAReadBack(t *testing.T) {
	l := &lamps{color: "red", wanted: "blue"}
	module := ansiblemod.Module[options, lamp]{
		Name: "lamp",
		Plan: func(ctx context.Context, _ options) (*ansiblemod.Plan[lamp], error) {
			return Plan(ctx, settlingLamps{l})
		},
	}
	if color := ansiblemodtest.OK(t, module, args{}.Check()).Get("color").Str; color != "blue" {
		t.Errorf("check mode predicts %q, want blue", color)
	}
	l.reads = 0
	if color := ansiblemodtest.OK(t, module, args{}).Get("color").Str; color != "settled" || l.reads != 1 {
		t.Errorf("got %q after %d reads, want settled after 1", color, l.reads)
	}
}
