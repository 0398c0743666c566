package ansiblemod_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type waiterParams struct {
	Name     string `arg:"name" doc:"The name."`
	Password string `arg:"password,no_log" doc:"A secret."`
}

// waiter is a module with the one step "wait for it".
func waiter(do func(context.Context) error) ansiblemod.Module[waiterParams, struct{}] {
	return ansiblemod.Module[waiterParams, struct{}]{
		Name: "waiter",
		Plan: func(context.Context, waiterParams) (*ansiblemod.Plan[struct{}], error) {
			plan := &ansiblemod.Plan[struct{}]{}
			plan.Await(do, "wait for it")
			return plan, nil
		},
	}
}

func emptyEnvironment(string) (string, bool) { return "", false }

// poll describes a wait with the text once a second.
func poll(ctx context.Context, seconds int, text string) {
	_, wait := ansiblemod.StartWait(ctx)
	defer wait.End()
	for range seconds {
		wait.Describef("%s", text)
		time.Sleep(time.Second)
	}
}

func TestProgressLines(t *testing.T) {
	const web = `{"name": "web"}`
	talk := func(ctx context.Context) error {
		ansiblemod.Tracef(ctx, "sent open\nsesame")
		poll(ctx, 5, "open\nsesame is refused")
		return nil
	}
	inner := func(ctx context.Context) error {
		waiter(talk).Run(ctx, `{"name": "inner"}`, emptyEnvironment)
		return nil
	}
	conflicts := 0
	tests := map[string]struct {
		args string
		do   func(context.Context) error
		want []string
	}{
		"a short wait is silent": {web, func(ctx context.Context) error { poll(ctx, 2, "soon"); return nil }, nil},
		"a long one speaks once, and then each minute": {
			web,
			func(ctx context.Context) error { poll(ctx, 130, "0 of 1"); return nil },
			[]string{"web: waiting for it: 0 of 1 (4 s)", "web: waiting for it: 0 of 1 (1 min 4 s)", "web: waiting for it: 0 of 1 (2 min 4 s)"},
		},
		"a step that says nothing is named": {
			`{}`,
			func(context.Context) error { time.Sleep(9 * time.Second); return nil },
			[]string{"waiter: waiting for it (5 s)"},
		},
		"each event has its line": {
			web,
			func(ctx context.Context) error {
				time.Sleep(9 * time.Second)
				for _, done := range []int{1, 1, 2} {
					ansiblemod.Progressf(ctx, "%d replaced", done)
				}
				return nil
			},
			[]string{"web: waiting for it (5 s)", "web: 1 replaced (9 s)", "web: 2 replaced (9 s)"},
		},
		"slow polls are not repeated": {
			web,
			func(ctx context.Context) error {
				for range 8 {
					poll(ctx, 5, "throttled")
				}
				return nil
			},
			[]string{"web: waiting for it: throttled (4 s)"},
		},
		"many waits at once are counted": {
			web,
			func(ctx context.Context) error {
				return ansiblemod.ForEach(ctx, 50, 50, func(ctx context.Context, i int) error {
					time.Sleep(time.Duration(i) * time.Millisecond)
					poll(ctx, 10, fmt.Sprint("item ", i))
					return nil
				})
			},
			[]string{"web: waiting for it: item 0 (4 s)", "web: waiting for it: item 1 (4 s)", "web: waiting for it: item 2; and 47 more like it (4 s)"},
		},
		"planning again": {
			web,
			func(context.Context) error {
				conflicts++
				if conflicts > 4 {
					return nil
				}
				return ansiblemod.PlanAgain(fmt.Errorf("conflict %d", conflicts))
			},
			[]string{"web: waiting to plan again, after: wait for it: conflict 1 (7 s)"},
		},
		"control characters are escaped": {
			`{"name": "a\u001b[2J"}`,
			func(ctx context.Context) error { poll(ctx, 5, "b\r\nc\u202e\u2028\u009b"); return nil },
			[]string{`a\x1b[2J: waiting for it: b\r\nc\u202e\u2028\u009b (4 s)`},
		},
		"secrets are masked": {
			`{"password": "open\nsesame", "_ansible_verbosity": 4}`, talk,
			[]string{"waiter: sent ********", "waiter: waiting for it: ******** is refused (4 s)"},
		},
		"an inner module masks the outer one's": {
			`{"password": "open\nsesame", "_ansible_verbosity": 4}`, inner,
			[]string{"inner: sent ********", "inner: waiting for it: ******** is refused (4 s)"},
		},
		"-vvv has no trace":         {`{"_ansible_verbosity": 3}`, talk, []string{`waiter: waiting for it: open\nsesame is refused (4 s)`}},
		"no_log":                    {`{"_ansible_no_log": true, "_ansible_verbosity": 4}`, talk, nil},
		"no_log covers inner tasks": {`{"_ansible_no_log": true, "_ansible_verbosity": 4}`, inner, nil},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			conflicts = 0
			synctest.Test(t, func(t *testing.T) {
				var lines []string
				ctx := ansiblemod.WithProgress(t.Context(), func(line string) { lines = append(lines, line) })
				module := waiter(test.do)
				plan := module.Plan
				module.Plan = func(ctx context.Context, p waiterParams) (*ansiblemod.Plan[struct{}], error) {
					time.Sleep(10 * time.Millisecond) // so that nothing falls on the instant at which the reporter looks
					return plan(ctx, p)
				}
				result, ok := module.Run(ctx, test.args, emptyEnvironment)
				if !ok || gjson.GetBytes(result, "trace").Exists() {
					t.Errorf("result: %s", result)
				}
				if !slices.Equal(lines, test.want) {
					t.Errorf("got:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(test.want, "\n"))
				}
			})
		})
	}
}

func TestAStuckReaderDoesNotHoldTheModuleUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := ansiblemod.WithProgress(t.Context(), func(string) { <-t.Context().Done() })
		module := waiter(func(ctx context.Context) error {
			time.Sleep(time.Minute)
			for i := range 20000 {
				ansiblemod.Progressf(ctx, "%d done", i)
			}
			return nil
		})
		if result, ok := module.Run(ctx, `{}`, emptyEnvironment); !ok {
			t.Errorf("result: %s", result)
		}
	})
}

func TestWithoutAListenerTheResultHasTheTrace(t *testing.T) {
	module := waiter(func(ctx context.Context) error {
		ansiblemod.Tracef(ctx, "sent hunter2")
		return errors.New("refused")
	})
	for settings, want := range map[string]string{
		`"_ansible_verbosity": 4`:                          `["waiter: sent ********"]`,
		`"_ansible_verbosity": 3`:                          "",
		`"_ansible_verbosity": 4, "_ansible_no_log": true`: "",
	} {
		result, _ := module.Run(t.Context(), `{"password": "hunter2", `+settings+`}`, emptyEnvironment)
		if got := gjson.GetBytes(result, "trace").Raw; got != want {
			t.Errorf("%s: got %q, want %q", settings, got, want)
		}
	}
}

func TestALineStartsWithTheFirstSubjectGiven(t *testing.T) {
	type params struct {
		Name    string   `arg:"name" doc:"The name."`
		IDs     []string `arg:"ids" doc:"The ids."`
		Cluster *struct {
			Name string `arg:"name" doc:"Its name."`
		} `arg:"cluster" doc:"The cluster."`
	}
	module := ansiblemod.Module[params, struct{}]{
		Name:    "finder",
		Subject: []string{"name", "ids", "cluster.name"},
		Read: func(ctx context.Context, _ params) (*struct{}, error) {
			ansiblemod.Tracef(ctx, "sent")
			return &struct{}{}, nil
		},
	}
	for options, want := range map[string]string{
		`"name": "web", "ids": ["i-1"]`: "web: sent",
		`"name": "", "ids": "i-1"`:      "i-1: sent",
		`"ids": ["i-1", "i-2", "i-3"]`:  "i-1 and 2 more: sent",
		`"cluster": {"name": "demo"}`:   "demo: sent",
		`"ids": []`:                     "finder: sent",
	} {
		result, _ := module.Run(t.Context(), `{"_ansible_verbosity": 4, `+options+`}`, emptyEnvironment)
		if got := gjson.GetBytes(result, "trace.0").Str; got != want {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}
